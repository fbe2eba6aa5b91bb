// The views of logins, users, roles and permissions.
#include "actors/lib/schema/edit_rules.hpp"
#include "actors/lib/schema/permissions.hpp"
#include "actors/lib/sql/binder/catalog_terms.hpp"
#include "actors/lib/sql/binder/shown_ids.hpp"
#include "actors/lib/system_views/system_view.hpp"

namespace sixty::system_views {
namespace {

using source = const view_source&;
using row_maker = std::function<void(source, const principal&, const access_rules&)>;

/// Those that the identity may know of, in the database or on the server.
auto for_principals(bool on_server, const row_maker& fill) {
  return [=](source s) {
    const access_rules& rules = on_server ? *s.context.objects.view().server : *s.database.rules;
    for (const auto& [key, each] : rules.principals) {
      if (s.held().sees(each, on_server ? nullptr : &s.database)) fill(s, each, rules);
    }
    if (on_server) return;
    for (const auto& each : sql::binder::system_users()) fill(s, each, rules);
  };
}

cell owner_of_role(const principal& role, const access_rules& rules, bool on_server) {
  return only_if(role.is_role,
                 sql::binder::shown_principal_id(
                     rules.owner_of({securable_kind::principal, role.id}).value_or(owner_id), on_server));
}

void add_user(source s, const principal& each, const access_rules& rules) {
  s.add({each.name, each.id, each.is_role ? "R" : "S", each.is_role ? "DATABASE_ROLE" : "SQL_USER",
         only_if(!each.is_role, each.home.empty() ? default_schema : each.home), each.created, each.modified,
         owner_of_role(each, rules, false), sql::binder::sid_of(each, false),
         each.is_fixed_role() && !schema::is_resource_class(each.name), each.login != 0 ? 1 : 0,
         each.login != 0 ? "INSTANCE" : "NONE"});
}

void add_login(source s, const principal& each, const access_rules& rules) {
  s.add({each.name, sql::binder::shown_principal_id(each.id, true), sql::binder::sid_of(each, true),
         each.is_role ? "R" : "S", each.is_role ? "SERVER_ROLE" : "SQL_LOGIN", each.is_disabled, each.created,
         each.modified, only_if(!each.is_role, each.home.empty() ? default_database : each.home),
         owner_of_role(each, rules, true), each.is_fixed_role()});
}

auto memberships(bool on_server) {
  return for_principals(on_server, [=](source s, const principal& member, const access_rules& /*rules*/) {
    for (const principal_id role : member.roles)
      s.add({sql::binder::shown_principal_id(role, on_server),
             sql::binder::shown_principal_id(member.id, on_server)});
  });
}

object_id shown_id(source s, const securable& on, bool on_server) {
  if (on.kind == securable_kind::principal) return sql::binder::shown_principal_id(on.id, on_server);
  for (const auto& [key, schema] : s.database.schemas) {
    if (on == securable{securable_kind::schema, schema.id}) return sql::binder::shown_id(schema, s.database);
  }
  return on.id;
}

/// Its id is 0 unless the securable is a column that is still there.
column_definition column_of(source s, const securable& on) {
  if (on.column.empty()) return {};
  const sql::binder::found_table found = sql::binder::locate(s.context.objects.view(), on.id);
  if (!found.exists()) return {};
  for (const auto& column : sql::binder::object_columns(
           {on.id, found.schema, "", found.table ? "U" : "V", found.table.get(), found.view}, *found.database,
           s.context)) {
    if (on.column == found.column_key(column.name)) return column;
  }
  return {};
}

auto permissions(bool on_server) {
  return for_principals(on_server, [=](source s, const principal& grantee, const access_rules& /*rules*/) {
    // By securable_kind, and by permission_state.
    static const std::array<cells, 5> classes{{{100, "SERVER"},
                                               {0, "DATABASE"},
                                               {3, "SCHEMA"},
                                               {1, "OBJECT_OR_COLUMN"},
                                               {4, "DATABASE_PRINCIPAL"}}};
    static const std::array<cells, 4> states{
        {{}, {"G", "GRANT"}, {"W", "GRANT_WITH_GRANT_OPTION"}, {"D", "DENY"}}};
    for (const auto& [on, name, state, grantor] : grantee.permissions) {
      const column_definition column = column_of(s, on);
      if (!on.column.empty() && column.id == 0) continue;
      const cells kind = on_server && on.kind == securable_kind::principal
                             ? cells{101, "SERVER_PRINCIPAL"}
                             : classes.at(static_cast<std::size_t>(on.kind));
      s.add(kind +
            cells{shown_id(s, on, on_server), column.id,
                  sql::binder::shown_principal_id(grantee.id, on_server),
                  sql::binder::shown_principal_id(grantor, on_server), schema::find_permission(name)->code,
                  name} +
            states.at(static_cast<std::size_t>(state)));
    }
  });
}

void add_privileges(source s, bool of_columns) {
  std::map<object_id, schema_object> objects;
  for (const auto& each : s.objects()) objects[each.id] = each;
  for_principals(false, [&](source /*s*/, const principal& grantee, const access_rules& rules) {
    for (const auto& [on, name, state, grantor] : grantee.permissions) {
      const bool is_standard = name == "SELECT" || name == "INSERT" || name == "UPDATE" || name == "DELETE" ||
                               name == "REFERENCES";
      if (on.kind != securable_kind::object || !objects.contains(on.id) ||
          state == permission_state::denied || !is_standard || on.column.empty() == of_columns) {
        continue;
      }
      const principal* giver = rules.with_id(grantor);
      s.add(cells{giver != nullptr ? cell(giver->name) : std::nullopt, grantee.name, s.database.name,
                  objects.at(on.id).schema->name, objects.at(on.id).name} +
            (of_columns ? cells{column_of(s, on).name} : cells()) +
            cells{name, state == permission_state::grantable ? "YES" : "NO"});
    }
  })(s);
}

}  // namespace

view_list access_views() {
  const std::string login_columns =
      "name sysname, principal_id int, sid varbinary(85), type char(1), type_desc nvarchar(60), is_disabled "
      "bit, create_date datetime, modify_date datetime, "
      "default_database_name sysname, default_language_name sysname=us_english, credential_id int?, "
      "owning_principal_id int, is_fixed_role bit";
  const std::string member_columns = "role_principal_id int, member_principal_id int";
  const std::string permission_columns =
      "class tinyint, class_desc nvarchar(60), major_id int, minor_id int, grantee_principal_id int, "
      "grantor_principal_id int, type char(4), "
      "permission_name nvarchar(128), state char(1), state_desc nvarchar(60)";
  return {
      {"sys.database_principals",
       "name sysname, principal_id int, type char(1), type_desc nvarchar(60), default_schema_name sysname, "
       "create_date datetime, modify_date datetime, "
       "owning_principal_id int, sid varbinary(85), is_fixed_role bit, authentication_type int, "
       "authentication_type_desc nvarchar(60), default_language_name sysname?, default_language_lcid int?, "
       "allow_encrypted_value_modifications bit=0",
       for_principals(false, add_user)},
      {"sys.database_role_members", member_columns, memberships(false)},
      {"sys.database_permissions", permission_columns, permissions(false)},
      {"sys.server_principals", login_columns, for_principals(true, add_login)},
      {"sys.server_role_members", member_columns, memberships(true)},
      {"sys.server_permissions", permission_columns, permissions(true)},
      {"sys.sql_logins",
       login_columns +
           ", is_policy_checked bit=0, is_expiration_checked bit=0, password_hash varbinary(256)?",
       for_principals(true,
                      [](source s, const principal& each, const access_rules& rules) {
                        if (!each.is_role) add_login(s, each, rules);
                      })},
      {"sys.sysusers",
       "uid int, status smallint=0, name sysname, sid varbinary(85), createdate|updatedate datetime, "
       "isntname|isntgroup|isntuser int=0, islogin|issqluser int, isaliased int=0, issqlrole int, isapprole "
       "int=0",
       for_principals(false,
                      [](source s, const principal& each, const access_rules& /*rules*/) {
                        s.add({each.id, each.name, sql::binder::sid_of(each, false), each.created,
                               each.modified, !each.is_role, !each.is_role, each.is_role});
                      })},
      {"INFORMATION_SCHEMA.TABLE_PRIVILEGES",
       "GRANTOR nvarchar(128), GRANTEE nvarchar(128), TABLE_CATALOG nvarchar(128), TABLE_SCHEMA "
       "nvarchar(128), TABLE_NAME sysname, PRIVILEGE_TYPE varchar(10), IS_GRANTABLE varchar(3)",
       [](source s) { add_privileges(s, false); }, row_origin::one_object},
      {"INFORMATION_SCHEMA.COLUMN_PRIVILEGES",
       "GRANTOR|GRANTEE|TABLE_CATALOG|TABLE_SCHEMA|TABLE_NAME|COLUMN_NAME sysname, "
       "PRIVILEGE_TYPE varchar(10), IS_GRANTABLE varchar(3)",
       [](source s) { add_privileges(s, true); }, row_origin::one_object},
  };
}

}  // namespace sixty::system_views
