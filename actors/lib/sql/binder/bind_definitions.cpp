#include "actors/lib/sql/binder/bind_definitions.hpp"

#include <algorithm>

#include "actors/lib/sql/binder/bind_external.hpp"
#include "actors/lib/sql/binder/bind_from.hpp"
#include "actors/lib/sql/binder/bind_principals.hpp"
#include "actors/lib/sql/binder/bind_query.hpp"
#include "actors/lib/sql/binder/define_table.hpp"
#include "actors/lib/sql/binder/modules.hpp"
#include "actors/lib/sql/binder/schema_binding.hpp"
#include "actors/lib/sql/binder/table_extensions.hpp"
#include "actors/lib/sql/binder/table_row.hpp"
#include "actors/lib/sql/binder/typing.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::binder {
namespace {

using tsql::fail_at;

bool is_built_in_schema(const std::string& name) {
  return same_name(name, default_schema) || same_name(name, "sys") || same_name(name, "INFORMATION_SCHEMA");
}

}  // namespace

change_list bind_changes(const tsql::create_table_statement& written, const binding& context) {
  if (written.elements.columns.empty()) fail_at(written.name.where, errc::syntax, "A table needs a column.");
  table_definition table = new_table(written.name, context.objects);
  add_elements(table, written.elements, written.name, context);
  apply_options(table, written.options, context);
  if (written.options.external)
    make_external(table, *written.options.external, written.name, context.objects);
  mark_extensions(table, {}, written.elements, written.name.where, context.objects);
  return {change::create_table{std::move(table)}};
}

change_list bind_changes(const tsql::declare_table_statement& written, const binding& context) {
  const object_names& objects = context.objects;
  table_definition table{objects.view().ids->next(true), temporary_schema_id,
                         name_in_call(written.name.parts.back(), context.statement.session.call_depth)};
  table.storage = storage_kind::heap;
  add_elements(table, written.elements, written.name, context);
  if (written.like) {
    bound_write write{objects.table(*written.like, "INSERT").table};
    const row_maker filled(write, written.like_columns, true, context, written.like->where);
    for (const std::size_t position : filled.positions()) {
      const column_definition& column = write.table->definition.columns[position];
      table.columns.push_back(
          {table.next_column_id(), column.name, column.type, true, column.collation_name});
    }
  }
  if (table.columns.empty()) fail_at(written.name.where, errc::syntax, "A table needs a column.");
  // An earlier call may have left one.
  const found_table old = objects.find(written.name);
  change_list changes = old.table ? change_list{change::drop_table{old.id()}} : change_list();
  changes.emplace_back(change::create_table{std::move(table)});
  return changes;
}

change_list bind_changes(const tsql::define_statement& written, const binding& context) {
  const tsql::module_definition& defined = *written.defined;
  const tsql::dotted_name& name = defined.name;
  const found_table old = context.objects.find(name);
  if (old.database->id == temporary_database_id) {
    tsql::fail_unsupported(name.where, "temporary views, procedures and functions");
  }
  const bool alters = old.exists() && written.may_alter;
  if (!alters && !written.may_create) {
    fail_at(name.where, errc::unknown_object, "{}", context.objects.describe_missing(name));
  }
  if (alters) context.objects.require("ALTER", old, name.where);
  const found_table place = alters ? old
                                   : place_for(name,
                                               defined.type == "V"   ? "CREATE VIEW"
                                               : defined.type == "P" ? "CREATE PROCEDURE"
                                                                     : "CREATE FUNCTION",
                                               context.objects);
  const object_names objects =
      context.objects.in_database(old.database->name)
          .inside(alters ? link_of(old)
                         : module_link{place.database->id, schema::owner_of({place.database, place.schema}),
                                       place.schema->name});
  const variable_map variables = declare_variables(defined.code, objects);
  context.statement.wants_only_columns = true;
  if (defined.type == "FN") resolve_type(defined.result, 1, {});
  if (defined.type == "V" || defined.type == "IF") {
    auto columns =
        bind_subquery(defined.body,
                      {.statement = context.statement, .objects = objects, .variables = &variables})
            .outputs;
    name_columns(columns, defined.columns, {name.parts.back(), name.where},
                 {errc::unnamed_view_column, errc::duplicate_view_column});
  }
  if (alters && (old.type() != defined.type || old.materialized() != nullptr)) {
    fail_at(name.where, errc::cannot_alter_kind, "'{}' is another kind of object. Drop the {}{} first.",
            old.name(), old.materialized() != nullptr ? "materialized " : "", old.kind());
  }
  rule_edit::replace_rule bond{alters ? old.id() : objects.view().ids->next()};
  change_list changes{
      alters ? change::any(change::alter_view{bond.id, written.text})
             : change::create_view{place.schema->id, name.parts.back(), written.text, defined.type, bond.id}};
  if (const object_rule* before = place.database->rules->rule_of(bond.id)) bond.old = *before;
  if (defined.is_schema_bound || defined.distribution)
    bond.made = {bond.id, bind_to_schema(defined, *place.database, objects, context.statement.session)};
  if (bond.old || bond.made) changes.emplace_back(change::alter_rules{place.database->id, std::move(bond)});
  return changes;
}

change_list bind_changes(const tsql::drop_objects_statement& written, const binding& context) {
  std::set<object_id> seen;
  change_list changes;
  for (const auto& name : written.names) {
    const found_table found = context.objects.find(name);
    if (!found.exists() && !written.if_exists) {
      fail_at(name.where, errc::nothing_to_drop, "Cannot drop it, because it does not exist. {}",
              context.objects.describe_missing(name));
    }
    if (!found.exists() || !seen.insert(found.id()).second) continue;
    if (!context.objects.held().has("ALTER", found.securable().parent())) {
      if (!context.objects.held().has("CONTROL", found.securable())) {
        fail_at(name.where, errc::nothing_to_drop,
                "Cannot drop '{}', because the CONTROL permission on it is denied.", found.name());
      }
    }
    if (!same_word(found.kind(), written.kind)) {
      fail_at(name.where, errc::wrong_object_kind, "'{}' is a {}. Use DROP {}.", found.name(), found.kind(),
              ascii_upper(found.kind()));
    }
    if (found.type() == "SP")
      context.objects.require("ALTER ANY SECURITY POLICY", schema::guarded{found.database}, name.where);
    if (found.is_external() != written.says_external) {
      if (written.says_external)
        fail_at(name.where, errc::wrong_object_kind, "'{}' is not an external table. Use DROP TABLE.",
                found.name());
      context.objects.beyond_synapse(name.where, "DROP TABLE of an external table");
    }
    changes.push_back(found.table ? change::any(change::drop_table{found.id()})
                                  : change::drop_view{found.id()});
  }
  return changes;
}

change_list bind_changes(const tsql::rename_statement& written, const binding& context) {
  const auto& [name, where] = written.new_name;
  if (const found_table found = context.objects.find(written.name); found.exists()) {
    context.objects.require("ALTER", found, written.name.where);
    if (found.id() < 0 || (!found.table && found.type() != "V")) {
      context.objects.beyond_synapse(where, "RENAME of anything but a permanent table or a view");
    }
  }
  if (const view_entry* view = context.objects.find(written.name).view;
      view != nullptr && !written.column && !name.starts_with('#')) {
    return {change::rename_view{view->id, name}};
  }
  table_definition table = context.objects.table(written.name, "ALTER").table->definition;
  if (written.column) context.objects.find(written.name).refuse_if_external(where);
  if (!written.column) {
    if (name.starts_with('#') != (table.id < 0)) {
      fail_at(where, errc::bad_table_option, "A name starts with # if, and only if, its table is temporary.");
    }
    return {change::rename_table{table.id, name}};
  }
  const std::size_t position =
      table.position_of(column_named(table, *written.column, errc::unknown_column).id);
  if (std::ranges::count(table.hash_columns, table.columns[position].id) > 0) {
    context.objects.beyond_synapse(where, "renaming a distribution column");
  }
  table.columns[position].name.clear();
  check_column_name(table, written.new_name);
  table.columns[position].name = name;
  return {change::alter_table{std::move(table)}};
}

change_list bind_changes(const tsql::transfer_statement& written, const binding& context) {
  const found_table found = context.objects.find(written.name);
  if (!found.exists()) {
    fail_at(written.name.where, errc::unknown_principal, "{}",
            context.objects.describe_missing(written.name));
  }
  const schema_entry* schema = find_named(found.database->schemas, written.schema.text);
  if (schema == nullptr) {
    fail_at(written.schema.where, errc::unknown_principal, "The schema '{}' does not exist.",
            written.schema.text);
  }
  context.objects.require("CONTROL", found, written.name.where);
  context.objects.require("ALTER", schema::guarded{found.database, schema}, written.schema.where);
  return {change::transfer_object{found.id(), schema->id}};
}

change_list bind_changes(const tsql::drop_index_statement& written, const binding& context) {
  const object_names& objects = context.objects;
  const table_ptr table = objects.find(written.table).table;
  if (table) {
    objects.table(written.table, "ALTER");
    table_definition altered = table->definition;
    if (same_name(altered.clustered_index_name(), written.name.text)) {
      altered.clustered_name.clear();
      altered.is_disabled = false;
      altered.storage = storage_kind::heap;
      altered.order.clear();
    }
    if (altered.indexes.erase(name_key(written.name.text)) > 0 ||
        altered.storage != table->definition.storage) {
      return {change::alter_table{std::move(altered)}};
    }
  }
  if (!written.if_exists) {
    fail_at(written.name.where, errc::nothing_to_drop,
            "Cannot drop the index '{}', because it does not exist.", written.name.text);
  }
  return {};
}

void check_view(const tsql::dotted_name& name, const binding& context) {
  const found_table found = context.objects.find(name);
  if (!found.exists() || found.type() != "V") {
    fail_at(name.where, errc::unknown_view, "There is no view named '{}'.", join(name.parts, "."));
  }
  context.objects.require("ALTER", found, name.where);
  context.statement.wants_only_columns = true;
  within_module(found, context, name.where, [&](const tsql::module_definition& view, const binding& own) {
    auto columns = bind_subquery(view.body, own).outputs;
    name_columns(columns, view.columns, {found.view->name});
  });
}

const named_statistics& statistics_named(const table_version& table, const tsql::identifier& name,
                                         errc if_missing) {
  const auto* found = find_named(table.histograms, name.text);
  if (found == nullptr) {
    fail_at(name.where, if_missing, "The table '{}' has no statistics named '{}'.", table.definition.name,
            name.text);
  }
  return **found;
}

std::optional<change::set_statistics> bind_measure(const tsql::measure_statement& written,
                                                   const table_version& table) {
  constexpr std::size_t most_columns = 32;
  if (!written.name) return std::nullopt;
  const tsql::identifier& name = *written.name;
  change::set_statistics made{table.definition.id, {name.text}, !written.columns.empty()};
  if (!made.is_new) {
    if (table.definition.indexes.contains(name_key(name.text)) &&
        !table.histograms.contains(name_key(name.text))) {
      return std::nullopt;
    }
    const named_statistics& old = statistics_named(table, name, errc::unknown_statistics);
    made.measured.name = old.name;
    made.measured.filter = old.filter;
    for (const auto& column : old.columns) made.measured.columns.push_back({column.column_id});
    return made;
  }
  if (written.columns.size() > most_columns) {
    fail_at(name.where, errc::too_many_columns, "Statistics can have {} columns at most.", most_columns);
  }
  made.measured.filter = written.filter;
  tsql::table_option key;
  for (const auto& column : written.columns) key.columns.push_back({column});
  for (const auto& column : bind_key(key, table.definition)) {
    made.measured.columns.push_back({column.column_id});
  }
  return made;
}

change_list bind_changes(const tsql::drop_statistics_statement& written, const binding& context) {
  const object_names& objects = context.objects;
  change_list changes;
  for (const auto& [table_name, name] : written.names) {
    const table_ptr table = objects.table(table_name, "ALTER").table;
    changes.emplace_back(change::drop_statistics{table->definition.id,
                                                 statistics_named(*table, name, errc::nothing_to_drop).name});
  }
  return changes;
}

change_list bind_changes(const tsql::create_database_statement& written, const binding& context) {
  const object_names& objects = context.objects;
  const auto& [name, where] = written.name;
  if (same_name(name, "master") || same_name(name, "tempdb")) {
    fail_at(where, errc::database_exists, "The name '{}' is reserved.", name);
  }
  const tsql::identifier collation =
      written.collation.value_or(tsql::identifier{objects.view().defaults.collation_name});
  resolve_collation(collation);
  objects.require("CREATE ANY DATABASE", schema::guarded(), where);
  const change::create_database made{name, collation.text, objects.view().ids->next(),
                                     objects.view().ids->next()};
  return {made, change::alter_rules{made.id, rule_edit::give_database{objects.held().who().login}}};
}

change_list bind_changes(const tsql::drop_database_statement& written, const binding& context) {
  const object_names& objects = context.objects;
  const auto& [name, where] = written.name;
  const database_entry* database =
      same_name(name, temporary_database) ? nullptr : find_named(objects.view().databases, name);
  if (database == nullptr && !written.if_exists) {
    fail_at(where, errc::nothing_to_drop, "Cannot drop the database '{}', because it does not exist.", name);
  }
  if (database == nullptr) return {};
  if (!objects.held().has("ALTER ANY DATABASE")) objects.require("CONTROL", schema::guarded{database}, where);
  if (same_name(name, default_database) || same_name(name, "master")) {
    fail_at(where, errc::database_in_use, "Cannot drop the database '{}', which clients expect to find.",
            name);
  }
  if (database == &objects.current_database()) {
    fail_at(where, errc::database_in_use, "Cannot drop the database '{}' while this session uses it.", name);
  }
  return {change::drop_database{database->id}};
}

change_list bind_changes(const tsql::create_schema_statement& written, const binding& context) {
  const object_names& objects = context.objects;
  const auto& [name, where] = written.name;
  if (is_built_in_schema(name)) {
    fail_at(where, errc::object_exists, "There is already a schema named '{}' in the database.", name);
  }
  objects.require("CREATE SCHEMA", schema::guarded{&objects.current_database()}, where);
  const change::create_schema made{objects.current_database().id, name, objects.view().ids->next()};
  return {made, ownership_of({securable_kind::schema, made.id}, written.owner, objects.current_database(),
                             objects)};
}

change_list bind_changes(const tsql::drop_schema_statement& written, const binding& context) {
  const object_names& objects = context.objects;
  const auto& [name, where] = written.name;
  if (is_built_in_schema(name)) {
    fail_at(where, errc::built_in_schema, "Cannot drop the schema '{}', because it is built in.", name);
  }
  if (const schema_entry* schema = find_named(objects.current_database().schemas, name)) {
    const schema::guarded dropped{&objects.current_database(), schema};
    if (!objects.held().has("ALTER ANY SCHEMA", dropped.parent())) objects.require("CONTROL", dropped, where);
    return {change::drop_schema{schema->id}};
  }
  if (!written.if_exists) {
    fail_at(where, errc::unknown_principal, "Cannot drop the schema '{}', because it does not exist.", name);
  }
  return {};
}

}  // namespace sixty::sql::binder
