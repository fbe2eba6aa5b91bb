#include "actors/lib/sql/binder/rewrite.hpp"

#include "actors/lib/schema/partitions.hpp"
#include "actors/lib/schema/table_totals.hpp"
#include "actors/lib/sql/binder/bind_from.hpp"
#include "actors/lib/sql/binder/typing.hpp"
#include "actors/lib/values/stored_constants.hpp"

namespace sixty::sql::binder {
namespace {

constexpr std::uint64_t small_segment_rows = segment::max_rows / 8;
constexpr std::size_t segments_worth_merging = 8;
constexpr std::size_t spare_deltas = 64;

using group_map = std::map<std::pair<std::uint32_t, std::uint32_t>, segment_list>;

/// The newest segments, back to the oldest that is no larger than those after it together. A merge then at
/// least doubles the segment that a row is in, so no row is rewritten often, and it keeps neighbouring
/// commits together.
segment_list run_to_merge(const segment_list& small) {
  std::size_t first = small.size();
  std::uint64_t newer_rows = 0;
  for (std::size_t i = small.size(); i-- > 0; newer_rows += small[i]->live_rows()) {
    if (small[i]->live_rows() <= newer_rows) first = i;
  }
  return {small.begin() + static_cast<std::ptrdiff_t>(first), small.end()};
}

/// The distribution and the partition within which it may be merged. The mover goes by what the writer chose,
/// and not by size, or the two could undo each other's work for ever.
group_map::key_type group_of(const segment& stored, const table_definition& table, tidiness wanted) {
  const bool is_tiny = wanted != tidiness::in_background && stored.live_rows() < segment::least_unshared_rows;
  return {stored.file.distribution,
          !table.partitions || stored.delta || is_tiny ? no_partition : stored.partition};
}

bool has_deltas_for(const group_map& deltas, group_map::key_type group) {
  const auto found = deltas.find({group.first, no_partition});
  return found != deltas.end() && std::ranges::any_of(found->second, [&](const segment_ptr& each) {
           return group.second == no_partition || each->has_partition(group.second, group.second);
         });
}

}  // namespace

change::remove_segments removal_of(const table_version& table, const segment_list& chosen) {
  change::remove_segments removal{table.definition.id, table.definition.revision};
  for (const auto& each : chosen) {
    removal.live_rows[each->file.name] = each->live_rows();
    for (const auto& run : each->runs) removal.partitions.insert(run.partition);
  }
  removal.partitions.erase(no_partition);
  return removal;
}

bound_definition rewrite_segments(const table_version& table, const segment_list& chosen,
                                  const table_definition& target, change_list changes, bool needs_files,
                                  date_spelling dates) {
  if (chosen.empty()) return {std::move(changes)};
  changes.insert(changes.begin(), removal_of(table, chosen));
  auto source = std::make_shared<table_version>(table.definition);
  schema::set_segments(*source, chosen);
  statement_binding statement({});
  bound_select rows = bind_scan(source, statement);
  const auto stored = std::exchange(rows.outputs, {});
  op::compute converted;
  for (const auto& column : target.columns) {
    const auto old = std::ranges::find_if(
        stored, [&](const output_column& each) { return same_name(each.name, column.name); });
    scalar cell = old == stored.end()
                      ? make_constant(values::initial_value(column), column.type)
                      : assignment_cast(statement.types.reference(old->id), column.type, {{}, dates});
    rows.outputs.push_back({"", statement.types.column_for(std::move(cell), converted)});
  }
  rows.root = with_computed(rows.root, std::move(converted));
  return {changes, bound_query{std::move(rows), std::move(statement.types), false,
                               bound_write{.table = std::make_shared<table_version>(target),
                                           .changes = changes,
                                           .needs_files = needs_files}}};
}

bool has_closed_deltas(const table_version& table, std::uint64_t delta_limit) {
  std::uint64_t bytes = 0;
  for (const auto& each : table.segments) bytes += each->delta ? each->file.bytes : 0;
  return bytes > 0 && (bytes >= delta_limit || table.delta_bytes > most_delta_bytes / 2);
}

segment_list segments_to_tidy(const table_version& table, tidiness wanted, std::uint64_t delta_limit) {
  // Its segments belong to its parts.
  if (table.definition.view_id != 0) return {};
  segment_list chosen;
  group_map deltas;
  group_map small;
  std::size_t delta_count = 0;
  for (const auto& each : table.segments) {
    const auto group = group_of(*each, table.definition, wanted);
    const bool is_worn = !each->delta && each->deleted && 10 * each->deleted->count >= each->rows;
    if (is_worn || schema::may_be_misplaced(*each, table.definition)) {
      chosen.push_back(each);
    } else if (each->delta) {
      deltas[group].push_back(each);
      ++delta_count;
    } else if (each->live_rows() <
               (wanted == tidiness::in_background ? small_segment_rows : segment::max_rows / 2)) {
      small[group].push_back(each);
    }
  }
  const bool takes_deltas = wanted == tidiness::compress_all || has_closed_deltas(table, delta_limit) ||
                            delta_count > 2 * deltas.size() + spare_deltas;
  for (const auto& [group, members] : takes_deltas ? deltas : group_map()) {
    chosen.insert(chosen.end(), members.begin(), members.end());
  }
  if (wanted == tidiness::in_background) {
    for (auto& [group, members] : small) members = run_to_merge(members);
    // All groups merge at once, since a round-robin table's rows are dealt to all of them again.
    if (std::ranges::none_of(small,
                             [](const auto& each) { return each.second.size() >= segments_worth_merging; })) {
      small.clear();
    }
  }
  for (const auto& [group, members] : small) {
    const bool gains_deltas =
        wanted != tidiness::in_background && takes_deltas && has_deltas_for(deltas, group);
    if (members.size() > 1 || gains_deltas) chosen.insert(chosen.end(), members.begin(), members.end());
  }
  return chosen;
}

bound_definition tidy_segments(const table_version& table, const segment_list& chosen, tidiness wanted,
                               std::uint64_t delta_limit) {
  const bool needs_files = wanted == tidiness::compress_all || has_closed_deltas(table, delta_limit) ||
                           std::ranges::any_of(chosen, [](const auto& each) { return !each->delta; });
  return rewrite_segments(table, chosen, table.definition, {}, needs_files);
}

}  // namespace sixty::sql::binder
