#include "actors/control/query_run.hpp"

#include <numeric>

#include "actors/distribution/interface.hpp"
#include "actors/engine/interface.hpp"

namespace sixty {

query_run::query_run(job_link& link, query_plan plan)
    : link_(link),
      plan_(std::move(plan)),
      first_(link.reserve_steps(plan_.steps.size())),
      moved_(plan_.steps.size()),
      merger_(nodes_of(plan_.steps.back()), plan_.order, plan_.column_names.size(), plan_.limit),
      shown_types_(plan_.steps.back().work.output) {
  shown_types_.resize(plan_.column_names.size());
  start_step();
}

std::vector<node_id> query_run::nodes_of(const planned_step& planned) const {
  if (planned.sole_node) return {*planned.sole_node};
  std::vector<node_id> all(link_.shape.nodes);
  std::iota(all.begin(), all.end(), 1);
  return all;
}

void query_run::start_step() {
  const auto nodes = nodes_of(plan_.steps[current_]);
  nodes_moving_ = nodes.size();
  for (const node_id node : nodes) {
    link_.session.send<engine_interface>(node, run_step{flow_of(current_), step_for(node)});
  }
  link_.tell_client(job_progress{static_cast<std::uint32_t>(current_ + 1),
                                 static_cast<std::uint32_t>(plan_.steps.size()), rows_so_far_});
}

step query_run::step_for(node_id node) const {
  const planned_step& planned = plan_.steps[current_];
  step work = planned.work;
  for (std::size_t i = 0; i < work.inputs.size(); ++i) {
    step_input& input = work.inputs[i];
    if (input.moved_by_step) {
      for (const auto& [to, rows] : moved_[*input.moved_by_step]) {
        input.moved_rows += link_.shape.node_of(to) == node ? rows : 0;
      }
      input.moved_by_step = flow_of(*input.moved_by_step).step;
      continue;
    }
    const bool is_replicated = planned.tables[i]->definition.distribution == distribution_kind::replicate;
    for (const auto& each : planned.tables[i]->segments) {
      if (is_replicated || link_.shape.node_of(each->file.distribution) == node) {
        input.segments.push_back(each->file);
      }
    }
  }
  return work;
}

void query_run::release_inputs() {
  for (const auto& input : plan_.steps[current_].work.inputs) {
    if (!input.moved_by_step) continue;
    const release_job release{first_.job, flow_of(*input.moved_by_step).step};
    for (const auto& [to, rows] : moved_[*input.moved_by_step]) {
      link_.session.send<distribution_interface>(to, release);
    }
  }
}

void query_run::on(const flow_closed& closed) {
  if (closed.flow != flow_of(current_)) return;
  for (const auto& [to, rows] : closed.sent) {
    moved_[current_][to] += rows;
    rows_so_far_ += rows;
  }
  if (--nodes_moving_ > 0) return;
  release_inputs();
  ++current_;
  start_step();
}

void query_run::on(returned_rows&& returned) {
  if (returned.flow != flow_of(current_)) return;
  merger_.add(returned.node, returned.sequence, std::move(returned.rows));
  deliver();
}

void query_run::on(const return_ended& ended) {
  if (ended.flow != flow_of(current_)) return;
  merger_.end(ended.node, ended.batches);
  deliver();
}

void query_run::send_columns_once() {
  if (!std::exchange(sent_columns_, true)) link_.send_columns(plan_.column_names, shown_types_);
}

void query_run::deliver() {
  if (current_ + 1 < plan_.steps.size()) return;
  while (link_.client_has_room()) {
    auto next = merger_.next();
    if (!next) break;
    if (next->drained) link_.session.send<engine_interface>(*next->drained, rows_taken{flow_of(current_)});
    send_columns_once();
    link_.send_rows(shown_types_, std::move(next->rows));
  }
  if (!merger_.is_done()) return;
  send_columns_once();
  // With TOP, nodes may still be making rows that no one wants.
  for (const node_id node : plan_.limit ? nodes_of(plan_.steps[current_]) : std::vector<node_id>()) {
    link_.session.send<engine_interface>(node, release_job{first_.job, flow_of(current_).step});
  }
  release_inputs();
  is_done_ = true;
}

}  // namespace sixty
