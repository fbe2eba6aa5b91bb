#pragma once

#include <map>
#include <vector>

#include "actors/control/job_link.hpp"
#include "actors/control/planner/plan.hpp"
#include "actors/control/stream_merger.hpp"

namespace sixty {

/// Runs a plan. A move ends on every node before the step that reads it starts, so no step ever waits for
/// rows.
class query_run {
 public:
  query_run(job_link& link, query_plan plan);

  void on(const flow_closed& closed);
  void on(returned_rows&& returned);
  void on(const return_ended& ended);
  /// Sends the client as many rows as it has room for.
  void deliver();
  bool is_done() const { return is_done_; }

 private:
  flow_id flow_of(std::size_t index) const {
    return {first_.job, static_cast<std::uint32_t>(first_.step + index), first_.session};
  }
  std::vector<node_id> nodes_of(const planned_step& planned) const;
  void start_step();
  step step_for(node_id node) const;
  void release_inputs();
  void send_columns_once();

  job_link& link_;
  query_plan plan_;
  flow_id first_;
  std::size_t current_ = 0;
  std::size_t nodes_moving_ = 0;
  /// For each step, the rows that it moved to each distribution.
  std::vector<std::map<distribution_id, std::uint64_t>> moved_;
  std::uint64_t rows_so_far_ = 0;
  stream_merger merger_;
  std::vector<sql_type> shown_types_;
  bool sent_columns_ = false;
  bool is_done_ = false;
};

}  // namespace sixty
