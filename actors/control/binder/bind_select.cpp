#include "actors/control/binder/bind_select.hpp"

#include <algorithm>

#include "actors/control/binder/expression_binder.hpp"
#include "actors/control/binder/typing.hpp"
#include "messages/base/words.hpp"

namespace sixty {
namespace {

using tsql::fail_at;

constexpr std::size_t max_select_items = 4096;

struct bound_source {
  relation_ptr rows;
  scope names;
};

/// An expression of the select list or of ORDER BY, until it is given a column.
struct pending_column {
  scalar value;
  std::string name;
  tsql::position where;
};

class select_binder {
 public:
  select_binder(const object_names& objects, column_types& types)
      : objects_(objects), types_(types), rules_(objects.default_collation()), groups_(types) {}

  bound_select bind(const tsql::select_statement& select) {
    bind_from(select.from);
    if (select.filter) from_.rows = with_filter(from_.rows, conditions_of(*select.filter, from_.names));
    for (const auto& key : select.group_by) add_group_key(key);
    for (const auto& item : select.items) add_item(item);
    if (columns_.size() > max_select_items) {
      fail_at(select.where, errc::too_many_columns, "A select list can have {} columns at most.",
              max_select_items);
    }
    const std::size_t shown = columns_.size();
    std::vector<std::size_t> ordered;
    ordered.reserve(select.order_by.size());
    for (const auto& item : select.order_by) ordered.push_back(place_of(item.value, shown, select.distinct));
    apply_grouping(select.having, shown);

    op::compute computed;
    std::vector<column_id> ids;
    ids.reserve(columns_.size());
    for (auto& column : columns_) ids.push_back(types_.column_for(std::move(column.value), computed));
    bound_select bound{with_computed(from_.rows, std::move(computed))};
    for (std::size_t i = 0; i < shown; ++i) bound.outputs.push_back({columns_[i].name, ids[i]});
    for (std::size_t i = 0; i < ordered.size(); ++i) {
      bound.order.push_back({ids[ordered[i]], select.order_by[i].descending});
    }
    if (select.distinct) {
      const column_set keys(ids.begin(), ids.end());
      bound.root = make_relation(op::aggregate{{keys.begin(), keys.end()}}, {bound.root});
    }
    if (select.top) bound.limit = bind_top(*select.top);
    return bound;
  }

 private:
  std::vector<scalar> conditions_of(const tsql::expression& written, const scope& names) const {
    std::vector<scalar> conditions;
    add_conjuncts(expression_binder(names, types_, rules_).bind_condition(written), conditions);
    return conditions;
  }

  void bind_from(const std::vector<tsql::table_reference>& tables) {
    for (const auto& table : tables) {
      const bound_source next = bind_source(table);
      from_.rows = from_.rows ? make_relation(op::join{}, {from_.rows, next.rows}) : next.rows;
      from_.names.add_all(next.names);
    }
    if (tables.empty()) from_.rows = make_relation(op::single_row{});
  }

  bound_source bind_source(const tsql::table_reference& table) {
    if (table.what == tsql::table_reference::kind::join) return bind_join(table);
    return table.query ? bind_derived(table) : bind_table(table);
  }

  bound_source bind_table(const tsql::table_reference& written) {
    const found_table found = objects_.table(written.name);
    const table_definition& table = found.table->definition;
    scope::source source{{found.database->name, found.schema->name, table.name}, {}, written.name.where};
    if (written.alias) source.name = {written.alias->text};
    op::scan scan{found.table};
    for (const auto& column : table.columns) {
      scan.columns.push_back(types_.add(column.type));
      source.columns.push_back({column.name, scan.columns.back()});
    }
    bound_source bound{make_relation(std::move(scan))};
    bound.names.add(std::move(source));
    return bound;
  }

  bound_source bind_derived(const tsql::table_reference& written) {
    const tsql::identifier alias = written.alias.value_or(tsql::identifier());
    bound_select inner = select_binder(objects_, types_).bind(*written.query);
    if (!inner.order.empty() && !inner.limit) {
      fail_at(written.query->where, errc::order_in_subquery,
              "A derived table can have ORDER BY only with TOP.");
    }
    if (!written.column_aliases.empty() && written.column_aliases.size() != inner.outputs.size()) {
      fail_at(alias.where, errc::unnamed_column, "'{}' has {}, but {} given.", alias.text,
              counted(inner.outputs.size(), "column"), counted(written.column_aliases.size(), "name"));
    }
    std::set<std::string> seen;
    for (std::size_t i = 0; i < inner.outputs.size(); ++i) {
      std::string& name = inner.outputs[i].name;
      if (!written.column_aliases.empty()) name = written.column_aliases[i].text;
      if (name.empty()) {
        fail_at(alias.where, errc::unnamed_column, "Column {} of '{}' has no name. Give it an alias.", i + 1,
                alias.text);
      }
      if (!seen.insert(name_key(name)).second) {
        fail_at(alias.where, errc::duplicate_output, "'{}' has two columns called '{}'.", alias.text, name);
      }
    }
    bound_source bound{inner.limit ? make_relation(op::top{inner.order, *inner.limit}, {inner.root})
                                   : inner.root};
    bound.names.add({{alias.text}, std::move(inner.outputs), alias.where});
    return bound;
  }

  bound_source bind_join(const tsql::table_reference& written) {
    bound_source left = bind_source(written.sides[0]);
    const bound_source right = bind_source(written.sides[1]);
    left.names.add_all(right.names);
    op::join join{written.join == tsql::join_kind::inner  ? op::join_kind::inner
                  : written.join == tsql::join_kind::full ? op::join_kind::full
                                                          : op::join_kind::left};
    if (written.condition) join.conditions = conditions_of(*written.condition, left.names);
    std::vector sides{left.rows, right.rows};
    if (written.join == tsql::join_kind::right) std::swap(sides[0], sides[1]);
    return {make_relation(std::move(join), std::move(sides)), std::move(left.names)};
  }

  expression_binder with_aggregates() { return {from_.names, types_, rules_, &groups_}; }

  void add_group_key(const tsql::expression& written) {
    scalar key = expression_binder(from_.names, types_, rules_).bind_value(written);
    if (columns_of(key).empty()) {
      fail_at(written.where, errc::constant_grouping,
              "A GROUP BY expression must use a column. It takes neither positions nor aliases.");
    }
    groups_.add_key(std::move(key));
  }

  void add_item(const tsql::select_item& item) {
    const tsql::expression& written = item.value;
    if (written.kind == tsql::expression_kind::star) {
      for (const auto& [name, id] : from_.names.expand(written)) {
        columns_.push_back({types_.reference(id), name, written.where});
      }
      return;
    }
    const std::string own_name = written.kind == tsql::expression_kind::column ? written.name.back() : "";
    columns_.push_back({with_aggregates().bind_value(written), item.alias.value_or(own_name), written.where});
  }

  /// The select list's column that a position or a bare name stands for.
  std::optional<std::size_t> shown_column(const tsql::expression& written, std::size_t shown) {
    if (written.kind == tsql::expression_kind::number) {
      const scalar number = with_aggregates().bind_value(written);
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
    scalar value = with_aggregates().bind_value(written);
    if (value.is_constant()) {
      fail_at(written.where, errc::constant_ordering,
              "ORDER BY has a constant expression, which orders nothing.");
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

  void apply_grouping(const std::optional<tsql::expression>& having, std::size_t shown) {
    auto condition = having ? std::optional(with_aggregates().bind_condition(*having)) : std::nullopt;
    if (!groups_.is_needed() && !having) return;
    const auto over_groups = [&](scalar value, tsql::position where, errc number) {
      return groups_.over_groups(std::move(value), [&](column_id id) {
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
    std::vector<scalar> conditions;
    if (having && condition) {
      add_conjuncts(over_groups(std::move(*condition), having->where, errc::not_grouped), conditions);
    }
    from_.rows = with_filter(groups_.apply(from_.rows), std::move(conditions));
  }

  std::int64_t bind_top(const tsql::expression& written) const {
    const scalar given = expression_binder(scope(), types_, rules_).bind_value(written);
    const bool is_whole = given.type.is_exact() && given.type.scale == 0;
    const scalar count = is_whole ? make_cast(given, sql_type::of(type_id::bigint)) : scalar();
    if (!count.is_constant() || count.constant.null || count.constant.exact < 0) {
      fail_at(written.where, errc::bad_top, "TOP takes a whole number of rows, 0 or more.");
    }
    return static_cast<std::int64_t>(count.constant.exact);
  }

  const object_names& objects_;
  column_types& types_;
  collation rules_;
  bound_source from_;
  grouping groups_;
  std::vector<pending_column> columns_;
};

}  // namespace

bound_query bind_query(const tsql::select_statement& select, const object_names& objects) {
  bound_query query;
  query.select = select_binder(objects, query.types).bind(select);
  return query;
}

}  // namespace sixty
