#pragma once

#include "actors/lib/sql/parser/syntax.hpp"

// Statements on who may do what, and with how much.
namespace sixty::tsql {

enum class verb : std::uint8_t { create, alter, drop };

struct principal_statement {
  verb what = verb::create;
  /// LOGIN, USER or ROLE.
  std::string kind;
  identifier name;
  bool if_exists = false;
  std::optional<std::string> password;
  std::optional<std::string> old_password;
  /// A user's. Its text is empty for WITHOUT LOGIN.
  std::optional<identifier> login;
  /// The default schema or database.
  std::optional<std::string> home;
  std::optional<identifier> new_name;
  std::optional<identifier> owner;
  std::optional<bool> is_disabled;
};

struct membership_statement {
  identifier role;
  identifier member;
  bool adds = true;
  bool is_on_server = false;
};

struct securable_name {
  /// OBJECT, SCHEMA, DATABASE, ROLE, USER or LOGIN.
  std::string kind;
  dotted_name name;
};

struct permission_statement {
  enum class kind : std::uint8_t { grant, deny, revoke };

  kind what = kind::grant;
  /// In upper case.
  std::vector<identifier> permissions;
  /// One list for each of those, which is empty for the whole securable.
  std::vector<std::vector<identifier>> columns;
  /// Unset for the current database, or the server.
  std::optional<securable_name> on;
  std::vector<identifier> principals;
  /// WITH GRANT OPTION, or GRANT OPTION FOR.
  bool has_grant_option = false;
  bool cascades = false;
};

struct authorization_statement {
  securable_name on;
  /// Unset for SCHEMA OWNER.
  std::optional<identifier> owner;
};

/// EXECUTE AS or, with no name, REVERT.
struct impersonate_statement {
  std::optional<expression> name;
  bool is_login = false;
  bool may_revert = true;
};

struct policy_statement {
  struct predicate {
    verb what = verb::create;
    dotted_name table;
    /// Neither is set for a DROP.
    expression call;
    std::string arguments;
  };
  bool is_new = true;
  dotted_name name;
  std::vector<predicate> predicates;
  std::optional<bool> is_enabled;
  std::optional<bool> is_schema_bound;
};

struct workload_statement {
  verb what = verb::create;
  /// Or else a classifier.
  bool is_group = true;
  identifier name;
  option_list options;
};

struct master_key_statement {
  enum class kind : std::uint8_t { create, drop, open, close, regenerate, add_encryption, drop_encryption };

  kind what = kind::create;
  position where;
  /// An encryption with none is by the service master key.
  std::optional<std::string> password;
  /// It goes on though the old key cannot be opened, and so loses the secrets.
  bool is_forced = false;
};

/// Of a scoped credential, an external data source or an external file format.
struct external_statement {
  enum class kind : std::uint8_t { credential, source, format };

  verb what = verb::create;
  kind of = kind::credential;
  identifier name;
  bool if_exists = false;
  option_list options;
};

struct alter_database_statement {
  /// Unset for CURRENT.
  std::optional<identifier> name;
  /// SERVICE_OBJECTIVE, if that is what it changes.
  std::string option;
  identifier setting;
  std::map<std::string, bool> switches;
};

}  // namespace sixty::tsql
