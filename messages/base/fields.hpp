#pragma once

#include <string_view>
#include <tuple>

namespace sixty {

/// The macros below reach it through a template parameter, so only a file that packs a record makes its
/// tuple.
struct member_references {
  template <class... Member>
  static auto to(Member&... members) {
    return std::tie(members...);
  }
};

}  // namespace sixty

/// Names the members that cross the wire, without tying the header to MessagePack.
#define SIXTY_FIELDS(...)                                       \
  static constexpr std::string_view field_names = #__VA_ARGS__; \
  template <class References = ::sixty::member_references>      \
  auto fields() {                                               \
    return References::to(__VA_ARGS__);                         \
  }                                                             \
  template <class References = ::sixty::member_references>      \
  auto fields() const {                                         \
    return References::to(__VA_ARGS__);                         \
  }

/// Names the record's other members. They cross the bus too, but clients' messages and stored records lack
/// them.
#define SIXTY_BUS_FIELDS(...)                              \
  template <class References = ::sixty::member_references> \
  auto bus_fields() {                                      \
    return References::to(__VA_ARGS__);                    \
  }                                                        \
  template <class References = ::sixty::member_references> \
  auto bus_fields() const {                                \
    return References::to(__VA_ARGS__);                    \
  }
