#include "actors/lib/sql/optimizer/rebuild.hpp"

namespace sixty::sql::optimizer {

relation_ptr with_inputs(const relation_ptr& node, std::vector<relation_ptr> inputs) {
  return inputs == node->inputs ? node : make_relation(node->node, std::move(inputs));
}

relation_ptr input_rewriter::operator()(const relation_ptr& node, const pass& rewritten) {
  if (node->as<op::shared>() != nullptr) {
    relation_ptr& done = shared_[node->inputs[0]];
    if (!done) done = rewritten(node->inputs[0]);
    return with_inputs(node, {done});
  }
  std::vector<relation_ptr> inputs;
  inputs.reserve(node->inputs.size());
  for (const auto& input : node->inputs) inputs.push_back(rewritten(input));
  return with_inputs(node, std::move(inputs));
}

relation_ptr rewrite_upwards(const relation_ptr& root, const input_rewriter::pass& rule) {
  input_rewriter inputs_of;
  const input_rewriter::pass whole = [&](const relation_ptr& node) { return rule(inputs_of(node, whole)); };
  return whole(root);
}

relation_ptr no_rows(const column_set& columns, const column_types& types) {
  std::vector<sql_type> column_types;
  column_types.reserve(columns.size());
  for (const column_id id : columns) column_types.push_back(types[id]);
  return make_relation(op::values{{columns.begin(), columns.end()}, batch_of(column_types, {})});
}

bool has_no_rows(const relation& rows) {
  const auto* constants = rows.as<op::values>();
  return constants != nullptr && constants->rows.rows == 0;
}

relation_ptr with_nulls(relation_ptr input, const column_set& columns, const column_types& types) {
  op::compute nulls;
  for (const column_id id : columns) nulls.columns.emplace_back(id, make_constant({}, types[id]));
  return with_computed(std::move(input), std::move(nulls));
}

}  // namespace sixty::sql::optimizer
