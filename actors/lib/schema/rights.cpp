#include "actors/lib/schema/rights.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "actors/lib/schema/bound_objects.hpp"
#include "actors/lib/schema/permissions.hpp"

namespace sixty::schema {
namespace {

constexpr securable_kind server = securable_kind::server;
constexpr securable_kind database = securable_kind::database;

std::string_view control_of(securable_kind kind) { return kind == server ? "CONTROL SERVER" : "CONTROL"; }

/// The next permission that includes this one, besides CONTROL of the same securable.
std::pair<std::string_view, guarded> wider_than(std::string_view permission, const guarded& on) {
  const securable_kind kind = on.itself().kind;
  const guarded parent = on.parent();
  if (permission == "ALTER" && kind != securable_kind::object) {
    const std::string_view of_principal = on.database == nullptr ? "ALTER ANY LOGIN"
                                          : kind == securable_kind::principal && on.holder->is_role
                                              ? "ALTER ANY ROLE"
                                              : "ALTER ANY USER";
    return {kind == securable_kind::schema ? "ALTER ANY SCHEMA"
            : kind == database             ? "ALTER ANY DATABASE"
                                           : of_principal,
            parent};
  }
  if (permission == "VIEW DEFINITION" && parent.database == nullptr) return {"VIEW ANY DEFINITION", parent};
  const permission_kind& known = *find_permission(permission);
  if (!known.wider.empty()) {
    return {known.wider, find_permission(known.wider)->applies_to(kind) ? on : parent};
  }
  const bool is_inherited =
      known.applies_to(parent.itself().kind) && permission != "TAKE OWNERSHIP" && kind != server;
  return {is_inherited ? permission : control_of(parent.itself().kind), parent};
}

const database_entry* database_with_id(const snapshot& view, object_id id) {
  for (const auto& [key, each] : view.databases) {
    if (each.id == id) return &each;
  }
  return nullptr;
}

bool is_held(permission_state state) {
  return state == permission_state::granted || state == permission_state::grantable;
}

}  // namespace

securable guarded::itself() const {
  if (holder != nullptr) return {securable_kind::principal, holder->id};
  if (object != 0) return {securable_kind::object, object};
  if (schema != nullptr) return {securable_kind::schema, schema->id};
  return {database != nullptr ? securable_kind::database : securable_kind::server};
}

guarded guarded::parent() const {
  if (object != 0) return {database, schema};
  return holder != nullptr || schema != nullptr ? guarded{database} : guarded();
}

std::set<principal_id> memberships_of(const principal& member, const access_rules& rules) {
  std::set<principal_id> ids{public_role, member.id};
  for (auto unseen = member.roles; !unseen.empty();) {
    const principal* role = rules.with_id(unseen.back());
    unseen.pop_back();
    if (role != nullptr && ids.insert(role->id).second) {
      unseen.insert(unseen.end(), role->roles.begin(), role->roles.end());
    }
  }
  return ids;
}

principal_id owner_of(const guarded& owned) {
  const auto listed = owned.database->rules->owner_of(owned.itself());
  return listed ? *listed : owned.object != 0 ? owner_of(owned.parent()) : owner_id;
}

rights::rights(const snapshot& view, identity who) : view_(view), who_(who) {
  const database_entry* home = who.database != 0 ? database_with_id(view, who.database) : nullptr;
  const principal* user = home != nullptr ? home->rules->with_id(who.user) : nullptr;
  const principal_id login = who.database == 0 ? who.login : user != nullptr ? user->login : 0;
  if (login != 0) login_ = view.server->with_id(login);
}

std::string rights::name() const {
  if (login_ != nullptr) return login_->name;
  const database_entry* home = database_with_id(view_, who_.database);
  const principal* user = home != nullptr ? home->rules->with_id(who_.user) : nullptr;
  return user != nullptr ? fmt::format("{}\\{}", home->name, user->name) : "";
}

void rights::standing::add(const std::vector<permission_entry>& entries) {
  for (const auto& each : entries) {
    permission_state& state = states[{each.on, each.name}];
    state = std::max(state, each.state);
  }
}

void rights::standing::gather(const access_rules& rules, const securable& whole) {
  if (self == nullptr) return;
  ids = memberships_of(*self, rules);
  for (const auto& [key, each] : rules.principals) {
    if (!ids.contains(each.id)) continue;
    add(each.permissions);
    add(inherent_permissions(each, whole));
    owned.insert(each.owned.begin(), each.owned.end());
  }
  if (self->id == owner_id) owned.insert(whole);
}

rights::standing rights::enter(const database_entry& entered) const {
  const access_rules& rules = *entered.rules;
  standing made;
  if (who_.database == entered.id) made.self = rules.with_id(who_.user);
  if (who_.database == 0 && login_ != nullptr) {
    for (const auto& [key, each] : rules.principals) {
      if (each.login == who_.login) made.self = &each;
    }
    if (made.self == nullptr && has("CONTROL SERVER")) made.self = rules.with_id(owner_id);
  }
  // Anyone may enter master, and has there what public has.
  const bool is_open = entered.name == master_database || entered.id == temporary_database_id;
  if (made.self == nullptr && is_open) made.self = rules.with_id(guest_id);
  made.gather(rules, {database});
  const permission_state connects =
      std::max(made.states[{{database}, "CONNECT"}], made.states[{{database}, "CONTROL"}]);
  return is_open || made.owned.contains({database}) || is_held(connects) ? made : standing();
}

const rights::standing& rights::standing_in(const database_entry* entered) const {
  const object_id id = entered != nullptr ? entered->id : 0;
  if (const auto found = standings_.find(id); found != standings_.end()) return found->second;
  if (entered != nullptr) return standings_[id] = enter(*entered);
  standing& made = standings_[id] = {who_.database == 0 ? login_ : nullptr};
  made.gather(*view_.server, {server});
  // As in Azure, two of master's roles give rights over the server.
  const database_entry* master = find_named(view_.databases, master_database);
  if (master == nullptr || made.self == nullptr) return made;
  for (const principal_id role : memberships(master)) {
    if (const principal& held = *master->rules->with_id(role); held.name.ends_with("manager")) {
      made.add(inherent_permissions(held, {server}));
    }
  }
  return made;
}

bool rights::owns(const guarded& on) const {
  const securable itself = on.itself();
  if (itself.kind == database && on.database->id == temporary_database_id) return true;
  return standing_in(on.database).owned.contains(itself) || (itself.kind != server && owns(on.parent()));
}

permission_state rights::state_of(std::string_view permission, const guarded& on) const {
  const securable itself = on.itself();
  const auto& states = standing_in(on.database).states;
  const auto stated = [&](std::string_view name) {
    const auto found = states.find({itself, std::string(name)});
    return found == states.end() ? permission_state::none : found->second;
  };
  const permission_state control = stated(control_of(itself.kind));
  const permission_state here = std::max(
      stated(permission), control == permission_state::granted ? permission_state::grantable : control);
  if (permission == "CONTROL SERVER") return here;
  const auto [wider, of] = wider_than(permission, on);
  return std::max(here, state_of(wider, of));
}

bool rights::has(std::string_view permission, const guarded& on) const {
  if (is_administrator()) return true;
  if (on.database != nullptr && user_in(*on.database) == nullptr) return false;
  return owns(on) || is_held(state_of(permission, on));
}

bool rights::has_on_column(std::string_view permission, const guarded& on, const std::string& column) const {
  if (is_administrator() || owns(on)) return true;
  const auto& states = standing_in(on.database).states;
  const auto found = states.find({{securable_kind::object, on.object, column}, std::string(permission)});
  if (found == states.end()) return has(permission, on);
  return is_held(found->second) && state_of(permission, on.parent()) != permission_state::denied;
}

std::pair<permission_state, permission_state> rights::states_of_columns(std::string_view permission,
                                                                        const guarded& on) const {
  std::set<permission_state> found;
  if (is_administrator() || owns(on)) return {};
  const auto& states = standing_in(on.database).states;
  for (auto each = states.lower_bound({on.itself(), ""});
       each != states.end() && each->first.first.is_within(on.itself()); ++each) {
    if (!each->first.first.column.empty() && each->first.second == permission) found.insert(each->second);
  }
  return found.empty() ? std::pair<permission_state, permission_state>()
                       : std::pair(*found.rbegin(), *found.begin());
}

bool rights::has_on_some_column(std::string_view permission, const guarded& on) const {
  return has(permission, on) || (is_held(states_of_columns(permission, on).second) &&
                                 state_of(permission, on.parent()) != permission_state::denied);
}

bool rights::has_on_every_column(std::string_view permission, const guarded& on) const {
  return has(permission, on) &&
         (on.object == 0 || states_of_columns(permission, on).first != permission_state::denied);
}

bool rights::is_kept_from_rows(const guarded& table) const {
  if (is_administrator() || filter_of(table.object, *table.database).first == nullptr) return false;
  // Those who may see its statistics in SQL Server.
  return !owns(table) && !has("CONTROL", {table.database}) &&
         !memberships(table.database)
              .contains(find_named(table.database->rules->principals, "db_ddladmin")->id);
}

bool rights::may_see_all(const guarded& on, const table_definition& table) const {
  return has_on_every_column("SELECT", on) && !is_kept_from_rows(on) &&
         std::ranges::all_of(table.masks, [&](const column_mask& each) {
           return has_on_column("UNMASK", on, stored_name(each.column_id));
         });
}

table_ptr rights::as_known(const guarded& on, const table_ptr& table) const {
  if (!is_kept_from_rows(on)) return table;
  const auto emptied = std::make_shared<table_version>(table->definition);
  emptied->histograms = table->histograms;
  emptied->times = table->times;
  return emptied;
}

bool rights::manages(const guarded& on) const {
  if (on.database == nullptr || on.holder != nullptr) return has(control_of(on.itself().kind), on);
  return has("CONTROL", on) ||
         memberships(on.database)
             .contains(find_named(on.database->rules->principals, "db_securityadmin")->id);
}

bool rights::may_grant(std::string_view permission, const guarded& on, const std::string& column) const {
  if (!column.empty()) {
    const auto& states = standing_in(on.database).states;
    const auto found = states.find({{securable_kind::object, on.object, column}, std::string(permission)});
    if (found != states.end() && !manages(on))
      return found->second == permission_state::grantable && has_on_column(permission, on, column);
  } else if (on.object != 0 && states_of_columns(permission, on).first == permission_state::denied &&
             !manages(on)) {
    return false;
  }
  if (has(permission, on) && (owns(on) || state_of(permission, on) == permission_state::grantable)) {
    return true;
  }
  // db_securityadmin gives nothing that would make a user the database's owner.
  const bool is_whole_database = on.schema == nullptr && (permission == "CONTROL" || permission == "ALTER" ||
                                                          permission == "TAKE OWNERSHIP");
  return manages(on) && !is_whole_database && !has(control_of(on.itself().kind), on);
}

bool rights::sees(const guarded& seen, std::string_view type) const {
  if (is_administrator() || owns(seen)) return true;
  if (state_of("VIEW DEFINITION", seen) == permission_state::denied) return false;
  if (type == "SP" && has("ALTER ANY SECURITY POLICY", {seen.database})) return true;
  const auto has_any = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(names, [&](std::string_view name) { return has_on_some_column(name, seen); });
  };
  return (type == "P" || type == "FN" ? has_any({"EXECUTE"})
                                      : has_any({"SELECT", "INSERT", "UPDATE", "DELETE", "REFERENCES"})) ||
         has_any({"VIEW DEFINITION", "ALTER", "TAKE OWNERSHIP"});
}

bool rights::sees(const principal& other, const database_entry* within) const {
  const guarded seen{.database = within, .holder = &other};
  return other.is_built_in() || memberships(within).contains(other.id) || has("VIEW DEFINITION", seen) ||
         has("ALTER", seen) || has("IMPERSONATE", seen);
}

bool rights::is_own(const std::string& login_name, std::int64_t time) const {
  return login_name == name() && (login_ == nullptr || time >= login_->created);
}

bool rights::sees(const database_entry& database) const {
  return user_in(database) != nullptr || has("VIEW ANY DATABASE");
}

snapshot rights::part_of_catalog(bool only_readable) const {
  snapshot part = view_;
  for (const auto& [key, whole] : view_.databases) {
    if (!sees(whole)) {
      part.databases.erase(key);
      continue;
    }
    for (const auto& each : objects_of(whole)) {
      const guarded on{&whole, each.schema, each.id};
      schema_entry& holder = part.databases.at(key).schemas.at(name_key(each.schema->name));
      const bool is_readable =
          only_readable && (each.table != nullptr ? may_see_all(on, each.table->definition)
                                                  : has_on_every_column("SELECT", on));
      if (only_readable ? is_readable : sees(on, each.type)) {
        if (each.table != nullptr && is_kept_from_rows(on))
          holder.tables.replace(each.id, as_known(on, *holder.tables.with_id(each.id)));
        continue;
      }
      holder.tables.erase(each.id);
      holder.views.erase(each.id);
    }
    drop_telling_storage(whole, part);
  }
  return part;
}

void rights::drop_telling_storage(const database_entry& whole, snapshot& part) const {
  const auto is_whole = [&](object_id table) {
    return table_with_id(part, table) == table_with_id(view_, table);
  };
  for (const auto& [id, rule] : whole.rules->objects) {
    if (!rule.materialized ||
        (holders_of(part, id).first != nullptr && std::ranges::all_of(rule.materialized->tables, is_whole)))
      continue;
    for (auto& [key, schema] : part.databases.at(name_key(whole.name)).schemas)
      schema.tables.erase(rule.materialized->storage);
  }
}

}  // namespace sixty::schema
