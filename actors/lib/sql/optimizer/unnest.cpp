#include "actors/lib/sql/optimizer/unnest.hpp"

#include <algorithm>

#include "actors/lib/sql/optimizer/apply_to_join.hpp"
#include "actors/lib/sql/optimizer/conditions.hpp"

namespace sixty::sql::optimizer {
namespace {

/// Removes the condition that is just the result of EXISTS or its opposite, and gives the join that does its
/// work. Nothing else reads a result that is tested so.
op::join_kind take_test(std::vector<scalar>& conditions, column_id result) {
  for (auto each = conditions.begin(); each != conditions.end(); ++each) {
    const bool is_negated = each->kind == scalar_kind::negation;
    const scalar& tested = is_negated ? each->operands[0] : *each;
    if (!tested.is_column() || tested.column != result) continue;
    conditions.erase(each);
    return is_negated ? op::join_kind::anti : op::join_kind::semi;
  }
  return op::join_kind::mark;
}

std::vector<scalar> take_testable(std::vector<scalar>& conditions, const relation& rows) {
  return take_conditions(conditions,
                         [&](const scalar& each) { return can_compute(rows, each) && !is_volatile(each); });
}

bool is_constant_in(const relation& rows, column_id id) {
  if (const auto* compute = rows.as<op::compute>()) {
    const auto made = std::ranges::find(compute->columns, id, &std::pair<column_id, scalar>::first);
    if (made == compute->columns.end()) return is_constant_in(*rows.inputs[0], id);
    return made->second.is_column() ? is_constant_in(*rows.inputs[0], made->second.column)
                                    : made->second.is_constant();
  }
  return (rows.as<op::window>() != nullptr || rows.as<op::filter>() != nullptr) &&
         is_constant_in(*rows.inputs[0], id);
}

/// ORDER BY (SELECT NULL) is how T-SQL asks for no order.
void drop_constants(std::vector<sort_key>& order, const relation& rows) {
  std::erase_if(order, [&](const sort_key& key) { return is_constant_in(rows, key.column); });
}

class unnester {
 public:
  explicit unnester(column_types& types) : joins_(types) {}

  /// `rows`, filtered and without applies. Conditions go beneath the subqueries that they do not need, which
  /// then neither run nor fail for the rows that are dropped.
  relation_ptr rewrite(const relation_ptr& rows, std::vector<scalar> conditions = {}) {
    if (!has_apply(rows)) return with_filter(rows, std::move(conditions));
    if (!conditions.empty()) return rewrite_node(*rows, std::move(conditions));
    relation_ptr& done = rewritten_[rows];
    if (!done) done = rewrite_node(*rows, {});
    return done;
  }

  bool has_apply(const relation_ptr& rows) {
    if (const auto found = has_apply_.find(rows); found != has_apply_.end()) return found->second;
    return has_apply_[rows] =
               rows->as<op::apply>() != nullptr ||
               std::ranges::any_of(rows->inputs, [&](const auto& input) { return has_apply(input); });
  }

 private:
  relation_ptr rewrite_node(const relation& rows, std::vector<scalar> conditions) {
    if (const auto* filter = rows.as<op::filter>()) {
      conditions.insert(conditions.begin(), filter->conditions.begin(), filter->conditions.end());
      return rewrite(rows.inputs[0], std::move(conditions));
    }
    if (const auto* apply = rows.as<op::apply>()) {
      const auto test =
          apply->what == op::apply::kind::exists ? take_test(conditions, apply->result) : op::join_kind::mark;
      const relation_ptr left = rewrite(rows.inputs[0], take_testable(conditions, *rows.inputs[0]));
      return rewrite(joins_.rewrite(*apply, left, rows.inputs[1], test), std::move(conditions));
    }
    std::vector<relation_ptr> inputs = rows.inputs;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      inputs[i] = can_filter_input(rows, i) ? rewrite(inputs[i], take_testable(conditions, *inputs[i]))
                                            : rewrite(inputs[i]);
    }
    relation_node node = rows.node;
    if (auto* top = std::get_if<op::top>(&node)) drop_constants(top->order, *inputs[0]);
    if (auto* window = std::get_if<op::window>(&node)) {
      for (auto& call : window->calls) drop_constants(call.order, *inputs[0]);
    }
    return with_filter(make_relation(std::move(node), std::move(inputs)), std::move(conditions));
  }

  static bool can_filter_input(const relation& rows, std::size_t input) {
    const auto* join = rows.as<op::join>();
    if (join == nullptr) return rows.as<op::compute>() != nullptr;
    return join->kind == op::join_kind::inner || (input == 0 && join->kind != op::join_kind::full);
  }

  apply_to_join joins_;
  std::map<relation_ptr, bool> has_apply_;
  std::map<relation_ptr, relation_ptr> rewritten_;
};

}  // namespace

void unnest(bound_select& select, column_types& types) {
  // The outer columns of subqueries are about to be their joins' own.
  select.root = unnester(types).rewrite(renamed(select.root, {}));
  drop_constants(select.arrangement.order, *select.root);
}

}  // namespace sixty::sql::optimizer
