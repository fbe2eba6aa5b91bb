#pragma once

#include "actors/lib/store/object_store.hpp"

namespace sixty {

/// What the control node that leads writes to the store every second, so that others can find it and tell
/// that it lives. Safety never rests on it.
struct leader_note {
  /// The number of its takeover in the log. A note with a lower one is a late one of an earlier leader.
  std::uint64_t term = 0;
  std::uint64_t incarnation = 0;
  std::uint64_t beat = 0;
  /// Its data folder on its machine. Whoever has that folder's lock knows that it is dead.
  std::string seat;
  std::string bus_endpoint;
  /// It has stopped, and answers no one.
  bool has_left = false;
  SIXTY_FIELDS(term, incarnation, beat, seat, bus_endpoint, has_left)

  bool operator==(const leader_note&) const = default;

  static std::optional<leader_note> read(storage::object_store& store);
  void write(storage::object_store& store) const;
};

}  // namespace sixty
