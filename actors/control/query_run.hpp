#pragma once

#include <map>
#include <vector>

#include "actors/control/planner/plan.hpp"
#include "actors/control/statement_run.hpp"
#include "actors/control/stream_merger.hpp"
#include "actors/control/table_write.hpp"

namespace sixty {

/// Runs a plan. A move ends on every node before the step that reads it starts, so no step ever waits for
/// rows.
class query_run : public statement_run {
 public:
  query_run(job_link& link, query_plan plan);

  using statement_run::on;
  void on(const flow_closed& closed) override;
  void on(segments_sealed&& sealed) override;
  void on(returned_rows&& returned) override;
  void on(const return_ended& ended) override;
  void deliver() override;
  std::optional<std::vector<change::any>> take_outcome() override;

 protected:
  std::optional<batch> next_rows();
  bool has_given_all_rows() const { return merger_ && merger_->is_done(); }
  void release_inputs();

 private:
  flow_id flow_of(std::size_t index) const {
    return {first_.job, static_cast<std::uint32_t>(first_.step + index), first_.session};
  }
  std::map<node_id, step> divide_step() const;
  step step_for(node_id node) const;
  void start_step();

  job_link& link_;
  query_plan plan_;

  flow_id first_;
  std::size_t current_ = 0;
  std::vector<node_id> running_on_;
  std::size_t nodes_moving_ = 0;
  /// For each step, the rows that it moved to each distribution.
  std::vector<std::map<distribution_id, std::uint64_t>> moved_;
  std::uint64_t rows_so_far_ = 0;
  /// The last step has one of these two.
  std::optional<stream_merger> merger_;
  std::optional<table_write> write_;
  bool sent_columns_ = false;
};

}  // namespace sixty
