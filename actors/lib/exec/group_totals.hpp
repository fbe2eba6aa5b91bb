#pragma once

#include <algorithm>
#include <type_traits>

#include "actors/lib/exec/accumulator.hpp"

// What the accumulators have in common.
namespace sixty::exec {

/// Up to here, neighbouring rows are often of one group.
inline constexpr std::size_t few_groups = 64;

template <class Total, class ValueAt>
Total total_of(std::size_t rows, ValueAt value_at) {
  return vectors::vectorized([=] {
    Total total = 0;
    std::size_t row = 0;
    if constexpr (std::is_floating_point_v<Total>) {
      // The compiler may not reorder the sum itself.
      std::array<Total, 16> lanes{};
      for (; row + lanes.size() <= rows; row += lanes.size()) {
        for (std::size_t lane = 0; lane < lanes.size(); ++lane) lanes[lane] += value_at(row + lane);
      }
      for (const Total lane : lanes) total += lane;
    }
    for (; row < rows; ++row) total += value_at(row);
    return total;
  });
}

/// Adds `value_at(row)` to the total of each row's group.
template <class Total, class ValueAt>
void add_by_group(Total* __restrict totals, const grouping& given, ValueAt value_at) {
  constexpr std::size_t copies = 4;
  const std::uint32_t* ids = given.ids;
  const std::size_t rows = given.rows;
  const std::size_t groups = given.groups;
  std::size_t row = 0;
  if (groups == 1) {
    totals[0] += total_of<Total>(rows, value_at);
    return;
  }
  if (groups <= few_groups && rows >= copies * few_groups) {
    // With several copies of each total, no addition waits for the store of the one before.
    std::array<std::array<Total, few_groups>, copies> partial{};
    for (; row + copies <= rows; row += copies) {
      for (std::size_t copy = 0; copy < copies; ++copy)
        partial[copy][ids[row + copy]] += value_at(row + copy);
    }
    for (const auto& copy : partial) {
      for (std::size_t group = 0; group < groups; ++group) totals[group] += copy[group];
    }
  }
#pragma GCC unroll 4
  for (std::size_t rest = row; rest < rows; ++rest) totals[ids[rest]] += value_at(rest);
}

/// A vector that doubles is this large on average.
template <class T>
std::size_t memory_of(const std::vector<T>& states) {
  return states.size() * sizeof(T) * 3 / 2;
}

/// Copies states into a buffer, since a column needs slack.
template <class T>
const T* copy_of(const std::vector<T>& states, std::size_t first, std::size_t count, byte_buffer& into) {
  T* copied = vectors::array_in<T>(into, count);
  std::copy_n(states.data() + first, count, copied);
  return copied;
}

/// Null if no row is NULL. It fetches no values unless some may be.
const std::uint8_t* nulls_of(vectors::chunk& input, std::size_t position);
/// A flat column of numbers of that type, as `f64`.
vectors::column as_doubles(const vectors::column& flat, std::size_t rows, const sql_type& type,
                           byte_buffer& into);
/// A flat column with 0 in place of each NULL.
vectors::column with_zeros_for_nulls(const vectors::column& flat, std::size_t rows, byte_buffer& into);
/// A flat column of integers with its exact range, in the narrowest layout.
vectors::column narrowed(vectors::column flat, std::size_t rows, byte_buffer& into);

/// Knows which groups have had no value yet. It costs nothing until there is one.
class empty_groups {
 public:
  void clear();
  void add(const std::uint8_t* nulls, const grouping& rows);
  void finish(std::size_t groups);
  /// As a column's `nulls`.
  const std::uint8_t* show(std::size_t first, std::size_t count, byte_buffer& into) const;
  std::size_t memory() const { return memory_of(is_empty_); }

 private:
  void grow(std::size_t groups);

  /// While `is_empty_` has no elements, this many groups have values.
  std::size_t filled_ = 0;
  std::vector<std::uint8_t> is_empty_;
};

}  // namespace sixty::exec
