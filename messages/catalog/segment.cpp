#include "messages/catalog/segment.hpp"

namespace sixty {
namespace {

/// Calls `visit` with the place of each byte that has marks of those rows, and with the mask of them.
template <class Visitor>
void for_each_byte(std::uint64_t first, std::uint64_t end, const Visitor& visit) {
  for (std::uint64_t place = first / 8; 8 * place < end; ++place) {
    const unsigned from = place == first / 8 ? 0xFF << first % 8 : 0xFF;
    const unsigned below = place == end / 8 ? (1U << end % 8) - 1 : 0xFF;
    visit(place, static_cast<std::uint8_t>(from & below));
  }
}

template <class ByteAt>
void overwrite(row_marks& marks, std::uint64_t first, std::uint64_t end, const ByteAt& byte_at) {
  marks.bits.resize(std::max(marks.bits.size(), (end + 7) / 8));
  for_each_byte(first, end, [&](std::uint64_t place, std::uint8_t mask) {
    std::uint8_t& byte = marks.bits[place];
    marks.count -= std::popcount(byte);
    byte = (byte & ~mask) | (byte_at(place) & mask);
    marks.count += std::popcount(byte);
  });
}

}  // namespace

bool row_marks::add(std::uint64_t row) {
  if (has(row)) return false;
  if (row / 8 >= bits.size()) bits.resize(row / 8 + 1);
  bits[row / 8] |= 1 << row % 8;
  ++count;
  return true;
}

void row_marks::add_all(std::uint64_t first, std::uint64_t end) {
  overwrite(*this, first, end, [](std::uint64_t /*place*/) { return 0xFF; });
}

void row_marks::copy_from(const row_marks& other, std::uint64_t first, std::uint64_t end) {
  overwrite(*this, first, end,
            [&](std::uint64_t place) { return place < other.bits.size() ? other.bits[place] : 0; });
}

std::uint64_t row_marks::count_in(std::uint64_t first, std::uint64_t end) const {
  std::uint64_t found = 0;
  for_each_byte(first, std::min(end, 8 * bits.size()), [&](std::uint64_t place, std::uint8_t mask) {
    found += std::popcount(static_cast<std::uint8_t>(bits[place] & mask));
  });
  return found;
}

std::vector<std::uint32_t> row_marks::positions() const {
  std::vector<std::uint32_t> all;
  for (std::uint32_t byte = 0; byte < bits.size(); ++byte) {
    for (unsigned rest = bits[byte]; rest != 0; rest &= rest - 1) {
      all.push_back(8 * byte + std::countr_zero(rest));
    }
  }
  return all;
}

void segment::describe(std::vector<column_statistics> measured) {
  columns = packed_summaries::of(measured);
  sketches.clear();
  for (auto& each : measured) sketches.push_back(std::move(each.sketch));
}

void segment::add_runs(const column_view& partitions, std::size_t count) {
  partition = no_partition;
  for (std::size_t row = 0; row < count; ++row) {
    const auto next = load<std::uint32_t>(partitions.values.data(), row);
    if (runs.empty() || runs.back().partition != next) runs.push_back({next});
    ++runs.back().rows;
  }
}

std::uint64_t segment::own_rows() const {
  std::uint64_t own = rows;
  for (const auto& run : runs) own -= run.partition == no_partition ? run.rows : 0;
  return own;
}

std::uint64_t segment::own_bytes() const {
  return is_shared() ? (file.bytes * own_rows() + rows - 1) / rows : file.bytes;
}

bool segment::has_partition(std::uint32_t first, std::uint32_t last) const {
  const auto is_within = [&](std::uint32_t number) {
    return number != no_partition && number >= first && number <= last;
  };
  return is_within(partition) || std::ranges::any_of(runs, is_within, &partition_run::partition);
}

std::vector<partition_share> segment::shares() const {
  if (!is_shared()) return {{partition, rows, live_rows(), file.bytes}};
  std::vector<partition_share> all;
  std::uint64_t end = 0;
  for (const auto& run : runs) {
    const std::uint64_t first = std::exchange(end, end + run.rows);
    const std::uint64_t live = run.rows - (deleted ? deleted->count_in(first, end) : 0);
    if (live > 0)
      all.push_back({run.partition, run.rows, live, file.bytes * end / rows - file.bytes * first / rows});
  }
  return all;
}

}  // namespace sixty
