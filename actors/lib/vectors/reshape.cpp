#include "actors/lib/vectors/reshape.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

#include "actors/lib/vectors/places_of_bits.hpp"
#include "actors/lib/vectors/vectorized.hpp"

namespace sixty::vectors {
namespace {

struct sixteen_bytes {
  std::array<std::uint64_t, 2> halves;
};

/// Copying needs to know only how wide the elements are.
template <class Visitor>
void with_element_size(layout held, const Visitor& visit) {
  switch (element_size(held)) {
    case 1: return visit(std::uint8_t{});
    case 2: return visit(std::uint16_t{});
    case 4: return visit(std::uint32_t{});
    case 8: return visit(std::uint64_t{});
    default: return visit(sixteen_bytes{});
  }
}

template <class T, class Place>
const T* pick(const void* from, const Place* __restrict places, std::size_t count, byte_buffer& into) {
  T* __restrict picked = array_in<T>(into, count);
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) store(picked, i, load<T>(from, places[i]));
  return picked;
}

template <class Place>
column pick_rows(column from, const Place* places, std::size_t count, column_buffer& into) {
  if (from.nulls != nullptr) from.nulls = pick<std::uint8_t>(from.nulls, places, count, into.nulls);
  with_element_size(from.held,
                    [&]<class T>(T) { from.values = pick<T>(from.values, places, count, into.values); });
  return from;
}

template <class PlaceOf>
column unpack(column packed, std::size_t count, byte_buffer& into, PlaceOf place_of) {
  auto* __restrict texts = array_in<std::string_view>(into, count);
  const auto* offsets = packed.as<std::uint32_t>();
  const char* text = std::exchange(packed.packed_text, nullptr);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t row = place_of(i);
    texts[i] = {text + offsets[row], offsets[row + 1] - offsets[row]};
  }
  packed.values = texts;
  return packed;
}

column repeat(column constant, std::size_t rows, column_buffer& into) {
  constant.is_constant = false;
  if (constant.nulls != nullptr) {
    auto* nulls = array_in<std::uint8_t>(into.nulls, rows);
    std::fill_n(nulls, rows, constant.nulls[0]);
    constant.nulls = nulls;
  }
  with_element_size(constant.held, [&]<class T>(T) {
    T* values = array_in<T>(into.values, rows);
    const T only = load<T>(constant.values);
    for (std::size_t row = 0; row < rows; ++row) store(values, row, only);
    constant.values = values;
  });
  return constant;
}

template <class T>
std::pair<T, T> extremes(const T* values, const std::uint8_t* nulls, std::size_t rows) {
  return vectorized([=] {
    constexpr T highest = std::numeric_limits<T>::max();
    constexpr T lowest = std::numeric_limits<T>::min();
    T least = highest;
    T greatest = lowest;
    for (std::size_t row = 0; nulls == nullptr && row < rows; ++row) {
      least = std::min(least, values[row]);
      greatest = std::max(greatest, values[row]);
    }
    for (std::size_t row = 0; nulls != nullptr && row < rows; ++row) {
      const T absent = static_cast<T>(-static_cast<T>(nulls[row]));
      const auto present = static_cast<T>(values[row] & ~absent);
      least = std::min(least, static_cast<T>(present | (highest & absent)));
      greatest = std::max(greatest, static_cast<T>(present | (lowest & absent)));
    }
    return std::pair(least, greatest);
  });
}

}  // namespace

column gather(const column& from, row_list rows, column_buffer& into) {
  if (from.is_constant) return from;
  if (from.packed_text == nullptr) return pick_rows(from, rows.data(), rows.size(), into);
  column picked =
      unpack(from, rows.size(), into.values, [places = rows.data()](std::size_t i) { return places[i]; });
  if (from.nulls != nullptr)
    picked.nulls = pick<std::uint8_t>(from.nulls, rows.data(), rows.size(), into.nulls);
  return picked;
}

column from_row(column whole, std::size_t first) {
  if (whole.is_constant) return whole;
  const std::size_t size = whole.packed_text != nullptr ? sizeof(std::uint32_t) : element_size(whole.held);
  whole.values = whole.as<char>() + first * size;
  if (whole.nulls != nullptr) whole.nulls += first;
  return whole;
}

column flatten(const column& from, std::size_t rows, column_buffer& into) {
  if (from.is_constant) return repeat(from, rows, into);
  if (from.packed_text != nullptr) return unpack(from, rows, into.values, [](std::size_t i) { return i; });
  if (from.coded == nullptr) return from;
  return with_codes(from,
                    [&](const auto* codes) { return pick_rows(from.coded->entries, codes, rows, into); });
}

column with_layout(const column& integers, std::size_t rows, layout wanted, byte_buffer& into) {
  if (integers.held == wanted) return integers;
  column changed = integers;
  changed.held = wanted;
  if (const auto range = range_of(integers); element_size(wanted) > element_size(integers.held))
    changed.range = range;
  const std::size_t count = integers.is_constant ? 1 : rows;
  with_integer_type(integers.held, [&]<class From>(From) {
    with_integer_type(wanted, [&]<class To>(To) {
      To* to = array_in<To>(into, count);
      vectorized([to, count, from = integers.as<From>()] {
        for (std::size_t row = 0; row < count; ++row) to[row] = static_cast<To>(from[row]);
      });
      changed.values = to;
    });
  });
  return changed;
}

std::optional<value_range> measure_range(const column& integers, std::size_t rows) {
  return with_integer_type(integers.held, [&]<class T>(T) -> std::optional<value_range> {
    const auto [least, greatest] = extremes(integers.as<T>(), integers.nulls, rows);
    if (least > greatest) return value_range{1, 0};
    const value_range found{static_cast<std::int64_t>(least), static_cast<std::int64_t>(greatest)};
    return found.least == least && found.greatest == greatest ? std::optional(found) : std::nullopt;
  });
}

row_list rows_where(const std::uint8_t* mask, std::size_t count, std::uint32_t* found) {
  return {found, vectorized([=] {
            using eight_rows [[gnu::vector_size(32)]] = std::uint32_t;
            // Multiplying by this gathers the low bit of each byte into the highest byte.
            constexpr std::uint64_t gathers_bits = 0x0102040810204080;
            std::size_t total = 0;
            std::uint32_t row = 0;
            for (; row + 8 <= count; row += 8) {
              const std::uint64_t bits = load<std::uint64_t>(mask + row) * gathers_bits >> 56;
              eight_rows places;
              std::memcpy(&places, places_of_bits<std::uint32_t>[bits].data(), sizeof places);
              places += row;
              std::memcpy(found + total, &places, sizeof places);
              total += std::popcount(bits);
            }
            for (; row < count; ++row) {
              found[total] = row;
              total += mask[row];
            }
            return total;
          })};
}

row_list first_rows(std::size_t count) {
  static constexpr auto all = [] {
    std::array<std::uint32_t, chunk_rows + byte_buffer::slack> rows{};
    std::iota(rows.begin(), rows.end(), 0);
    return rows;
  }();
  return {all.data(), count};
}

column view_of(const column_view& stored, std::size_t rows) {
  column view{.held = stored.held, .values = stored.values.data()};
  if (!stored.nulls.empty()) view.nulls = reinterpret_cast<const std::uint8_t*>(stored.nulls.data());
  if (stored.held == layout::bytes) {
    view.packed_text = stored.text.data() != nullptr ? stored.text.data() : stored.values.data();
  } else if (holds_integers(stored.held)) {
    view.range = measure_range(view, rows);
    if (view.range && view.range->least > view.range->greatest) view.range = value_range();
  }
  return view;
}

}  // namespace sixty::vectors
