#pragma once

#include <optional>
#include <string>
#include <variant>

#include "messages/base/fields.hpp"
#include "messages/catalog/access.hpp"

// The ways in which a commit can change a server's or a database's access rules.
namespace sixty::rule_edit {

struct add_principal {
  principal made;
  SIXTY_FIELDS(made)
};

/// What is unset or empty stays as it is.
struct alter_principal {
  principal_id id = 0;
  std::optional<std::string> name;
  std::optional<principal_id> login;
  std::optional<std::string> home;
  std::optional<bool> is_disabled;
  std::string password_hash;
  std::int64_t modified = 0;
  SIXTY_FIELDS(id, name, login, home, is_disabled, password_hash, modified)
};

struct drop_principal {
  principal_id id = 0;
  SIXTY_FIELDS(id)
};

struct set_membership {
  principal_id role = 0;
  principal_id member = 0;
  bool is_member = true;
  SIXTY_FIELDS(role, member, is_member)
};

/// A GRANT, a DENY or a REVOKE.
struct set_permission {
  permission_entry entry;
  principal_id grantee = 0;
  bool cascades = false;
  /// It takes only the right to grant it.
  bool keeps_grant = false;
  /// Someone who has only the grant option neither lifts a DENY nor takes what others gave.
  bool is_by_controller = true;
  SIXTY_FIELDS(entry, grantee, cascades, keeps_grant, is_by_controller)
};

struct give_securable {
  securable owned;
  principal_id owner = 0;
  SIXTY_FIELDS(owned, owner)
};

/// Takes away its owner, and all permissions on it.
struct forget_securable {
  securable gone;
  SIXTY_FIELDS(gone)
};

/// Makes that login the database's dbo.
struct give_database {
  principal_id login = 0;
  SIXTY_FIELDS(login)
};

struct add_group {
  workload_group made;
  SIXTY_FIELDS(made)
};

struct alter_group {
  workload_group made;
  SIXTY_FIELDS(made)
};

struct drop_group {
  std::string name;
  SIXTY_FIELDS(name)
};

struct add_classifier {
  workload_classifier made;
  SIXTY_FIELDS(made)
};

struct drop_classifier {
  std::string name;
  SIXTY_FIELDS(name)
};

struct replace_settings {
  stored_settings settings;
  SIXTY_FIELDS(settings)
};

/// What is unset stays as it is.
struct set_switches {
  std::optional<bool> is_strict;
  std::optional<bool> caches_results;
  std::optional<bool> has_query_store;
  SIXTY_FIELDS(is_strict, caches_results, has_query_store)
};

/// Fails unless the object's rule is still `old`.
struct replace_rule {
  object_id id = 0;
  std::optional<object_rule> old;
  std::optional<object_rule> made;
  SIXTY_FIELDS(id, old, made)
};

/// Fails unless the database's master key is still `old`, and its credentials those that the key was made
/// for.
struct replace_key {
  std::optional<master_key> old;
  std::optional<master_key> made;
  std::map<std::string, scoped_credential> old_credentials;
  std::map<std::string, scoped_credential> credentials;
  SIXTY_FIELDS(old, made, old_credentials, credentials)
};

using external_entry = std::variant<scoped_credential, data_source, external_format>;

/// Adds it, or else replaces the one that has its id.
struct put_external {
  external_entry made;
  bool is_new = true;
  /// The master key that sealed its secret, if it has one.
  object_id key = 0;
  SIXTY_FIELDS(made, is_new, key)
};

struct drop_external {
  object_id id = 0;
  SIXTY_FIELDS(id)
};

using any = std::variant<add_principal, alter_principal, drop_principal, set_membership, set_permission,
                         give_securable, forget_securable, give_database, add_group, alter_group, drop_group,
                         add_classifier, drop_classifier, replace_settings, set_switches, replace_rule,
                         replace_key, put_external, drop_external>;

}  // namespace sixty::rule_edit
