#include "actors/control/query_run.hpp"

#include <algorithm>

#include "actors/distribution/interface.hpp"
#include "actors/engine/interface.hpp"

namespace sixty {
namespace {

batch columns_of_delta(const segment& delta, const std::vector<column_definition>& wanted) {
  batch rows{delta.delta->rows, {}, delta.delta->owner};
  for (const auto& column : wanted) {
    rows.columns.push_back(delta.delta->columns.at(
        std::ranges::find(delta.columns, column.id, &column_statistics::column_id) - delta.columns.begin()));
  }
  return rows;
}

}  // namespace

query_run::query_run(job_link& link, query_plan plan)
    : link_(link),
      plan_(std::move(plan)),

      first_(link.reserve_steps(plan_.steps.size())),
      moved_(plan_.steps.size()) {
  start_step();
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
    }
    std::vector<batch> deltas;
    for (const auto& each : planned.inputs[i].segments) {
      if (!planned.inputs[i].is_whole && link_.shape.node_of(each->file.distribution) != node) continue;
      if (each->delta) {
        deltas.push_back(columns_of_delta(*each, input.columns));
      } else {
        input.segments.push_back(each->file);
      }
    }
    if (!deltas.empty()) input.rows = concatenate(deltas);
  }
  return work;
}

/// A node that has no share of any input could only give rows that change nothing, such as a partial count of
/// 0. So it is left out, unless all are: a count of no rows is still a row.
std::map<node_id, step> query_run::divide_step() const {
  const planned_step& planned = plan_.steps[current_];
  std::map<node_id, step> shares;
  for (node_id node = 1; !planned.sole_node && node <= link_.shape.nodes; ++node) {
    step work = step_for(node);
    bool has_share = false;
    for (std::size_t i = 0; i < work.inputs.size(); ++i) {
      const step_input& input = work.inputs[i];
      has_share |=
          !planned.inputs[i].is_whole && (input.rows || input.moved_rows > 0 || !input.segments.empty());
    }
    if (has_share) shares.emplace(node, std::move(work));
  }
  if (const node_id only = planned.sole_node.value_or(1); shares.empty()) {
    shares.emplace(only, step_for(only));
  }
  return shares;
}

void query_run::start_step() {
  running_on_.clear();
  for (auto& [node, work] : divide_step()) {
    running_on_.push_back(node);
    link_.session.send<engine_interface>(node, run_step{flow_of(current_), std::move(work)});
  }
  nodes_moving_ = running_on_.size();
  link_.tell_client(job_progress{static_cast<std::uint32_t>(current_ + 1),
                                 static_cast<std::uint32_t>(plan_.steps.size()), rows_so_far_});
  if (current_ + 1 < plan_.steps.size()) return;
  if (plan_.target) {
    write_.emplace(link_, flow_of(current_), running_on_.size(), plan_.target_delta_bytes);
  } else {
    merger_.emplace(running_on_, plan_.order, plan_.column_names.size(), plan_.limit);
  }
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
  if (write_) return write_->on(closed);
  if (closed.flow != flow_of(current_)) return;
  for (const auto& [to, rows, bytes] : closed.sent) {
    moved_[current_][to] += rows;
    rows_so_far_ += rows;
  }
  if (--nodes_moving_ > 0) return;
  release_inputs();
  ++current_;
  start_step();
}

void query_run::on(segments_sealed&& sealed) {
  if (write_) write_->on(std::move(sealed));
}

void query_run::on(returned_rows&& returned) {
  if (returned.flow != flow_of(current_)) return;
  merger_->add(returned.node, returned.sequence, std::move(returned.rows));
  deliver();
}

void query_run::on(const return_ended& ended) {
  if (ended.flow != flow_of(current_)) return;
  merger_->end(ended.node, ended.batches);
  deliver();
}

std::optional<batch> query_run::next_rows() {
  auto next = merger_ ? merger_->next() : std::nullopt;
  if (!next) return std::nullopt;
  if (next->drained) link_.session.send<engine_interface>(*next->drained, rows_taken{flow_of(current_)});
  return std::move(next->rows);
}

void query_run::deliver() {
  if (!merger_) return;
  std::vector<sql_type> types = plan_.steps.back().work.output;
  types.resize(plan_.column_names.size());
  // The columns wait for the first rows, so that a query that fails before it has any shows no result.
  const auto send_columns_once = [&] {
    if (!std::exchange(sent_columns_, true)) link_.send_columns(plan_.column_names, types);
  };
  while (link_.client_has_room()) {
    auto rows = next_rows();
    if (!rows) break;
    send_columns_once();
    link_.send_rows(types, std::move(*rows));
  }
  if (merger_->is_done()) send_columns_once();
}

std::optional<std::vector<change::any>> query_run::take_outcome() {
  if (!(write_ ? write_->is_sealed() : has_given_all_rows() && sent_columns_)) return std::nullopt;
  // With TOP, nodes may still be making rows that no one wants.
  for (const node_id node : plan_.limit ? running_on_ : std::vector<node_id>()) {
    link_.session.send<engine_interface>(node, release_job{first_.job, flow_of(current_).step});
  }
  release_inputs();
  if (!write_) return std::vector<change::any>();
  if (plan_.target->id == 0) return {{change::create_table{*plan_.target, write_->take_segments()}}};
  return {{change::add_segments{plan_.target->id, write_->take_segments()}}};
}

}  // namespace sixty
