#include "actors/lib/sql/placement/likely_placement.hpp"

#include "actors/lib/sql/placement/place_union.hpp"

namespace sixty::sql::placer {
namespace {

using kind = placement::kind;

placement grouped_on(const planning& context, const column_list& keys, const relation_ptr& input) {
  placement where = likely_placement(context, *input);
  if (where.keeps_together({keys.begin(), keys.end()})) return where;
  if (keys.empty()) return {kind::gathered};
  where = {kind::hashed};
  for (const column_id key : context.spreading_keys(keys, input)) where.keys.push_back({key});
  return where;
}

}  // namespace

placement likely_placement(const planning& context, const relation& rows) {
  if (const auto* scan = rows.as<op::scan>()) return context.placement_of(*scan);
  if (rows.inputs.empty()) return {rows.outer.empty() ? kind::replicated : kind::gathered};
  if (const auto* aggregate = rows.as<op::aggregate>(); aggregate != nullptr && !aggregate->is_partial) {
    return grouped_on(context, aggregate->keys, rows.inputs[0]);
  }
  if (const auto* window = rows.as<op::window>())
    return grouped_on(context, window->partition, rows.inputs[0]);
  if (rows.as<op::top>() != nullptr) return {kind::gathered};
  if (const auto* shared = rows.as<op::shared>()) {
    const auto [known, is_new] = context.likely_shared.try_emplace(rows.inputs[0]);
    if (is_new) known->second = likely_placement(context, *rows.inputs[0]);
    return as_seen_above(known->second, shared->sources, shared->columns);
  }
  placement where = likely_placement(context, *rows.inputs[0]);
  if (const auto* all = rows.as<op::union_all>()) return as_seen_above(where, all->sources[0], all->columns);
  if (rows.as<op::join>() == nullptr) return where;
  if (!where.is_distributed()) {
    placement other = likely_placement(context, *rows.inputs[1]);
    if (other.is_distributed()) where = std::move(other);
  }
  add_equal_columns(where, rows);
  return where;
}

}  // namespace sixty::sql::placer
