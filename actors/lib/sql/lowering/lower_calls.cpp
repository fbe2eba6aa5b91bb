#include "actors/lib/sql/lowering/lower_calls.hpp"

#include <algorithm>

namespace sixty::sql::lowering {

std::vector<aggregate_call> with_comparable_arguments(operator_list& list, fragment& rows,
                                                      std::vector<aggregate_call> calls) {
  std::vector<scalar> wanted;
  std::vector<column_id*> places;
  for (auto& call : calls) {
    if (call.arguments.size() != 1 || !functions::needs_comparison_key(list.types[call.arguments[0]]))
      continue;
    const column_id argument = call.arguments[0];
    if (call.function == aggregate_function::count && call.distinct) {
      wanted.push_back(list.groupable(argument));
      places.push_back(call.arguments.data());
    } else if (is_one_of(call.function, aggregate_function::min, aggregate_function::max)) {
      wanted.push_back(make_call(operation::total_order_key,
                                 functions::comparison_key_type(list.types[argument]),
                                 {list.types.reference(argument)}));
      places.push_back(&call.arguments.emplace_back());
    }
  }
  const column_list ids = list.compute(rows, std::move(wanted));
  for (std::size_t i = 0; i < ids.size(); ++i) *places[i] = ids[i];
  return calls;
}

physical::call by_position(const fragment& rows, const aggregate_call& call) {
  physical::call made{.function = call.function,
                      .arguments = rows.positions_of(call.arguments),
                      .distinct = call.distinct &&
                                  !is_one_of(call.function, aggregate_function::min, aggregate_function::max),
                      .ignores_nulls = call.ignores_nulls};
  if (call.parameter) made.parameter = call.parameter->constant;
  if (call.frame) made.rows = {call.frame->counts_rows, call.frame->start, call.frame->end};
  return made;
}

column_list with_arguments(column_list columns, const std::vector<aggregate_call>& calls) {
  const auto add = [&](column_id id) {
    if (std::ranges::count(columns, id) == 0) columns.push_back(id);
  };
  for (const auto& call : calls) {
    for (const column_id id : call.arguments) add(id);
    for (const auto& key : call.order) add(key.column);
  }
  return columns;
}

}  // namespace sixty::sql::lowering
