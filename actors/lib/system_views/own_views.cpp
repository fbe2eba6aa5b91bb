// The views that only sixty has.
#include "actors/lib/system_views/request_rows.hpp"
#include "actors/lib/system_views/skew.hpp"
#include "messages/base/words.hpp"

namespace sixty::system_views {
namespace {

using source = const view_source&;

const std::string sample_columns =
    "rows bigint, bytes bigint, max_rows bigint, max_bytes bigint, used_distributions int, wasted_rows "
    "bigint, wasted_bytes bigint, wasted_percent float";

cells sample_row(source s, const skew_sample& sample) {
  const waste lost(sample, s.shape.distributions);
  return {sample.rows, sample.bytes, sample.max_rows, sample.max_bytes, sample.used_distributions,
          lost.rows,   lost.bytes,   lost.percent};
}

cells name_row(const schema_object& table) {
  return {table.id, fmt::format("{}.{}", table.schema->name, table.name)};
}
const cells whole_warehouse{std::nullopt, std::nullopt};

cells skew_row(source s, std::vector<skew_sample> samples, const skew_sample& present) {
  samples.push_back(present);
  const skew_trend trend(samples, s.shape.distributions, s.limits.capacity);
  return sample_row(s, present) + cells{waste(present, s.shape.distributions).is_skewed, trend.change,
                                        trend.is_rising, trend.full_at, trend.full_at_if_even};
}

/// That of the whole warehouse counts tables which only some may know of.
std::map<object_id, std::vector<skew_sample>> history_for(source s) {
  std::map<object_id, std::vector<skew_sample>> history;
  for (const auto& each : s.history({.samples = true}).samples) history[each.table].push_back(each);
  if (!s.held().has("VIEW ANY DEFINITION")) history.erase(0);
  for (const auto& each : s.tables()) {
    if (!s.held().is_kept_from_rows({&s.database, each.schema, each.id})) continue;
    history.erase(each.id);
    history.erase(0);
  }
  return history;
}

void add_skew(source s) {
  auto history = history_for(s);
  for (const auto& each : s.tables()) {
    const table_version& table = *each.table;
    const skew_sample present = spread(table, s.shape.distributions).sample(each.id, s.now());
    cells figures = skew_row(s, history[each.id], present);
    if (table.definition.distribution == distribution_kind::replicate) {
      std::uint64_t bytes = 0;
      for (const auto& stored : table.segments) bytes += stored->own_bytes();
      std::ranges::copy(cells{table.rows, bytes, table.rows, bytes, std::nullopt}, figures.begin());
    }
    // The cause can name values.
    const bool has_cause = waste(present, s.shape.distributions).is_skewed &&
                           s.held().may_see_all({&s.database, each.schema, each.id}, table.definition);
    s.add(name_row(each) + cells{table.definition.distribution_text()} + figures +
          cells{has_cause ? cell(cause_of_skew(table, s.shape.distributions)) : std::nullopt});
  }
  s.add(whole_warehouse + cells{std::nullopt} + skew_row(s, history[0], spread(s.view()).sample(0, s.now())) +
        cells{std::nullopt});
}

void add_skew_history(source s) {
  auto history = history_for(s);
  const auto add = [&](const cells& name, object_id id) {
    for (const auto& sample : history[id]) s.add(name + cells{sample.taken} + sample_row(s, sample));
  };
  for (const auto& each : s.tables()) {
    if (each.table->definition.distribution != distribution_kind::replicate) add(name_row(each), each.id);
  }
  add(whole_warehouse, 0);
}

void add_shares(source s) {
  for (const auto& each : s.tables()) {
    std::map<distribution_id, std::array<std::uint64_t, 5>> shares;
    for (const auto& stored : each.table->segments) {
      auto& [rows, bytes, segments, delta_rows, deleted_rows] = shares[stored->file.distribution];
      rows += stored->live_rows();
      bytes += stored->own_bytes();
      stored->delta ? delta_rows += stored->live_rows() : ++segments;
      deleted_rows += stored->own_rows() - stored->live_rows();
    }
    for (distribution_id id = 1; id <= s.shape.distributions; ++id) {
      s.add(name_row(each) + cells{id, s.shape.node_of(id)} + cells(shares[id].begin(), shares[id].end()));
    }
  }
}

void add_mailboxes(source s) {
  if (!s.held().has("VIEW SERVER STATE")) return;
  for (const auto& each : s.metrics().actors) {
    std::apply([&](const auto&... field) { s.add({field...}); }, each.fields());
  }
}

auto requests(bool only_running) {
  return [=](source s) {
    for (const auto& r : s.requests(only_running)) {
      const auto done =
          std::ranges::count_if(r->steps, [](const step_record& step) { return step.ended != 0; });
      s.add({request_name(r->id),
             session_name(r->session),
             r->job,
             r->login,
             r->status,
             r->submitted,
             elapsed(r->submitted, r->ended, s),
             unless_empty(r->label),
             r->command,
             r->rows,
             r->steps.size(),
             done,
             r->bytes_moved(),
             r->load ? cell(r->load->bytes) : std::nullopt,
             r->segments_read,
             r->segments_skipped,
             only_if(r->error_number != 0, r->error_number),
             unless_empty(r->error_message),
             query_id(*r),
             r->load && r->load->part_sent ? cell(100 * *r->load->part_sent) : std::nullopt,
             elapsed(r->started, r->ended, s)});
    }
  };
}

void add_step(source s, const request_record& r, std::size_t index, const step_record& step) {
  const auto slowest = std::ranges::max_element(step.shares, {}, &step_share::ended);
  const bool has_figures = slowest != step.shares.end() && slowest->ended != 0;
  std::vector<std::string> inputs;
  inputs.reserve(step.inputs.size());
  for (const std::uint32_t input : step.inputs) inputs.push_back(std::to_string(input));
  s.add(
      {request_name(r.id), index, step.operation, status_of(step, r), step.is_fused, unless_empty(step.keys),
       join(inputs, ","), join(step.tables, "\n"), only_if(!r.load, step.estimated_rows),
       only_if(has_figures, step.total(&step_share::rows)),
       only_if(has_figures, step.total(&step_share::bytes)), elapsed(step.started, end_of(step, r), s),
       has_figures ? cell(slowest->node) : std::nullopt, step.command,
       only_if(has_figures, step.total(&step_share::spilled_bytes)),
       has_figures ? cell(std::ranges::max(step.shares, {}, &step_share::rows_received).rows_received)
                   : std::nullopt,
       std::ranges::count_if(step.shares, [](const step_share& each) { return each.node != control_node; })});
}

/// From the top down, with each operator before its inputs. An exchange that several read is listed once.
void add_operators(source s, const request_record& r, std::size_t index, const step_record& step) {
  if (step.operators.empty()) return;
  const std::uint32_t first = step.operators[0].place;
  std::vector<bool> is_listed(step.operators.size());
  std::vector<std::pair<std::uint32_t, int>> unlisted{{step.operators.back().place, 0}};
  for (int number = 0; !unlisted.empty();) {
    const auto [place, depth] = unlisted.back();
    unlisted.pop_back();
    if (place < first || is_listed.at(place - first)) continue;
    is_listed[place - first] = true;
    const operator_record& each = step.operators[place - first];
    s.add({request_name(r.id), index, number++, depth, each.name, each.rows, each.microseconds});
    for (std::size_t i = each.inputs.size(); i-- > 0;) unlisted.emplace_back(each.inputs[i], depth + 1);
  }
}

}  // namespace

view_list own_views() {
  const std::string name_columns = "object_id int, table_name nvarchar(257), ";
  const std::string request_columns =
      "request_id nvarchar(32), session_id nvarchar(32), job_id bigint, login_name sysname, status "
      "nvarchar(32), submit_time datetime2(3), elapsed_ms bigint, label nvarchar(255), command "
      "nvarchar(max), "
      "row_count bigint, steps int, steps_done int, bytes_moved bigint, bytes_loaded bigint, segments_read "
      "bigint, segments_skipped bigint, error_number int, error_message nvarchar(4000), "
      "query_id bigint, percent_sent float, running_ms bigint";
  return {
      {"sys.sixty_restore_points", "record bigint, restore_time datetime2(7), held_bytes bigint",
       [](const view_source& s) {
         if (!s.held().has("VIEW SERVER STATE")) return;
         for (const auto& each : s.restore_points()) s.add({each.record, each.time, each.held_bytes});
       }},
      {"sys.sixty_skew",
       name_columns + "distribution nvarchar(1100), " + sample_columns +
           ", is_skewed bit, waste_change float, is_rising bit, full_at datetime2(0), full_at_if_even "
           "datetime2(0), cause nvarchar(4000)",
       add_skew},
      {"sys.sixty_skew_history", name_columns + "sampled_at datetime2(3), " + sample_columns,
       add_skew_history},
      {"sys.sixty_table_distributions",
       name_columns + "distribution_id int, pdw_node_id int, rows bigint, bytes bigint, segments bigint, "
                      "delta_rows bigint, deleted_rows bigint",
       add_shares},
      {"sys.sixty_mailboxes",
       "role nvarchar(32), id bigint, node nvarchar(32), depth bigint, peak_depth bigint, queued_bytes "
       "bigint, peak_queued_bytes bigint, limit_bytes bigint, processed bigint, processed_bytes bigint, "
       "bytes_per_second bigint, credit_wait_ms bigint",
       add_mailboxes},
      {"sys.sixty_requests", request_columns, requests(false)},
      {"sys.sixty_running_requests", request_columns, requests(true)},
      {"sys.sixty_request_steps",
       "request_id nvarchar(32), step_index int, operation_type nvarchar(35), status nvarchar(32), is_fused "
       "bit, keys nvarchar(4000), input_steps nvarchar(4000), input_tables nvarchar(4000), "
       "estimated_rows bigint, row_count bigint, bytes bigint, elapsed_ms bigint, slowest_node int, command "
       "nvarchar(4000), spilled_bytes bigint, most_rows_to_a_node bigint, compute_nodes int",
       for_steps(add_step)},
      {"sys.sixty_request_operators",
       "request_id nvarchar(32), step_index int, operator_index int, depth int, operator nvarchar(200), "
       "row_count bigint, worker_microseconds bigint",
       for_steps(add_operators)},
  };
}

}  // namespace sixty::system_views
