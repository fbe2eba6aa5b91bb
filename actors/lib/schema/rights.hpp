#pragma once

#include <functional>
#include <set>

#include "messages/catalog/snapshot.hpp"

namespace sixty::schema {

/// Whom a statement runs as.
struct identity {
  principal_id login = owner_id;
  /// Set by EXECUTE AS USER, which leaves only that user's rights, in that database.
  object_id database = 0;
  principal_id user = 0;

  bool operator==(const identity&) const = default;
};

/// A securable with all that holds it. With nothing set, it is the server.
struct guarded {
  const database_entry* database = nullptr;
  const schema_entry* schema = nullptr;
  object_id object = 0;
  const principal* holder = nullptr;

  securable itself() const;
  guarded parent() const;
};

/// The roles that a principal is in, directly or not, with itself and public.
std::set<principal_id> memberships_of(const principal& member, const access_rules& rules);
principal_id owner_of(const guarded& owned);

/// What an identity may do as of one snapshot. Every door's check ends here.
///
/// A permission is held if it, or one that includes it, is granted to the identity or a role of its, and none
/// of those is denied. An owner cannot be denied.
class rights {
 public:
  rights(const snapshot& view, identity who);

  const identity& who() const { return who_; }
  /// Null once it has been dropped, and for a user that has none.
  const principal* login() const { return login_; }
  /// What its requests are recorded under. No login can have the name that a user without one gets.
  std::string name() const;
  bool is_administrator() const { return who_ == identity(); }
  /// Null if it cannot enter the database.
  const principal* user_in(const database_entry& database) const { return standing_in(&database).self; }
  /// In a database or, given none, on the server.
  const std::set<principal_id>& memberships(const database_entry* database) const {
    return standing_in(database).ids;
  }

  bool has(std::string_view permission, const guarded& on = {}) const;
  /// `column` is as a securable has it. A GRANT on a column outweighs a DENY on its table.
  bool has_on_column(std::string_view permission, const guarded& on, const std::string& column) const;
  /// The strongest and the weakest of what is granted or denied on single columns of an object. Both are
  /// `none` if nothing is.
  std::pair<permission_state, permission_state> states_of_columns(std::string_view permission,
                                                                  const guarded& on) const;
  bool has_on_some_column(std::string_view permission, const guarded& on) const;
  bool has_on_every_column(std::string_view permission, const guarded& on) const;
  /// Whether a policy filters the table, and the identity is not one that could do away with that.
  bool is_kept_from_rows(const guarded& table) const;
  /// Whether it may know of every value that the table has, as statistics do.
  bool may_see_all(const guarded& on, const table_definition& table) const;
  /// The table with no rows, if it may not know how many there are.
  table_ptr as_known(const guarded& on, const table_ptr& table) const;
  /// Whether it may deny, and undo what others have granted.
  bool manages(const guarded& on) const;
  bool may_grant(std::string_view permission, const guarded& on, const std::string& column = {}) const;
  /// Whether it may know that the object exists. `type` is as sys.objects has it.
  bool sees(const guarded& object, std::string_view type) const;
  bool sees(const database_entry& database) const;
  bool sees(const principal& other, const database_entry* database) const;
  /// Whether it may know of something that a login did at that time.
  bool is_own(const std::string& login_name, std::int64_t time) const;
  /// Only the databases and objects that it sees or, with `only_readable`, that it may read all of.
  snapshot part_of_catalog(bool only_readable = false) const;

 private:
  struct standing {
    const principal* self = nullptr;
    std::set<principal_id> ids;
    std::map<std::pair<securable, std::string>, permission_state> states;
    std::set<securable> owned;

    void add(const std::vector<permission_entry>& entries);
    void gather(const access_rules& rules, const securable& whole);
  };

  /// Takes out the storage of each materialized view that `part` lacks, or whose tables it does not have
  /// whole.
  void drop_telling_storage(const database_entry& whole, snapshot& part) const;

  const standing& standing_in(const database_entry* database) const;
  standing enter(const database_entry& database) const;
  bool owns(const guarded& on) const;
  permission_state state_of(std::string_view permission, const guarded& on) const;

  const snapshot& view_;
  identity who_;
  const principal* login_ = nullptr;
  mutable std::map<object_id, standing> standings_;
};

}  // namespace sixty::schema
