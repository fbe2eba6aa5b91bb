#include "messages/catalog/access.hpp"

#include <algorithm>

#include "messages/base/error.hpp"

namespace sixty {
namespace {

/// A gap in `roles` is an id that SQL Server leaves out.
rules_ptr built_in(const std::vector<principal>& others, const std::vector<std::string>& roles) {
  access_rules rules;
  rules.principals[name_key("public")] = {public_role, "public", true};
  for (const auto& each : others) rules.principals[name_key(each.name)] = each;
  for (principal_id id = first_fixed_role; const auto& name : roles) {
    if (!name.empty()) rules.principals[name_key(name)] = {id, name, true};
    ++id;
  }
  for (principal_id id = first_fixed_role + 32; const auto& name : resource_classes) {
    rules.principals[name_key(name)] = {id++, name, true};
  }
  return std::make_shared<const access_rules>(std::move(rules));
}

rules_ptr database_rules(const std::vector<std::string>& more_roles) {
  std::vector<std::string> roles{
      "db_owner",          "db_accessadmin", "db_securityadmin", "db_ddladmin",       "",
      "db_backupoperator", "db_datareader",  "db_datawriter",    "db_denydatareader", "db_denydatawriter"};
  roles.insert(roles.end(), more_roles.begin(), more_roles.end());
  return built_in(
      {{.id = owner_id, .name = "dbo", .login = owner_id, .roles = {first_fixed_role}}, {guest_id, "guest"}},
      roles);
}

}  // namespace

const principal* access_rules::with_id(principal_id id) const { return entry_with_id(principals, id); }

principal& access_rules::to_change(principal_id id) {
  const principal* found = with_id(id);
  if (found == nullptr) {
    fail(errc::unknown_principal, "The login, user or role was dropped while this statement ran.");
  }
  return principals.at(name_key(found->name));
}

std::optional<principal_id> access_rules::owner_of(const securable& owned) const {
  for (const auto& [key, each] : principals) {
    if (std::ranges::count(each.owned, owned) > 0) return each.id;
  }
  return std::nullopt;
}

bool access_rules::mentions(const securable& gone) const {
  return owner_of(gone) || std::ranges::any_of(principals, [&](const auto& each) {
           return std::ranges::any_of(each.second.permissions, [&](const permission_entry& entry) {
             return entry.on.is_within(gone);
           });
         });
}

void access_rules::forget(const securable& gone) {
  for (auto& [key, each] : principals) {
    std::erase(each.owned, gone);
    std::erase_if(each.permissions, [&](const permission_entry& entry) { return entry.on.is_within(gone); });
  }
}

const rules_ptr& new_server_rules() {
  static const rules_ptr rules = built_in(
      {{.id = owner_id, .name = std::string(administrator), .roles = {first_fixed_role}}}, {"sysadmin"});
  return rules;
}

const rules_ptr& new_database_rules(bool is_master) {
  static const rules_ptr of_master = database_rules({"loginmanager", "dbmanager"});
  static const rules_ptr of_others = database_rules({});
  return is_master ? of_master : of_others;
}

}  // namespace sixty
