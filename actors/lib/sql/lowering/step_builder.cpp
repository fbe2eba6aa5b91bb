#include "actors/lib/sql/lowering/step_builder.hpp"

#include <algorithm>

#include "actors/lib/sql/lowering/lower_calls.hpp"
#include "actors/lib/sql/lowering/lower_join.hpp"
#include "actors/lib/sql/lowering/lower_union.hpp"
#include "actors/lib/sql/optimizer/first_numbers.hpp"
#include "messages/base/error.hpp"

namespace sixty::sql::lowering {
namespace {

/// The partial aggregate, if placement split this one around a move.
const relation* first_half_of(const op::aggregate& total, const relation& input) {
  const bool is_split = total.rule == plan_rule::split_aggregate && input.as<op::move>() != nullptr;
  return is_split && input.inputs[0]->as<op::aggregate>() != nullptr ? input.inputs[0].get() : nullptr;
}

}  // namespace

step_builder::step_builder(placer::query_planner& planner, const cluster_shape& shape,
                           std::span<const placer::planned_step> earlier, placer::planned_step& step)
    : planner_(planner),
      shape_(shape),
      earlier_(earlier),
      step_(step),
      list_(planner.types(), planner.guess(), step) {}

std::vector<merge_key> step_builder::build(const op::top& arrangement) {
  column_list columns = step_.columns;
  if (arrangement.limit == 0 && !columns.empty()) {
    fragment none = read_given(batch_of(step_.types, {}), columns);
    list_.settle(none);
    return {};
  }
  fragment rows = lower(*step_.root);
  if (columns.empty()) columns = list_.compute(rows, {make_constant(value::of_exact(1), step_.types[0])});
  if (arrangement.order.empty()) {
    list_.keep(rows, columns);
    list_.settle(rows);
    // Each worker may give that many, and the session takes the first that come.
    if (arrangement.limit) list_.put_on(rows, physical::sort{.limit = arrangement.limit}, columns, "Limit");
    return {};
  }
  std::vector<merge_key> order;
  for (const auto& [key, descending] : arrange(rows, arrangement, {columns.begin(), columns.end()})) {
    if (step_.sole_node) continue;
    order.push_back({columns.size(), descending});
    columns.push_back(key);
  }
  list_.keep(rows, columns);
  list_.settle(rows);
  return order;
}

std::vector<sort_key> step_builder::arrange(fragment& rows, const op::top& top, const column_set& needed) {
  const std::vector<sort_key> keys = list_.comparable(rows, top.order);
  if (keys.empty() && !top.limit && top.offset == 0) return keys;
  column_set kept = needed;
  for (const auto& key : keys) kept.insert(key.column);
  list_.keep(rows, columns_among(rows, kept));
  std::vector<merge_key> order = by_position(rows, keys);
  const auto put_sort = [&](physical::sort plan) {
    if (plan.order.empty() && !plan.limit && plan.offset == 0) return;
    const char* name = plan.order.empty() ? "Limit" : plan.limit ? "Top" : "Sort";
    list_.put_on(rows, std::move(plan), rows.columns, name);
  };
  if (rows.divided.what != division::kind::single) {
    std::int64_t most = 0;
    const bool is_limited = top.limit && !__builtin_add_overflow(*top.limit, top.offset, &most);
    list_.settle(rows);
    put_sort({order, is_limited ? std::optional(most) : std::nullopt});
    list_.gather(rows, std::exchange(order, {}));
  }
  put_sort({std::move(order), top.limit, top.offset});
  rows.targets.clear();
  rows.is_filtered = true;
  return keys;
}

fragment step_builder::lower(const relation& rows) {
  return std::visit([&](const auto& node) { return lower(node, rows); }, rows.node);
}

fragment step_builder::lower(const op::filter& filter, const relation& rows) {
  const relation* input = rows.inputs[0].get();
  if (const auto* scan = input->as<op::scan>()) return lower(*scan, *input, filter.conditions);
  const relation* ranked = input;
  while (ranked->as<op::compute>() != nullptr) ranked = ranked->inputs[0].get();
  for (const auto& condition : filter.conditions) {
    const auto bound =
        ranked->as<op::window>() != nullptr ? optimizer::upper_bound_in(condition) : std::nullopt;
    if (bound && !ranked->inputs[0]->columns.contains(bound->first)) highest_ranks_[ranked] = *bound;
  }
  fragment passed = lower(*input);
  highest_ranks_.erase(ranked);
  passed.will_compute(filter.conditions);
  list_.put_on(passed, physical::filter{passed.by_position(filter.conditions)}, passed.columns, "Filter");
  passed.is_filtered = true;
  return passed;
}

fragment step_builder::lower(const op::barrier& /*barrier*/, const relation& rows) {
  return lower(*rows.inputs[0]);
}

fragment step_builder::lower(const op::compute& compute, const relation& rows) {
  fragment input = lower(*rows.inputs[0]);
  column_set passed_on = needs(rows);
  std::vector<std::pair<column_id, scalar>> columns;
  for (const auto& each : compute.columns) {
    if (passed_on.erase(each.first) > 0) columns.push_back(each);
  }
  if (columns.empty()) return input;
  for (const column_id id : passed_on) columns.emplace_back(id, list_.types.reference(id));
  list_.project(input, columns);
  return input;
}

fragment step_builder::lower(const op::expand& expand, const relation& rows) {
  fragment input = lower(*rows.inputs[0]);
  column_list columns = input.columns;
  columns.push_back(expand.row);
  list_.put_on(input, physical::expand{input.position_of(expand.packed)}, std::move(columns),
               "Table function");
  return input;
}

fragment step_builder::lower(const op::join& join, const relation& rows) {
  const auto side = [&](std::size_t i, double expected_rows) {
    const relation& input = *rows.inputs[i];
    fragment lowered = lower(input);
    return join_input{std::move(lowered), expected_rows, !input.outer.empty()};
  };
  join_input left = side(0, join.left_rows);
  return lower_join(list_, join, std::move(left), side(1, join.right_rows), needs(rows), key_filters_);
}

fragment step_builder::lower(const op::apply& /*apply*/, const relation& /*rows*/) {
  fail(errc::internal, "A subquery was not turned into a join.");
}

fragment step_builder::lower(const op::aggregate& aggregate, const relation& rows) {
  // With no move between its halves, it is better split as the node's own workers need.
  if (const relation* half = step_.is_fused ? first_half_of(aggregate, *rows.inputs[0]) : nullptr) {
    op::aggregate whole = *half->as<op::aggregate>();
    whole.is_partial = false;
    for (std::size_t i = 0; i < whole.calls.size(); ++i) whole.calls[i].result = aggregate.calls[i].result;
    return lower_aggregate(list_, whole, lower(*half->inputs[0]), needs(rows));
  }
  return lower_aggregate(list_, aggregate, lower(*rows.inputs[0]), needs(rows));
}

fragment step_builder::lower(const op::window& window, const relation& rows) {
  const auto limited = highest_ranks_.find(&rows);
  const auto highest_rank = limited != highest_ranks_.end() ? std::optional(limited->second) : std::nullopt;
  return lower_window(list_, window, lower(*rows.inputs[0]), needs(rows), highest_rank);
}

fragment step_builder::lower(const op::top& top, const relation& rows) {
  fragment input = lower(*rows.inputs[0]);
  arrange(input, top, needs(rows));
  return input;
}

void step_builder::rename(fragment& rows, const column_list& columns, const column_list& sources,
                          const column_set& needed) {
  std::vector<std::pair<column_id, scalar>> renamed;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (needed.contains(columns[i])) renamed.emplace_back(columns[i], list_.types.reference(sources[i]));
  }
  list_.project(rows, renamed);
}

fragment step_builder::lower(const op::union_all& all, const relation& rows) {
  std::vector<fragment> inputs;
  inputs.reserve(rows.inputs.size());
  for (std::size_t i = 0; i < rows.inputs.size(); ++i) {
    rename(inputs.emplace_back(lower(*rows.inputs[i])), all.columns, all.sources[i], needs(rows));
  }
  if (all.is_recursive) return lower_union(list_, {true, all.columns[0]}, std::move(inputs));
  // All of a round's work is one worker's.
  for (auto& input : inputs) {
    if (!rows.outer.empty()) list_.gather(input);
  }
  return lower_union(list_, {}, std::move(inputs));
}

}  // namespace sixty::sql::lowering
