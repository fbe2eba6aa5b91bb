#include "actors/lib/sql/placement/place_aggregate.hpp"

#include <algorithm>

#include "messages/base/one_of.hpp"

namespace sixty::sql::placer {
namespace {

placed in_place(const planning& context, const op::aggregate& aggregate, const placed& input) {
  placed grouped{make_relation(aggregate, {input.root}), input.where,
                 context.guess.groups(aggregate.keys, input.rows), input.cost};
  for (auto& alike : grouped.where.keys) {
    std::erase_if(alike, [&](column_id id) { return !grouped.root->columns.contains(id); });
  }
  return grouped;
}

placed bring_groups_together(const planning& context, const op::aggregate& aggregate, const placed& input) {
  return aggregate.keys.empty() ? context.gather(input) : context.shuffle(input, aggregate.keys);
}

placed split(const planning& context, const op::aggregate& aggregate, const placed& input) {
  op::aggregate partial = aggregate;
  op::aggregate final = aggregate;
  final.rule = plan_rule::split_aggregate;
  partial.is_partial = std::ranges::none_of(aggregate.calls, &aggregate_call::distinct);
  for (std::size_t i = 0; i < aggregate.calls.size(); ++i) {
    const aggregate_call& call = aggregate.calls[i];
    const bool is_count = is_one_of(call.function, aggregate_function::count_rows, aggregate_function::count);
    partial.calls[i].result = context.types.add(context.types[call.result]);
    // Without keys every node gives a row even for no input, so a sum of counts is never NULL.
    final.calls[i] = {is_count ? aggregate_function::sum : call.function, {partial.calls[i].result}};
    final.calls[i].result = call.result;
  }
  placed partials = in_place(context, partial, input);
  partials.where = {placement::kind::scattered};
  partials.rows = std::min(partials.rows * context.shape.nodes, std::max(input.rows, 1.0));
  return in_place(context, final, bring_groups_together(context, aggregate, partials));
}

bool can_split(const op::aggregate& aggregate) {
  return std::ranges::all_of(aggregate.calls, [](const aggregate_call& call) {
    using enum aggregate_function;
    return is_one_of(call.function, count_rows, count, sum, bit_xor, min, max);
  });
}

}  // namespace

bool depends_on_order(const op::aggregate& aggregate, const column_types& types) {
  return !can_split(aggregate) || std::ranges::any_of(aggregate.calls, [&](const aggregate_call& call) {
    return call.function == aggregate_function::sum && types[call.result].is_float();
  });
}

placed place_aggregate(const planning& context, op::aggregate aggregate, const placed& input) {
  context.narrow.use_in_sums(aggregate, *input.root);
  // Copies computed on several nodes could disagree.
  if (depends_on_order(aggregate, context.types) && !input.where.is_distributed()) {
    return in_place(context, aggregate, context.gather(input));
  }
  const column_set keys(aggregate.keys.begin(), aggregate.keys.end());
  if (input.where.keeps_together(keys)) return in_place(context, aggregate, input);
  if (!can_split(aggregate))
    return in_place(context, aggregate, bring_groups_together(context, aggregate, input));

  // Partial DISTINCT aggregates add up only if no value is on two nodes.
  column_set distinct_arguments;
  for (const auto& call : aggregate.calls) {
    if (call.distinct) distinct_arguments.insert(call.arguments[0]);
  }
  if (std::ranges::all_of(distinct_arguments,
                          [&](column_id id) { return input.where.keeps_together({id}); })) {
    return split(context, aggregate, input);
  }
  if (keys.empty() && distinct_arguments.size() == 1) {
    return split(context, aggregate, context.shuffle(input, {*distinct_arguments.begin()}));
  }
  return in_place(context, aggregate, bring_groups_together(context, aggregate, input));
}

}  // namespace sixty::sql::placer
