// GRANT, DENY, REVOKE and ALTER AUTHORIZATION.
#include <algorithm>

#include "actors/lib/schema/permissions.hpp"
#include "actors/lib/sql/binder/bind_definitions.hpp"
#include "actors/lib/sql/binder/bind_principals.hpp"
#include "actors/lib/sql/binder/catalog_terms.hpp"
#include "actors/lib/sql/parser/missing_features.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::binder {
namespace {

using namespace std::string_view_literals;
using tsql::fail_at;
using action = tsql::permission_statement::kind;

struct named_securable {
  schema::guarded on;
  /// An object's, as sys.objects has it.
  std::string type;
  found_table object;
};

named_securable resolve(const tsql::securable_name& written, const object_names& objects) {
  const tsql::identifier name{join(written.name.parts, "."), written.name.where};
  if (written.kind == "DATABASE") return {{&objects.database_named(name.text, name.where)}};
  if (written.kind == "LOGIN") return {{.holder = &principal_named(name, nullptr, objects)}};
  const database_entry* database = &objects.current_database();
  if (written.kind == "USER" || written.kind == "ROLE") {
    return {{.database = database, .holder = &principal_named(name, database, objects)}};
  }
  if (written.kind == "SCHEMA") {
    const schema_entry* schema = find_named(database->schemas, name.text);
    if (schema == nullptr) {
      fail_at(name.where, errc::unknown_principal, "Cannot find the schema '{}'.", name.text);
    }
    return {{database, schema}};
  }
  const found_table found = objects.find(written.name);
  if (!found.exists() && system_view_name(written.name)) {
    tsql::fail_unsupported(name.where,
                           "permissions on system views. Grant VIEW DATABASE STATE or VIEW DEFINITION");
  }
  if (!found.exists()) {
    fail_at(name.where, errc::unknown_principal, "Cannot find the object. {}",
            objects.describe_missing(written.name));
  }
  if (found.id() < 0) {
    fail_at(name.where, errc::bad_grant, "A temporary table is its session's alone, and has no permissions.");
  }
  return {found.securable(), found.type(), found};
}

bool suits(std::string_view permission, const std::string& type) {
  const bool is_for_rows =
      permission == "SELECT" || permission == "INSERT" || permission == "UPDATE" || permission == "DELETE";
  if (permission == "UNMASK") return type.empty() || type == "U";
  return type.empty() || (type == "P" || type == "FN" ? !is_for_rows : permission != "EXECUTE");
}

/// As securables have them. The one that is empty stands for all of the securable.
std::vector<std::string> column_keys(const std::vector<tsql::identifier>& columns,
                                     const tsql::identifier& permission, const found_table& object,
                                     const binding& context) {
  if (columns.empty()) return {""};
  if (!object.exists() ||
      !is_one_of(std::string_view(permission.text), "SELECT"sv, "UPDATE"sv, "REFERENCES"sv, "UNMASK"sv) ||
      (!object.table && object.type() != "V")) {
    fail_at(permission.where, errc::bad_grant,
            "Only SELECT, UPDATE, REFERENCES and UNMASK can be for columns, of a table or a view.");
  }
  const table_definition known{
      .columns = object_columns(
          {object.id(), object.schema, "", object.table ? "U" : "V", object.table.get(), object.view},
          *object.database, context)};
  std::vector<std::string> keys;
  keys.reserve(columns.size());
  for (const auto& each : columns)
    keys.push_back(object.column_key(column_named(known, each, errc::unknown_column).name));
  return keys;
}

/// Each with one of its columns. ALL is spelt out.
std::vector<std::pair<tsql::identifier, std::string>> permissions_in(
    const tsql::permission_statement& written, const named_securable& target, const binding& context) {
  std::vector<std::pair<tsql::identifier, std::string>> all;
  for (std::size_t i = 0; const auto& each : written.permissions) {
    const std::vector<tsql::identifier>& columns = written.columns.at(i++);
    const auto add = [&](const tsql::identifier& name) {
      for (auto& key : column_keys(columns, name, target.object, context))
        all.emplace_back(name, std::move(key));
    };
    if (each.text != "ALL" && each.text != "ALL PRIVILEGES") {
      add(each);
      continue;
    }
    if (target.type.empty())
      tsql::fail_unsupported(each.where, "ALL on anything but an object. Grant CONTROL");
    for (const char* name : {"SELECT", "INSERT", "UPDATE", "DELETE", "EXECUTE", "REFERENCES"}) {
      if (suits(name, target.type)) add({name, each.where});
    }
  }
  return all;
}

const schema::permission_kind& permission_named(const tsql::identifier& name) {
  if (const schema::permission_kind* found = schema::find_permission(name.text)) return *found;
  tsql::refuse_missing_name(name.text, name.where);
  std::vector<std::string> known;
  for (const auto& each : schema::permission_kinds()) known.emplace_back(each.name);
  fail_at(name.where, errc::unsupported, "sixty does not support a permission named {}.{}", name.text,
          suggestion(name.text, known));
}

permission_state state_after(const tsql::permission_statement& written) {
  if (written.what == action::grant) {
    return written.has_grant_option ? permission_state::grantable : permission_state::granted;
  }
  return written.what == action::deny ? permission_state::denied : permission_state::none;
}

rule_edit::set_permission edit_for(const tsql::permission_statement& written,
                                   const tsql::identifier& permission, const std::string& column,
                                   const named_securable& target, const object_names& objects) {
  const schema::guarded& on = target.on;
  if (!permission_named(permission).applies_to(on.itself().kind) || !suits(permission.text, target.type)) {
    fail_at(permission.where, errc::bad_grant, "The {} permission does not apply to that securable.",
            permission.text);
  }
  if (on.database == nullptr) objects.beyond_synapse(permission.where, "permissions on the server");
  const schema::rights& held = objects.held();
  const bool controls = held.manages(on);
  if (!held.may_grant(permission.text, on, column) || (written.what == action::deny && !controls)) {
    fail_at(permission.where, errc::database_permission_denied,
            "You may not grant, deny or revoke {} there. That needs CONTROL, or the permission WITH GRANT "
            "OPTION.",
            permission.text);
  }
  const principal_id grantor = on.database != nullptr ? held.user_in(*on.database)->id : held.who().login;
  return {{{on.itself().kind, on.itself().id, column}, permission.text, state_after(written), grantor},
          0,
          written.cascades,
          written.what == action::revoke && written.has_grant_option,
          controls};
}

change::alter_rules database_owner(const tsql::identifier& owner, const database_entry& database,
                                   const object_names& objects) {
  objects.require("CONTROL SERVER", schema::guarded(), owner.where);
  const principal& login = principal_named(owner, nullptr, objects);
  const bool has_user = std::ranges::any_of(database.rules->principals, [&](const auto& each) {
    return each.second.login == login.id && each.second.id != owner_id;
  });
  if (login.is_role || has_user) {
    fail_at(owner.where, errc::principal_exists,
            "A database's owner has to be a login that has no user in it.");
  }
  return {database.id, rule_edit::give_database{login.id}};
}

}  // namespace

change_list bind_changes(const tsql::permission_statement& written, const binding& context) {
  const object_names& objects = context.objects;
  named_securable target = written.on ? resolve(*written.on, objects) : named_securable();
  change_list changes;
  for (const auto& [permission, column] : permissions_in(written, target, context)) {
    if (!written.on) {
      target.on = permission_named(permission).applies_to(securable_kind::database)
                      ? schema::guarded{&objects.current_database()}
                      : schema::guarded();
    }
    rule_edit::set_permission edit = edit_for(written, permission, column, target, objects);
    const database_entry* database = target.on.database;
    for (const auto& name : written.principals) {
      const principal& grantee = principal_named(name, database, objects);
      if (grantee.id != public_role && (grantee.is_built_in() || grantee.id == edit.entry.grantor)) {
        fail_at(name.where, errc::bad_grant,
                "Cannot grant, deny or revoke permissions of '{}', which is built in or is yourself.",
                grantee.name);
      }
      edit.grantee = grantee.id;
      changes.emplace_back(change::alter_rules{database != nullptr ? database->id : 0, edit});
    }
  }
  return changes;
}

change_list bind_changes(const tsql::authorization_statement& written, const binding& context) {
  const object_names& objects = context.objects;
  const tsql::position where = written.on.name.where;
  const schema::guarded on = resolve(written.on, objects).on;
  const securable owned = on.itself();
  const bool is_built_in = on.holder != nullptr
                               ? !on.holder->is_role || on.holder->is_built_in()
                               : owned.kind == securable_kind::schema && on.schema->name == default_schema;
  if (is_built_in || (!written.owner && owned.kind != securable_kind::object)) {
    fail_at(where, errc::bad_grant, "That securable cannot be given that owner.");
  }
  if (owned.kind == securable_kind::database) return {database_owner(*written.owner, *on.database, objects)};
  objects.require("TAKE OWNERSHIP", on, where);
  // As in SQL Server, what the last owner granted goes with it.
  change_list changes{change::alter_rules{on.database->id, rule_edit::forget_securable{owned}}};
  if (written.owner) changes.emplace_back(ownership_of(owned, written.owner, *on.database, objects));
  if (!written.owner) objects.require("ALTER", on.parent(), where);
  return changes;
}

}  // namespace sixty::sql::binder
