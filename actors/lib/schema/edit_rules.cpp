#include "actors/lib/schema/edit_rules.hpp"

#include <algorithm>

#include "actors/lib/schema/rights.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"

namespace sixty::schema {
namespace {

constexpr std::size_t most_groups = 8;
constexpr std::size_t most_classifiers = 100;

void make(access_rules& rules, const rule_edit::add_principal& wanted) {
  const principal& made = wanted.made;
  for (const auto& [key, other] : rules.principals) {
    if (made.login != 0 && other.login == made.login) {
      fail(errc::login_has_user, "The login already has the user '{}' in this database.", other.name);
    }
  }
  if (!rules.principals.emplace(name_key(made.name), made).second) {
    fail(made.password_hash.empty() ? errc::principal_exists : errc::login_exists,
         "There is already a login, user or role named '{}'.", made.name);
  }
}

void make(access_rules& rules, const rule_edit::alter_principal& wanted) {
  principal old = rules.to_change(wanted.id);
  rules.principals.erase(name_key(old.name));
  make(rules, rule_edit::add_principal{altered(std::move(old), wanted)});
}

void make(access_rules& rules, const rule_edit::drop_principal& wanted) {
  const principal dropped = rules.to_change(wanted.id);
  const securable itself{securable_kind::principal, wanted.id};
  if (std::ranges::any_of(dropped.owned, [&](const securable& each) { return each != itself; })) {
    fail(errc::principal_in_use,
         "'{}' owns a schema, an object or a role. Give that to another with ALTER AUTHORIZATION first.",
         dropped.name);
  }
  for (const auto& [key, each] : rules.principals) {
    if (std::ranges::count(each.roles, wanted.id) > 0) {
      fail(errc::role_has_members, "The role '{}' has members. Drop them from it first.", dropped.name);
    }
  }
  for (const auto& [key, each] : rules.classifiers) {
    if (each.member == wanted.id) {
      fail(errc::principal_in_use, "The classifier '{}' names '{}'. Drop that first.", each.name,
           dropped.name);
    }
  }
  rules.forget(itself);
  rules.principals.erase(name_key(dropped.name));
}

void make(access_rules& rules, const rule_edit::set_membership& wanted) {
  if (wanted.is_member && memberships_of(rules.to_change(wanted.role), rules).contains(wanted.member)) {
    fail(errc::principal_in_use, "A role cannot be a member of itself, even through others.");
  }
  auto& roles = rules.to_change(wanted.member).roles;
  std::erase(roles, wanted.role);
  if (wanted.is_member) roles.push_back(wanted.role);
}

bool is_same_permission(const permission_entry& left, const permission_entry& right) {
  return left.on == right.on && left.name == right.name;
}

/// What `from` has passed on.
void take_back(access_rules& rules, const rule_edit::set_permission& wanted, principal_id from) {
  const auto is_from = [&](const permission_entry& held) {
    return is_same_permission(held, wanted.entry) && held.grantor == from &&
           held.state != permission_state::denied;
  };
  for (auto& [key, each] : rules.principals) {
    if (each.id != wanted.grantee && std::erase_if(each.permissions, is_from) > 0) {
      take_back(rules, wanted, each.id);
    }
  }
}

void make(access_rules& rules, const rule_edit::set_permission& wanted) {
  const permission_entry& entry = wanted.entry;
  auto& held = rules.to_change(wanted.grantee).permissions;
  // As in SQL Server, what is said of a whole table takes the place of what was said of its columns.
  if (entry.on.column.empty() && wanted.is_by_controller && !wanted.keeps_grant) {
    std::erase_if(held, [&](const permission_entry& each) {
      return each.name == entry.name && each.on.is_within(entry.on) && !each.on.column.empty();
    });
  }
  const auto old = std::ranges::find_if(
      held, [&](const permission_entry& each) { return is_same_permission(each, entry); });
  const permission_entry before =
      old != held.end() ? *old : permission_entry{.state = permission_state::none, .grantor = entry.grantor};
  const bool takes = entry.state == permission_state::none || entry.state == permission_state::denied;
  const bool has_as_much = before.state == entry.state || before.state == permission_state::grantable;
  if (!takes && has_as_much) return;
  if (!wanted.is_by_controller &&
      (before.state == permission_state::denied || (takes && before.grantor != entry.grantor))) {
    fail(errc::database_permission_denied,
         "Another principal set that permission. Changing it needs CONTROL.");
  }
  if (takes && before.state == permission_state::grantable && !wanted.cascades) {
    fail(errc::needs_cascade,
         "To revoke or deny a permission that was granted WITH GRANT OPTION, add CASCADE.");
  }
  if (wanted.keeps_grant && before.state != permission_state::grantable) return;
  if (old != held.end()) held.erase(old);
  if (wanted.keeps_grant) held.emplace_back(before).state = permission_state::granted;
  if (entry.state != permission_state::none) held.push_back(entry);
  if (takes && wanted.cascades) take_back(rules, wanted, wanted.grantee);
}

void make(access_rules& rules, const rule_edit::give_securable& wanted) {
  if (wanted.owner != owner_id || wanted.owned.kind == securable_kind::object) {
    rules.to_change(wanted.owner).owned.push_back(wanted.owned);
  }
}

void make(access_rules& rules, const rule_edit::forget_securable& wanted) { rules.forget(wanted.gone); }

void make(access_rules& rules, const rule_edit::give_database& wanted) {
  rules.to_change(owner_id).login = wanted.login;
}

template <class Entry>
void add(std::map<std::string, Entry>& entries, const Entry& made, std::size_t most, std::string_view kind) {
  if (!entries.emplace(name_key(made.name), made).second) {
    fail(errc::object_exists, "There is already a workload {} named '{}'.", kind, made.name);
  }
  if (entries.size() > most) {
    fail(errc::bad_workload, "A database has {} at most.", counted(most, fmt::format("workload {}", kind)));
  }
}

void make(access_rules& rules, const rule_edit::add_group& wanted) {
  add(rules.groups, wanted.made, most_groups, "group");
}

void make(access_rules& rules, const rule_edit::alter_group& wanted) {
  rules.groups[name_key(wanted.made.name)] = wanted.made;
}

void make(access_rules& rules, const rule_edit::drop_group& wanted) {
  for (const auto& [key, each] : rules.classifiers) {
    if (same_name(each.group, wanted.name)) {
      fail(errc::bad_workload, "The classifier '{}' uses the group. Drop that first.", each.name);
    }
  }
  rules.groups.erase(name_key(wanted.name));
}

void make(access_rules& rules, const rule_edit::add_classifier& wanted) {
  const std::string& group = wanted.made.group;
  if (!is_resource_class(group) && find_named(rules.groups, group) == nullptr) {
    fail(errc::bad_workload, "There is no workload group '{}'.", group);
  }
  add(rules.classifiers, wanted.made, most_classifiers, "classifier");
}

void make(access_rules& rules, const rule_edit::drop_classifier& wanted) {
  if (rules.classifiers.erase(name_key(wanted.name)) == 0) {
    fail(errc::nothing_to_drop, "There is no workload classifier '{}'.", wanted.name);
  }
}

void make(access_rules& rules, const rule_edit::replace_settings& wanted) {
  rules.settings = wanted.settings;
}

void make(access_rules& rules, const rule_edit::set_switches& wanted) {
  stored_settings& settings = rules.settings;
  if (wanted.is_strict) settings.is_strict = wanted.is_strict;
  settings.caches_results = wanted.caches_results.value_or(settings.caches_results);
  settings.has_query_store = wanted.has_query_store.value_or(settings.has_query_store);
}

void make(access_rules& rules, const rule_edit::replace_rule& wanted) {
  const object_rule* old = rules.rule_of(wanted.id);
  if ((old != nullptr ? std::optional(*old) : std::nullopt) != wanted.old) {
    fail(errc::table_changed, "Another statement changed the object while this one ran. Run it again.");
  }
  rules.objects.erase(wanted.id);
  if (wanted.made) rules.objects[wanted.id] = *wanted.made;
}

[[noreturn]] void fail_overtaken() {
  fail(errc::bad_external,
       "Another statement changed the master key, a credential or a data source while this one ran. Run it "
       "again.");
}

void make(access_rules& rules, const rule_edit::replace_key& wanted) {
  if (rules.key != wanted.old || rules.credentials != wanted.old_credentials) fail_overtaken();
  rules.key = wanted.made;
  rules.credentials = wanted.credentials;
}

template <class Entry>
void put(std::map<std::string, Entry>& entries, const Entry& made, bool is_new, std::string_view kind) {
  if (is_new && entries.contains(name_key(made.name)))
    fail(errc::object_exists, "There is already {} named '{}'.", kind, made.name);
  if (!is_new && entry_with_id(entries, made.id) == nullptr) fail_overtaken();
  entries[name_key(made.name)] = made;
}

void make(access_rules& rules, const rule_edit::put_external& wanted) {
  if (wanted.key != 0 && wanted.key != rules.key.value_or(master_key()).id) fail_overtaken();
  if (const auto* source = std::get_if<data_source>(&wanted.made)) {
    if (source->credential != 0 && entry_with_id(rules.credentials, source->credential) == nullptr)
      fail_overtaken();
    put(rules.sources, *source, wanted.is_new, "an external data source");
  } else if (const auto* format = std::get_if<external_format>(&wanted.made)) {
    put(rules.formats, *format, wanted.is_new, "an external file format");
  } else {
    put(rules.credentials, std::get<scoped_credential>(wanted.made), wanted.is_new, "a credential");
  }
}

void make(access_rules& rules, const rule_edit::drop_external& wanted) {
  for (const auto& [key, each] : rules.sources) {
    if (each.credential == wanted.id)
      fail(errc::bad_external, "The external data source '{}' uses the credential. Drop that first.",
           each.name);
  }
  const auto is_it = [&](const auto& each) { return each.second.id == wanted.id; };
  std::erase_if(rules.credentials, is_it);
  std::erase_if(rules.sources, is_it);
  std::erase_if(rules.formats, is_it);
}

}  // namespace

void edit_rules(access_rules& rules, const rule_edit::any& edit) {
  std::visit([&](const auto& wanted) { make(rules, wanted); }, edit);
}

principal altered(principal old, const rule_edit::alter_principal& wanted) {
  old.name = wanted.name.value_or(old.name);
  old.login = wanted.login.value_or(old.login);
  old.home = wanted.home.value_or(old.home);
  old.is_disabled = wanted.is_disabled.value_or(old.is_disabled);
  if (!wanted.password_hash.empty()) old.password_hash = wanted.password_hash;
  old.modified = wanted.modified;
  return old;
}

bool is_resource_class(const std::string& name) {
  return std::ranges::count(resource_classes, ascii_lower(name)) > 0;
}

}  // namespace sixty::schema
