#include "actors/lib/sql/optimizer/pruning.hpp"

#include <algorithm>

#include "actors/lib/schema/partitions.hpp"
#include "actors/lib/sql/ir/placement.hpp"
#include "actors/lib/sql/optimizer/column_test.hpp"
#include "actors/lib/values/convert.hpp"
#include "actors/lib/values/hash.hpp"
#include "messages/base/one_of.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::sql::optimizer {
namespace {

/// The tested value is the column's, or a conversion of it that keeps its order.
bool is_within_bounds(const column_summary& stored, const sql_type& type, const column_test& test) {
  if (!stored.has_bounds) return false;
  const auto compared = [&](value bound) -> std::partial_ordering {
    if (type != test.tested->type) values::convert(value(bound), type, test.tested->type, bound);
    return test.tested->type.is_float() ? bound.real <=> test.constant->constant.real
                                        : bound.exact <=> test.constant->constant.exact;
  };
  const auto least = compared(stored.least_value(type.held_as()));
  const auto greatest = compared(stored.greatest_value(type.held_as()));
  switch (test.by) {
    case comparator::equal: return std::is_lteq(least) && std::is_gteq(greatest);
    case comparator::not_equal: return std::is_neq(least) || std::is_neq(greatest);
    case comparator::less: return std::is_lt(least);
    case comparator::less_or_equal: return std::is_lteq(least);
    case comparator::greater: return std::is_gt(greatest);
    default: return std::is_gteq(greatest);
  }
}

using segment_test = std::function<bool(const segment&)>;

/// Text has no bounds, so only its partition can rule a segment out.
segment_test partition_test(const table_definition& table, const column_definition& column,
                            const column_test& test) {
  const bool is_ranged = table.partitions && table.partitions->column_id == column.id &&
                         test.tested->is_call(operation::comparison_key) &&
                         test.tested->operands[0].type.rules == column.type.rules;
  if (!is_ranged || !column.type.is_text() || test.by == comparator::not_equal) return nullptr;
  const auto order_of = [](const sql_type& type) { return type.rules.for_text(type.is_national()); };
  const schema::partition_finder finder(*table.partitions, column.type);
  if (order_of(test.tested->operands[0].type) == order_of(column.type)) {
    const std::uint32_t home = finder.of_key(value::of_bytes(test.constant->constant.bytes));
    const std::uint32_t first = is_one_of(test.by, comparator::less, comparator::less_or_equal) ? 1 : home;
    const std::uint32_t last = is_one_of(test.by, comparator::greater, comparator::greater_or_equal)
                                   ? table.partition_count()
                                   : home;
    return [&table, first, last](const segment& each) {
      return each.has_partition(first, last) || schema::may_be_misplaced(each, table);
    };
  }
  // A varchar that is compared as nvarchar is in another order. The two agree on which ASCII texts are equal.
  const scalar& sought = test.original_constant();
  if (test.by != comparator::equal || !sought.type.is_text() || !is_ascii(sought.constant.bytes))
    return nullptr;
  return [&table, &column, home = finder.of(sought.constant)](const segment& each) {
    return each.has_partition(home, home) || schema::may_be_misplaced(each, table) ||
           (each.statistics_of(column.id)->text_traits & text_trait::beyond_ascii) != 0;
  };
}

/// Null if any segment may have a row that passes.
segment_test test_for(const op::scan& scan, const column_test& test) {
  const std::size_t position =
      std::ranges::find(scan.columns, hashed_column(*test.tested)) - scan.columns.begin();
  if (position == scan.columns.size()) return nullptr;
  if (test.constant->constant.null) return [](const segment& /*each*/) { return false; };
  const column_definition& column = scan.table->definition.columns[position];
  if (functions::needs_comparison_key(column.type) || test.tested->is_call(operation::comparison_key)) {
    return partition_test(scan.table->definition, column, test);
  }
  return [&column, test](const segment& each) {
    const auto stored = each.statistics_of(column.id);
    return !stored || is_within_bounds(*stored, column.type, test);
  };
}

segment_test null_test(const op::scan& scan, const scalar& tested) {
  const std::size_t position = std::ranges::find(scan.columns, hashed_column(tested)) - scan.columns.begin();
  if (position == scan.columns.size()) return nullptr;
  return [id = scan.table->definition.columns[position].id](const segment& each) {
    const auto stored = each.statistics_of(id);
    return !stored || stored->nulls > 0;
  };
}

segment_test test_for(const op::scan& scan, const scalar& condition) {
  if (condition.kind == scalar_kind::is_null) return null_test(scan, condition.operands[0]);
  if (const auto test = as_column_test(condition)) return test_for(scan, *test);
  std::vector<segment_test> parts;
  const bool is_list = condition.kind == scalar_kind::in_list;
  if (!is_list && condition.kind != scalar_kind::conjunction && condition.kind != scalar_kind::disjunction) {
    return nullptr;
  }
  for (const auto& operand : std::span(condition.operands).subspan(is_list ? 1 : 0)) {
    parts.push_back(!is_list ? test_for(scan, operand)
                    : operand.is_constant()
                        ? test_for(scan, column_test{condition.operands.data(), comparator::equal, &operand})
                        : nullptr);
  }
  return [parts = std::move(parts),
          needs_all = condition.kind == scalar_kind::conjunction](const segment& each) {
    const auto passes = [&](const segment_test& part) { return !part || part(each); };
    return needs_all ? std::ranges::all_of(parts, passes) : std::ranges::any_of(parts, passes);
  };
}

std::optional<std::uint32_t> fixed_distribution(const op::scan& scan, const std::vector<column_test>& tests,
                                                std::uint32_t distributions) {
  const table_definition& table = scan.table->definition;
  std::optional<std::uint64_t> hash;
  for (const std::int32_t key : table.hash_columns) {
    const auto test = std::ranges::find_if(tests, [&](const column_test& each) {
      return each.by == comparator::equal &&
             hashed_column(*each.tested) == scan.columns[table.position_of(key)];
    });
    if (test == tests.end()) return std::nullopt;
    const scalar& compared = test->original_constant();
    if (test->tested->is_call(operation::comparison_key) && &compared == test->constant) return std::nullopt;
    const std::uint64_t next = values::hash_value(compared.constant, compared.type);
    hash = hash ? values::combine_hashes(*hash, next) : next;
  }
  return hash ? std::optional(values::distribution_of(*hash, distributions)) : std::nullopt;
}

}  // namespace

segment_list segments_to_read(const op::scan& scan, const std::vector<scalar>& conditions,
                              std::uint32_t distributions) {
  std::vector<column_test> tests;
  for (const auto& condition : conditions) {
    if (const auto test = as_column_test(condition)) tests.push_back(*test);
  }
  const auto only = fixed_distribution(scan, tests, distributions);
  std::vector<segment_test> to_pass;
  for (const auto& condition : conditions) {
    if (segment_test may_pass = test_for(scan, condition)) to_pass.push_back(std::move(may_pass));
  }
  segment_list segments;
  for (const auto& each : scan.table->segments) {
    if (only && each->file.distribution != *only) continue;
    if (std::ranges::all_of(to_pass, [&](const segment_test& may_pass) { return may_pass(*each); })) {
      segments.push_back(each);
    }
  }
  return segments;
}

}  // namespace sixty::sql::optimizer
