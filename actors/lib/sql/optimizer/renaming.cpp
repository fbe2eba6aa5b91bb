#include "actors/lib/sql/optimizer/renaming.hpp"

#include <algorithm>

namespace sixty::sql::optimizer {
namespace {

class renamer {
 public:
  explicit renamer(const column_map& names) : names_(names) {}

  void rename(column_id& id) const {
    if (const auto found = names_.find(id); found != names_.end()) id = found->second;
  }
  void rename(scalar& expression) const {
    if (expression.is_column()) rename(expression.column);
    expression.is_outer = false;
    rename(expression.operands);
  }
  void rename(sort_key& key) const { rename(key.column); }
  void rename(std::pair<column_id, scalar>& computed) const {
    rename(computed.first);
    rename(computed.second);
  }
  void rename(aggregate_call& call) const {
    rename(call.arguments);
    rename(call.order);
    rename(call.result);
  }
  template <class Item>
  void rename(std::vector<Item>& items) const {
    for (auto& item : items) rename(item);
  }

  template <class Node>
  void operator()(Node& node) const {
    if constexpr (requires { node.columns; }) rename(node.columns);
    if constexpr (requires { node.conditions; }) rename(node.conditions);
    if constexpr (requires { node.keys; }) rename(node.keys);
    if constexpr (requires { node.partition; }) rename(node.partition);
    if constexpr (requires { node.order; }) rename(node.order);
    if constexpr (requires { node.calls; }) rename(node.calls);
    if constexpr (std::is_same_v<Node, op::union_all> || std::is_same_v<Node, op::previous_round>) {
      rename(node.sources);
    } else if constexpr (std::is_same_v<Node, op::scan>) {
      if (node.row_id) rename(*node.row_id);
    } else if constexpr (std::is_same_v<Node, op::expand>) {
      rename(node.packed);
      rename(node.row);
    } else if constexpr (std::is_same_v<Node, op::join>) {
      if (node.kind == op::join_kind::mark) rename(node.mark);
    } else if constexpr (std::is_same_v<Node, op::apply>) {
      rename(node.result);
      rename(node.value);
    }
  }

  relation_ptr copy(const relation_ptr& rows) {
    if (const auto found = copies_.find(rows.get()); found != copies_.end()) return found->second;
    std::vector<relation_ptr> inputs = rows->inputs;
    if (rows->as<op::shared>() == nullptr) {
      for (auto& input : inputs) input = copy(input);
    }
    const bool changes =
        inputs != rows->inputs || !rows->outer.empty() ||
        std::ranges::any_of(rows->columns, [&](column_id id) { return names_.contains(id); });
    if (!changes) return copies_[rows.get()] = rows;
    relation_node node = renamed(rows->node, names_);
    return copies_[rows.get()] = make_relation(std::move(node), std::move(inputs));
  }

 private:
  const column_map& names_;
  std::map<const relation*, relation_ptr> copies_;
};

void name_afresh(const relation& rows, column_map& names, column_types& types) {
  for (const column_id id : rows.columns) {
    if (!names.contains(id)) names[id] = add_column_like(id, types);
  }
  if (rows.as<op::shared>() != nullptr) return;
  for (const auto& input : rows.inputs) name_afresh(*input, names, types);
}

}  // namespace

column_id add_column_like(column_id original, column_types& types) {
  return types.add(types[original], types.name_of(original));
}

scalar renamed(scalar expression, const column_map& names) {
  renamer(names).rename(expression);
  return expression;
}

relation_node renamed(relation_node node, const column_map& names) {
  std::visit(renamer(names), node);
  return node;
}

relation_ptr renamed(const relation_ptr& rows, const column_map& names) { return renamer(names).copy(rows); }

relation_ptr fresh_copy(const relation_ptr& rows, column_map& names, column_types& types) {
  name_afresh(*rows, names, types);
  return renamed(rows, names);
}

}  // namespace sixty::sql::optimizer
