#include "actors/lib/sql/optimizer/first_numbers.hpp"

#include "actors/lib/sql/optimizer/rebuild.hpp"

namespace sixty::sql::optimizer {
namespace {

/// The call of a window that only numbers all its rows, beneath any computed columns.
const aggregate_call* numbering_in(const relation& rows) {
  if (rows.as<op::compute>() != nullptr) return numbering_in(*rows.inputs[0]);
  const auto* window = rows.as<op::window>();
  const bool only_numbers = window != nullptr && window->partition.empty() && window->calls.size() == 1 &&
                            window->calls[0].function == aggregate_function::row_number;
  return only_numbers ? window->calls.data() : nullptr;
}

relation_ptr with_first_rows(const relation_ptr& rows, std::int64_t count) {
  const auto* window = rows->as<op::window>();
  const relation_ptr& input = rows->inputs[0];
  return make_relation(rows->node,
                       {window != nullptr ? make_relation(op::top{window->calls[0].order, count}, {input})
                                          : with_first_rows(input, count)});
}

relation_ptr beneath_top(const relation_ptr& rows, const op::top& top) {
  const aggregate_call* number = numbering_in(*rows);
  std::int64_t count = 0;
  if (number == nullptr || !top.limit || __builtin_add_overflow(*top.limit, top.offset, &count)) return rows;
  const bool wants_first =
      top.order.empty() || (top.order[0].column == number->result && !top.order[0].descending);
  return wants_first ? with_first_rows(rows, count) : rows;
}

relation_ptr beneath_filter(const relation_ptr& rows, const op::filter& filter) {
  const aggregate_call* number = numbering_in(*rows);
  for (const auto& condition :
       std::span(filter.conditions).first(number != nullptr ? filter.conditions.size() : 0)) {
    if (const auto bound = upper_bound_in(condition); bound && bound->first == number->result) {
      return with_first_rows(rows, bound->second);
    }
  }
  return rows;
}

}  // namespace

std::optional<std::pair<column_id, std::int64_t>> upper_bound_in(const scalar& condition) {
  if (condition.kind != scalar_kind::comparison) return std::nullopt;
  const scalar& tested = condition.operands[0];
  const scalar& bound = condition.operands[1];
  const bool is_upper =
      is_one_of(condition.compared_by, comparator::equal, comparator::less, comparator::less_or_equal);
  if (!is_upper || !tested.is_column() || !tested.type.is_integer() || !bound.is_constant() ||
      bound.constant.null) {
    return std::nullopt;
  }
  return std::pair(tested.column, static_cast<std::int64_t>(std::max<int128>(bound.constant.exact, 1)));
}

void number_only_first_rows(bound_select& select) {
  select.root = rewrite_upwards(select.root, [](const relation_ptr& node) {
    const auto* top = node->as<op::top>();
    const auto* filter = node->as<op::filter>();
    if (top == nullptr && filter == nullptr) return node;
    const relation_ptr input =
        top != nullptr ? beneath_top(node->inputs[0], *top) : beneath_filter(node->inputs[0], *filter);
    return input == node->inputs[0] ? node : make_relation(node->node, {input});
  });
  select.root = beneath_top(select.root, select.arrangement);
}

}  // namespace sixty::sql::optimizer
