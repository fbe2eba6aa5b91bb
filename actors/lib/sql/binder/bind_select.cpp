#include "actors/lib/sql/binder/bind_select.hpp"

#include <algorithm>

#include "actors/lib/sql/binder/aggregates.hpp"
#include "actors/lib/sql/binder/bind_from.hpp"
#include "actors/lib/sql/binder/bind_top.hpp"
#include "actors/lib/sql/binder/expression_binder.hpp"
#include "actors/lib/sql/binder/find_sought.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::binder {
namespace {

using tsql::fail_at;

constexpr std::size_t max_select_items = 4096;

bool has_only_literals(const tsql::expression& written) {
  using enum tsql::expression_kind;
  return written.is_literal() || ((written.kind == unary || written.kind == arithmetic) &&
                                  std::ranges::all_of(written.operands, has_only_literals));
}

/// An expression of the select list or of ORDER BY, until it is given a column.
struct pending_column {
  scalar value;
  std::string name;
  tsql::position where;
};

/// Builds the clauses in the order in which they apply: WHERE, grouping, HAVING, subqueries, windows, the
/// select list, DISTINCT, and then the order and its limits.
class select_binder {
 public:
  select_binder(const binding& context, bound_source from)
      : context_(context),
        types_(context.types()),
        from_(std::move(from)),
        groups_(types_),
        windows_(types_) {}

  bound_select bind(const tsql::query& query) {
    const tsql::select_block& block = query.block;
    if (block.filter) {
      subqueries found;
      std::vector<scalar> conditions;
      add_conjuncts(expression_binder(context_, from_.names, {.found = &found}).bind_condition(*block.filter),
                    conditions);
      from_.rows = with_filter(found.apply_to(from_.rows), std::move(conditions));
    }
    if (block.group_by) add_groups(*block.group_by);
    for (const auto& item : block.items) add_item(item);
    if (columns_.size() > max_select_items) {
      fail_at(query.where, errc::too_many_columns, "A select list can have {} columns at most.",
              max_select_items);
    }
    return finish(query);
  }

  bound_select bind_over(const std::vector<output_column>& outputs, const tsql::query& query) {
    for (const auto& output : outputs) {
      columns_.push_back({reference_to(output, types_), output.name, query.where});
    }
    return finish(query);
  }

 private:
  bound_select finish(const tsql::query& query) {
    const std::size_t shown = columns_.size();
    std::vector<std::size_t> ordered;
    ordered.reserve(query.order_by.size());
    for (const auto& item : query.order_by) {
      ordered.push_back(place_of(item.value, shown, query.block.distinct));
    }
    apply_grouping(query, shown);

    bound_select bound;
    op::compute computed;
    column_list ids;
    for (auto& [value, name, where] : columns_) {
      const scalar_notes notes = value.notes;
      ids.push_back(types_.column_for(std::move(value), computed));
      types_.suggest_name(ids.back(), name);
      if (bound.outputs.size() < shown) bound.outputs.push_back({name, ids.back(), notes});
    }
    bound.root = with_computed(windows_.apply(found_.apply_to(from_.rows)), std::move(computed));
    if (query.block.distinct) {
      const column_set keys(ids.begin(), ids.end());
      bound.root = make_relation(op::aggregate{{keys.begin(), keys.end()}}, {bound.root});
    }
    for (std::size_t i = 0; i < ordered.size(); ++i) {
      bound.arrangement.order.push_back({ids[ordered[i]], query.order_by[i].descending});
    }
    apply_limits(bound, query, context_);
    return bound;
  }

  expression_binder output_binder() {
    return {context_, from_.names, {&found_, &groups_, &windows_, &ungrouped_}};
  }

  void add_groups(const tsql::group_by_clause& clause) {
    column_list keys;
    for (const auto& written : clause.keys) {
      if (has_aggregate(written)) {
        fail_at(written.where, errc::bad_grouping_key,
                "GROUP BY cannot have an aggregate. Work the key out in a derived table.");
      }
      scalar key = expression_binder(context_, from_.names, {}).bind_value(written);
      if (!uses_own_column(key)) {
        fail_at(written.where, errc::constant_grouping,
                "A GROUP BY expression must use a column. It takes neither positions nor aliases.");
      }
      keys.push_back(groups_.add_key(std::move(key)));
    }
    for (const auto& positions : clause.sets) {
      column_set set;
      for (const std::size_t position : positions) set.insert(keys[position]);
      groups_.add_set(std::move(set));
    }
    if (clause.sets.size() > 1) from_.names.allow_nulls();
  }

  void add_item(const tsql::select_item& item) {
    const tsql::expression& written = item.value;
    if (!item.assigned.empty()) {
      fail_at(written.where, errc::misplaced_assignment,
              "A SELECT that sets variables has to be a statement of its own, and cannot give rows as well.");
    }
    if (written.kind == tsql::expression_kind::star) {
      for (const auto& column : from_.names.expand(written)) {
        columns_.push_back({reference_to(column, types_), column.name, written.where});
      }
      return;
    }
    const std::string own_name = written.kind == tsql::expression_kind::column ? written.name.back() : "";
    columns_.push_back({output_binder().bind_value(written), item.alias.value_or(own_name), written.where});
  }

  /// The select list's column that a position or a bare name stands for.
  std::optional<std::size_t> shown_column(const tsql::expression& written, std::size_t shown) {
    if (written.kind == tsql::expression_kind::number) {
      const scalar number = output_binder().bind_value(written);
      if (number.type.id != type_id::int_ || number.constant.exact < 1 || number.constant.exact > shown) {
        fail_at(written.where, errc::order_position,
                "ORDER BY {} is not a position in the select list, which has {}.", written.text,
                counted(shown, "column"));
      }
      return static_cast<std::size_t>(number.constant.exact - 1);
    }
    std::optional<std::size_t> found;
    for (std::size_t i = 0;
         written.kind == tsql::expression_kind::column && written.name.size() == 1 && i < shown; ++i) {
      if (!same_name(columns_[i].name, written.name[0])) continue;
      if (found && columns_[*found].value != columns_[i].value) {
        fail_at(written.where, errc::ambiguous_column, "Ambiguous column name '{}'.", written.name[0]);
      }
      found = i;
    }
    return found;
  }

  /// Which of `columns_` an ORDER BY item sorts by. It is added if the select list lacks it.
  std::size_t place_of(const tsql::expression& written, std::size_t shown, bool is_distinct) {
    if (const auto found = shown_column(written, shown)) return *found;
    scalar value = output_binder().bind_value(written);
    if (has_only_literals(written)) {
      fail_at(written.where, errc::constant_ordering, "ORDER BY has a constant, which orders nothing.");
    }
    if (written.kind == tsql::expression_kind::variable) {
      fail_at(written.where, errc::variable_ordering,
              "ORDER BY has a variable, which orders nothing. To choose a column by it, use CASE.");
    }
    const auto same = std::ranges::find(columns_, value, &pending_column::value);
    if (same != columns_.end()) return same - columns_.begin();
    if (is_distinct) {
      fail_at(written.where, errc::order_not_in_distinct,
              "With SELECT DISTINCT, ORDER BY items must be in the select list.");
    }
    columns_.push_back({std::move(value), "", written.where});
    return columns_.size() - 1;
  }

  void apply_grouping(const tsql::query& query, std::size_t shown) {
    const auto& having = query.block.having;
    subqueries in_having;
    auto condition = having ? std::optional(expression_binder(context_, from_.names,
                                                              {&in_having, &groups_, nullptr, &ungrouped_})
                                                .bind_condition(*having))
                            : std::nullopt;
    if (!groups_.is_needed() && !having) return;
    const auto over_groups = [&](scalar value, tsql::position where, errc number = errc::not_grouped) {
      return groups_.over_groups(std::move(value), [&](column_id id) {
        if (!from_.rows->columns.contains(id)) return;
        fail_at(
            where, number,
            "The column '{}' is invalid here, because it is in neither an aggregate nor the GROUP BY clause.",
            from_.names.name_of(id));
      });
    };
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      columns_[i].value = over_groups(std::move(columns_[i].value), columns_[i].where,
                                      i < shown ? errc::not_grouped : errc::order_not_grouped);
    }
    windows_.rewrite([&](scalar value) { return over_groups(std::move(value), query.where); });
    for (const subqueries* each : {&found_, &in_having}) {
      for (const column_id id : each->outer_columns()) over_groups(types_.reference(id), query.where);
    }
    std::vector<scalar> conditions;
    if (condition)
      add_conjuncts(over_groups(std::move(*condition), having->where, errc::having_not_grouped), conditions);
    from_.rows = with_filter(in_having.apply_to(groups_.apply(ungrouped_.apply_to(from_.rows))),
                             std::move(conditions));
  }

  const binding& context_;
  column_types& types_;
  bound_source from_;
  grouping groups_;
  windowing windows_;
  subqueries found_;
  subqueries ungrouped_;
  std::vector<pending_column> columns_;
};

}  // namespace

bound_select bind_select(const tsql::query& query, const binding& context) {
  const sought_objects sought = find_sought(query.block, context);
  binding seeking = context;
  seeking.sought = &sought;
  return select_binder(context, bind_from(query.block.from, seeking)).bind(query);
}

bound_select bind_order_over(bound_select rows, const tsql::query& query, const binding& context) {
  if (query.order_by.empty()) return rows;
  bound_source source{rows.root, scope(context.outer)};
  source.names.add({{""}, rows.outputs, query.where});
  return select_binder(context, std::move(source)).bind_over(rows.outputs, query);
}

}  // namespace sixty::sql::binder
