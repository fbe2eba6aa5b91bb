#pragma once

#include <any>
#include <array>
#include <compare>
#include <cstdint>
#include <string_view>

#include "messages/base/fields.hpp"

namespace sixty {

enum class role : std::uint8_t {
  control,
  catalog,
  session,
  loader,
  dms,
  engine,
  distribution,
  monitor,
  client,
  cluster,
  mover,
  history,
  door
};
constexpr role last_value(role /*tag*/) { return role::door; }

constexpr std::string_view name_of(role kind) {
  constexpr std::array names{"control", "catalog", "session", "loader", "dms",     "engine", "distribution",
                             "monitor", "client",  "cluster", "mover",  "history", "door"};
  return names.at(static_cast<std::size_t>(kind));
}

/// Names an actor wherever it runs. Its interface says what the number is.
struct address {
  role kind = role::control;
  std::uint64_t number = 0;

  auto operator<=>(const address&) const = default;
  SIXTY_FIELDS(kind, number)
};

struct envelope {
  address to;
  /// The `message` variant of the role's interface.
  std::any body;
  /// The rows or text inside, which count against the receiver's mailbox.
  std::size_t bytes = 0;
};

}  // namespace sixty
