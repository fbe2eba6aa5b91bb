#include "actors/lib/exec/integer_sums.hpp"

#include "actors/lib/exec/group_totals.hpp"

namespace sixty::exec {
namespace {

using vectors::column;
using four_numbers [[gnu::vector_size(32), gnu::aligned(32)]] = std::int64_t;
using four_unaligned [[gnu::vector_size(32), gnu::aligned(8), gnu::may_alias]] = std::int64_t;

constexpr std::size_t lanes = 4;
/// With several copies of each total, no addition waits for the store of the one before.
constexpr std::size_t copies = 8;
/// Four columns of this many wide numbers stay in the nearest cache.
constexpr std::size_t block_rows = 256;

struct group_copies {
  four_numbers each[copies];
};

void add_alone(std::int64_t* totals, const column& numbers, const grouping& rows) {
  if (numbers.is_constant) return add_by_group(totals, rows, [](std::size_t) { return 1; });
  vectors::with_integer_type(numbers.held, [&]<class T>(T) {
    add_by_group(totals, rows, [values = numbers.as<T>()](std::size_t row) {
      return static_cast<std::int64_t>(values[row]);
    });
  });
}

const std::int64_t* widened_block(const column& numbers, std::size_t first, std::int64_t* room) {
  if (numbers.is_constant) return room;
  if (numbers.held == layout::i64) return numbers.as<std::int64_t>() + first;
  vectors::with_integer_type(numbers.held, [&]<class T>(T) {
    vectors::vectorized([room, values = numbers.as<T>() + first] {
      for (std::size_t row = 0; row < block_rows; ++row) room[row] = static_cast<std::int64_t>(values[row]);
    });
  });
  return room;
}

/// Turns each four rows of four columns into a vector for each row.
void add_block(std::array<const std::int64_t*, lanes> columns, const std::uint32_t* ids,
               group_copies* groups) {
  vectors::vectorized([=] {
    for (std::size_t first = 0; first < block_rows; first += copies) {
#pragma GCC unroll 2
      for (std::size_t copy = 0; copy < copies; copy += lanes) {
        const std::size_t row = first + copy;
        const four_numbers one = *reinterpret_cast<const four_unaligned*>(columns[0] + row);
        const four_numbers two = *reinterpret_cast<const four_unaligned*>(columns[1] + row);
        const four_numbers three = *reinterpret_cast<const four_unaligned*>(columns[2] + row);
        const four_numbers four = *reinterpret_cast<const four_unaligned*>(columns[3] + row);
        const four_numbers even_left = __builtin_shufflevector(one, two, 0, 4, 2, 6);
        const four_numbers odd_left = __builtin_shufflevector(one, two, 1, 5, 3, 7);
        const four_numbers even_right = __builtin_shufflevector(three, four, 0, 4, 2, 6);
        const four_numbers odd_right = __builtin_shufflevector(three, four, 1, 5, 3, 7);
        groups[ids[row]].each[copy] += __builtin_shufflevector(even_left, even_right, 0, 1, 4, 5);
        groups[ids[row + 1]].each[copy + 1] += __builtin_shufflevector(odd_left, odd_right, 0, 1, 4, 5);
        groups[ids[row + 2]].each[copy + 2] += __builtin_shufflevector(even_left, even_right, 2, 3, 6, 7);
        groups[ids[row + 3]].each[copy + 3] += __builtin_shufflevector(odd_left, odd_right, 2, 3, 6, 7);
      }
    }
  });
}

}  // namespace

void integer_sums::add(std::int64_t* totals, const column& numbers, const grouping& rows) {
  const bool pays =
      rows.groups > 1 && rows.groups <= few_groups && rows.rows >= std::max(block_rows, 32 * rows.groups);
  if (rows.sums == nullptr || !pays) return add_alone(totals, numbers, rows);
  rows.sums->waiting_.push_back({totals, numbers});
}

void integer_sums::run(const grouping& rows) {
  std::span<const sum> left = waiting_;
  while (left.size() > 1) {
    const std::size_t count = std::min(lanes, left.size());
    run_together(left.first(count), rows);
    left = left.subspan(count);
  }
  if (!left.empty()) add_alone(left[0].totals, left[0].numbers, rows);
  waiting_.clear();
}

void integer_sums::run_together(std::span<const sum> sums, const grouping& rows) {
  std::array<group_copies, few_groups> groups;
  std::fill_n(groups.begin(), rows.groups, group_copies{});
  alignas(four_numbers) std::array<std::array<std::int64_t, block_rows>, lanes> room;
  for (std::size_t lane = 0; lane < sums.size(); ++lane) {
    if (sums[lane].numbers.is_constant) room[lane].fill(1);
  }
  std::size_t first = 0;
  for (; first + block_rows <= rows.rows; first += block_rows) {
    std::array<const std::int64_t*, lanes> columns{};
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      columns[lane] =
          lane < sums.size() ? widened_block(sums[lane].numbers, first, room[lane].data()) : columns[0];
    }
    add_block(columns, rows.ids + first, groups.data());
  }
  for (std::size_t lane = 0; lane < sums.size(); ++lane) {
    const auto& [totals, numbers] = sums[lane];
    for (std::size_t group = 0; group < rows.groups; ++group) {
      for (const four_numbers& copy : groups[group].each) totals[group] += copy[lane];
    }
    add_alone(totals, from_row(numbers, first), {rows.ids + first, rows.rows - first, rows.groups});
  }
}

}  // namespace sixty::exec
