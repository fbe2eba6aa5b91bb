#include "actors/lib/sql/binder/bind_switch.hpp"

#include "actors/lib/schema/partitions.hpp"
#include "actors/lib/schema/table_totals.hpp"
#include "actors/lib/sql/binder/expression_binder.hpp"
#include "actors/lib/values/stored_constants.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::binder {
namespace {

using tsql::fail_at;

std::optional<std::uint32_t> partition_of(const table_definition& table,
                                          const std::optional<tsql::expression>& written,
                                          const binding& context, tsql::position where) {
  if (written) return partition_number(table, *written, context);
  if (table.partition_count() > 1) {
    fail_at(where, errc::partition_not_named, "The table '{}' is partitioned. Say which PARTITION.",
            table.name);
  }
  return std::nullopt;
}

std::vector<std::size_t> hashed_positions(const table_definition& table) {
  std::vector<std::size_t> positions;
  positions.reserve(table.hash_columns.size());
  for (const std::int32_t id : table.hash_columns) positions.push_back(table.position_of(id));
  return positions;
}

void check_alike(const table_definition& from, const table_definition& to, tsql::position where) {
  const auto refuse = [&](const std::string& cause, errc number = errc::cannot_switch) {
    fail_at(where, number, "Cannot switch rows from '{}' to '{}': {}.", from.name, to.name, cause);
  };
  if (from.id == to.id) refuse("they are the same table", errc::switch_to_itself);
  if ((from.id < 0) != (to.id < 0)) refuse("only one is temporary");
  if (from.columns.size() != to.columns.size()) {
    refuse(fmt::format("one has {}, and the other {}", counted(from.columns.size(), "column"),
                       to.columns.size()),
           errc::switch_widths_differ);
  }
  for (std::size_t i = 0; i < from.columns.size(); ++i) {
    const column_definition& left = from.columns[i];
    const column_definition& right = to.columns[i];
    const auto spelt = [](const column_definition& column) {
      return fmt::format("{} {} {}", column.name, column.type.name(), column.nullable ? "NULL" : "NOT NULL");
    };
    const std::string differs =
        fmt::format("column {} is {} in one, and {} in the other", i + 1, spelt(left), spelt(right));
    if (!same_name(left.name, right.name)) refuse(differs, errc::switch_names_differ);
    if (left.type.name() != right.type.name()) refuse(differs, errc::switch_types_differ);
    if (left.type != right.type) {
      refuse(fmt::format("the collations of '{}' differ", left.name), errc::switch_collations_differ);
    }
    if (left.nullable && !right.nullable) refuse(differs, errc::switch_nulls_differ);
  }
  if (from.distribution != to.distribution || hashed_positions(from) != hashed_positions(to)) {
    refuse("they are not distributed alike");
  }
}

/// By the ends of the two partitions' ranges.
bool range_is_within(const table_definition& from, std::uint32_t source, const table_definition& to,
                     std::uint32_t target) {
  const std::size_t position = to.position_of(to.partitions->column_id);
  if (!from.partitions || from.position_of(from.partitions->column_id) != position) return false;
  const schema::value_order order(to.columns[position].type);
  const auto key = [&](const table_definition& table, std::size_t i) {
    return order.key_of(values::value_spelt(table.partitions->boundaries[i], to.columns[position].type));
  };
  const bool are_alike = from.partitions->is_right == to.partitions->is_right;
  const auto is_in_order = [&](const value& low, const value& high) {
    return are_alike ? !schema::value_order::is_less(high, low) : schema::value_order::is_less(low, high);
  };
  return (target == 1 || (source > 1 && is_in_order(key(to, target - 2), key(from, source - 2)))) &&
         (target == to.partition_count() ||
          (source < from.partition_count() && is_in_order(key(from, source - 1), key(to, target - 1))));
}

/// By the least and greatest values that the segments have.
bool rows_are_within(const table_definition& from, const segment_list& moved, const table_definition& to,
                     std::uint32_t target) {
  const std::size_t position = to.position_of(to.partitions->column_id);
  const sql_type& type = to.columns[position].type;
  table_version rows(from);
  schema::set_segments(rows, moved);
  const column_statistics& stored = rows.statistics[position];
  if (moved.empty()) return true;
  if (functions::needs_comparison_key(type) || (stored.nulls > 0 && target != 1)) return false;
  const schema::partition_finder finder(*to.partitions, type);
  return stored.least.empty() ||
         std::ranges::all_of(std::array{&stored.least, &stored.greatest}, [&](const auto* bytes) {
           value bound = value::of_exact(0);
           load_value(type.held_as(), bytes->data(), 0, bound);
           return finder.of(bound) == target;
         });
}

/// Segments know columns by their ids, which differ once either table has had one dropped.
bool can_share_segments(const table_definition& from, const segment_list& moved, const table_definition& to) {
  return std::ranges::equal(from.columns, to.columns, {}, &column_definition::id, &column_definition::id) &&
         std::ranges::all_of(
             moved, [&](const auto& each) { return each->columns.last_column_id() == to.columns.back().id; });
}

}  // namespace

std::uint32_t partition_number(const table_definition& table, const tsql::expression& written,
                               const binding& context) {
  const value number = value_of(written, sql_type::of(type_id::int_), context);
  if (number.null || number.exact < 1 || number.exact > table.partition_count()) {
    fail_at(written.where, errc::bad_partition,
            "The table '{}' has no such partition. It has {}, counted from 1.", table.name,
            table.partition_count());
  }
  return static_cast<std::uint32_t>(number.exact);
}

segment_list parts_in(const table_version& table, const schema::partition_set& partitions) {
  segment_list chosen;
  for (const auto& each : table.segments) {
    if (auto part = schema::part_in(each, partitions)) chosen.push_back(std::move(part));
  }
  return chosen;
}

bound_definition bind_switch(const table_version& source, const tsql::alteration::switch_rows& written,
                             const binding& context) {
  const tsql::position where = written.target.where;
  const table_ptr target = context.objects.table(written.target, "ALTER").table;
  // Rows leave one table and enter the other.
  context.objects.table(written.target, "INSERT");
  const table_definition& from = source.definition;
  const table_definition& to = target->definition;
  check_alike(from, to, where);
  const std::uint32_t leaves = partition_of(from, written.partition, context, where).value_or(1);
  const std::uint32_t enters = partition_of(to, written.target_partition, context, where).value_or(1);
  const segment_list moved = parts_in(source, {leaves});
  if (!std::ranges::equal(from.columns, to.columns, {}, &column_definition::nullable,
                          &column_definition::nullable)) {
    context.objects.beyond_synapse(where, "SWITCH between columns of which only one allows NULL");
  }
  if (to.partition_count() > 1 && !range_is_within(from, leaves, to, enters)) {
    context.objects.beyond_synapse(where,
                                   "SWITCH into a partition unless the source's boundaries lie within it");
  }
  const bool is_sure_to_fit = to.partition_count() == 1 || range_is_within(from, leaves, to, enters) ||
                              rows_are_within(from, moved, to, enters);
  const segment_list replaced = parts_in(*target, {enters});
  if (!replaced.empty() && !written.truncates_target) {
    fail_at(where, to.partitions ? errc::switch_partition_not_empty : errc::switch_target_not_empty,
            "Cannot switch rows into '{}', which is not empty there. To replace its rows, add WITH "
            "(TRUNCATE_TARGET = ON).",
            to.name);
  }
  change::move_segments move{from.id, to.id, {}, leaves, enters};
  // An identity goes on from its column's bounds, and a shared file's are those of other partitions' rows
  // too.
  const bool misleads_identity = to.identity && std::ranges::any_of(moved, [](const auto& each) {
                                   return each->own_rows() < each->rows;
                                 });
  if (!is_sure_to_fit || misleads_identity || !can_share_segments(from, moved, to)) {
    bound_definition rewritten =
        rewrite_segments(source, moved, to, {removal_of(*target, replaced), move}, false);
    if (rewritten.rewrite) rewritten.rewrite->write->only_partition = enters;
    return rewritten;
  }
  for (const auto& each : moved) move.names.insert(each->file.name);
  return {{removal_of(*target, replaced), std::move(move)}};
}

}  // namespace sixty::sql::binder
