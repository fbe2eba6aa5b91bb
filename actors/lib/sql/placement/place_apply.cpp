#include "actors/lib/sql/placement/place_apply.hpp"

#include <algorithm>

#include "actors/lib/sql/placement/order_joins.hpp"
#include "actors/lib/sql/placement/place.hpp"
#include "actors/lib/sql/placement/place_join.hpp"

namespace sixty::sql::placer {
namespace {

/// A subquery, as the parts that can run alone and what is built on them from the outer row.
///
/// The engine turns the dependent part into joins. Our task is only to have, wherever an outer row is, all
/// the rows that its subquery could read.
class subquery_parts {
 public:
  subquery_parts(const planning& context, relation_ptr root) : context_(context), root_(std::move(root)) {
    find_parts(root_, true);
  }

  std::vector<placed>& parts() { return parts_; }
  /// The conditions directly above the only part, if the subquery can see no other rows than those that pass
  /// them.
  const std::vector<scalar>& correlation() const { return correlation_; }
  /// Whether that part, with those conditions, is the whole subquery.
  bool is_plain() const { return is_plain_; }
  /// Whether copies of an outer row could get different answers.
  bool may_vary() const { return may_vary_; }

  relation_ptr rebuilt() const {
    std::size_t next = 0;
    return rebuild(root_, next);
  }

 private:
  static bool is_filtered_part(const relation& node) {
    return node.as<op::filter>() != nullptr && node.inputs[0]->outer.empty();
  }

  static std::vector<scalar> correlated(const relation& filter) {
    auto conditions = filter.as<op::filter>()->conditions;
    std::erase_if(conditions, [&](const scalar& each) { return can_compute(*filter.inputs[0], each); });
    return conditions;
  }

  void find_parts(const relation_ptr& node, bool is_only_path) {
    if (node->outer.empty() || is_filtered_part(*node)) {
      const bool is_filtered = !node->outer.empty();
      auto own = is_filtered ? node->as<op::filter>()->conditions : std::vector<scalar>();
      const relation_ptr& rows = is_filtered ? node->inputs[0] : node;
      parts_.push_back(place(context_, rows, take_conditions(own, [&](const scalar& each) {
                               return can_compute(*rows, each);
                             })));
      if (is_only_path) correlation_ = std::move(own);
      is_plain_ = node == root_;
      return;
    }
    may_vary_ |= node->as<op::top>() != nullptr || node->as<op::window>() != nullptr || has_volatile(*node);
    for (const auto& input : node->inputs) find_parts(input, is_only_path && node->inputs.size() == 1);
  }

  relation_ptr rebuild(const relation_ptr& node, std::size_t& next) const {
    if (node->outer.empty()) return parts_[next++].root;
    if (is_filtered_part(*node)) return with_filter(parts_[next++].root, correlated(*node));
    std::vector<relation_ptr> inputs;
    inputs.reserve(node->inputs.size());
    for (const auto& input : node->inputs) inputs.push_back(rebuild(input, next));
    return make_relation(node->node, std::move(inputs));
  }

  const planning& context_;
  relation_ptr root_;
  std::vector<placed> parts_;
  std::vector<scalar> correlation_;
  bool is_plain_ = false;
  bool may_vary_ = false;
};

/// Removes the condition that is just the subquery's result or its opposite, and gives the join that does its
/// work.
std::optional<op::join_kind> take_test(std::vector<scalar>& conditions, column_id result) {
  for (auto each = conditions.begin(); each != conditions.end(); ++each) {
    const bool is_negated = each->kind == scalar_kind::negation;
    const scalar& tested = is_negated ? each->operands[0] : *each;
    if (!tested.is_column() || tested.column != result) continue;
    conditions.erase(each);
    return is_negated ? op::join_kind::anti : op::join_kind::semi;
  }
  return std::nullopt;
}

}  // namespace

placed place_apply(const planning& context, const op::apply& apply, const placed& outer,
                   const relation_ptr& inner, std::vector<scalar>& conditions) {
  subquery_parts subquery(context, inner);
  auto& parts = subquery.parts();
  const auto uses_result = [&](const scalar& each) { return columns_of(each).contains(apply.result); };
  if (apply.what == op::apply::kind::exists && subquery.is_plain() &&
      std::ranges::count_if(conditions, uses_result) == 1) {
    if (const auto kind = take_test(conditions, apply.result)) {
      return place_join(context, {*kind, subquery.correlation()}, outer, parts[0]);
    }
  }

  placed rows = subquery.may_vary() && !outer.where.is_distributed() ? context.gather(outer) : outer;
  if (parts.size() == 1) {
    // An outer row needs the very rows that a left join on the same conditions would bring to it.
    auto [left, right] =
        place_join_inputs(context, {op::join_kind::left, subquery.correlation()}, rows, parts[0]);
    rows = std::move(left);
    parts[0] = std::move(right);
  } else if (rows.where.is_distributed()) {
    for (auto& part : parts) {
      part = part.where.what == placement::kind::replicated ? part : context.broadcast(part);
    }
  } else {
    rows = context.gather(rows);
    for (auto& part : parts) part = context.gather(part);
  }
  for (const auto& part : parts) rows.cost += part.cost;
  rows.root = make_relation(apply, {rows.root, subquery.rebuilt()});
  return rows;
}

placed place_on_control(const planning& context, const relation_ptr& dependent) {
  subquery_parts tree(context, dependent);
  placed rows;
  for (auto& part : tree.parts()) {
    part = context.gather(part);
    rows.rows += part.rows;
    rows.cost += part.cost;
  }
  rows.root = tree.rebuilt();
  return rows;
}

}  // namespace sixty::sql::placer
