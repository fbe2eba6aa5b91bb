// Functions that say who is running a statement, and what they may do.
#include <algorithm>

#include "actors/lib/schema/permissions.hpp"
#include "actors/lib/sql/binder/catalog_terms.hpp"
#include "actors/lib/sql/binder/lookup.hpp"
#include "actors/lib/sql/binder/shown_ids.hpp"

namespace sixty::sql::binder {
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
  const schema::rights& held = call.context.objects.held();
  return is_login ? held.login() : held.user_in(*scope_of(call, false));
}

/// The name for an id, or the other way round. With no argument it is the identity's own.
scalar translate_principal(const call_site& call, bool is_login, bool gives_name) {
  const schema::rights& held = call.context.objects.held();
  const scalar none = gives_name ? call.name_constant(std::nullopt) : make_integer(std::nullopt);
  const auto result = [&](const principal& found) {
    return gives_name ? call.name_constant(found.name) : make_integer(shown_principal_id(found.id, is_login));
  };
  if (call.arguments.empty()) {
    if (is_login && gives_name) return call.name_constant(held.name());
    const principal* own = self(call, is_login);
    return own != nullptr ? result(*own) : none;
  }
  lookup found(call, {0}, gives_name ? "I" : "N");
  const auto add = [&](const principal& each) {
    found.add({gives_name ? std::to_string(shown_principal_id(each.id, is_login)) : each.name}, result(each));
  };
  for (const auto& [key, each] : rules_of(call, is_login).principals) {
    if (held.sees(each, scope_of(call, is_login))) add(each);
  }
  if (!is_login) std::ranges::for_each(system_users(), add);
  return found.finish(none);
}

special_function of_principals(bool is_login, bool gives_name, std::size_t most_arguments = 1) {
  return {0, most_arguments,
          [=](call_site& call) { return translate_principal(call, is_login, gives_name); }};
}

/// A login's name for its sid, or the other way round. With no argument it is the identity's own.
special_function of_sids(bool gives_name) {
  return {0, 1, [=](call_site& call) {
            const sql_type sid_type = sql_type::sized(type_id::varbinary, 85);
            const auto sid = [&](const principal* login) {
              return make_constant(login != nullptr ? value::of_bytes(sid_of(*login, true)) : value(),
                                   sid_type);
            };
            if (call.arguments.empty())
              return gives_name ? translate_principal(call, true, true) : sid(self(call, true));
            lookup found(call, {0}, gives_name ? "B" : "N");
            for (const auto& [key, each] : rules_of(call, true).principals) {
              if (!call.context.objects.held().sees(each, nullptr)) continue;
              found.add({gives_name ? lookup::key_of_bytes(sid_of(each, true)) : each.name},
                        gives_name ? call.name_constant(each.name) : sid(&each));
            }
            return found.finish(gives_name ? call.name_constant(std::nullopt) : sid(nullptr));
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
              const auto roles = schema::memberships_of(member, rules);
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

/// Answers HAS_PERMS_BY_NAME for each securable of one class that its first argument could name.
class permission_question {
 public:
  permission_question(const call_site& call, securable_kind kind, std::string permission)
      : call_(call),
        objects_(call.context.objects),
        kind_(kind),
        permission_(std::move(permission)),
        is_of_column_(call.arguments.size() > 4 && !call.constant(4, any_text).null),
        found_(is_of_column_ ? lookup(call, {0, 3}, "NN") : lookup(call, {0}, "N")) {}

  scalar answer(std::string_view class_name) {
    const schema::permission_kind* known = schema::find_permission(permission_);
    if (permission_ != "ANY" && (known == nullptr || !known->applies_to(kind_))) return flag(std::nullopt);
    if (is_of_column_ &&
        (kind_ != securable_kind::object || !same_word(call_.constant(4, any_text).bytes, "COLUMN"))) {
      return flag(std::nullopt);
    }
    const database_entry& current = objects_.current_database();
    const bool has_no_name = call_.arguments[0].is_constant() && call_.arguments[0].constant.null;
    if (kind_ == securable_kind::server) return held_on({});
    if (kind_ == securable_kind::database && has_no_name) return held_on({&current});
    if (kind_ == securable_kind::database) {
      for (const database_entry* each : objects_.known_databases()) add(each->name, {each});
    } else if (kind_ == securable_kind::schema) {
      for (const auto& [key, each] : current.schemas) add(each.name, {&current, &each});
    } else if (kind_ == securable_kind::object) {
      add_objects();
    } else {
      add_principals(class_name);
    }
    scalar found = found_.finish(flag(false));
    if (found.is_constant()) return found;
    const sql_type type = found.type;
    return make_node(scalar_kind::coalesce, type, list_of(std::move(found), flag(false)));
  }

 private:
  scalar held_on(const schema::guarded& on) const {
    if (permission_ != "ANY") return flag(objects_.held().has(permission_, on));
    return flag(std::ranges::any_of(schema::permission_kinds(), [&](const schema::permission_kind& each) {
      return each.applies_to(kind_) && objects_.held().has(each.name, on);
    }));
  }

  void add(const std::string& name, const schema::guarded& on) {
    if (found_.may_want(name)) found_.add({name}, held_on(on));
  }

  void add_objects() {
    found_.for_named_objects(call_, [&](const std::string& name, const placed_object& placed) {
      const schema_object& each = placed.object;
      const database_entry& database = *placed.database;
      if (each.parent != nullptr) return;
      // Anyone may read a system view, which shows only what they may know.
      const scalar held = is_system_object(each) ? flag(permission_ == "SELECT" || permission_ == "ANY")
                                                 : held_on(securable_of(each, database));
      if (!is_of_column_) return found_.add({name}, held);
      for (const auto& column : object_columns(each, database, call_.context)) {
        const std::string key = each.table != nullptr ? stored_name(column.id) : name_key(column.name);
        const bool is_own = !is_system_object(each) && permission_ != "ANY";
        found_.add({name, column.name}, is_own ? flag(objects_.held().has_on_column(
                                                     permission_, securable_of(each, database), key))
                                               : held);
      }
    });
  }

  void add_principals(std::string_view class_name) {
    const bool is_login = class_name == "LOGIN";
    for (const auto& [key, each] : rules_of(call_, is_login).principals) {
      if (each.is_role == (class_name == "ROLE"))
        add(each.name, {.database = scope_of(call_, is_login), .holder = &each});
    }
  }

  const call_site& call_;
  const object_names& objects_;
  securable_kind kind_;
  std::string permission_;
  bool is_of_column_;
  lookup found_;
};

scalar bind_has_permission(call_site& call) {
  using enum securable_kind;
  static const std::map<std::string, securable_kind> classes{
      {"", server},        {"DATABASE", database}, {"LOGIN", principal}, {"OBJECT", object},
      {"ROLE", principal}, {"SCHEMA", schema},     {"SERVER", server},   {"USER", principal}};
  const auto found = classes.find(ascii_upper(call.constant(1, any_text).bytes));
  if (found == classes.end()) return flag(std::nullopt);
  return permission_question(call, found->second, ascii_upper(call.constant(2, any_text).bytes))
      .answer(found->first);
}

}  // namespace

function_table security_functions() {
  const special_function user = of_principals(false, true, 0);
  return {
      {"CURRENT_USER", user},
      {"DATABASE_PRINCIPAL_ID", of_principals(false, false)},
      {"HAS_DBACCESS", {1, 1, bind_database_access}},
      {"HAS_PERMS_BY_NAME", {3, 5, bind_has_permission}},
      {"IS_MEMBER", is_member(false, 1)},
      {"IS_ROLEMEMBER", is_member(false, 2)},
      {"IS_SRVROLEMEMBER", is_member(true, 2)},
      {"ORIGINAL_LOGIN",
       {0, 0,
        [](call_site& call) { return call.name_constant(call.context.statement.session.original_login); }}},
      {"SESSION_USER", user},
      {"SUSER_ID", of_principals(true, false)},
      {"SUSER_NAME", of_principals(true, true)},
      {"SUSER_SID", of_sids(false)},
      {"SUSER_SNAME", of_sids(true)},
      {"SYSTEM_USER", of_principals(true, true, 0)},
      {"USER", user},
      {"USER_ID", of_principals(false, false)},
      {"USER_NAME", of_principals(false, true)}};
}

}  // namespace sixty::sql::binder
