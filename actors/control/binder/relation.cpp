#include "actors/control/binder/relation.hpp"

namespace sixty {

relation_ptr make_relation(decltype(relation::node) node, std::vector<relation_ptr> inputs) {
  column_set columns;
  if (const auto* grouping = std::get_if<op::aggregate>(&node)) {
    columns.insert(grouping->keys.begin(), grouping->keys.end());
    for (const auto& call : grouping->calls) columns.insert(call.result);
  } else {
    for (const auto& input : inputs) columns.insert(input->columns.begin(), input->columns.end());
  }
  if (const auto* scan = std::get_if<op::scan>(&node)) {
    columns.insert(scan->columns.begin(), scan->columns.end());
  }
  if (const auto* computed = std::get_if<op::compute>(&node)) {
    for (const auto& [id, expression] : computed->columns) columns.insert(id);
  }
  return std::make_shared<const relation>(std::move(node), std::move(inputs), std::move(columns));
}

column_id column_types::column_for(scalar expression, op::compute& computed) {
  if (expression.is_column() && expression.type == types_.at(expression.column)) return expression.column;
  for (const auto& [id, earlier] : computed.columns) {
    if (earlier == expression) return id;
  }
  const column_id id = add(expression.type);
  computed.columns.emplace_back(id, std::move(expression));
  return id;
}

relation_ptr with_computed(relation_ptr input, op::compute computed) {
  return computed.columns.empty() ? std::move(input) : make_relation(std::move(computed), {input});
}

relation_ptr with_filter(relation_ptr input, std::vector<scalar> conditions) {
  return conditions.empty() ? std::move(input) : make_relation(op::filter{std::move(conditions)}, {input});
}

}  // namespace sixty
