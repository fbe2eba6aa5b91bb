#include "actors/lib/sql/placement/reduce_grouping.hpp"

#include <algorithm>

#include "actors/lib/sql/optimizer/conditions.hpp"
#include "actors/lib/sql/placement/likely_placement.hpp"
#include "actors/lib/sql/placement/order_joins.hpp"
#include "messages/base/one_of.hpp"

namespace sixty::sql::placer {
namespace {

constexpr double least_rows = 100'000;
constexpr double most_kept = 0.3;
/// Of a tree that is read twice, so that a plan does not double at each join.
constexpr std::size_t largest_tree = 12;
/// Rows that can be scanned in the time that one is moved or grouped.
constexpr double scans_for_a_row = 8;

/// The grouping beneath some computes and filters, with `key` put in its terms.
const relation* grouping_under(const relation& rows, scalar& key) {
  if (rows.as<op::aggregate>() != nullptr) return &rows;
  if (const auto* compute = rows.as<op::compute>()) {
    auto below = optimizer::beneath(*compute, key);
    if (!below) return nullptr;
    key = std::move(*below);
  } else if (rows.as<op::filter>() == nullptr) {
    return nullptr;
  }
  return grouping_under(*rows.inputs[0], key);
}

/// Looks for the part of a join's other input that most cheaply tells which keys that input can have.
class key_finder {
 public:
  key_finder(const planning& context, relation_ptr reduced, scalar_kind compared_as, scalar key)
      : context_(context), reduced_(std::move(reduced)), compared_as_(compared_as), key_(std::move(key)) {}

  void search(const relation_ptr& rows, const scalar& term) {
    offer(rows, term);
    if (const auto* compute = rows->as<op::compute>()) {
      if (const auto below = optimizer::beneath(*compute, term)) search(rows->inputs[0], *below);
    }
    if (rows->as<op::filter>() != nullptr) search(rows->inputs[0], term);
    const auto* join = rows->as<op::join>();
    if (join == nullptr || join->kind == op::join_kind::full) return;
    const std::size_t side = optimizer::can_compute(*rows->inputs[0], term) ? 0 : 1;
    if (!optimizer::can_compute(*rows->inputs[side], term) ||
        (side == 1 && join->kind != op::join_kind::inner))
      return;
    search(rows->inputs[side], term);
    if (!is_one_of(join->kind, op::join_kind::inner, op::join_kind::semi)) return;
    for (const auto& condition : join->conditions) {
      const auto sides = optimizer::as_equality(condition, *rows->inputs[0], *rows->inputs[1]);
      if (sides && *(*sides)[side] == term && optimizer::is_harmless(condition)) {
        return search(rows->inputs[1 - side], *(*sides)[1 - side]);
      }
    }
  }

  /// A semi join, or null if none pays.
  relation_ptr best;
  double saving = 0;

 private:
  void offer(const relation_ptr& rows, const scalar& term) {
    const bool shares_ids =
        std::ranges::any_of(rows->columns, [&](column_id id) { return reduced_->columns.contains(id); });
    if (rows->size > largest_tree || shares_ids || !is_repeatable(*rows, context_.types)) return;
    const optimizer::estimates& guess = context_.guess;
    op::join semi{op::join_kind::semi, {make_condition(compared_as_, {key_, term})}};
    const relation_ptr tried = make_relation(std::move(semi), {reduced_, rows});
    const double dropped = guess.rows_of(reduced_) - guess.rows_of(tried);
    const double own_saving = dropped - rows_scanned_by(*rows, guess) / scans_for_a_row -
                              guess.rows_of(rows) * context_.shape.nodes;
    if (dropped < (1 - most_kept) * guess.rows_of(reduced_) || own_saving <= saving) return;
    best = tried;
    saving = own_saving;
  }

  const planning& context_;
  relation_ptr reduced_;
  scalar_kind compared_as_;
  scalar key_;
};

relation_ptr with_grouped(const relation_ptr& rows, relation_ptr input) {
  return optimizer::with_inputs(
      rows, {rows->as<op::aggregate>() != nullptr ? std::move(input)
                                                  : with_grouped(rows->inputs[0], std::move(input))});
}

/// That input of the join, reduced if that pays.
relation_ptr reduced_input(const planning& context, const relation& node, std::size_t side) {
  const relation_ptr& groups = node.inputs[side];
  const relation_ptr& other = node.inputs[1 - side];
  relation_ptr best;
  double saving = 0;
  for (const auto& condition : node.as<op::join>()->conditions) {
    const auto sides = optimizer::as_equality(condition, *node.inputs[0], *node.inputs[1]);
    if (!sides) continue;
    scalar key = *(*sides)[side];
    const relation* grouping = grouping_under(*groups, key);
    if (grouping == nullptr || context.guess.rows_of(grouping->inputs[0]) < least_rows) continue;
    const column_list& keys = grouping->as<op::aggregate>()->keys;
    if (keys.empty() || !optimizer::is_same_for_a_group(key, keys, context.types) ||
        !optimizer::is_harmless(condition))
      continue;
    // Within a step, a build's own filter reaches the scans beneath its probe.
    const bool is_one_step =
        context.shape.nodes == 1 ||
        likely_placement(context, *grouping->inputs[0]).keeps_together({keys.begin(), keys.end()});
    const bool sends_filter = node.as<op::join>()->kind != op::join_kind::single && key.type.is_whole() &&
                              condition.kind == scalar_kind::comparison &&
                              context.guess.rows_of(other) < context.guess.rows_of(groups);
    if (is_one_step && sends_filter) break;
    key_finder finder(context, grouping->inputs[0], condition.kind, std::move(key));
    finder.search(other, *(*sides)[1 - side]);
    if (finder.saving <= saving) continue;
    best = finder.best;
    saving = finder.saving;
  }
  return best ? with_grouped(groups, order_joins(context, best, std::identity())) : groups;
}

}  // namespace

relation_ptr reduce_grouping(const planning& context, const relation_ptr& node) {
  const op::join_kind kind = node->as<op::join>()->kind;
  if (kind == op::join_kind::full) return node;
  std::vector<relation_ptr> inputs{node->inputs[0], reduced_input(context, *node, 1)};
  if (inputs == node->inputs && is_one_of(kind, op::join_kind::inner, op::join_kind::semi)) {
    inputs[0] = reduced_input(context, *node, 0);
  }
  return optimizer::with_inputs(node, std::move(inputs));
}

}  // namespace sixty::sql::placer
