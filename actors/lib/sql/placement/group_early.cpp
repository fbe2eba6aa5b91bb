#include "actors/lib/sql/placement/group_early.hpp"

#include <algorithm>

#include "actors/lib/functions/operations.hpp"
#include "actors/lib/sql/optimizer/conditions.hpp"
#include "actors/lib/sql/optimizer/rebuild.hpp"
#include "actors/lib/sql/optimizer/simplify_outer_join.hpp"
#include "actors/lib/sql/placement/likely_placement.hpp"
#include "actors/lib/sql/placement/place_aggregate.hpp"
#include "messages/base/one_of.hpp"

namespace sixty::sql::placer {
namespace {

using enum aggregate_function;

constexpr double least_rows = 50'000;
/// Up to here each worker keeps groups of its own, and none has to move.
constexpr double most_private_groups = 20'000;

// For each row, in about nanoseconds.
constexpr double join_cost = 3;
constexpr double move_cost = 25;
constexpr double number_key_cost = 2;
constexpr double text_key_cost = 6;
constexpr double many_groups_cost = 10;
/// Among many groups, a text is also copied and misses the cache.
constexpr double many_texts_cost = 25;

scalar or_else(scalar operand, int otherwise) {
  const sql_type type = operand.type;
  return make_node(scalar_kind::coalesce, type,
                   {std::move(operand), make_constant(value::of_exact(otherwise), type)});
}

class early_grouper {
 public:
  early_grouper(const planning& context, const relation_ptr& node)
      : context_(context), node_(node), aggregate_(*node->as<op::aggregate>()) {}

  relation_ptr rewritten() {
    way start{.keys = {aggregate_.keys.begin(), aggregate_.keys.end()}};
    for (const auto& call : aggregate_.calls) {
      start.arguments.push_back(call.arguments.empty() ? make_integer(1)
                                                       : context_.types.reference(call.arguments[0]));
    }
    const relation_ptr& input = node_->inputs[0];
    start.cost_above = guess().rows_of(input) * cost_of_grouping(aggregate_.keys, guess().rows_of(node_));
    search(input, std::move(start));
    return best_ ? regrouped() : node_;
  }

 private:
  /// What is known on the way down to a place where the rows could be grouped.
  struct way {
    /// Which input was taken at each node.
    std::vector<std::size_t> turns;
    /// The columns that are read above, other than by the calls, and those of them that expressions read.
    column_set keys;
    column_set computed_on;
    /// One for each call.
    std::vector<scalar> arguments;
    /// Of the work above that fewer rows would save.
    double cost_above = 0;
    bool has_passed_join = false;
    bool may_be_padded = false;
  };

  const optimizer::estimates& guess() const { return context_.guess; }

  double cost_of_grouping(const column_list& keys, double groups) const {
    const bool are_many = groups > most_private_groups;
    const double text_cost = are_many ? many_texts_cost : text_key_cost;
    double cost = are_many ? many_groups_cost : 1;
    for (const column_id key : keys)
      cost += context_.types[key].held_as() == layout::bytes ? text_cost : number_key_cost;
    return cost;
  }

  /// A grouping takes 'a' and 'A' as one, so an expression above may only compare them as it does.
  void note_use(const scalar& expression, way& here) const {
    if (expression.is_call(operation::comparison_key) && expression.operands[0].is_column() &&
        expression.operands[0].type == context_.types[expression.operands[0].column]) {
      here.keys.insert(expression.operands[0].column);
      return;
    }
    if (expression.is_column()) {
      here.keys.insert(expression.column);
      here.computed_on.insert(expression.column);
    }
    for (const auto& operand : expression.operands) note_use(operand, here);
  }

  void search(const relation_ptr& rows, way here) {
    if (here.has_passed_join) offer(rows, here);
    if (has_volatile(*rows)) return;
    std::size_t side = 0;
    if (const auto* compute = rows->as<op::compute>()) {
      if (!pass_compute(*compute, here)) return;
    } else if (const auto* filter = rows->as<op::filter>(); filter != nullptr && rows->inputs[0]->size > 1) {
      for (const auto& condition : filter->conditions) note_use(condition, here);
    } else if (const auto taken = rows->as<op::join>() != nullptr ? pass_join(*rows, here) : std::nullopt) {
      side = *taken;
    } else {
      return;
    }
    here.turns.push_back(side);
    search(rows->inputs[side], std::move(here));
  }

  bool pass_compute(const op::compute& compute, way& here) const {
    for (auto& argument : here.arguments) {
      auto below = optimizer::beneath(compute, argument);
      if (!below) return false;
      argument = std::move(*below);
    }
    for (const auto& [id, expression] : compute.columns) {
      if (here.keys.contains(id)) note_use(expression, here);
    }
    return true;
  }

  /// Gives the side that has all the calls' arguments.
  std::optional<std::size_t> pass_join(const relation& rows, way& here) const {
    const op::join& join = *rows.as<op::join>();
    const auto has_arguments = [&](std::size_t side) {
      return std::ranges::all_of(here.arguments, [&](const scalar& each) {
        return optimizer::can_compute(*rows.inputs[side], each);
      });
    };
    const std::array counts{guess().rows_of(rows.inputs[0]), guess().rows_of(rows.inputs[1])};
    const bool may_take_right =
        is_one_of(join.kind, op::join_kind::inner, op::join_kind::left) && has_arguments(1);
    const std::size_t side = may_take_right && (!has_arguments(0) || counts[1] > counts[0]) ? 1 : 0;
    if (join.kind == op::join_kind::full || !has_arguments(side)) return std::nullopt;
    if (side == 1 && join.kind == op::join_kind::left) {
      if (!are_null_if_padded(here.arguments)) return std::nullopt;
      here.may_be_padded = true;
    }
    column_set own_keys;
    for (const auto& condition : join.conditions) {
      note_use(condition, here);
      add_columns_of(condition, own_keys);
    }
    const bool moves = context_.shape.nodes > 1 &&
                       counts[1 - side] * context_.shape.nodes > counts[side] / 5 &&
                       likely_placement(context_, *rows.inputs[1 - side]).is_distributed() &&
                       !likely_placement(context_, *rows.inputs[side]).keeps_together(own_keys);
    const bool misses_cache = counts[1 - side] > 2 * most_private_groups;
    here.cost_above += counts[side] * (join_cost + (moves ? move_cost : 0) + (misses_cache ? join_cost : 0));
    here.has_passed_join = true;
    return side;
  }

  bool are_null_if_padded(const std::vector<scalar>& arguments) const {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      column_set strict;
      optimizer::add_strict_columns(arguments[i], strict);
      if (strict.empty() && aggregate_.calls[i].function != count_rows) return false;
    }
    return true;
  }

  column_list keys_of(const way& taken, const relation& rows) const {
    column_list keys;
    std::ranges::set_intersection(taken.keys, rows.columns, std::back_inserter(keys));
    return keys;
  }

  /// An early total also has the rows that the joins would drop.
  bool may_overflow(const way& here) const {
    constexpr double greatest_total = 1e38;
    return std::ranges::any_of(here.arguments, [&](const scalar& argument) {
      const auto* stored = guess().facts_of(argument);
      if (stored == nullptr || !stored->bounds || !stored->type.is_exact()) return false;
      const int128 greatest = std::max(-stored->bounds->first.exact, stored->bounds->second.exact);
      return static_cast<double>(greatest) * stored->rows >= greatest_total;
    });
  }

  /// Without keys, it would give a row even for no input.
  void offer(const relation_ptr& rows, const way& here) {
    const column_list keys = keys_of(here, *rows);
    const double count = guess().rows_of(rows);
    const bool merges_spellings = std::ranges::any_of(keys, [&](column_id key) {
      return here.computed_on.contains(key) && functions::needs_comparison_key(context_.types[key]);
    });
    if (keys.empty() || count < least_rows || merges_spellings || may_overflow(here)) return;
    const double groups = guess().profile_of(rows).groups(keys);
    // Few groups are left as each worker has them, and many are brought together.
    const bool are_many = groups > most_private_groups;
    const double kept = std::min(groups * (are_many ? 1 : 2 * context_.shape.nodes) / count, 1.0);
    const double cost = count * cost_of_grouping(keys, groups);
    const double saving = here.cost_above * (1 - kept) - cost;
    if (groups * 2 > count || saving <= std::max(saving_, 0.1 * cost)) return;
    best_ = here;
    saving_ = saving;
  }

  /// The tree from `rows` down, with the early grouping at the end of the way.
  relation_ptr rebuilt(const relation_ptr& rows, std::size_t depth, op::aggregate& early) const {
    if (depth == best_->turns.size()) {
      op::compute computed;
      for (std::size_t i = 0; i < early.calls.size(); ++i) {
        if (early.calls[i].arguments.empty()) continue;
        early.calls[i].arguments = {context_.types.column_for(best_->arguments[i], computed)};
      }
      early.keys = keys_of(*best_, *rows);
      early.is_partial = guess().profile_of(rows).groups(early.keys) <= most_private_groups;
      return make_relation(early, {with_computed(rows, std::move(computed))});
    }
    std::vector<relation_ptr> inputs = rows->inputs;
    relation_ptr& taken = inputs[best_->turns[depth]];
    taken = rebuilt(taken, depth + 1, early);
    if (rows->as<op::compute>() == nullptr) return optimizer::with_inputs(rows, std::move(inputs));
    op::compute needed = *rows->as<op::compute>();
    std::erase_if(needed.columns, [&](const auto& each) { return !best_->keys.contains(each.first); });
    return with_computed(taken, std::move(needed));
  }

  relation_ptr regrouped() const {
    column_types& types = context_.types;
    op::aggregate final = aggregate_;
    op::aggregate early = split_calls(final, types);
    const relation_ptr joined = rebuilt(node_->inputs[0], 0, early);
    op::compute before;
    op::compute after;
    for (std::size_t i = 0; i < final.calls.size(); ++i) {
      const aggregate_function function = aggregate_.calls[i].function;
      aggregate_call& call = final.calls[i];
      if (!is_one_of(function, count, count_rows)) continue;
      if (best_->may_be_padded) {
        call.arguments = {
            types.column_for(or_else(types.reference(call.arguments[0]), function == count ? 0 : 1), before)};
      }
      if (final.keys.empty()) {
        const column_id total = std::exchange(call.result, types.add(types[call.result]));
        after.columns.emplace_back(total, or_else(types.reference(call.result), 0));
      }
    }
    return with_computed(make_relation(std::move(final), {with_computed(joined, std::move(before))}),
                         std::move(after));
  }

  const planning& context_;
  const relation_ptr& node_;
  const op::aggregate& aggregate_;
  std::optional<way> best_;
  double saving_ = 0;
};

}  // namespace

relation_ptr group_early(const planning& context, const relation_ptr& node) {
  const op::aggregate& aggregate = *node->as<op::aggregate>();
  if (!can_split(aggregate) || std::ranges::any_of(aggregate.calls, &aggregate_call::distinct)) return node;
  return early_grouper(context, node).rewritten();
}

}  // namespace sixty::sql::placer
