#include <algorithm>

#include "actors/lib/sql/lowering/lower_calls.hpp"

namespace sixty::sql::lowering {
namespace {

using enum aggregate_function;

bool is_distinct(const aggregate_call& call) { return call.distinct && !is_one_of(call.function, min, max); }

bool can_split(const aggregate_call& call) { return adds_up(call.function) && !is_distinct(call); }

/// Turns `call` into one that gives a part of its result, and gives the call that adds the parts up.
aggregate_call split(aggregate_call& call, column_types& types) {
  aggregate_call total{total_of(call.function), {types.add(types[call.result])}};
  total.result = std::exchange(call.result, total.arguments[0]);
  return total;
}

class aggregate_lowering {
 public:
  aggregate_lowering(operator_list& list, const column_set& needed, fragment& rows)
      : list_(list), needed_(needed), rows_(rows) {}

  void lower(op::aggregate groups) {
    if (const auto value = only_distinct_value(groups))
      return count_distinct_by_grouping(std::move(groups), *value);
    if (rows_.divided.keeps_together({groups.keys.begin(), groups.keys.end()})) return group_in_place(groups);
    if (groups.is_partial) return group_partly(groups);
    const std::optional<widest_key> widest = widest_of(groups.keys);
    if (std::ranges::all_of(groups.calls, can_split) && is_worth_splitting(groups, widest)) {
      op::aggregate parts = groups;
      for (std::size_t i = 0; i < parts.calls.size(); ++i)
        groups.calls[i] = split(parts.calls[i], list_.types);
      group_partly(parts);
    }
    if (groups.keys.empty()) {
      list_.keep(rows_, with_arguments({}, groups.calls));
      list_.gather(rows_);
      return group_by(groups, {});
    }
    // One key with plenty of values spreads the rows, and the others' comparison keys then need no copying.
    column_list keys = groups.keys;
    const auto spreads = [&](std::size_t i) { return !widest || groups.keys[i] == widest->column; };
    make_groupable(keys, spreads);
    column_list hashed;
    column_list kept = keys;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (spreads(i)) hashed.push_back(keys[i]);
      if (keys[i] != groups.keys[i] && is_needed(groups.keys[i])) kept.push_back(groups.keys[i]);
    }
    list_.keep(rows_, with_arguments(std::move(kept), groups.calls));
    list_.repartition(rows_, hashed, partitions_for(groups.groups));
    make_groupable(keys, std::not_fn(spreads));
    group_by(groups, keys);
  }

 private:
  struct widest_key {
    column_id column = 0;
    double values = 0;
  };

  /// A stored column with plenty of values, and a number if there is such a one.
  std::optional<widest_key> widest_of(const column_list& keys) const {
    constexpr double least_values = 2'000;
    std::optional<widest_key> widest;
    const auto worth = [&](const widest_key& key) { return std::pair(!is_text(key.column), key.values); };
    for (const column_id id : keys) {
      const widest_key key{id, list_.stored_values_of(id)};
      if (key.values >= least_values && (!widest || worth(key) > worth(*widest))) widest = key;
    }
    return widest;
  }

  bool is_text(column_id id) const { return list_.types[id].held_as() == layout::bytes; }

  /// A partial aggregate finds out for itself that it does not reduce its rows, but with several texts for
  /// keys that is costly.
  bool is_worth_splitting(const op::aggregate& groups, const std::optional<widest_key>& widest) const {
    constexpr double many_groups = 50'000;
    if (groups.keys.empty()) return true;
    const bool has_wide_keys =
        std::ranges::count_if(groups.keys, [&](column_id id) { return is_text(id); }) > 2;
    const bool hardly_reduces =
        widest && groups.groups > many_groups && groups.groups * 16 > groups.input_rows;
    return !rows_.is_reduced && (!has_wide_keys || !hardly_reduces);
  }

  bool is_needed(column_id id) const { return needed_.contains(id) || also_needed_.contains(id); }

  /// The column of which all the DISTINCT calls are, if the others can be added up.
  static std::optional<column_id> only_distinct_value(const op::aggregate& groups) {
    column_set values;
    for (const auto& call : groups.calls) {
      if (call.function > max) return std::nullopt;
      if (is_distinct(call)) values.insert(call.arguments[0]);
    }
    return values.size() == 1 ? std::optional(*values.begin()) : std::nullopt;
  }

  /// Groups by the value as well and then without it, so that all the workers share the work, and it can
  /// spill.
  void count_distinct_by_grouping(op::aggregate groups, column_id value) {
    op::aggregate by_value{
        .keys = groups.keys, .input_rows = groups.input_rows, .groups = groups.input_rows / 2};
    const bool is_own_key = std::ranges::count(groups.keys, value) == 0;
    if (is_own_key) by_value.keys.push_back(value);
    also_needed_.insert(groups.keys.begin(), groups.keys.end());
    column_set counts;
    for (auto& call : groups.calls) {
      if (is_distinct(call)) continue;
      if (is_one_of(call.function, count_rows, count)) counts.insert(call.result);
      call = split(by_value.calls.emplace_back(call), list_.types);
    }
    lower(std::move(by_value));
    // A text's comparison key counts as well as the text would.
    if (is_own_key) value = rows_.columns[groups.keys.size()];
    for (auto& call : groups.calls) {
      if (std::exchange(call.distinct, false)) call.arguments = {value};
    }
    groups.is_partial = false;
    lower(groups);
    if (groups.keys.empty()) make_zero_if_null(counts);
  }

  /// A sum of no counts is NULL.
  void make_zero_if_null(const column_set& counts) {
    std::vector<std::pair<column_id, scalar>> columns;
    for (const column_id id : rows_.columns) {
      scalar own = list_.types.reference(id);
      if (counts.contains(id)) {
        own = make_node(scalar_kind::coalesce, list_.types[id],
                        {own, make_constant(value::of_exact(0), own.type)});
      }
      columns.emplace_back(id, std::move(own));
    }
    list_.project(rows_, columns);
  }

  /// Replaces the keys at the places that `is_wanted` chooses.
  void make_groupable(column_list& keys, const std::function<bool(std::size_t)>& is_wanted) {
    std::vector<scalar> grouped;
    grouped.reserve(keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i) {
      grouped.push_back(is_wanted(i) ? list_.groupable(keys[i]) : list_.types.reference(keys[i]));
    }
    keys = list_.compute(rows_, std::move(grouped));
  }

  void group_in_place(const op::aggregate& groups) {
    column_list keys = groups.keys;
    make_groupable(keys, [](std::size_t /*place*/) { return true; });
    group_by(groups, keys);
  }

  /// Texts that are equal but spelt differently stay apart, for the later grouping to bring together.
  void group_partly(op::aggregate groups) {
    list_.settle(rows_);
    groups.is_partial = true;
    put_aggregate(groups.keys, with_comparable_arguments(list_, rows_, groups.calls), true);
    rows_.is_reduced = true;
  }

  /// Each worker has all the rows of its groups.
  void group_by(const op::aggregate& groups, const column_list& keys) {
    std::vector<aggregate_call> calls = with_comparable_arguments(list_, rows_, groups.calls);
    for (auto& call : calls) call.order = list_.comparable(rows_, call.order);
    // A group of equal texts shows the same spelling whatever order its rows come in.
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const column_id shown = groups.keys[i];
      if (keys[i] != shown && is_needed(shown))
        calls.push_back({.function = min, .arguments = {shown}, .result = shown});
    }
    rows_.divided.needs_partitions = true;
    put_aggregate(keys, calls, false);
    rows_.is_reduced = false;
  }

  void put_aggregate(const column_list& keys, const std::vector<aggregate_call>& calls, bool is_partial) {
    physical::aggregate plan{.keys = rows_.positions_of(keys), .is_partial = is_partial};
    column_list columns = keys;
    for (const auto& call : calls) {
      plan.calls.emplace_back(by_position(rows_, call)).order = by_position(rows_, call.order);
      columns.push_back(call.result);
    }
    std::erase_if(rows_.targets, [&](const auto& each) { return std::ranges::count(keys, each.first) == 0; });
    rows_.constants.clear();
    rows_.filters_falsify = true;
    list_.put_on(rows_, std::move(plan), std::move(columns), is_partial ? "Partial aggregate" : "Aggregate");
  }

  operator_list& list_;
  const column_set& needed_;
  column_set also_needed_;
  fragment& rows_;
};

}  // namespace

fragment lower_aggregate(operator_list& list, const op::aggregate& aggregate, fragment rows,
                         const column_set& needed) {
  op::aggregate groups = aggregate;
  std::erase_if(groups.calls, [&](const aggregate_call& call) { return !needed.contains(call.result); });
  aggregate_lowering(list, needed, rows).lower(std::move(groups));
  return rows;
}

}  // namespace sixty::sql::lowering
