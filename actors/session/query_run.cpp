#include "actors/session/query_run.hpp"

#include <algorithm>
#include <set>

#include "actors/lib/lake/external_rejects.hpp"
#include "actors/lib/values/stored_constants.hpp"
#include "actors/session/deal_external_files.hpp"
#include "messages/base/words.hpp"
#include "messages/protocol/distribution.hpp"
#include "messages/protocol/engine.hpp"

namespace sixty {
namespace {

/// The live rows of deltas, in the columns that a step reads.
class delta_rows {
 public:
  explicit delta_rows(const std::vector<column_definition>& wanted)
      : wanted_(wanted), columns_(builders_for(types_of(wanted))) {}

  void add(const segment& delta, row_id first_row_id) {
    rows_ += delta.live_rows();
    for (std::size_t i = 0; i < wanted_.size(); ++i) {
      const auto stored = delta.statistics_of(wanted_[i].id);
      const value initial = stored ? value() : values::initial_value(wanted_[i]);
      for (std::uint32_t row = 0; row < delta.rows; ++row) {
        if (delta.deleted && delta.deleted->has(row)) continue;
        if (stored) {
          columns_[i].append_from(delta.delta->columns.at(stored->position), row);
        } else {
          columns_[i].append(wanted_[i].id == row_id_column ? value::of_exact(first_row_id + row) : initial);
        }
      }
    }
  }

  batch finish() { return columns_.empty() ? batch{rows_} : finish_batch(std::move(columns_)); }

 private:
  const std::vector<column_definition>& wanted_;
  std::vector<column_builder> columns_;
  std::uint32_t rows_ = 0;
};

void add_segments(step_input& input, const sql::placer::planned_input& planned, const cluster_shape& shape,
                  const std::function<bool(distribution_id)>& is_read) {
  std::map<distribution_id, delta_rows> deltas;
  // The segments to read are in the table's order.
  auto place = planned.table->segments.begin();
  for (const auto& each : planned.segments) {
    place = std::find(place, planned.table->segments.end(), each);
    const row_id first = (place - planned.table->segments.begin()) << row_id_shift;
    if (!is_read(each->file.distribution)) continue;
    if (each->delta) {
      deltas.try_emplace(each->file.distribution, input.columns).first->second.add(*each, first);
    } else {
      input.segments.push_back({each->file, each->rows, each->columns.last_column_id(), first,
                                each->deleted ? *each->deleted : row_marks(),
                                shape.node_of(each->file.distribution)});
    }
  }
  for (auto& [distribution, rows] : deltas) input.given.push_back({distribution, rows.finish()});
}

}  // namespace

bool is_short(const sql::placer::query_plan& plan) {
  constexpr std::uint64_t most_rows = 500'000;
  if (plan.fused_on == control_node) return true;
  // A join can make many rows of few.
  if (plan.steps.size() > 1 || plan.steps[0].inputs.size() > 1) return false;
  std::uint64_t rows = 0;
  for (const auto& input : plan.steps[0].inputs) {
    if (!input.files.empty()) return false;
    for (const auto& each : input.segments) rows += each->rows;
  }
  return rows <= most_rows;
}

query_run::query_run(job_link& link, sql::placer::query_plan plan)
    : link_(link),
      plan_(std::move(plan)),
      is_short_(is_short(plan_)),
      first_(link.reserve_steps(plan_.steps.size())),
      moved_(plan_.steps.size()) {
  start_step();
}

step query_run::step_for(node_id node, const std::vector<std::vector<dealt_piece>>& pieces) const {
  const sql::placer::planned_step& planned = plan_.steps[current_];
  step work = planned.work;
  if (work.move) work.move->owners = link_.shape.owners();
  work.target.job_memory = link_.memory;
  for (std::size_t i = 0; i < work.inputs.size(); ++i) {
    step_input& input = work.inputs[i];
    if (input.moved_by_step) {
      for (const auto& [to, rows] : moved_[*input.moved_by_step]) {
        input.moved_rows += link_.shape.node_of(to) == node ? rows : 0;
      }
      input.moved_by_step = flow_of(*input.moved_by_step).step;
    }
    const sql::placer::planned_input& source = planned.inputs[i];
    const auto is_read = [&](distribution_id id) {
      return source.is_whole || link_.shape.node_of(id) == node;
    };
    if (source.table) add_segments(input, source, link_.shape, is_read);
    for (const dealt_piece& each : pieces[i]) {
      if (is_read(each.distribution)) input.files->pieces.push_back(each);
    }
  }
  return work;
}

/// A node that has no share of any input could only give rows that change nothing, such as a partial count of
/// 0. So it is left out, unless all are: a count of no rows is still a row.
std::map<node_id, step> query_run::divide_step() const {
  const sql::placer::planned_step& planned = plan_.steps[current_];
  std::map<node_id, step> shares;
  const auto members = link_.shape.members();
  const auto pieces = deal_external_files(planned, link_.shape);
  for (const node_id node : planned.sole_node ? std::vector<node_id>() : members) {
    step work = step_for(node, pieces);
    bool has_share = false;
    for (std::size_t i = 0; i < work.inputs.size(); ++i) {
      const step_input& input = work.inputs[i];
      has_share |= !planned.inputs[i].is_whole &&
                   (!input.given.empty() || input.moved_rows > 0 || !input.segments.empty() ||
                    (input.files && !input.files->pieces.empty()));
    }
    if (has_share) shares.emplace(node, std::move(work));
  }
  if (const node_id only = planned.sole_node.value_or(members[0]); shares.empty()) {
    shares.emplace(only, step_for(only, pieces));
  }
  return shares;
}

void query_run::start_step() {
  running_on_.clear();
  for (auto& [node, work] : divide_step()) {
    running_on_.push_back(node);
    link_.session.send<engine_interface>(node, run_step{flow_of(current_), std::move(work), is_short_});
  }
  nodes_running_ = nodes_scanning_ = running_on_.size();
  rejects_.clear();
  link_.recorder.start_step(
      plan_.fused_on ? link_.recorder.request().steps.size() - 1 : link_.first_shown_step + current_,
      running_on_);
  link_.client.tell(job_progress{static_cast<std::uint32_t>(current_ + 1),
                                 static_cast<std::uint32_t>(plan_.steps.size()),
                                 link_.hides_counts ? 0 : rows_so_far_});
  if (current_ + 1 < plan_.steps.size()) return;
  if (plan_.target) {
    write_.emplace(link_, flow_of(current_), running_on_.size(), *plan_.target);
  } else {
    merger_.emplace(running_on_, plan_.order, plan_.column_names.size(), plan_.limit, plan_.is_sorted);
  }
}

void query_run::release_inputs() {
  for (const std::uint32_t feeder : plan_.steps[current_].feeders) {
    if (is_read_after(plan_, feeder, current_)) continue;
    std::set<node_id> holders;
    for (const auto& [to, rows] : moved_[feeder]) holders.insert(link_.shape.node_of(to));
    for (const node_id node : holders) {
      link_.session.send<engine_interface>(node, release_job{first_.job, flow_of(feeder).step});
    }
  }
}

void query_run::note_figures(node_id node, const std::vector<operator_figures>& figures) {
  if (!figures.empty()) {
    step_share& share = link_.recorder.share_of(node);
    share.memory = figures.back().step_memory;
    share.spilled_bytes = figures.back().step_spilled;
  }
  // The history is kept in memory, so a huge plan shows only its top.
  constexpr std::size_t most_recorded = 300;
  const sql::placer::planned_step& planned = plan_.steps[current_];
  auto& recorded = link_.recorder.operators();
  const std::size_t first = figures.size() - std::min(figures.size(), most_recorded);
  for (std::uint32_t place = first + recorded.size(); place < figures.size(); ++place) {
    recorded.push_back({place, planned.work.operators.at(place).inputs, planned.operator_names.at(place)});
  }
  for (auto& each : recorded) {
    each.rows += figures.at(each.place).rows;
    each.microseconds += figures.at(each.place).microseconds;
  }
}

void query_run::note_node_ended() {
  if (--nodes_running_ < nodes_scanning_ && plan_.steps[current_].work.reports_files())
    fail(errc::stream_broken, "A node's report of its files was lost on the way.");
}

void query_run::on(const flow_closed& closed) {
  if (closed.flow != flow_of(current_)) return;
  note_node_ended();
  link_.recorder.note_sent(closed, link_.shape);
  note_figures(closed.node, closed.figures);
  if (write_) return write_->on(closed);
  for (const auto& [to, rows, bytes] : closed.sent) {
    moved_[current_][to] += rows;
    rows_so_far_ += rows;
  }
  if (nodes_running_ > 0) return;
  link_.recorder.end_step();
  release_inputs();
  ++current_;
  start_step();
}

void query_run::count_rejects(const flow_id& flow, const std::vector<scan_report>& scans) {
  if (flow != flow_of(current_)) return;
  for (const scan_report& each : scans) {
    scan_report& total = rejects_[each.input];
    total.rows += each.rows;
    total.rejects += each.rejects;
    if (each.rejects > 0 && (total.first_reject.empty() || each.first_place < total.first_place))
      std::tie(total.first_reject, total.first_place) = std::tie(each.first_reject, each.first_place);
  }
  if (--nodes_scanning_ > 0) return;
  for (const auto& [input, total] : rejects_) {
    const table_definition& table = plan_.steps[current_].inputs.at(input).table->definition;
    lake::check_rejects(*table.external, total);
    if (total.rejects > 0)
      link_.client.tell(notice{
          fmt::format("Rejected {} of the external table {}.", counted(total.rejects, "row"), table.name)});
  }
}

void query_run::on(const rows_marked& marked) {
  if (write_) write_->on(marked);
}

void query_run::on(segments_sealed&& sealed) {
  if (write_) write_->on(std::move(sealed));
}

void query_run::on(returned_rows&& returned) {
  if (returned.flow != flow_of(current_)) return;
  link_.recorder.note_returned(returned.node, returned.rows);
  merger_->add(returned.node, returned.sequence, std::move(returned.rows));
  deliver();
}

void query_run::on(const return_ended& ended) {
  if (ended.flow != flow_of(current_)) return;
  note_node_ended();
  link_.recorder.end_share(ended.node);
  note_figures(ended.node, ended.figures);
  merger_->end(ended.node, ended.batches);
  deliver();
}

std::optional<batch> query_run::next_rows() {
  while (auto next = merger_ ? merger_->next() : std::nullopt) {
    if (next->drained) link_.session.send<engine_interface>(*next->drained, rows_taken{flow_of(current_)});
    rows_returned_ += next->rows.rows;
    if (next->rows.rows > 0) return std::move(next->rows);
  }
  return std::nullopt;
}

void query_run::deliver() {
  if (!merger_) return;
  const std::vector<sql_type>& types = plan_.steps.back().types;
  // The columns wait for the first rows, so that a query that fails before it has any shows no result.
  const auto send_columns_once = [&] {
    if (!std::exchange(sent_columns_, true))
      link_.client.send_columns(plan_.column_names, types, rows_returned_ == 0);
  };
  while (link_.client.has_room()) {
    auto rows = next_rows();
    if (!rows) break;
    send_columns_once();
    link_.client.send_rows(types, std::move(*rows));
  }
  if (merger_->is_done()) send_columns_once();
}

std::optional<statement_outcome> query_run::take_outcome() {
  if (!write_) return has_given_all_rows() && sent_columns_ ? std::optional(end_reading()) : std::nullopt;
  if (!write_->is_sealed()) return std::nullopt;
  link_.recorder.end_step();
  release_inputs();
  return write_->take_outcome();
}

statement_outcome query_run::end_reading() {
  // With TOP, nodes may still be making rows that no one wants.
  for (const node_id node : plan_.limit ? running_on_ : std::vector<node_id>()) {
    link_.session.send<engine_interface>(node, release_job{first_.job, flow_of(current_).step});
  }
  release_inputs();
  link_.recorder.end_step();
  return {{}, rows_returned_};
}

}  // namespace sixty
