#pragma once

#include <string>

#include "messages/base/bytes.hpp"
#include "messages/base/fields.hpp"
#include "messages/types/sql_type.hpp"

namespace sixty {

inline constexpr std::uint64_t max_value_size = 64 * mebibyte;

/// One value. Its type is kept elsewhere, and that type's layout says which member holds it.
struct value {
  bool null = true;
  int128 exact = 0;
  double real = 0;
  std::string bytes;

  static value of_exact(int128 exact) { return {.null = false, .exact = exact}; }
  static value of_real(double real) { return {.null = false, .real = real}; }
  static value of_bytes(std::string bytes) { return {.null = false, .bytes = std::move(bytes)}; }
  bool operator==(const value&) const = default;
  SIXTY_FIELDS(null, exact, real, bytes)
};

/// Calls `visit` with a zero of the C++ type behind a layout other than `bytes`.
template <class Visitor>
decltype(auto) with_element_type(layout held, Visitor&& visit) {
  switch (held) {
    case layout::u8: return visit(std::uint8_t{});
    case layout::i16: return visit(std::int16_t{});
    case layout::i32: return visit(std::int32_t{});
    case layout::i64: return visit(std::int64_t{});
    case layout::f32: return visit(float{});
    case layout::f64: return visit(double{});
    default: return visit(int128{});
  }
}

/// Reads element `index` of an array of a fixed layout.
inline void load_value(layout held, const void* array, std::size_t index, value& out) {
  with_element_type(held, [&]<class T>(T) {
    if constexpr (std::is_floating_point_v<T>) {
      out.real = load<T>(array, index);
    } else {
      out.exact = load<T>(array, index);
    }
  });
}

inline void store_value(layout held, void* array, std::size_t index, const value& given) {
  with_element_type(held, [&]<class T>(T) {
    store(array, index,
          std::is_floating_point_v<T> ? static_cast<T>(given.real) : static_cast<T>(given.exact));
  });
}

}  // namespace sixty
