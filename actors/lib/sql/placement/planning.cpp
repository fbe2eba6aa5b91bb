#include "actors/lib/sql/placement/planning.hpp"

#include <algorithm>

namespace sixty::sql::placer {
namespace {

/// In bytes: a step takes a little time however few rows it moves.
constexpr double cost_of_a_step = 10'000;

placed moved(const planning& context, const placed& input, op::move how, placement after, double copies) {
  how.source_node = input.where.sole_node();
  how.expected_rows = input.rows;
  const double bytes = input.rows * context.guess.row_width(*input.root) * copies;
  return {make_relation(std::move(how), {input.root}), std::move(after), input.rows,
          input.cost + bytes + cost_of_a_step};
}

}  // namespace

placed planning::shuffle(const placed& input, const std::vector<column_id>& keys) const {
  placement hashed{placement::kind::hashed};
  for (const column_id key : keys) hashed.keys.push_back({key});
  return moved(*this, input, {op::move_kind::shuffle, keys}, std::move(hashed), 1);
}

placed planning::broadcast(const placed& input) const {
  return moved(*this, input, {op::move_kind::broadcast}, {placement::kind::replicated},
               std::max(shape.nodes, 2U));
}

placed planning::gather(const placed& input) const {
  if (!input.where.is_distributed()) return {input.root, {placement::kind::gathered}, input.rows, input.cost};
  // One node then does all the work, which costs more than the bytes do.
  return moved(*this, input, {op::move_kind::gather}, {placement::kind::gathered}, 4.0 * shape.nodes);
}

placed planning::deal(const placed& input) const {
  return moved(*this, input, {op::move_kind::deal}, {placement::kind::scattered}, 1);
}

placed planning::filter(placed input, std::vector<scalar> conditions) const {
  if (std::ranges::any_of(conditions, is_volatile) && !input.where.is_distributed()) input = gather(input);
  input.rows = std::max(input.rows * guess.selectivity(conditions), 1.0);
  input.root = with_filter(input.root, std::move(conditions));
  return input;
}

bool has_volatile(const relation& node) {
  if (const auto* compute = node.as<op::compute>()) {
    return std::ranges::any_of(compute->columns, [](const auto& each) { return is_volatile(each.second); });
  }
  const auto* filter = node.as<op::filter>();
  return filter != nullptr && std::ranges::any_of(filter->conditions, is_volatile);
}

distribution_id home_of(const table_version& table, const cluster_shape& shape) {
  const auto largest =
      std::ranges::max_element(table.segments, {}, [](const auto& each) { return each->file.bytes; });
  return largest != table.segments.end() ? (*largest)->file.distribution : shape.distributions;
}

bool can_compute(const relation& rows, const scalar& expression) {
  if (expression.is_column()) return rows.columns.contains(expression.column);
  return std::ranges::all_of(expression.operands,
                             [&](const scalar& operand) { return can_compute(rows, operand); });
}

}  // namespace sixty::sql::placer
