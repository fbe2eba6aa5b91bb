#include "actors/lib/sql/binder/catalog_terms.hpp"

#include <algorithm>
#include <iterator>
#include <span>

#include "actors/lib/schema/constraints.hpp"
#include "actors/lib/sql/binder/bind_from.hpp"
#include "actors/lib/sql/binder/bind_query.hpp"
#include "actors/lib/sql/binder/modules.hpp"
#include "actors/lib/sql/binder/shown_ids.hpp"
#include "actors/lib/sql/binder/typing.hpp"
#include "actors/lib/sql/parser/parser.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::binder {
namespace {

std::span<const schema_object> system_views_in(const binding& context) {
  const system_view_reader* views = context.statement.session.system_views;
  return views != nullptr ? std::span(views->objects()) : std::span<const schema_object>();
}

struct module_outline {
  std::vector<column_definition> columns;
  std::map<object_id, used_object> uses;
};

/// Of a view or an inline function. It is empty if that no longer binds.
module_outline outline_of(const schema_object& object, const database_entry& database,
                          const binding& context) {
  module_outline outline;
  // A view can ask for its own columns.
  if ((object.type != "V" && object.type != "IF") || context.statement.wants_only_columns) return outline;
  statement_binding trial(context.statement.session);
  trial.wants_only_columns = true;
  // Whoever sees a view sees its columns, whatever they may do with its tables.
  const object_names unguarded(context.objects.view(), database.name);
  attempt([&] {
    within_module({&database, object.schema, nullptr, object.view}, {trial, unguarded}, {},
                  [&](const tsql::module_definition& module, binding own) {
                    const variable_map variables = declare_variables(module.code, own.objects);
                    own.variables = &variables;
                    trial.surveyed = &own.objects;
                    auto outputs = bind_subquery(module.body, own).outputs;
                    name_columns(outputs, module.columns, {});
                    for (const auto& [name, id, notes] : outputs) {
                      outline.columns.push_back(
                          column_for_output(static_cast<std::int32_t>(outline.columns.size() + 1), name,
                                            trial.types[id], !notes.is_never_null, own.objects));
                    }
                    outline.uses = std::move(trial.uses);
                  });
  });
  return outline;
}

}  // namespace

const std::map<std::string, int> type_numbers{
    {"bigint", 127},       {"binary", 173},  {"bit", 104},        {"char", 175},
    {"date", 40},          {"datetime", 61}, {"datetime2", 42},   {"datetimeoffset", 43},
    {"decimal", 106},      {"float", 62},    {"int", 56},         {"money", 60},
    {"nchar", 239},        {"numeric", 108}, {"nvarchar", 231},   {"real", 59},
    {"smalldatetime", 58}, {"smallint", 52}, {"smallmoney", 122}, {"sql_variant", 98},
    {"sysname", 256},      {"time", 41},     {"tinyint", 48},     {"uniqueidentifier", 36},
    {"varbinary", 165},    {"varchar", 167}};

sql_type widest_type(const std::string& name) {
  sql_type type = sql_type::of(find_type(name).value_or(type_id::nvarchar));
  if (type.id == type_id::decimal) return sql_type::decimal(sql_type::max_precision, sql_type::max_precision);
  if (type.has_length()) type.length = name == "sysname" ? 128 : type.length_limit();
  return type;
}

std::vector<schema_object> objects_in(const database_entry& database, const binding& context,
                                      const std::optional<std::set<object_id>>& only) {
  const database_entry& visible =
      only ? context.objects.visible_part_of(database, *only) : context.objects.visible_part_of(database);
  auto all = objects_of(visible);
  std::ranges::copy(schema::constraints_of(visible), std::back_inserter(all));
  std::ranges::copy_if(system_views_in(context), std::back_inserter(all),
                       [&](const schema_object& each) { return !only || only->contains(each.id); });
  return all;
}

std::vector<schema_object> objects_for(const scalar& id, const database_entry& database,
                                       const binding& context) {
  const auto& few = context.statement.few_objects;
  if (id.is_column() && few.contains(id.column)) return objects_in(database, context, few.at(id.column));
  if (!id.is_constant() || !id.type.is_integer()) return objects_in(database, context);
  return objects_in(database, context,
                    schema::owners_of_id(database, static_cast<object_id>(id.constant.exact)));
}

bool is_system_object(const schema_object& object) {
  return object.schema == &system_schema() || object.schema == &information_schema();
}

std::set<object_id> ids_named(std::string_view name, const database_entry& database, const binding& context) {
  std::set<object_id> ids = schema::owners_of_name(database, name);
  for (const auto& each : system_views_in(context)) {
    if (same_word(each.name, trim_end(name))) ids.insert(each.id);
  }
  return ids;
}

std::optional<placed_object> object_named(std::string_view text, const binding& context) {
  found_table found;
  tsql::dotted_name name;
  if (attempt([&] { found = context.objects.find(name = tsql::parse_object_name(text)); }))
    return std::nullopt;
  const auto system = system_view_name(name);
  const std::set<object_id> ids =
      found.exists() ? std::set{found.id()} : ids_named(name.parts.back(), *found.database, context);
  for (const auto& each : objects_in(*found.database, context, ids)) {
    const bool is_named =
        is_system_object(each)
            ? system && same_word(*system, fmt::format("{}.{}", each.schema->name, each.name))
            : found.schema != nullptr && each.schema->id == found.schema->id &&
                  same_name(each.name, name.parts.back());
    if (is_named) return placed_object{each, found.database};
  }
  return std::nullopt;
}

void for_each_spelling(const binding& context,
                       const std::function<void(const std::string&, const placed_object&)>& visit) {
  const object_names& objects = context.objects;
  for (const auto& [key, database] : objects.visible().databases) {
    const bool is_current = database.id == objects.current_database().id;
    const bool is_temporary = database.id == temporary_database_id;
    const std::string home = objects.default_schema_in(database);
    const schema_entry* own = find_named(database.schemas, home);
    for (const auto& each : objects_in(database, context)) {
      const std::string name(each.name);
      visit(join({database.name, each.schema->name, name}, "."), {each, &database});
      if (is_current) visit(each.schema->name + "." + name, {each, &database});
      const bool is_shadowed =
          own != nullptr && (own->tables.named(name) != nullptr || own->views.named(name) != nullptr);
      if (!same_name(each.schema->name, home) && (each.schema->name != default_schema || is_shadowed))
        continue;
      visit(database.name + ".." + name, {each, &database});
      if (is_current || is_temporary) visit(name, {each, &database});
    }
  }
}

schema::guarded securable_of(const schema_object& object, const database_entry& database) {
  return {&database, object.schema, object.parent != nullptr ? object.parent->definition.id : object.id};
}

std::vector<column_definition> object_columns(const schema_object& object, const database_entry& database,
                                              const binding& context) {
  if (object.table != nullptr) return object.table->definition.columns;
  if (is_system_object(object)) return context.statement.session.system_views->columns(object.id, context);
  return outline_of(object, database, context).columns;
}

std::vector<used_object> objects_used_by(const schema_object& view, const database_entry& database,
                                         const binding& context) {
  std::vector<used_object> seen;
  for (auto& [id, each] : outline_of(view, database, context).uses) {
    if (context.objects.held().sees(each.object.securable(), each.object.type()))
      seen.push_back(std::move(each));
  }
  return seen;
}

std::shared_ptr<const tsql::module_definition> routine_of(const schema_object& object) {
  std::shared_ptr<const tsql::module_definition> routine;
  if (object.view != nullptr && object.type != "V" && object.type != "SP")
    attempt([&] { routine = tsql::parse_module(object.view->text); });
  return routine;
}

std::vector<parameter> parameters_of(const schema_object& object, const binding& context) {
  std::vector<parameter> all;
  const auto routine = routine_of(object);
  if (!routine) return all;
  const auto type_of = [&](const tsql::type_name& written) {
    return resolve_type(written, 1, context.objects.default_collation());
  };
  if (object.type == "FN") all.push_back({"", 0, type_of(routine->result), true});
  for (int id = 1;
       const auto& each : std::span(routine->code.variables).first(routine->code.parameter_count)) {
    all.push_back({each.name.text, id++, type_of(each.type), each.is_output});
  }
  return all;
}

std::vector<numbered_index> indexes_of(const table_definition& table) {
  std::vector<numbered_index> all{{table.storage == storage_kind::heap ? 0 : 1,
                                   table.clustered_index_name(),
                                   table.order,
                                   {},
                                   table.is_disabled}};
  for (const auto& [key, index] : table.indexes) {
    all.push_back({static_cast<int>(all.size() + 1), index.name, index.key, index.what, index.is_disabled});
  }
  return all;
}

bool shows_definition(const schema_object& object, const database_entry& database,
                      const object_names& objects) {
  const schema::guarded on = securable_of(object, database);
  return objects.held().has("VIEW DEFINITION", on) || objects.held().has("ALTER", on);
}

std::optional<std::string> definition_of(const schema_object& object, const database_entry& database,
                                         const object_names& objects) {
  if ((object.view == nullptr && object.column == nullptr) || object.type == "SP" ||
      !shows_definition(object, database, objects))
    return std::nullopt;
  return object.view != nullptr ? object.view->text : "(" + object.column->default_text + ")";
}

}  // namespace sixty::sql::binder
