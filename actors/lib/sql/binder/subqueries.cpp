#include "actors/lib/sql/binder/subqueries.hpp"

#include <span>

#include "actors/lib/sql/binder/scope.hpp"
#include "actors/lib/sql/binder/tree_limits.hpp"
#include "actors/lib/sql/binder/typing.hpp"

namespace sixty::sql::binder {
namespace {

/// The filter goes beneath the select list, whose expressions and subqueries may be what fails.
relation_ptr guarded(const relation_ptr& rows, const scalar& guard) {
  if (rows->as<op::compute>() == nullptr && rows->as<op::apply>() == nullptr)
    return with_filter(rows, {guard});
  std::vector<relation_ptr> inputs = rows->inputs;
  inputs[0] = guarded(inputs[0], guard);
  return make_relation(rows->node, std::move(inputs));
}

}  // namespace

void subqueries::guard_from(std::size_t first, const scalar& guard) {
  for (auto& [how, rows] : std::span(found_).subspan(first)) {
    // A bare total is always one row, and is cheaper left alone.
    const auto* total = rows->as<op::aggregate>();
    if (how.what == op::apply::kind::scalar && (total == nullptr || !total->keys.empty()))
      rows = guarded(rows, guard);
  }
}

scalar subqueries::add_scalar(const bound_select& rows, column_types& types) {
  const column_id value = rows.outputs[0].id;
  found_.emplace_back(op::apply{op::apply::kind::scalar, types.add(types[value]), value}, rows.root);
  return types.reference(found_.back().first.result);
}

scalar subqueries::add_exists(relation_ptr rows, column_types& types) {
  found_.emplace_back(op::apply{op::apply::kind::exists, types.add(sql_type::of(type_id::bit))},
                      std::move(rows));
  return types.reference(found_.back().first.result);
}

scalar subqueries::add_any(const scalar& tested, comparator by, const bound_select& rows, bool unknown_counts,
                           column_types& types, const cast_site& site) {
  const scalar member = reference_to(rows.outputs[0], types);
  const auto is_null = [](const scalar& operand) { return make_condition(scalar_kind::is_null, {operand}); };
  const auto exists_where = [&](scalar condition) {
    return add_exists(with_filter(rows.root, list_of(std::move(condition))), types);
  };
  std::vector<scalar> ways = list_of(exists_where(make_comparison(by, tested, member, site)));
  // Apart, and not ORed into the comparison, which could then no longer be a join's key.
  if (unknown_counts && !member.notes.is_never_null) ways.push_back(exists_where(is_null(member)));
  if (unknown_counts && !tested.notes.is_never_null) {
    ways.push_back(
        make_condition(scalar_kind::conjunction, list_of(is_null(tested), add_exists(rows.root, types))));
  }
  return ways.size() == 1 ? std::move(ways[0]) : make_condition(scalar_kind::disjunction, std::move(ways));
}

column_set subqueries::outer_columns() const {
  column_set all;
  for (const auto& [how, rows] : found_) all.insert(rows->outer.begin(), rows->outer.end());
  return all;
}

relation_ptr subqueries::apply_to(relation_ptr input) const {
  for (const auto& [how, rows] : found_) input = within_limits(make_relation(how, {input, rows}));
  return input;
}

}  // namespace sixty::sql::binder
