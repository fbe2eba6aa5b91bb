// Functions that say who is running a statement, and what they may do.
#include "actors/control/access/permissions.hpp"
#include "actors/control/binder/lookup.hpp"
#include "actors/control/tsql/parser.hpp"

namespace sixty {
namespace {

scalar flag(std::optional<bool> holds) {
  return make_integer(holds ? std::optional(*holds ? 1 : 0) : std::nullopt);
}

const database_entry* scope_of(const call_site& call, bool is_login) {
  return is_login ? nullptr : &call.context.objects.current_database();
}

const access_rules& rules_of(const call_site& call, bool is_login) {
  return is_login ? *call.context.objects.view().server : *scope_of(call, false)->rules;
}

const principal* self(const call_site& call, bool is_login) {
  const rights& held = call.context.objects.held();
  return is_login ? held.login() : held.user_in(*scope_of(call, false));
}

/// The name for an id, or the other way round. With no argument it is the identity's own.
special_function of_principals(bool is_login, bool gives_name, std::size_t most_arguments = 1) {
  return {0, most_arguments, [=](call_site& call) {
            const auto result = [&](const principal* found) {
              if (found == nullptr) {
                return gives_name ? call.name_constant(std::nullopt) : make_integer(std::nullopt);
              }
              return gives_name ? call.name_constant(found->name) : make_integer(found->id);
            };
            if (call.arguments.empty()) {
              return is_login && gives_name ? call.name_constant(call.context.objects.held().name())
                                            : result(self(call, is_login));
            }
            lookup found(call, {0}, gives_name ? "I" : "N");
            for (const auto& [key, each] : rules_of(call, is_login).principals) {
              if (call.context.objects.held().sees(each, scope_of(call, is_login))) {
                found.add({gives_name ? std::to_string(each.id) : each.name}, result(&each));
              }
            }
            return found.finish(result(nullptr));
          }};
}

special_function is_member(bool is_login, std::size_t most_arguments) {
  return {1, most_arguments, [=](call_site& call) {
            const access_rules& rules = rules_of(call, is_login);
            const bool names_member = call.arguments.size() > 1;
            lookup found = names_member ? lookup(call, {0, 1}, "NN") : lookup(call, {0}, "N");
            for (const auto& [member_key, member] : rules.principals) {
              if (names_member ? !call.context.objects.held().sees(member, scope_of(call, is_login))
                               : &member != self(call, is_login)) {
                continue;
              }
              const auto roles = memberships_of(member, rules);
              for (const auto& [key, role] : rules.principals) {
                std::vector parts{role.name, member.name};
                parts.resize(call.arguments.size());
                if (role.is_role) found.add(parts, flag(roles.contains(role.id)));
              }
            }
            return found.finish(flag(std::nullopt));
          }};
}

scalar bind_database_access(call_site& call) {
  lookup found(call, {0}, "N");
  found.add({std::string(temporary_database)}, flag(true));
  for (const auto& [key, each] : call.context.objects.view().databases) {
    found.add({each.name}, flag(call.context.objects.held().user_in(each) != nullptr));
  }
  return found.finish(flag(std::nullopt));
}

scalar bind_has_permission(call_site& call) {
  const object_names& objects = call.context.objects;
  const std::string name = call.constant(0, any_text).bytes;
  const std::string kind = ascii_upper(call.constant(1, any_text).bytes);
  const std::string permission = ascii_upper(call.constant(2, any_text).bytes);
  guarded on;
  const auto missing = attempt([&] {
    if (kind == "DATABASE") {
      on = {name.empty() ? &objects.current_database() : &objects.database_named(name, {})};
    }
    if (kind == "SCHEMA") {
      on = {&objects.current_database(), &objects.current_database().schemas.at(name_key(name))};
    }
    if (kind != "OBJECT") return;
    const found_table found = objects.find(tsql::parse_object_name(name));
    if (!found.exists()) fail(errc::unknown_object, "There is no such object.");
    on = found.securable();
  });
  if (missing) return flag(false);
  if (on.database == nullptr && !kind.empty() && kind != "SERVER") {
    tsql::fail_unsupported(call.where, "HAS_PERMS_BY_NAME for the class " + kind);
  }
  const permission_kind* known = find_permission(permission);
  return flag(known != nullptr && known->applies_to(on.itself().kind)
                  ? std::optional(objects.held().has(permission, on))
                  : std::nullopt);
}

}  // namespace

function_table security_functions() {
  const special_function user = of_principals(false, true, 0);
  return {
      {"CURRENT_USER", user},
      {"DATABASE_PRINCIPAL_ID", of_principals(false, false)},
      {"HAS_DBACCESS", {1, 1, bind_database_access}},
      {"HAS_PERMS_BY_NAME", {3, 3, bind_has_permission}},
      {"IS_MEMBER", is_member(false, 1)},
      {"IS_ROLEMEMBER", is_member(false, 2)},
      {"IS_SRVROLEMEMBER", is_member(true, 2)},
      {"ORIGINAL_LOGIN",
       {0, 0,
        [](call_site& call) { return call.name_constant(call.context.statement.session.original_login); }}},
      {"SESSION_USER", user},
      {"SUSER_ID", of_principals(true, false)},
      {"SUSER_NAME", of_principals(true, true)},
      {"SUSER_SNAME", of_principals(true, true, 0)},
      {"SYSTEM_USER", of_principals(true, true, 0)},
      {"USER", user},
      {"USER_ID", of_principals(false, false)},
      {"USER_NAME", of_principals(false, true)}};
}

}  // namespace sixty
