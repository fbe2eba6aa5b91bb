#include "actors/lib/sql/binder/names.hpp"

#include "messages/base/words.hpp"

namespace sixty::sql::binder {

using namespace std::string_view_literals;

const column_definition& column_named(const table_definition& table, const tsql::identifier& name,
                                      errc if_missing) {
  std::vector<std::string> known;
  for (const auto& column : table.columns) {
    if (same_name(column.name, name.text)) return column;
    known.push_back(column.name);
  }
  tsql::fail_at(name.where, if_missing, "The table has no column '{}'.{}", name.text,
                suggestion(name.text, known));
}

std::string name_in_call(const std::string& variable, std::size_t depth) {
  return variable.find(':') != std::string::npos ? variable : fmt::format("{}:{}", variable, depth);
}

found_table locate(const snapshot& view, object_id id) {
  const auto [database, schema] = holders_of(view, id);
  return {database, schema, table_with_id(view, id), schema != nullptr ? schema->views.with_id(id) : nullptr};
}

bool names_schema(const tsql::dotted_name& name) {
  return name.parts.size() >= 2 && !name.parts[name.parts.size() - 2].empty();
}

std::string schema_part(const tsql::dotted_name& name) {
  return names_schema(name) ? name.parts[name.parts.size() - 2] : std::string(default_schema);
}

const database_entry& object_names::database_named(const std::string& name, tsql::position where) const {
  const database_entry* found = find_named(view_.databases, name);
  if (found == nullptr && same_name(name, temporary_database)) return shared_->no_temporaries;
  if (found == nullptr) {
    tsql::fail_at(where, errc::unknown_database, "The database '{}' does not exist.", name);
  }
  if (!held().is_administrator() && held().user_in(*found) == nullptr) {
    tsql::fail_at(where, errc::no_database_access,
                  "The server principal \"{}\" is not able to access the database \"{}\" under the current "
                  "security context.",
                  held().name(), found->name);
  }
  return *found;
}

collation object_names::default_collation() const {
  return find_collation(default_collation_name()).value_or(collation());
}

found_table object_names::find(const tsql::dotted_name& name) const {
  if (name.parts.size() > 3) tsql::fail_unsupported(name.where, "names of other servers");
  if (name.parts.back().starts_with("##")) tsql::fail_unsupported(name.where, "global temporary tables");
  const bool is_temporary = name.parts.back().starts_with('#') || tsql::names_variable(name);
  const std::string last =
      tsql::names_variable(name) ? name_in_call(name.parts[2], call_depth_) : name.parts.back();
  const database_entry& database = database_named(is_temporary             ? std::string(temporary_database)
                                                  : name.parts.size() == 3 ? name.parts[0]
                                                                           : database_,
                                                  name.where);
  if (name.parts.size() == 3 && database.id > 0 && database.name != master_database &&
      !same_name(database.name, database_)) {
    beyond_synapse(name.where, "names of another database's objects");
  }
  const auto in_schema = [&](const std::string& schema) {
    found_table found{&database, find_named(database.schemas, schema)};
    if (found.schema == nullptr) return found;
    if (const table_ptr* table = found.schema->tables.named(last);
        table != nullptr && (*table)->definition.view_id == 0)
      found.table = *table;
    found.view = found.schema->views.named(last);
    return found;
  };
  if (is_temporary || names_schema(name)) {
    return in_schema(is_temporary ? std::string(default_schema) : schema_part(name));
  }
  found_table found = in_schema(link_.database == database.id ? link_.schema : default_schema_in(database));
  return found.exists() ? found : in_schema(std::string(default_schema));
}

std::string object_names::default_schema_in(const database_entry& database) const {
  const principal* user = held().is_administrator() ? nullptr : held().user_in(database);
  return user != nullptr && !user->home.empty() ? user->home : std::string(default_schema);
}

found_table object_names::table(const tsql::dotted_name& name, std::string_view permission) const {
  found_table found = find(name);
  const bool is_hidden =
      found.exists() && permission.empty() && !held().sees(found.securable(), found.type());
  if (is_hidden || (found.exists() && !permission.empty())) {
    require(is_hidden ? "VIEW DEFINITION" : permission, found, name.where);
  }
  if (found.view != nullptr) {
    tsql::fail_at(name.where, errc::wrong_object_kind, "'{}' is a {}, and a table is needed here.",
                  found.name(), found.kind());
  }
  if (!found.table) tsql::fail_at(name.where, errc::unknown_object, "{}", describe_missing(name));
  if (permission == "INSERT") {
    found.refuse_if_external(name.where);
    found.refuse_if_disabled(name.where);
  }
  return found;
}

std::string object_names::describe_missing(const tsql::dotted_name& name) const {
  if (system_view_name(name)) {
    return fmt::format("Invalid object name '{}': sixty has no such system object.", join(name.parts, "."));
  }
  std::vector<std::string> bare_names;
  std::string same_elsewhere;
  for (const auto& [schema_key, schema] : visible_part_of(*find(name).database).schemas) {
    std::vector<std::string> names;
    for (const auto& [key, table] : schema.tables) {
      if (table->definition.view_id == 0) names.push_back(table->definition.name);
    }
    for (const auto& [key, view] : schema.views) names.push_back(view.name);
    for (const auto& each : names) {
      if (same_name(each, name.parts.back())) {
        same_elsewhere = fmt::format(" Did you mean '{}.{}'?", schema.name, each);
      }
    }
    if (same_name(schema.name, schema_part(name))) bare_names = std::move(names);
  }
  return fmt::format("Invalid object name '{}'.{}", join(name.parts, "."),
                     same_elsewhere.empty() ? suggestion(name.parts.back(), bare_names) : same_elsewhere);
}

void refuse_external(const std::string& table, tsql::position where) {
  tsql::fail_at(where, errc::wrong_object_kind,
                "'{}' is an external table, which can only be read. CREATE TABLE AS SELECT makes a copy that "
                "can be changed.",
                table);
}

void found_table::refuse_if_external(tsql::position where) const {
  if (is_external()) refuse_external(name(), where);
}

void found_table::refuse_if_disabled(tsql::position where) const {
  if (!table || !table->definition.is_disabled) return;
  tsql::fail_at(where, errc::index_disabled,
                "The table '{0}' cannot be used, because its clustered index is disabled. Use ALTER INDEX "
                "ALL ON {0} REBUILD.",
                name());
}

const materialization* found_table::materialized() const {
  const object_rule* rule = view != nullptr ? database->rules->rule_of(view->id) : nullptr;
  return rule != nullptr && rule->materialized ? &*rule->materialized : nullptr;
}

std::string found_table::column_key(const std::string& column) const {
  return table ? stored_name(column_named(table->definition, {column}, errc::unknown_column).id)
               : name_key(column);
}

std::string_view found_table::kind() const {
  if (type() == "SP") return "security policy";
  return table ? "table" : type() == "V" ? "view" : type() == "P" ? "procedure" : "function";
}

std::string found_table::bracketed_name() const {
  return join({bracketed(database->name), bracketed(schema->name),
               bracketed(table ? table->definition.name : view->name)},
              ".");
}

std::optional<std::string> system_view_name(const tsql::dotted_name& name) {
  const std::string schema = schema_part(name);
  const std::string& last = name.parts.back();
  if (same_word(schema, "sys") || same_word(schema, "INFORMATION_SCHEMA")) return schema + "." + last;
  const bool is_old = same_word(schema, default_schema) &&
                      is_one_of(std::string_view(ascii_lower(last)), "syscolumns"sv, "sysdatabases"sv,
                                "syslanguages"sv, "sysobjects"sv, "systypes"sv, "sysusers"sv);
  return is_old ? std::optional("sys." + last) : std::nullopt;
}

column_definition column_for_output(std::int32_t id, const std::string& name, const sql_type& type,
                                    bool nullable, const object_names& objects) {
  return {id, name, type, nullable,
          !type.is_text()                             ? ""
          : type.rules == objects.default_collation() ? objects.default_collation_name()
                                                      : name_of(type.rules)};
}

}  // namespace sixty::sql::binder
