// Logins, users and roles, and who is in which.
#include "actors/lib/sql/binder/bind_principals.hpp"

#include <algorithm>

#include "actors/lib/schema/edit_rules.hpp"
#include "actors/lib/sql/binder/bind_definitions.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::binder {
namespace {

using tsql::fail_at;

const access_rules& rules_of(const database_entry* database, const object_names& objects) {
  return database != nullptr ? *database->rules : *objects.view().server;
}

const principal* find_principal(const std::string& name, const database_entry* database,
                                const object_names& objects) {
  const access_rules& rules = rules_of(database, objects);
  const principal* found = find_named(rules.principals, name);
  // The administrator is dbo in every database.
  return found == nullptr && database != nullptr && same_name(name, administrator) ? rules.with_id(owner_id)
                                                                                   : found;
}

/// Otherwise ALTER ANY LOGIN would be a way to any right.
void check_not_above(const principal& login, const object_names& objects, tsql::position where) {
  if (schema::rights(objects.view(), {login.id}).has("CONTROL SERVER")) {
    objects.require("CONTROL SERVER", schema::guarded(), where);
  }
}

/// What a CREATE or an ALTER sets.
rule_edit::alter_principal settings_of(principal_id id, const tsql::principal_statement& written,
                                       const binding& context, const std::string& password_hash) {
  const object_names& objects = context.objects;
  std::optional<principal_id> login;
  if (written.login && !written.login->text.empty()) {
    const principal* found = find_named(objects.view().server->principals, written.login->text);
    if (found == nullptr || found->is_role) {
      fail_at(written.login->where, errc::unknown_principal,
              "There is no login '{}'. Make it with CREATE LOGIN.", written.login->text);
    }
    if (found->id == owner_id) {
      fail_at(written.login->where, errc::principal_exists, "The administrator is dbo in every database.");
    }
    login = found->id;
  }
  const tsql::identifier& name = written.new_name.value_or(written.name);
  if (written.kind == "LOGIN" && name.text.find('\\') != std::string::npos) {
    tsql::fail_unsupported(name.where, "Windows logins");
  }
  return {.id = id,
          .name = written.new_name ? std::optional(name.text) : std::nullopt,
          .login = login,
          .home = written.home,
          .is_disabled = written.is_disabled,
          .password_hash = password_hash,
          .modified = context.statement.session.now};
}

change_list create(const tsql::principal_statement& written, const database_entry* database,
                   const binding& context, const std::string& password_hash) {
  const object_names& objects = context.objects;
  const bool is_role = written.kind == "ROLE";
  objects.require(is_role ? "CREATE ROLE" : "ALTER ANY " + written.kind, schema::guarded{database},
                  written.name.where);
  principal made{.id = objects.view().ids->next() + 4,
                 .name = written.name.text,
                 .is_role = is_role,
                 .created = context.statement.session.now};
  if (made.id >= first_fixed_role) made.id += end_of_fixed_roles - first_fixed_role;
  made = schema::altered(made, settings_of(made.id, written, context, password_hash));
  if (!is_role) {
    made.permissions.push_back(
        {schema::guarded{database}.itself(), database != nullptr ? "CONNECT" : "CONNECT SQL"});
  }
  change_list changes{
      change::alter_rules{database != nullptr ? database->id : 0, rule_edit::add_principal{made}}};
  if (is_role) {
    changes.emplace_back(
        ownership_of({securable_kind::principal, made.id}, written.owner, *database, objects));
  }
  return changes;
}

void check_may_change(const tsql::principal_statement& written, const principal& changed,
                      const database_entry* database, const object_names& objects) {
  const tsql::position where = written.name.where;
  const bool only_sets_password =
      written.what == tsql::verb::alter && !written.new_name && !written.is_disabled && database == nullptr;
  if (changed.is_built_in() && !only_sets_password) {
    fail_at(where, errc::principal_in_use, "'{}' is built in, and cannot be dropped or changed so.",
            changed.name);
  }
  if (only_sets_password && written.old_password && objects.held().who() == schema::identity{changed.id})
    return;
  // Another login, or a new password, would have all of its rights.
  objects.require(written.login ? "CONTROL" : "ALTER", {.database = database, .holder = &changed}, where);
  if (database == nullptr) check_not_above(changed, objects, where);
}

}  // namespace

const principal& principal_named(const tsql::identifier& name, const database_entry* database,
                                 const object_names& objects) {
  const principal* found = find_principal(name.text, database, objects);
  if (found == nullptr) {
    fail_at(name.where, errc::unknown_principal, "Cannot find the {} '{}'.",
            database != nullptr ? "user or role" : "login or server role", name.text);
  }
  return *found;
}

change::alter_rules ownership_of(const securable& owned, const std::optional<tsql::identifier>& owner,
                                 const database_entry& database, const object_names& objects) {
  const principal& taker =
      owner ? principal_named(*owner, &database, objects) : *objects.held().user_in(database);
  // Its objects would otherwise be in a chain with all that the new owner has.
  if (!objects.held().memberships(&database).contains(taker.id)) {
    objects.require(taker.is_role && !taker.is_built_in() ? "ALTER" : "IMPERSONATE",
                    {.database = &database, .holder = &taker}, owner->where);
  }
  return {database.id, rule_edit::give_securable{owned, taker.id}};
}

schema::identity impersonated(const tsql::identifier& name, bool is_login, const object_names& objects) {
  const database_entry* database = is_login ? nullptr : &objects.current_database();
  const principal* found = find_principal(name.text, database, objects);
  const principal* own = is_login ? (objects.held().who().database == 0 ? objects.held().login() : nullptr)
                                  : objects.held().user_in(*database);
  if (found == nullptr || found->is_role ||
      (found != own && !objects.held().has("IMPERSONATE", {.database = database, .holder = found}))) {
    fail_at(name.where, errc::cannot_impersonate,
            "Cannot execute as '{}', because there is no such {}, or you lack the IMPERSONATE permission.",
            name.text, is_login ? "login" : "user");
  }
  return is_login ? schema::identity{found->id} : schema::identity{0, database->id, found->id};
}

change_list bind_changes(const tsql::principal_statement& written, const binding& context,
                         const std::string& password_hash) {
  const object_names& objects = context.objects;
  const database_entry* database = written.kind == "LOGIN" ? nullptr : &objects.current_database();
  if (written.what == tsql::verb::create) return create(written, database, context, password_hash);
  const principal* found = find_named(rules_of(database, objects).principals, written.name.text);
  if (found == nullptr || found->is_role != (written.kind == "ROLE") ||
      !objects.held().sees(*found, database)) {
    if (written.if_exists) return {};
    fail_at(written.name.where, errc::unknown_principal,
            "The {} '{}' does not exist, or you have no permission on it.", ascii_lower(written.kind),
            written.name.text);
  }
  check_may_change(written, *found, database, objects);
  const object_id scope = database != nullptr ? database->id : 0;
  if (written.what == tsql::verb::drop) {
    return {change::alter_rules{scope, rule_edit::drop_principal{found->id}}};
  }
  return {change::alter_rules{scope, settings_of(found->id, written, context, password_hash)}};
}

change_list bind_changes(const tsql::membership_statement& written, const binding& context) {
  const object_names& objects = context.objects;
  const database_entry* database = written.is_on_server ? nullptr : &objects.current_database();
  const principal& role = principal_named(written.role, database, objects);
  if (!role.is_role || role.id == public_role) {
    fail_at(written.role.where, errc::unknown_principal, "'{}' is not a role whose members can change.",
            role.name);
  }
  if (database == nullptr || (role.is_fixed_role() && role.name.ends_with("manager"))) {
    objects.require("CONTROL SERVER", schema::guarded(), written.role.where);
  }
  // A role has the rights of those that it is in.
  const auto reached = schema::memberships_of(role, rules_of(database, objects));
  const bool has_fixed_rights =
      reached.lower_bound(first_fixed_role) != reached.lower_bound(end_of_fixed_roles);
  if (database != nullptr) {
    const schema::guarded on{.database = database, .holder = &role};
    objects.require(has_fixed_rights && !objects.held().has("CONTROL", on) ? "CONTROL" : "ALTER", on,
                    written.role.where);
  }
  const principal& member = principal_named(written.member, database, objects);
  const bool is_class = schema::is_resource_class(role.name);
  if (member.is_built_in() && (member.id != owner_id || !is_class)) {
    fail_at(written.member.where, errc::principal_in_use, "'{}' is built in, and its roles cannot change.",
            member.name);
  }
  return {change::alter_rules{database != nullptr ? database->id : 0,
                              rule_edit::set_membership{role.id, member.id, written.adds}}};
}

}  // namespace sixty::sql::binder
