#pragma once

#include "actors/lib/schema/held_rows.hpp"
#include "messages/catalog/changes.hpp"
#include "messages/catalog/snapshot.hpp"

namespace sixty::schema {

/// What a session has that others cannot see: its uncommitted changes, and its temporary tables.
///
/// A statement sees the latest commit with those changes applied to it. The session's locks keep other
/// commits from contradicting them. Outside BEGIN and COMMIT, the changes are those of one statement.
class transaction {
 public:
  /// The numbers are XACT_STATE's. Only a rollback ends the last two, and the end of the batch brings the
  /// first.
  enum class health : std::int8_t { sound = 1, uncommittable = -1, doomed = -2 };

  /// Throws, and gives the changes up, if a commit has made them impossible.
  void catch_up(snapshot_ptr latest);
  const snapshot_ptr& view() const { return view_; }
  /// All of them or, if it throws, none.
  void add(change_list changes);
  /// The tables that its commit would change.
  std::set<object_id> changed_tables() const;
  /// Drops its table variables. No rollback undoes a change to one of those.
  void forget_variables();

  /// Keeps rows that it has inserted, which its view lacks until they have been written. It must be open.
  void hold(const table_ptr& table, bool generates_identities, const batch& rows);
  /// Those to write next. Null if it has none.
  held_rows* held() { return held_.empty() ? nullptr : &held_.front(); }
  std::size_t held_bytes() const;
  /// Adds the changes that have written `held()`, in their place.
  void replace_held(change_list changes);

  /// What the catalog counts a write's identity values under: its table's id, unless a restart is not yet
  /// committed.
  object_id identity_counter(object_id table, const change_list& with_write) const;

  std::uint32_t depth() const { return depth_; }
  int state() const { return depth_ == 0 ? 0 : static_cast<int>(health_); }
  bool needs_locks() const { return depth_ > 0 && !is_abandoned_; }
  /// Throws unless it can still commit.
  void check_sound() const;

  void begin(std::string name);
  /// One level.
  void leave();
  void save(std::string name) { savepoints_.emplace_back(std::move(name), changes_.size()); }
  /// To the savepoint with that name, or else wholly.
  void roll_back(const std::string& name = {});
  /// Of one that is open.
  void worsen(health now);
  /// Drops the changes and the claim to locks at once. It stays open, so that a ROLLBACK finds it.
  void abandon();

  /// What the catalog has to commit. Their files are its to delete from now on, whatever becomes of the
  /// commit.
  change_list take_durable();
  void committed();

  std::vector<segment_file> held_files() const;
  /// Those that it wrote, and that nothing can reach any longer.
  std::vector<segment_file> take_dead_files();

 private:
  std::shared_ptr<snapshot> with_temporaries(const snapshot& shared) const;
  void reset();
  void change_variables(const change_list& changes);

  snapshot_ptr latest_;
  /// Null if it has to be worked out again.
  snapshot_ptr view_;
  change_list changes_;
  /// They are all later than the last savepoint.
  std::vector<held_rows> held_;
  /// As of the last commit. Unset while there are none.
  std::optional<database_entry> temporaries_;
  std::set<object_id> variables_;
  std::map<std::string, segment_file> files_;
  bool may_have_dead_files_ = false;
  std::uint32_t depth_ = 0;
  std::string name_;
  health health_ = health::sound;
  bool is_abandoned_ = false;
  /// Each with the number of changes before it.
  std::vector<std::pair<std::string, std::size_t>> savepoints_;
};

}  // namespace sixty::schema
