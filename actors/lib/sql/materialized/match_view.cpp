#include "actors/lib/sql/materialized/match_view.hpp"

#include <algorithm>

#include "actors/lib/sql/optimizer/conditions.hpp"
#include "actors/lib/sql/optimizer/rebuild.hpp"
#include "actors/lib/sql/optimizer/renaming.hpp"

namespace sixty::sql::materialized {
namespace {

using optimizer::renamed;

bool is_same_test(const scalar& first, scalar second) {
  if (first == second) return true;
  if (!optimizer::is_equality(second)) return false;
  std::swap(second.operands[0], second.operands[1]);
  return first == second;
}

/// Tries a view with one choice of which of the query's scans are its tables.
class matcher {
 public:
  matcher(const summary& query, const view_definition& view, const std::vector<std::size_t>& chosen,
          const column_list& columns, column_types& types)
      : query_(query), view_(view), chosen_(chosen), columns_(columns), types_(types) {
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      const column_list& own = view.stored.leaves[i]->as<op::scan>()->columns;
      const column_list& other = query.leaves[chosen[i]]->as<op::scan>()->columns;
      for (std::size_t position = 0; position < own.size(); ++position) {
        to_query_[own[position]] = other[position];
        to_view_[other[position]] = own[position];
      }
    }
    for (const auto& key : view.stored.keys) keys_.push_back(renamed(key, to_query_));
  }

  relation_ptr match(const op::aggregate& original,
                     const std::function<relation_ptr(const column_list&)>& read) {
    std::vector<scalar> conditions = further_conditions();
    op::aggregate groups{original.keys};
    for (std::size_t i = 0; i < original.keys.size(); ++i) {
      scalar key = whole_key(query_.keys[i]);
      if (!key.is_column() || key.column != original.keys[i])
        inputs_.columns.emplace_back(original.keys[i], std::move(key));
    }
    op::compute zeros;
    for (std::size_t i = 0; i < original.calls.size(); ++i) {
      aggregate_call& call = groups.calls.emplace_back(call_for(query_.calls[i]));
      call.result = original.calls[i].result;
      if (call.function != aggregate_function::sum || original.calls[i].function == aggregate_function::sum)
        continue;
      // A sum of no counts is NULL.
      const scalar total = types_.reference(optimizer::add_column_like(call.result, types_));
      zeros.columns.emplace_back(
          std::exchange(call.result, total.column),
          make_node(scalar_kind::coalesce, total.type, {total, make_integer(0, total.type.id)}));
    }
    if (!fits_) return nullptr;
    relation_ptr rows = read(columns_);
    for (std::size_t i = 0; i < query_.leaves.size(); ++i) {
      if (std::ranges::count(chosen_, i) == 0) rows = make_relation(op::join{}, {rows, query_.leaves[i]});
    }
    return with_computed(
        make_relation(std::move(groups),
                      {with_computed(with_filter(rows, std::move(conditions)), std::move(inputs_))}),
        std::move(zeros));
  }

 private:
  std::vector<scalar> further_conditions() {
    std::vector<scalar> left = query_.conditions;
    for (const auto& own : view_.stored.conditions) {
      const auto is_it = [wanted = renamed(own, to_query_)](const scalar& each) {
        return is_same_test(each, wanted);
      };
      fits_ &= std::ranges::any_of(query_.conditions, is_it);
      std::erase_if(left, is_it);
    }
    for (auto& each : left) fits_ &= is_same_for_a_group(each = over_keys(std::move(each)));
    return left;
  }

  scalar over_keys(scalar expression) {
    if (const auto key = std::ranges::find(keys_, expression); key != keys_.end())
      return types_.reference(columns_[key - keys_.begin()]);
    if (expression.is_constant()) return expression;
    fits_ &= !expression.is_column() || !to_view_.contains(expression.column);
    expression.size = 1;
    for (auto& operand : expression.operands)
      expression.size += (operand = over_keys(std::move(operand))).size;
    return expression;
  }

  /// The view has one row for 'a' and 'A', so it cannot answer for ASCII(name).
  bool is_same_for_a_group(const scalar& expression) const {
    if (optimizer::is_same_for_a_group(expression, columns_, types_)) return true;
    if (expression.is_column()) return std::ranges::count(columns_, expression.column) == 0;
    return std::ranges::all_of(expression.operands,
                               [&](const scalar& each) { return is_same_for_a_group(each); });
  }

  /// For a value that is itself grouped or compared, where any spelling of a key will do.
  scalar whole_key(const scalar& expression) {
    scalar made = over_keys(expression);
    fits_ &= made.is_column() || is_same_for_a_group(made);
    return made;
  }

  aggregate_call call_for(summary::call wanted) {
    const std::optional<scalar> argument = wanted.argument;
    if (!argument ||
        std::ranges::all_of(columns_of(*argument), [&](column_id id) { return to_view_.contains(id); })) {
      if (argument) wanted.argument = renamed(*argument, to_view_);
      if (auto total = view_.total_for(wanted, columns_)) return std::move(*total);
    }
    // These do not heed how often a value comes.
    fits_ &= wanted.distinct || is_one_of(wanted.function, aggregate_function::min, aggregate_function::max,
                                          aggregate_function::sketch);
    if (!fits_) return {};
    return {.function = wanted.function,
            .arguments = {types_.column_for(whole_key(argument.value()), inputs_)},
            .distinct = wanted.distinct};
  }

  const summary& query_;
  const view_definition& view_;
  const std::vector<std::size_t>& chosen_;
  const column_list& columns_;
  column_types& types_;
  optimizer::column_map to_query_;
  optimizer::column_map to_view_;
  /// The view's, in terms of the query's scans.
  std::vector<scalar> keys_;
  op::compute inputs_;
  bool fits_ = true;
};

/// Calls `visit` with each way to find the view's tables among the query's leaves, until that says that it is
/// done.
bool for_each_choice(const summary& query, const summary& view, std::vector<std::size_t>& chosen,
                     const std::function<bool()>& visit) {
  if (chosen.size() == view.leaves.size()) return visit();
  const table_ptr& wanted = view.leaves[chosen.size()]->as<op::scan>()->table;
  for (std::size_t i = 0; i < query.leaves.size(); ++i) {
    const auto* scan = query.leaves[i]->as<op::scan>();
    if (scan == nullptr || scan->table != wanted || std::ranges::count(chosen, i) > 0) continue;
    chosen.push_back(i);
    if (for_each_choice(query, view, chosen, visit)) return true;
    chosen.pop_back();
  }
  return false;
}

std::set<object_id> tables_among(const summary& query) {
  std::set<object_id> ids;
  for (const auto& leaf : query.leaves) {
    if (const auto* scan = leaf->as<op::scan>()) ids.insert(scan->table->definition.id);
  }
  return ids;
}

relation_ptr from_best_view(const relation_ptr& grouping, const snapshot& catalog, column_types& types) {
  const std::optional<summary> query = summarize(*grouping, types);
  const std::set<object_id> tables = query ? tables_among(*query) : std::set<object_id>();
  relation_ptr best = grouping;
  std::uint64_t fewest_rows = UINT64_MAX;
  for (const object_rule* rule : schema::views_over(tables, catalog)) {
    if (!std::ranges::all_of(rule->materialized->tables, [&](object_id id) { return tables.contains(id); }))
      continue;
    const auto view = view_definition::of(binder::locate(catalog, rule->id), catalog);
    if (!view) continue;
    std::optional<schema::view_coverage> coverage;
    const relation_ptr rows = from_view(*grouping, *query, *view, types, [&](const column_list& columns) {
      coverage.emplace(*rule->materialized, catalog, view->hash);
      return view->rows(*coverage, coverage->holding, coverage->uncovered, columns, types);
    });
    if (!rows || (coverage->holding.empty() && !coverage->uncovered.empty())) continue;
    if (const std::uint64_t read = coverage->storage->rows + coverage->uncovered_rows; read < fewest_rows)
      std::tie(best, fewest_rows) = std::tie(rows, read);
  }
  return best;
}

bool has_views(const snapshot& catalog) {
  return std::ranges::any_of(catalog.databases, [](const auto& database) {
    return std::ranges::any_of(database.second.rules->objects,
                               [](const auto& each) { return each.second.materialized.has_value(); });
  });
}

}  // namespace

relation_ptr from_view(const relation& grouping, const summary& query, const view_definition& view,
                       column_types& types, const std::function<relation_ptr(const column_list&)>& read) {
  // One table that is joined to itself many times could be matched in ever so many ways.
  constexpr int most_tries = 100;
  column_list columns;
  for (const sql_type& type : view.stored_types()) columns.push_back(types.add(type));
  for (std::size_t i = 0; i < view.key_places.size(); ++i) {
    if (view.key_places[i]) types.suggest_name(columns[*view.key_places[i]], view.select.outputs[i].name);
  }
  std::vector<std::size_t> chosen;
  relation_ptr found;
  for_each_choice(query, view.stored, chosen, [&, tries = 0]() mutable {
    found = matcher(query, view, chosen, columns, types).match(*grouping.as<op::aggregate>(), read);
    return found || ++tries == most_tries;
  });
  return found;
}

void use_views(binder::bound_query& query, const snapshot& catalog) {
  if (query.keeps_join_order || !has_views(catalog)) return;
  query.select.root = optimizer::rewrite_upwards(query.select.root, [&](const relation_ptr& rows) {
    return from_best_view(rows, catalog, query.types);
  });
}

}  // namespace sixty::sql::materialized
