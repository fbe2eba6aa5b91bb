#include "actors/lib/sql/binder/grouping.hpp"

#include <algorithm>

#include "actors/lib/sql/binder/typing.hpp"

namespace sixty::sql::binder {

column_id grouping::add_key(scalar key) {
  const column_id id = types_.column_for(key, inputs_);
  if (std::ranges::find(node_.keys, id) == node_.keys.end()) {
    node_.keys.push_back(id);
    keys_.emplace_back(std::move(key), id);
  }
  return id;
}

scalar grouping::add_aggregate(const tsql::expression& call, std::vector<scalar> arguments,
                               std::vector<pending_order> within_group, const cast_site& site) {
  return reduce_aggregate(
      call, std::move(arguments),
      [&](pending_call wanted) {
        aggregate_call added{
            .function = wanted.function, .parameter = wanted.parameter, .distinct = wanted.distinct};
        for (auto& argument : wanted.arguments) {
          added.arguments.push_back(types_.column_for(std::move(argument), inputs_));
        }
        for (const auto& [value, descending] : within_group) {
          added.order.push_back({types_.column_for(value, inputs_), descending});
        }
        for (const auto& earlier : node_.calls) {
          const bool is_same = earlier.function == added.function && earlier.arguments == added.arguments &&
                               earlier.distinct == added.distinct;
          if (is_same && !added.parameter) return types_.reference(earlier.result);
        }
        added.result = types_.add(wanted.result);
        return types_.reference(node_.calls.emplace_back(std::move(added)).result);
      },
      site);
}

std::optional<column_id> grouping::key_column(const scalar& expression) const {
  for (const auto& [key, id] : keys_) {
    if (expression.size != key.size) continue;
    // A collation that was put on the whole key changes how it compares, and not which value it is.
    scalar bare = expression;
    bare.type.rules = key.type.rules;
    if (bare == key) return id;
  }
  return std::nullopt;
}

std::optional<scalar> grouping::add_flag(const scalar& key) {
  const auto id = key_column(key);
  if (!id) return std::nullopt;
  const sql_type type = sql_type::of(type_id::tinyint);
  if (sets_.size() < 2) return make_constant(value::of_exact(0), type);
  const auto earlier = std::ranges::find(flags_, *id, [](const auto& flag) { return flag.second; });
  return types_.reference(earlier != flags_.end() ? earlier->first
                                                  : flags_.emplace_back(types_.add(type), *id).first);
}

scalar grouping::over_groups(scalar expression, const std::function<void(column_id)>& on_other) const {
  if (const auto id = key_column(expression)) {
    scalar reference = make_column(*id, expression.type);
    reference.notes = expression.notes;
    return reference;
  }
  if (expression.is_column()) on_other(expression.column);
  for (auto& operand : expression.operands) operand = over_groups(std::move(operand), on_other);
  return expression;
}

relation_ptr grouping::apply_set(const column_set& set, const relation_ptr& input,
                                 column_list& outputs) const {
  op::compute fillers;
  for (const column_id key : node_.keys) {
    outputs.push_back(set.contains(key) ? key : types_.column_for(make_constant({}, types_[key]), fillers));
  }
  for (const auto& call : node_.calls) outputs.push_back(call.result);
  for (const auto& [flag, key] : flags_) {
    outputs.push_back(
        types_.column_for(make_constant(value::of_exact(set.contains(key) ? 0 : 1), types_[flag]), fillers));
  }
  return with_computed(groups_of({{set.begin(), set.end()}, node_.calls}, input), std::move(fillers));
}

/// With GROUP BY, no rows make no groups, even for the set of no keys.
relation_ptr grouping::groups_of(op::aggregate groups, const relation_ptr& input) const {
  if (sets_.empty() || !groups.keys.empty()) return make_relation(std::move(groups), {input});
  const scalar count = types_.reference(types_.add(sql_type::of(type_id::bigint)));
  groups.calls.push_back({.result = count.column});
  return with_filter(make_relation(std::move(groups), {input}),
                     {make_comparison(comparator::greater, count,
                                      make_constant(value::of_exact(0), count.type), without_dates())});
}

bool grouping::has_computed_key() const {
  return std::ranges::any_of(keys_, [](const auto& key) { return !key.first.is_column(); });
}

relation_ptr grouping::apply(relation_ptr input) const {
  input = with_computed(std::move(input), inputs_);
  if (sets_.size() < 2) return groups_of(node_, input);
  // The union gives the ids that a single grouping would, so what is above it need not know.
  op::union_all all{node_.keys};
  for (const auto& call : node_.calls) all.columns.push_back(call.result);
  for (const auto& [flag, key] : flags_) all.columns.push_back(flag);
  std::vector<relation_ptr> branches;
  branches.reserve(sets_.size());
  for (const auto& set : sets_) branches.push_back(apply_set(set, input, all.sources.emplace_back()));
  return make_relation(std::move(all), std::move(branches));
}

}  // namespace sixty::sql::binder
