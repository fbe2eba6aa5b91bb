#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "messages/base/fields.hpp"
#include "messages/catalog/external.hpp"
#include "messages/catalog/object_rules.hpp"
#include "messages/catalog/schema.hpp"

// Who may do what, and with how much. The fields' names and the enums' numbers are a stored format: one can
// be added, and none changed.
namespace sixty {

/// Built-in principals have SQL Server's ids. Those of others are never used twice.
using principal_id = std::int64_t;
inline constexpr principal_id public_role = 0;
/// sa among logins, and dbo among a database's users.
inline constexpr principal_id owner_id = 1;
inline constexpr principal_id guest_id = 2;
inline constexpr principal_id first_fixed_role = 16384;
inline constexpr principal_id end_of_fixed_roles = first_fixed_role + 64;

enum class securable_kind : std::uint8_t { server, database, schema, object, principal };

struct securable {
  securable_kind kind = securable_kind::server;
  /// 0 for the server, and for a database within its own rules.
  std::int64_t id = 0;
  /// Set for one column of an object: to its stored_name in a table, and to its name_key in a view.
  std::string column;

  /// Whether it is that, or one of that's columns.
  bool is_within(const securable& whole) const { return kind == whole.kind && id == whole.id; }
  auto operator<=>(const securable&) const = default;
  SIXTY_FIELDS(kind, id, column)
};

/// Each outweighs those before it.
enum class permission_state : std::uint8_t { none, granted, grantable, denied };

struct permission_entry {
  securable on;
  std::string name;
  permission_state state = permission_state::granted;
  principal_id grantor = owner_id;

  bool operator==(const permission_entry&) const = default;
  SIXTY_FIELDS(on, name, state, grantor)
};

/// A login, a user or a role.
struct principal {
  principal_id id = 0;
  std::string name;
  bool is_role = false;
  /// A user's, or 0 for none.
  principal_id login = 0;
  /// A user's default schema, or a login's default database. Empty for none of its own.
  std::string home;
  std::string password_hash;
  bool is_disabled = false;
  /// In UTC ticks.
  std::int64_t created = 0;
  std::int64_t modified = 0;
  std::vector<principal_id> roles;
  std::vector<permission_entry> permissions;
  /// What no one lists is dbo's or, for an object, its schema's owner's.
  std::vector<securable> owned;

  bool is_fixed_role() const { return id >= first_fixed_role && id < end_of_fixed_roles; }
  bool is_built_in() const { return id <= guest_id || is_fixed_role(); }
  bool operator==(const principal&) const = default;
  SIXTY_FIELDS(id, name, is_role, login, home, password_hash, is_disabled, created, modified, roles,
               permissions, owned)
};

enum class importance : std::uint8_t { low, below_normal, normal, above_normal, high };
inline const std::vector<std::string> importance_names{"low", "below_normal", "normal", "above_normal",
                                                       "high"};

/// Each is a role and a workload group. Of several that a user has, the last counts.
inline const std::vector<std::string> resource_classes{"staticrc10", "staticrc20", "staticrc30", "staticrc40",
                                                       "staticrc50", "staticrc60", "staticrc70", "staticrc80",
                                                       "smallrc",    "mediumrc",   "largerc",    "xlargerc"};

/// Its figures are percentages of the warehouse.
struct workload_group {
  object_id id = 0;
  std::string name;
  double reserved = 0;
  double cap = 100;
  double least_grant = 0;
  double most_grant = 0;
  importance rank = importance::normal;
  std::int64_t timeout_seconds = 0;
  std::int64_t created = 0;

  bool operator==(const workload_group&) const = default;
  SIXTY_FIELDS(id, name, reserved, cap, least_grant, most_grant, rank, timeout_seconds, created)
};

/// What is empty matches anything.
struct workload_classifier {
  object_id id = 0;
  std::string name;
  std::string group;
  principal_id member = 0;
  std::string label;
  std::string context;
  /// HH:MM, in UTC.
  std::string start_time;
  std::string end_time;
  std::optional<importance> rank;
  std::int64_t created = 0;

  bool operator==(const workload_classifier&) const = default;
  SIXTY_FIELDS(id, name, group, member, label, context, start_time, end_time, rank, created)
};

struct stored_settings {
  /// A database's SYNAPSE_STRICT, if it has been set.
  std::optional<bool> is_strict;
  /// The server's scale, which holds while the topology has the number of nodes that it had then.
  std::string service_level;
  std::uint32_t nodes = 0;
  std::uint32_t configured_nodes = 0;
  /// A database's RESULT_SET_CACHING and QUERY_STORE.
  bool caches_results = false;
  bool has_query_store = true;

  bool operator==(const stored_settings&) const = default;
  SIXTY_FIELDS(is_strict, service_level, nodes, configured_nodes, caches_results, has_query_store)
};

/// The server's, or one database's. The maps are keyed by name_key.
struct access_rules {
  std::map<std::string, principal> principals;
  std::map<std::string, workload_group> groups;
  std::map<std::string, workload_classifier> classifiers;
  stored_settings settings;
  std::optional<master_key> key;
  std::map<std::string, scoped_credential> credentials;
  std::map<std::string, data_source> sources;
  std::map<std::string, external_format> formats;
  std::map<object_id, object_rule> objects;

  /// Null if there is none.
  const principal* with_id(principal_id id) const;
  /// The same, for a change. Throws if another commit has dropped it.
  principal& to_change(principal_id id);
  /// Unset if no one lists it.
  std::optional<principal_id> owner_of(const securable& owned) const;
  /// Null unless the object has one.
  const object_rule* rule_of(object_id id) const { return objects.contains(id) ? &objects.at(id) : nullptr; }
  bool mentions(const securable& gone) const;
  /// Its permissions and its owner.
  void forget(const securable& gone);
  SIXTY_FIELDS(principals, groups, classifiers, settings, key, credentials, sources, formats, objects)
};

/// Null if none of them has that id.
template <class Entry>
const Entry* entry_with_id(const std::map<std::string, Entry>& entries, object_id id) {
  for (const auto& [key, each] : entries) {
    if (each.id == id) return &each;
  }
  return nullptr;
}

using rules_ptr = std::shared_ptr<const access_rules>;

/// With only their built-in principals.
const rules_ptr& new_server_rules();
const rules_ptr& new_database_rules(bool is_master = false);

}  // namespace sixty
