#include "actors/lib/sql/optimizer/totals_from_metadata.hpp"

#include <algorithm>

#include "actors/lib/functions/operations.hpp"
#include "messages/base/one_of.hpp"

namespace sixty::sql::optimizer {
namespace {

std::optional<value> total_of(const aggregate_call& call, const op::scan& scan) {
  using enum aggregate_function;
  const table_version& table = *scan.table;
  if (call.function == count_rows) return value::of_exact(table.rows);
  if (call.distinct || !is_one_of(call.function, count, min, max)) return std::nullopt;
  const std::size_t position = std::ranges::find(scan.columns, call.arguments[0]) - scan.columns.begin();
  if (position == scan.columns.size()) return std::nullopt;
  const column_definition& column = table.definition.columns[position];
  if (call.function != count && (functions::needs_comparison_key(column.type) || column.type.is_float())) {
    return std::nullopt;
  }
  value total = call.function == count ? value::of_exact(0) : value();
  for (const auto& each : table.segments) {
    const auto stored = each->statistics_of(column.id);
    if (!stored || each->live_rows() != each->rows) return std::nullopt;
    if (call.function == count) {
      total.exact += each->rows - stored->nulls;
    } else if (stored->has_bounds) {
      const layout held = column.type.held_as();
      const value bound = call.function == min ? stored->least_value(held) : stored->greatest_value(held);
      if (total.null || (bound.exact < total.exact) == (call.function == min)) total = bound;
    }
  }
  return total;
}

}  // namespace

relation_ptr totals_from_metadata(const relation_ptr& node, const column_types& types) {
  const auto* aggregate = node->as<op::aggregate>();
  const auto* scan =
      aggregate != nullptr && aggregate->keys.empty() ? node->inputs[0]->as<op::scan>() : nullptr;
  if (scan == nullptr || scan->table->definition.external) return node;
  op::compute totals;
  for (const auto& call : aggregate->calls) {
    auto total = total_of(call, *scan);
    if (!total) return node;
    scalar known = make_constant(std::move(*total), types[call.result]);
    // A plan shows this in its place, since whoever reads the plan may not be allowed the value.
    known.operands.push_back(
        make_constant(value::of_bytes("from the catalog"), sql_type::sized(type_id::varchar, 16)));
    totals.columns.emplace_back(call.result, std::move(known));
  }
  return with_computed(make_relation(op::single_row{}), std::move(totals));
}

}  // namespace sixty::sql::optimizer
