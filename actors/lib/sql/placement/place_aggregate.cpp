#include "actors/lib/sql/placement/place_aggregate.hpp"

#include <algorithm>

#include "messages/base/one_of.hpp"

namespace sixty::sql::placer {
namespace {

constexpr double many_rows = 100'000;

placed in_place(const planning& context, op::aggregate aggregate, const placed& input) {
  aggregate.input_rows = input.rows;
  aggregate.groups =
      std::min(context.guess.profile_of(input.root).groups(aggregate.keys), std::max(input.rows, 1.0));
  placed grouped{make_relation(aggregate, {input.root}), input.where, aggregate.groups, input.cost};
  for (auto& alike : grouped.where.keys) {
    std::erase_if(alike, [&](column_id id) { return !grouped.root->columns.contains(id); });
  }
  if (std::ranges::any_of(grouped.where.keys, &column_set::empty))
    grouped.where = {placement::kind::scattered};
  return grouped;
}

placed bring_groups_together(const planning& context, const op::aggregate& aggregate, const placed& input) {
  if (aggregate.keys.empty()) return context.gather(input);
  return context.shuffle(input, context.spreading_keys(aggregate.keys, input.root));
}

placed on_each_node(const planning& context, const op::aggregate& partial, const placed& input) {
  placed partials = in_place(context, partial, input);
  partials.rows = std::min(partials.rows * context.shape.nodes, std::max(input.rows, 1.0));
  return partials;
}

placed split(const planning& context, const op::aggregate& aggregate, const placed& input) {
  op::aggregate final = aggregate;
  op::aggregate partial = split_calls(final, context.types);
  final.rule = plan_rule::split_aggregate;
  partial.is_partial = std::ranges::none_of(aggregate.calls, &aggregate_call::distinct);
  // Without keys every node gives a row even for no input, so a sum of counts is never NULL.
  return in_place(context, final,
                  bring_groups_together(context, aggregate, on_each_node(context, partial, input)));
}

/// Whether a key is sure to have so many values that a node would seldom find two rows to add up.
bool has_small_groups(const planning& context, const op::aggregate& aggregate, const placed& input) {
  constexpr double least_rows = 2'000'000;
  return input.rows >= least_rows && std::ranges::any_of(aggregate.keys, [&](column_id key) {
           const optimizer::column_profile column = context.guess.profile_of(input.root).of(key);
           return column.is_counted && column.distinct * context.shape.nodes >= 2 * input.rows;
         });
}

/// Too few to share the work of many rows evenly among the distributions.
bool has_few_groups(const planning& context, const op::aggregate& aggregate, const placed& input) {
  return aggregate.keys.empty() ||
         (context.shape.nodes > 1 && input.rows >= many_rows &&
          context.guess.profile_of(input.root).groups(aggregate.keys) < context.shape.distributions);
}

/// Each node drops its repeated rows before they move, if it has many and no call counts them.
placed without_repeats(const planning& context, const op::aggregate& aggregate, const placed& input) {
  column_set read(aggregate.keys.begin(), aggregate.keys.end());
  for (const auto& call : aggregate.calls) {
    if (!call.distinct) return input;
    read.insert(call.arguments[0]);
  }
  if (input.rows < many_rows || context.shape.nodes == 1) return input;
  const placed fewer = on_each_node(context, {.keys = {read.begin(), read.end()}, .is_partial = true}, input);
  return fewer.rows < input.rows / 3 ? fewer : input;
}

}  // namespace

bool can_split(const op::aggregate& aggregate) {
  return std::ranges::all_of(aggregate.calls, adds_up, &aggregate_call::function);
}

op::aggregate split_calls(op::aggregate& final, column_types& types) {
  op::aggregate partial = final;
  for (std::size_t i = 0; i < final.calls.size(); ++i) {
    aggregate_call& call = partial.calls[i];

    const column_id total = std::exchange(call.result, types.add(types[call.result]));
    final.calls[i] = {.function = total_of(call.function), .arguments = {call.result}, .result = total};
  }
  return partial;
}

bool depends_on_order(const op::aggregate& aggregate, const column_types& types) {
  return !can_split(aggregate) || std::ranges::any_of(aggregate.calls, [&](const aggregate_call& call) {
    return call.function == aggregate_function::sum && types[call.result].is_float();
  });
}

placed place_aggregate(const planning& context, const op::aggregate& aggregate, const placed& input) {
  // Copies computed on several nodes could disagree.
  if (depends_on_order(aggregate, context.types) && !input.where.is_distributed()) {
    return in_place(context, aggregate, context.gather(input));
  }
  const column_set keys(aggregate.keys.begin(), aggregate.keys.end());
  if (input.where.keeps_together(keys)) return in_place(context, aggregate, input);
  if (aggregate.is_partial) return on_each_node(context, aggregate, input);
  if (!can_split(aggregate) || has_small_groups(context, aggregate, input)) {
    return in_place(context, aggregate, bring_groups_together(context, aggregate, input));
  }

  // Partial DISTINCT aggregates add up only if no value is on two nodes.
  column_set distinct_arguments;
  for (const auto& call : aggregate.calls) {
    if (call.distinct) distinct_arguments.insert(call.arguments[0]);
  }
  if (std::ranges::all_of(distinct_arguments,
                          [&](column_id id) { return input.where.keeps_together({id}); })) {
    return split(context, aggregate, input);
  }
  const placed fewer = without_repeats(context, aggregate, input);
  if (distinct_arguments.size() == 1 && has_few_groups(context, aggregate, input)) {
    return split(context, aggregate, context.shuffle(fewer, {*distinct_arguments.begin()}));
  }
  return in_place(context, aggregate, bring_groups_together(context, aggregate, fewer));
}

}  // namespace sixty::sql::placer
