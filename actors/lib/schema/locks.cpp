#include "actors/lib/schema/locks.hpp"

#include <algorithm>

namespace sixty::schema {
namespace {

/// The weakest mode that allows, and keeps out, all that either does.
lock_mode covering(lock_mode one, lock_mode other) {
  if (one == other) return one;
  const bool is_update = go_together(one, other);
  return is_update ? lock_mode::update : lock_mode::exclusive;
}

template <class... Kinds>
bool is_one_of(const change::any& made) {
  return (std::holds_alternative<Kinds>(made) || ...);
}

}  // namespace

bool go_together(lock_mode one, lock_mode other) {
  if (one == lock_mode::shared || other == lock_mode::shared) return one == other;
  if (one == lock_mode::exclusive || other == lock_mode::exclusive) return false;
  return one == lock_mode::append || other == lock_mode::append;
}

void add_lock(lock_set& locks, object_id table, lock_mode mode) {
  if (table <= 0) return;
  lock_mode& held = locks.try_emplace(table, mode).first->second;
  held = covering(held, mode);
}

lock_set with_locks(lock_set locks, const lock_set& more) {
  for (const auto& [table, mode] : more) add_lock(locks, table, mode);
  return locks;
}

bool covers(const lock_set& held, const lock_set& wanted) {
  return std::ranges::all_of(wanted, [&](const auto& each) {
    const auto found = held.find(each.first);
    return found != held.end() && covering(found->second, each.second) == found->second;
  });
}

lock_set locks_for(const change_list& changes) {
  lock_set locks;
  for (const auto& each : changes) {
    const bool only_adds =
        is_one_of<change::add_segments, change::record_load, change::set_statistics, change::drop_statistics>(
            each);
    add_lock(locks, change::table_of(each),
             only_adds                                                       ? lock_mode::append
             : is_one_of<change::delete_rows, change::remove_segments>(each) ? lock_mode::update
                                                                             : lock_mode::exclusive);
    if (const auto* move = std::get_if<change::move_segments>(&each)) {
      add_lock(locks, move->to, lock_mode::exclusive);
    }
  }
  // No one else can see a new table.
  for (const auto& each : changes) {
    if (is_one_of<change::create_table>(each)) locks.erase(change::table_of(each));
  }
  return locks;
}

}  // namespace sixty::schema
