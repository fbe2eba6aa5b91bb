#include "actors/control/lock_table.hpp"

#include <algorithm>

namespace sixty {
namespace {

bool conflicts(const lock_set& locks, object_id table, lock_mode mode) {
  const auto other = locks.find(table);
  return other != locks.end() && !schema::go_together(mode, other->second);
}

}  // namespace

std::set<std::uint64_t> lock_table::blockers_of(std::uint64_t session) const {
  std::set<std::uint64_t> blockers;
  const auto own = std::ranges::find(waiting_, session, &waiter::session);
  if (own == waiting_.end()) return blockers;
  for (const auto& [table, mode] : own->wanted) {
    for (const auto& [holder, locks] : held_) {
      if (holder != session && conflicts(locks, table, mode)) blockers.insert(holder);
    }
    // One that has the table already goes first, since those in the queue may be waiting for it.
    if (held_.contains(session) && held_.at(session).contains(table)) continue;
    for (auto earlier = waiting_.begin(); earlier != own; ++earlier) {
      if (conflicts(earlier->wanted, table, mode)) blockers.insert(earlier->session);
    }
  }
  return blockers;
}

bool lock_table::is_deadlocked(std::uint64_t session) const {
  std::set<std::uint64_t> seen;
  for (auto reached = blockers_of(session); !reached.empty();) {
    const std::uint64_t next = reached.extract(reached.begin()).value();
    if (seen.insert(next).second) reached.merge(blockers_of(next));
  }
  return seen.contains(session);
}

std::vector<std::uint64_t> lock_table::grant() {
  std::vector<std::uint64_t> granted;
  for (auto next = waiting_.begin(); next != waiting_.end();) {
    if (!blockers_of(next->session).empty()) {
      ++next;
      continue;
    }
    for (const auto& [table, mode] : next->wanted) schema::add_lock(held_[next->session], table, mode);
    granted.push_back(next->session);
    next = waiting_.erase(next);
  }
  return granted;
}

void lock_table::withdraw(std::uint64_t session) {
  std::erase_if(waiting_, [&](const waiter& each) { return each.session == session; });
}

}  // namespace sixty
