#include "actors/lib/sql/optimizer/apply_to_join.hpp"

#include <algorithm>

#include "actors/lib/sql/optimizer/conditions.hpp"
#include "actors/lib/sql/optimizer/inline_subquery.hpp"
#include "actors/lib/sql/optimizer/rebuild.hpp"
#include "messages/base/one_of.hpp"

namespace sixty::sql::optimizer {
namespace {

using op::join_kind;

/// Whether the node gives a row just when its input has one.
bool keeps_existence(const relation& rows) {
  if (const auto* top = rows.as<op::top>()) return top->offset == 0 && top->limit != 0;
  if (const auto* groups = rows.as<op::aggregate>()) return !groups->keys.empty();
  return rows.as<op::compute>() != nullptr || rows.as<op::window>() != nullptr;
}

op::compute as_compute(const std::map<column_id, scalar>& columns) {
  return {{columns.begin(), columns.end()}};
}

/// A recursion's step, in which the last round's rows have more columns, and count only where those are the
/// same as the `wanted` ones.
relation_ptr with_carried(const relation_ptr& step, column_id first_of_union, const column_map& wanted,
                          column_types& types) {
  if (!step->outer.contains(first_of_union)) return step;
  if (const auto* round = step->as<op::previous_round>()) {
    op::previous_round wider = *round;
    std::vector<scalar> tests;
    for (const auto& [source, compared] : wanted) {
      const column_id carried = add_column_like(source, types);
      wider.sources.push_back(source);
      wider.columns.insert(wider.columns.end() - 1, carried);
      tests.push_back(same_value(carried, compared, types));
    }
    return with_filter(make_relation(std::move(wider)), std::move(tests));
  }
  std::vector<relation_ptr> inputs = step->inputs;
  for (auto& input : inputs) input = with_carried(input, first_of_union, wanted, types);
  return with_inputs(step, std::move(inputs));
}

}  // namespace

relation_ptr apply_to_join::rewrite(const op::apply& apply, const relation_ptr& left,
                                    const relation_ptr& subquery, join_kind test) {
  const outer_rows outer(left, types_);
  if (apply.what == op::apply::kind::exists) return exists(outer, subquery, test, apply.result);
  if (apply.what == op::apply::kind::scalar) {
    return optional(outer, subquery, has_at_most_one_row(*subquery) ? join_kind::left : join_kind::single,
                    {{apply.value, apply.result}});
  }
  if (apply.what == op::apply::kind::cross || has_a_row(*subquery)) return cross(outer, subquery);
  column_map names;
  const relation_ptr copy = fresh_copy(subquery, names, types_);
  column_map wanted;
  for (const column_id id : subquery->columns) wanted[names.at(id)] = id;
  return optional(outer, copy, join_kind::left, wanted);
}

relation_ptr apply_to_join::exists(outer_rows outer, relation_ptr subquery, join_kind test,
                                   column_id result) {
  while (keeps_existence(*subquery)) subquery = subquery->inputs[0];
  if (has_a_row(*subquery)) subquery = make_relation(op::single_row{});
  if (const auto inlined = inline_subquery(outer, subquery, false, types_)) {
    const scalar found = inlined->is_present.value_or(make_integer(1, type_id::bit));
    if (test == join_kind::mark) return with_computed(inlined->rows, {{{result, found}}});
    return with_filter(inlined->rows, {test == join_kind::semi ? found : make_not(found)});
  }
  join_side side = as_join_side(outer, subquery);
  const auto is_about_outer_row = [&](const scalar& each) { return can_compute(*outer.rows(), each); };
  if (std::ranges::all_of(side.conditions, is_about_outer_row)) {
    side.rows = make_relation(op::top{.limit = 1}, {side.rows});
  }
  op::join join{test, std::move(side.conditions)};
  if (test == join_kind::mark) join.mark = result;
  return make_relation(std::move(join), {outer.rows(), side.rows});
}

relation_ptr apply_to_join::optional(outer_rows outer, const relation_ptr& subquery, join_kind kind,
                                     const column_map& wanted) {
  op::compute results;
  if (const auto inlined = inline_subquery(outer, subquery, kind == join_kind::left, types_)) {
    for (const auto& [id, result] : wanted) {
      const scalar given = types_.reference(inlined->names.at(id));
      results.columns.emplace_back(result,
                                   inlined->is_present ? only_if(*inlined->is_present, given) : given);
    }
    return with_computed(inlined->rows, std::move(results));
  }
  join_side side = as_join_side(outer, subquery);
  op::compute marker;
  for (const auto& [id, result] : wanted) {
    if (!side.deferred.contains(id)) {
      results.columns.emplace_back(result, types_.reference(id));
      continue;
    }
    const scalar mark = types_.reference(types_.column_for(make_integer(1, type_id::bit), marker));
    results.columns.emplace_back(result, only_if(mark, side.deferred.at(id)));
  }
  return with_computed(make_relation(op::join{kind, std::move(side.conditions)},
                                     {outer.rows(), with_computed(side.rows, std::move(marker))}),
                       std::move(results));
}

relation_ptr apply_to_join::cross(outer_rows outer, const relation_ptr& subquery) {
  if (subquery->as<op::single_row>() != nullptr) return outer.rows();
  if (!outer.is_used_by(*subquery) && !has_no_from(*subquery)) {
    return make_relation(op::join{}, {outer.rows(), subquery});
  }
  const auto* join = subquery->as<op::join>();
  const auto* groups = subquery->as<op::aggregate>();
  const auto* all = subquery->as<op::union_all>();
  if (join != nullptr && join->kind != join_kind::full) return cross_join(outer, subquery);
  if (groups != nullptr && groups->keys.empty()) return cross_total(outer, *subquery);
  if (all != nullptr && !all->is_recursive) {
    if (auto inlined = inline_values(outer, *subquery, types_)) return inlined;
  }
  const bool goes_row_by_row = join == nullptr && groups == nullptr && all == nullptr &&
                               subquery->as<op::window>() == nullptr && subquery->as<op::top>() == nullptr;
  if (goes_row_by_row) {
    std::vector<relation_ptr> inputs = subquery->inputs;
    inputs[0] = cross_apply(outer.rows(), inputs[0]);
    return with_inputs(subquery, std::move(inputs));
  }
  if (is_domain(outer.rows())) return over_domain(outer.rows(), subquery);
  join_side side = as_join_side(outer, subquery);
  return with_computed(
      make_relation(op::join{join_kind::inner, std::move(side.conditions)}, {outer.rows(), side.rows}),
      as_compute(side.deferred));
}

relation_ptr apply_to_join::cross_join(const outer_rows& outer, const relation_ptr& subquery) {
  op::join join = *subquery->as<op::join>();
  const relation_ptr& left = subquery->inputs[0];
  const relation_ptr& right = subquery->inputs[1];
  if (!outer.is_used_by(*right) && (join.kind != join_kind::inner || outer.is_used_by(*left))) {
    return with_inputs(subquery, {cross_apply(outer.rows(), left), right});
  }
  if (join.kind != join_kind::inner || outer.is_used_by(*left)) {
    return make_relation(
        op::apply{join.kind == join_kind::inner ? op::apply::kind::cross : op::apply::kind::outer},
        {cross_apply(outer.rows(), left), with_filter(right, join.conditions)});
  }
  if (outer.is_used_by(*right)) return with_inputs(subquery, {left, cross_apply(outer.rows(), right)});
  auto correlated =
      take_conditions(join.conditions, [&](const scalar& each) { return outer.is_used_by(each); });
  return with_filter(cross_apply(outer.rows(), make_relation(std::move(join), {left, right})),
                     std::move(correlated));
}

/// An aggregate without keys gives a row even for no input, which a grouping does not. So the join is a left
/// one, and a count that it leaves NULL is 0.
relation_ptr apply_to_join::cross_total(outer_rows outer, const relation& subquery) {
  op::aggregate total = *subquery.as<op::aggregate>();
  op::compute counts;
  for (auto& call : total.calls) {
    if (!is_one_of(call.function, aggregate_function::count_rows, aggregate_function::count)) continue;
    const column_id result = std::exchange(call.result, add_column_like(call.result, types_));
    const sql_type type = types_[result];
    counts.columns.emplace_back(
        result, make_node(scalar_kind::coalesce, type,
                          {types_.reference(call.result), make_constant(value::of_exact(0), type)}));
  }
  join_side side = as_join_side(outer, make_relation(std::move(total), subquery.inputs));
  return with_computed(
      make_relation(op::join{join_kind::left, std::move(side.conditions)}, {outer.rows(), side.rows}),
      std::move(counts));
}

join_side apply_to_join::as_join_side(outer_rows& outer, const relation_ptr& subquery) {
  if (auto lifted = lift_correlation(subquery, outer, types_)) return *std::move(lifted);
  domain values = outer.domain_for(*subquery);
  domains_.insert(values.rows);
  return {over_domain(values.rows, renamed(subquery, values.names)), std::move(values.conditions)};
}

relation_ptr apply_to_join::over_domain(const relation_ptr& values, const relation_ptr& subquery) {
  const column_list keys(values->columns.begin(), values->columns.end());
  if (subquery->as<op::aggregate>() != nullptr || subquery->as<op::window>() != nullptr ||
      subquery->as<op::top>() != nullptr) {
    return for_each_value(subquery->node, keys, cross_apply(values, subquery->inputs[0]), types_);
  }
  if (const auto* join = subquery->as<op::join>(); join != nullptr && join->kind == join_kind::full) {
    return full_join_over_domain(values, *subquery);
  }
  if (subquery->as<op::union_all>() == nullptr) return cross_apply(values, subquery);
  op::union_all all = *subquery->as<op::union_all>();
  if (all.is_recursive) return recursion_over_domain(values, *subquery);
  all.columns.insert(all.columns.end(), keys.begin(), keys.end());
  for (auto& sources : all.sources) sources.insert(sources.end(), keys.begin(), keys.end());
  std::vector<relation_ptr> inputs = subquery->inputs;
  for (auto& input : inputs) input = cross_apply(values, input);
  return make_relation(std::move(all), std::move(inputs));
}

relation_ptr apply_to_join::full_join_over_domain(const relation_ptr& values, const relation& subquery) {
  std::array<column_map, 2> names;
  std::vector<relation_ptr> sides;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const relation_ptr copy = copy_of_domain(values, names.at(i));
    sides.push_back(cross_apply(copy, renamed(subquery.inputs[i], names.at(i))));
  }
  auto join = std::get<op::join>(renamed(subquery.node, names[0]));
  op::compute merged;
  for (const auto& [id, left] : names[0]) {
    const column_id right = names[1].at(id);
    join.conditions.push_back(same_value(left, right, types_));
    merged.columns.emplace_back(
        id, make_node(scalar_kind::coalesce, types_[id], {types_.reference(left), types_.reference(right)}));
  }
  return with_computed(make_relation(std::move(join), std::move(sides)), std::move(merged));
}

/// One recursion serves the whole domain, and each of its rows carries the value that it is for.
relation_ptr apply_to_join::recursion_over_domain(const relation_ptr& values, const relation& subquery) {
  op::union_all all = *subquery.as<op::union_all>();
  std::vector<relation_ptr> inputs;
  for (std::size_t i = 0; i < subquery.inputs.size(); ++i) {
    column_map names;
    const relation_ptr copy = copy_of_domain(values, names);
    for (const auto& [id, own] : names) all.sources[i].push_back(own);
    inputs.push_back(
        cross_apply(copy, with_carried(renamed(subquery.inputs[i], names), all.columns[0], names, types_)));
  }
  all.columns.insert(all.columns.end(), values->columns.begin(), values->columns.end());
  return make_relation(std::move(all), std::move(inputs));
}

relation_ptr apply_to_join::copy_of_domain(const relation_ptr& values, column_map& names) {
  const relation_ptr copy = fresh_copy(values, names, types_);
  std::erase_if(names, [&](const auto& each) { return !values->columns.contains(each.first); });
  return *domains_.insert(copy).first;
}

bool apply_to_join::is_domain(const relation_ptr& rows) const {
  return domains_.contains(rows) || (rows->as<op::filter>() != nullptr && is_domain(rows->inputs[0]));
}

}  // namespace sixty::sql::optimizer
