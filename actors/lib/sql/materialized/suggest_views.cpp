#include "actors/lib/sql/materialized/suggest_views.hpp"

#include <algorithm>

#include "actors/lib/sql/materialized/match_view.hpp"
#include "actors/lib/sql/optimizer/conditions.hpp"
#include "actors/lib/sql/optimizer/rebuild.hpp"
#include "actors/lib/sql/optimizer/rewrite.hpp"
#include "actors/lib/sql/parser/parser.hpp"
#include "actors/lib/values/convert.hpp"
#include "actors/lib/values/to_text.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::sql::materialized {
namespace {

/// Writes a summary back as T-SQL. It leaves conversions out, so what it writes has to be tried.
class view_writer {
 public:
  view_writer(const summary& query, const binder::object_names& objects) : objects_(objects) {
    for (const auto& leaf : query.leaves) add_table(leaf->as<op::scan>());
    if (!is_possible) return;
    for (const auto& key : query.keys) add_keys(key);
    for (const auto& each : query.conditions) add_condition(each);
    for (const auto& call : query.calls) add_call(call);
  }

  suggested_view write() const {
    std::vector<std::string> names;
    std::vector<std::string> items;
    std::vector<std::string> keys;
    for (const column_id id : keys_) {
      const auto& [table, name] = columns_.at(id);
      const bool is_taken =
          std::ranges::any_of(names, [&own = name](const std::string& each) { return same_name(each, own); });
      names.push_back(is_taken ? fmt::format("{}_{}", name, table) : name);
      items.push_back(keys.emplace_back(spelt(id)) + (is_taken ? " AS " + bracketed(names.back()) : ""));
    }
    for (const auto& each : totals_)
      items.push_back(fmt::format("{} AS total_{}", each, items.size() - keys.size() + 1));
    const std::string base(text_prefix(fmt::format("{}_{}", largest_.table->definition.name,
                                                   keys.empty() ? "totals" : "by_" + join(names, "_")),
                                       120));
    std::string name = base;
    for (int number = 2; objects_.find({{largest_.schema->name, name}}).exists(); ++number)
      name = fmt::format("{}_{}", base, number);
    const std::string distribution =
        keys.empty() ? "ROUND_ROBIN" : fmt::format("HASH({})", bracketed(names[0]));
    return {fmt::format("CREATE MATERIALIZED VIEW {}.{} WITH (DISTRIBUTION = {}) AS SELECT {} FROM {}{}{};",
                        bracketed(largest_.schema->name), bracketed(name), distribution, join(items, ", "),
                        join(tables_, ", "), joins_.empty() ? "" : " WHERE " + join(joins_, " AND "),
                        keys.empty() ? "" : " GROUP BY " + join(keys, ", ")),
            largest_.schema->name + "." + name, distribution, largest_.table->rows};
  }

  bool is_possible = true;

 private:
  void add_table(const op::scan* scan) {
    const binder::found_table found =
        scan != nullptr ? binder::locate(objects_.view(), scan->table->definition.id) : binder::found_table();
    is_possible &=
        found.table && found.table->definition.view_id == 0 && found.database == &objects_.current_database();
    if (!is_possible) return;
    if (!largest_.table || found.table->rows > largest_.table->rows) largest_ = found;
    tables_.push_back(fmt::format("{}.{} t{}", bracketed(found.schema->name),
                                  bracketed(found.table->definition.name), tables_.size() + 1));
    for (std::size_t i = 0; i < scan->columns.size(); ++i)
      columns_[scan->columns[i]] = {tables_.size(), scan->table->definition.columns[i].name};
  }

  void add_keys(const scalar& expression) {
    for (const column_id id : columns_of(expression)) {
      if (std::ranges::count(keys_, id) == 0) keys_.push_back(id);
    }
  }

  void add_condition(const scalar& condition) {
    std::set<std::size_t> tables;
    for (const column_id id : columns_of(condition)) tables.insert(columns_.at(id).first);
    if (tables.size() < 2 || condition.kind != scalar_kind::comparison || !optimizer::is_equality(condition))
      return add_keys(condition);
    joins_.push_back(spelt(condition.operands[0]) + " = " + spelt(condition.operands[1]));
  }

  void add_call(const summary::call& call) {
    using enum aggregate_function;
    if (!call.argument) return;
    if (call.distinct || call.function == sketch) return add_keys(*call.argument);
    static const std::map<aggregate_function, std::string_view> names{
        {count, "COUNT_BIG"}, {sum, "SUM"}, {bit_xor, "CHECKSUM_AGG"}, {min, "MIN"}, {max, "MAX"}};
    const std::string total = fmt::format(
        "{}({})", names.contains(call.function) ? names.at(call.function) : "VAR", spelt(*call.argument));
    if (std::ranges::count(totals_, total) == 0) totals_.push_back(total);
  }

  std::string spelt(column_id id) const {
    return fmt::format("t{}.{}", columns_.at(id).first, bracketed(columns_.at(id).second));
  }

  std::string spelt(const scalar& expression) {
    static const std::map<operation, std::string_view> signs{{operation::add, "+"},
                                                             {operation::subtract, "-"},
                                                             {operation::multiply, "*"},
                                                             {operation::divide, "/"}};
    if (expression.is_column()) return spelt(expression.column);
    if (expression.is_constant() && expression.type.is_number() && !expression.constant.null)
      return values::to_text(expression.constant, expression.type);
    if (expression.is_call(operation::cast) || expression.is_call(operation::comparison_key))
      return spelt(expression.operands[0]);
    is_possible &= expression.kind == scalar_kind::call && signs.contains(expression.called);
    return is_possible ? fmt::format("({} {} {})", spelt(expression.operands[0]), signs.at(expression.called),
                                     spelt(expression.operands[1]))
                       : "";
  }

  const binder::object_names& objects_;
  binder::found_table largest_;
  /// Each with the number of its table.
  std::map<column_id, std::pair<std::size_t, std::string>> columns_;
  std::vector<std::string> tables_;
  std::vector<std::string> joins_;
  column_list keys_;
  std::vector<std::string> totals_{"COUNT_BIG(*)"};
};

std::optional<suggested_view> suggest_view(const relation& grouping, column_types& types,
                                           const binder::object_names& objects) {
  const std::optional<summary> query = summarize(grouping, types);
  if (!query) return std::nullopt;
  const view_writer writer(*query, objects);
  if (!writer.is_possible) return std::nullopt;
  suggested_view made = writer.write();
  std::optional<view_definition> view;
  if (attempt([&] { view.emplace(*tsql::parse_module(made.script), objects.unfiltered()); }))
    return std::nullopt;
  const auto no_rows = [&](const column_list& columns) {
    return optimizer::no_rows({columns.begin(), columns.end()}, types);
  };
  if (!from_view(grouping, *query, *view, types, no_rows)) return std::nullopt;
  made.rows = estimated_rows(view->select, view->types);
  return made.rows < static_cast<double>(made.table_rows) ? std::optional(std::move(made)) : std::nullopt;
}

}  // namespace

std::vector<suggested_view> suggest_views(const binder::bound_query& query,
                                          const binder::object_names& objects) {
  std::vector<suggested_view> found;
  column_types types = query.types;
  optimizer::rewrite_upwards(query.select.root, [&](const relation_ptr& rows) {
    auto view = suggest_view(*rows, types, objects);
    if (view && std::ranges::count(found, view->script, &suggested_view::script) == 0)
      found.push_back(std::move(*view));
    return rows;
  });
  return found;
}

}  // namespace sixty::sql::materialized
