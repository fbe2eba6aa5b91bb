#include "actors/lib/sql/optimizer/guard_keys.hpp"

#include <algorithm>

#include "actors/lib/functions/evaluator.hpp"
#include "actors/lib/sql/optimizer/conditions.hpp"

namespace sixty::sql::optimizer {
namespace {

/// A comparison key stays outermost, since a shuffle hashes what is within it.
void put_under(scalar& key, const std::vector<scalar>& guards) {
  if (key.is_call(operation::comparison_key)) return put_under(key.operands[0], guards);
  const sql_type type = key.type;
  scalar holds = guards.size() == 1 ? guards[0] : make_condition(scalar_kind::conjunction, guards);
  key = make_node(scalar_kind::choice, type,
                  list_of(std::move(holds), std::move(key), make_constant({}, type)));
}

}  // namespace

relation_ptr guard_keys(const relation_ptr& node) {
  const auto* written = node->as<op::join>();
  if (written == nullptr || std::ranges::none_of(written->conditions, functions::can_fail)) return node;
  op::join join = *written;
  for (const auto& side : node->inputs) {
    std::vector<scalar> guards;
    std::ranges::copy_if(written->conditions, std::back_inserter(guards),
                         [&](const scalar& each) { return can_compute(*side, each) && !is_volatile(each); });
    for (auto& condition : join.conditions) {
      if (guards.empty() || !as_equality(condition, *node->inputs[0], *node->inputs[1])) continue;
      for (auto& key : condition.operands) {
        if (can_compute(*side, key) && functions::can_fail(key)) put_under(key, guards);
      }
    }
  }
  return make_relation(std::move(join), node->inputs);
}

}  // namespace sixty::sql::optimizer
