#include "actors/lib/sql/ir/placement.hpp"

#include <algorithm>

#include "actors/lib/values/convert.hpp"

namespace sixty::sql {

bool placement::keeps_together(const column_set& columns) const {
  if (what != kind::hashed) return !is_distributed();
  return std::ranges::all_of(keys, [&](const column_set& alike) {
    return std::ranges::any_of(alike, [&](column_id id) { return columns.contains(id); });
  });
}

std::optional<node_id> placement::sole_node() const {
  if (is_distributed()) return std::nullopt;
  return what == kind::replicated ? home : control_node;
}

std::optional<column_id> hashed_column(const scalar& expression) {
  const scalar& bare = expression.is_call(operation::comparison_key) ? expression.operands[0] : expression;
  if (bare.is_column()) return bare.column;
  if (bare.is_call(operation::cast) && values::keeps_every_value(bare.operands[0].type, bare.type)) {
    return hashed_column(bare.operands[0]);
  }
  return std::nullopt;
}

}  // namespace sixty::sql
