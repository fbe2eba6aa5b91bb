#include "actors/lib/functions/bit_builtins.hpp"

#include <algorithm>
#include <optional>
#include <string>

#include "actors/lib/values/convert.hpp"
#include "messages/base/error.hpp"

namespace sixty::functions {
namespace {

using call = const invocation&;

/// The first argument as bytes, of which the last has bit 0.
class bit_string {
 public:
  explicit bit_string(call c) { values::convert(c.given[0], c.types[0], any_binary, bits_); }

  std::int64_t size() const { return static_cast<std::int64_t>(8 * bits_.bytes.size()); }
  /// Those past either end are 0.
  bool get(std::int64_t i) const {
    return i >= 0 && i < size() && (bits_.bytes[byte_of(i)] >> i % 8 & 1) != 0;
  }

  void set(std::int64_t i, bool is_one) {
    char& byte = bits_.bytes[byte_of(i)];
    if (get(i) != is_one) byte = static_cast<char>(byte ^ 1 << i % 8);
  }

  std::int64_t checked(std::int64_t offset) const {
    if (offset < 0 || offset >= size()) {
      fail(errc::bad_bit_offset, "This value has no bit {}. It has {}, counted from 0.", offset, size());
    }
    return offset;
  }

  void give(call c) const { values::convert(bits_, any_binary, c.result, c.out); }

 private:
  static constexpr sql_type any_binary{type_id::varbinary, 0, 0, sql_type::max_length};

  std::size_t byte_of(std::int64_t i) const { return bits_.bytes.size() - 1 - i / 8; }

  value bits_;
};

void shift_left(call c, int128 places) {
  const bit_string given(c);
  bit_string shifted = given;
  const auto distance = static_cast<std::int64_t>(std::clamp<int128>(places, -given.size(), given.size()));
  for (std::int64_t i = 0; i < given.size(); ++i) shifted.set(i, given.get(i - distance));
  shifted.give(c);
}

void count_bits(call c) {
  const bit_string given(c);
  int ones = 0;
  for (std::int64_t i = 0; i < given.size(); ++i) ones += given.get(i) ? 1 : 0;
  c.give(ones);
}

void get_bit(call c) {
  const bit_string given(c);
  c.give(given.get(given.checked(c.integer(1))) ? 1 : 0);
}

void set_bit(call c) {
  const std::int64_t wanted = c.has(2) ? c.integer(2) : 1;
  if (wanted != 0 && wanted != 1) fail(errc::bad_bit_value, "A bit is set to 0 or 1, not {}.", wanted);
  bit_string bits(c);
  bits.set(bits.checked(c.integer(1)), wanted == 1);
  bits.give(c);
}

/// With no type, the result has the first argument's.
result_rule of_bits(std::optional<type_id> result = {}) {
  return [=](auto arguments) {
    const sql_type& given = arguments[0].type;
    if (!given.is_integer() && (!given.is_binary() || given.is_max())) {
      fail(errc::bad_argument, "The bit functions take an integer or a binary(n), not {}.", given.name());
    }
    return result ? sql_type::of(*result) : given;
  };
}

}  // namespace

std::vector<builtin> bit_builtins() {
  return {
      {"BIT_COUNT", "A", of_bits(type_id::bigint), count_bits},
      {"GET_BIT", "AL", of_bits(type_id::bit), get_bit},
      {"LEFT_SHIFT", "AL", of_bits(), [](call c) { shift_left(c, c.given[1].exact); }},
      {"RIGHT_SHIFT", "AL", of_bits(), [](call c) { shift_left(c, -c.given[1].exact); }},
      {"SET_BIT", "ALl", of_bits(), set_bit},
  };
}

}  // namespace sixty::functions
