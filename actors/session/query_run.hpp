#pragma once

#include <map>
#include <vector>

#include "actors/lib/sql/placement/plan.hpp"
#include "actors/session/statement_run.hpp"
#include "actors/session/stream_merger.hpp"
#include "actors/session/table_write.hpp"

namespace sixty {

/// Whether it reads so few rows that it should never wait behind other queries.
bool is_short(const sql::placer::query_plan& plan);

/// Runs a plan. A move ends on every node before the step that reads it starts, so no step ever waits for
/// rows.
class query_run : public statement_run {
 public:
  query_run(job_link& link, sql::placer::query_plan plan);

  using statement_run::on;
  void on(const flow_closed& closed) override;
  void on(const rows_marked& marked) override;
  void on(segments_sealed&& sealed) override;
  void on(returned_rows&& returned) override;
  void on(const return_ended& ended) override;
  void count_rejects(const flow_id& flow, const std::vector<scan_report>& scans) override;
  void deliver() override;
  std::optional<statement_outcome> take_outcome() override;

 protected:
  std::optional<batch> next_rows();
  bool has_given_all_rows() const { return merger_ && merger_->is_done(); }

  /// Once the last step has given all the rows that are wanted.
  statement_outcome end_reading();

 private:
  flow_id flow_of(std::size_t index) const {
    return {first_.job, static_cast<std::uint32_t>(first_.step + index), first_.session};
  }
  std::map<node_id, step> divide_step() const;
  step step_for(node_id node, const std::vector<std::vector<dealt_piece>>& pieces) const;

  void start_step();
  void release_inputs();
  void note_node_ended();
  void note_figures(node_id node, const std::vector<operator_figures>& figures);

  job_link& link_;
  sql::placer::query_plan plan_;
  bool is_short_;

  flow_id first_;
  std::size_t current_ = 0;
  std::vector<node_id> running_on_;
  std::size_t nodes_running_ = 0;
  /// For each step, the rows that it moved to each distribution.
  std::vector<std::map<distribution_id, std::uint64_t>> moved_;
  /// Of the present step's inputs, and how many nodes have yet to tell of theirs.
  std::map<std::uint32_t, scan_report> rejects_;
  std::size_t nodes_scanning_ = 0;
  std::uint64_t rows_so_far_ = 0;
  std::uint64_t rows_returned_ = 0;
  /// The last step has one of these two.
  std::optional<stream_merger> merger_;
  std::optional<table_write> write_;
  bool sent_columns_ = false;
};

/// A query whose rows are for the session itself.
class captured_run : public query_run {
 public:
  captured_run(job_link& link, sql::placer::query_plan plan, std::function<void(const batch&)> take)
      : query_run(link, std::move(plan)), take_(std::move(take)) {}

  void deliver() override {
    while (const auto rows = next_rows()) take_(*rows);
  }
  std::optional<statement_outcome> take_outcome() override {
    return has_given_all_rows() ? std::optional(end_reading()) : std::nullopt;
  }

 private:
  std::function<void(const batch&)> take_;
};

}  // namespace sixty
