#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "messages/base/bytes.hpp"
#include "messages/base/error.hpp"

// The catalog's packed numbers: seven bits to a byte, lowest first.
namespace sixty {

inline void append_varint(std::vector<std::uint8_t>& out, uint128 number) {
  for (; number >= 0x80; number >>= 7) out.push_back(static_cast<std::uint8_t>(number | 0x80));
  out.push_back(static_cast<std::uint8_t>(number));
}

/// So that a small negative number is short too.
inline void append_signed_varint(std::vector<std::uint8_t>& out, int128 number) {
  append_varint(out, static_cast<uint128>(number) << 1 ^ static_cast<uint128>(number >> 127));
}

/// Throws if it is asked for more than it has.
struct varint_reader {
  std::span<const std::uint8_t> rest;

  std::span<const std::uint8_t> take(std::size_t size) {
    if (size > rest.size()) fail(errc::bad_data_folder, "The catalog is damaged: a record is cut short.");
    return std::exchange(rest, rest.subspan(size)).first(size);
  }

  template <class T = std::uint64_t>
  T next() {
    T number = 0;
    for (unsigned shift = 0; shift < 8 * sizeof(T); shift += 7) {
      const std::uint8_t byte = take(1)[0];
      number |= static_cast<T>(byte & 0x7F) << shift;
      if (byte < 0x80) break;
    }
    return number;
  }

  int128 next_signed() {
    const auto number = next<uint128>();
    return static_cast<int128>(number >> 1 ^ -(number & 1));
  }
};

}  // namespace sixty
