#include "actors/lib/system_views/declarations.hpp"

#include "actors/lib/sql/binder/shown_ids.hpp"
#include "actors/lib/sql/binder/typing.hpp"
#include "actors/lib/sql/parser/parse_expression.hpp"
#include "actors/lib/values/stored_constants.hpp"
#include "messages/base/words.hpp"

namespace sixty::system_views {
namespace {

using namespace std::string_view_literals;
using sql::binder::object_key;

/// Far below the ids of temporary tables. The others count down from it.
constexpr object_id first_view_id = -2'000'000'000;

view_list gather_families() {
  using enum row_origin;
  const std::vector<std::pair<view_list (*)(), row_origin>> families{
      {access_views, no_object},      {activity_views, no_object}, {empty_views, anything},
      {external_views, no_object},    {index_views, one_object},   {information_schema_views, one_object},
      {node_views, one_part},         {object_views, one_object},  {own_views, anything},
      {query_store_views, no_object}, {rule_views, anything},      {server_views, no_object},
      {table_views, one_object},      {workload_views, no_object}};
  view_list all;
  for (const auto& [family, origin] : families) {
    for (auto& each : family()) {
      if (each.origin == anything) each.origin = origin;
      all.push_back(std::move(each));
    }
  }
  std::ranges::sort(all, {}, &system_view::name);
  return all;
}

void read_columns(const system_view& view, const view_list& all, std::vector<declared_column>& columns) {
  const std::string items = replace_all(replace_all(view.columns, "\n", " "), ", ", "\n");
  for (const std::string_view padded : split(items, '\n')) {
    const std::string_view item = trim(padded);
    const std::size_t blank = item.find(' ');
    if (blank == std::string_view::npos) {
      const auto other = std::ranges::find(all, item, &system_view::name);
      if (other == all.end())
        fail(errc::internal, "{} has the columns of {}, which is no view.", view.name, item);
      read_columns(*other, all, columns);
      continue;
    }
    const std::size_t end = std::min(item.find_first_of("=?"), item.size());
    tsql::token_stream tokens(item.substr(blank, end - blank));
    const sql_type type = sql::binder::resolve_type(tsql::parse_type_name(tokens), 1, collation());
    std::optional<value> constant;
    if (end < item.size()) {
      constant = item[end] == '?' ? value() : values::value_spelt(std::string(item.substr(end + 1)), type);
    }
    for (const auto name : split(item.substr(0, blank), '|'))
      columns.push_back({std::string(name), type, constant});
  }
}

object_key key_for(const std::string& column, const declared_view& declared) {
  using enum object_key;
  const row_origin origin = declared.view.origin;
  if (origin != row_origin::one_object && origin != row_origin::one_part) return none;
  if (column == "physical_name") return part;
  if (origin == row_origin::one_part)
    return is_one_of(std::string_view(column), "object_id"sv, "name"sv) ? part : none;
  if (is_one_of(std::string_view(column), "object_id"sv, "id"sv)) return id;
  if (is_one_of(std::string_view(column), "parent_object_id"sv, "parent_obj"sv)) return parent_id;
  if (is_one_of(std::string_view(column), "table_name"sv, "routine_name"sv, "specific_name"sv,
                "constraint_name"sv, "view_name"sv)) {
    // A view that uses a table is not among that table's rows.
    return column == "table_name" && declared.columns[0].name == "VIEW_CATALOG" ? none : name;
  }
  // In any view but those of objects, a name is a column's, an index's or the like.
  const bool lists_objects = std::ranges::any_of(declared.columns, [](const declared_column& each) {
    return is_one_of(std::string_view(each.name), "parent_object_id"sv, "parent_obj"sv);
  });
  return column == "name" && lists_objects ? name : none;
}

const std::vector<declared_view>& declared_views() {
  static const auto all = [] {
    const view_list views = gather_families();
    std::vector<declared_view> made;
    for (const auto& view : views) {
      declared_view& declared = made.emplace_back(declared_view{view});
      read_columns(view, views, declared.columns);
      for (const auto& column : declared.columns) {
        const std::string lower = ascii_lower(column.name);
        if (const object_key key = key_for(lower, declared); key != object_key::none)
          declared.keys[lower] = key;
      }
    }
    return made;
  }();
  return all;
}

}  // namespace

const declared_view* find_view(const std::string& name) {
  const auto found = std::ranges::find_if(declared_views(),
                                          [&](const auto& each) { return same_word(each.view.name, name); });
  return found == declared_views().end() ? nullptr : &*found;
}

const std::vector<schema_object>& view_objects() {
  static const auto all = [] {
    std::vector<schema_object> made;
    for (object_id id = first_view_id; const auto& each : declared_views()) {
      const std::string_view name = each.view.name;
      made.push_back(
          {id--,
           name.starts_with("sys.") ? &sql::binder::system_schema() : &sql::binder::information_schema(),
           name.substr(name.find('.') + 1), "V"});
    }
    return made;
  }();
  return all;
}

const declared_view& view_with_id(object_id id) { return declared_views().at(first_view_id - id); }

}  // namespace sixty::system_views
