#pragma once

#include <map>

#include "actors/lib/sql/ir/relation.hpp"

// Copies of expressions and trees with other column ids.
namespace sixty::sql::optimizer {

using column_map = std::map<column_id, column_id>;
using relation_node = decltype(relation::node);

/// Visits the expressions of a node, which may be const.
template <class Variant>
void for_each_scalar(Variant& any_node, const auto& visit) {
  std::visit(
      [&]<class Node>(Node& node) {
        if constexpr (requires { node.conditions; }) {
          for (auto& condition : node.conditions) visit(condition);
        } else if constexpr (std::is_same_v<std::remove_const_t<Node>, op::compute>) {
          for (auto& column : node.columns) visit(column.second);
        }
      },
      any_node);
}

/// A new column with the type and the name of `original`.
column_id add_column_like(column_id original, column_types& types);

/// These leave alone the ids that `names` lacks, and whatever is beneath an op::shared. A subquery's columns
/// lose their `is_outer`.
scalar renamed(scalar expression, const column_map& names);
relation_node renamed(relation_node node, const column_map& names);
relation_ptr renamed(const relation_ptr& rows, const column_map& names);

/// A copy with a new id, which is added to `names`, for each column that it makes.
relation_ptr fresh_copy(const relation_ptr& rows, column_map& names, column_types& types);

}  // namespace sixty::sql::optimizer
