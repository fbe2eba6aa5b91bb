#include "actors/lib/vectors/column.hpp"

#include <array>
#include <atomic>
#include <limits>

namespace sixty::vectors {
namespace {

template <class T>
constexpr value_range range_of_type{std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};

constexpr bool contains(value_range outer, value_range inner) {
  return outer.least <= inner.least && inner.greatest <= outer.greatest;
}

}  // namespace

std::uint64_t new_dictionary_id() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

layout narrowest_layout(value_range range) {
  if (contains(range_of_type<std::uint8_t>, range)) return layout::u8;
  if (contains(range_of_type<std::int16_t>, range)) return layout::i16;
  return contains(range_of_type<std::int32_t>, range) ? layout::i32 : layout::i64;
}

std::optional<value_range> range_of(const column& integers) {
  if (integers.coded != nullptr) return range_of(integers.coded->entries);
  if (integers.range) return integers.range;
  switch (integers.held) {
    case layout::u8: return range_of_type<std::uint8_t>;
    case layout::i16: return range_of_type<std::int16_t>;
    case layout::i32: return range_of_type<std::int32_t>;
    case layout::i64: return range_of_type<std::int64_t>;
    default: return std::nullopt;
  }
}

void read_value(const column& from, std::size_t row, value& out) {
  if (from.coded != nullptr) {
    with_codes(from, [&](const auto* codes) { read_value(from.coded->entries, codes[row], out); });
    return;
  }
  if (from.is_constant) row = 0;
  out.null = from.nulls != nullptr && from.nulls[row] != 0;
  if (out.null) return;
  if (from.packed_text != nullptr) {
    const auto* offsets = from.as<std::uint32_t>();
    out.bytes.assign(from.packed_text + offsets[row], offsets[row + 1] - offsets[row]);
  } else if (from.held == layout::bytes) {
    out.bytes = from.as<std::string_view>()[row];
  } else {
    load_value(from.held, from.values, row, out);
  }
}

column null_column(layout held) {
  constexpr std::size_t padded = byte_buffer::slack + 1;
  static constexpr std::array<std::uint8_t, padded> is_null{1};
  static constexpr std::array<int128, padded> zero{};
  static constexpr std::array<char, padded> no_text{};
  static constexpr std::array<std::string_view, padded> empty{std::string_view(no_text.data(), 0)};
  if (held == layout::bytes) return {held, true, empty.data(), is_null.data()};
  if (!holds_integers(held)) return {held, true, zero.data(), is_null.data()};
  return {.held = layout::u8,
          .is_constant = true,
          .values = zero.data(),
          .nulls = is_null.data(),
          .range = value_range()};
}

}  // namespace sixty::vectors
