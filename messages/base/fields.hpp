#pragma once

#include <string_view>
#include <tuple>

/// Names the members that cross the wire, without tying the header to MessagePack.
/// A message without it can only be passed within one process.
#define SIXTY_FIELDS(...)                                       \
  static constexpr std::string_view field_names = #__VA_ARGS__; \
  auto fields() { return std::tie(__VA_ARGS__); }               \
  auto fields() const { return std::tie(__VA_ARGS__); }
