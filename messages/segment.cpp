#include "messages/segment.hpp"

#include <cmath>
#include "messages/values/hash.hpp"

namespace sixty {

void distinct_sketch::merge(const distinct_sketch& other) {
  for (std::size_t i = 0; i < register_count; ++i) {
    registers[i] = std::max(registers[i], other.registers.at(i));
  }
}

double distinct_sketch::estimate() const {
  constexpr double count = register_count;
  double harmonic = 0;
  for (const auto longest : registers) harmonic += std::ldexp(1.0, -longest);
  const double raw = 0.7213 / (1 + 1.079 / count) * count * count / harmonic;
  const auto unused = static_cast<double>(std::ranges::count(registers, 0));
  return raw <= 2.5 * count && unused > 0 ? count * std::log(count / unused) : raw;
}

void column_statistics::merge(const column_statistics& other, layout held) {
  nulls += other.nulls;
  bytes += other.bytes;
  sketch.merge(other.sketch);
  text_traits |= other.text_traits;
  if (other.commonest == commonest) {
    commonest_rows += other.commonest_rows;
  } else if (other.commonest_rows > commonest_rows) {
    std::tie(commonest, commonest_rows) = std::tie(other.commonest, other.commonest_rows);
  }
  if (other.least.empty()) return;
  with_element_type(held, [&]<class T>(T) {
    if (least.empty() || load<T>(other.least.data()) < load<T>(least.data())) least = other.least;
    if (greatest.empty() || load<T>(other.greatest.data()) > load<T>(greatest.data())) {
      greatest = other.greatest;
    }
  });
}

void column_statistics::find_commonest(std::span<const batch> batches, std::size_t position) {
  constexpr std::uint64_t samples = 64;
  constexpr std::size_t longest = 100;
  std::uint64_t rows = 0;
  for (const batch& each : batches) rows += each.rows;
  const std::uint64_t stride = rows / samples + 1;
  std::vector<std::string_view> seen;
  std::uint64_t first = 0;
  for (std::uint64_t start = 0; start < rows; start += stride) {
    // Anywhere in its stretch, so that values which repeat in a cycle do not seem the only ones.
    const std::uint64_t row =
        std::min(start + hash_integer(static_cast<std::int64_t>(start)) % stride, rows - 1);
    for (; row >= first + batches[0].rows; batches = batches.subspan(1)) first += batches[0].rows;
    const column_view& column = batches[0].columns[position];
    if (column.is_null(row - first)) continue;
    seen.push_back(column.held == layout::bytes
                       ? column.bytes_at(row - first).substr(0, longest)
                       : column.values.substr((row - first) * width_of(column.held), width_of(column.held)));
  }
  std::ranges::sort(seen);
  for (auto run = seen.begin(); run != seen.end();) {
    const auto end = std::upper_bound(run, seen.end(), *run);
    if (const std::uint64_t count = std::min<std::uint64_t>((end - run) * stride, rows);
        count > commonest_rows && 8 * count >= rows) {
      std::tie(commonest, commonest_rows) =
          std::pair(std::vector<std::uint8_t>(run->begin(), run->end()), count);
    }
    run = end;
  }
}

value column_statistics::commonest_value(layout held) const {
  value read = value::of_bytes({commonest.begin(), commonest.end()});
  if (held != layout::bytes) load_value(held, commonest.data(), 0, read);
  return read;
}

bool row_marks::add(std::uint64_t row) {
  if (has(row)) return false;
  bits.resize(std::max(bits.size(), row / 8 + 1));
  bits[row / 8] |= 1 << row % 8;
  ++count;
  return true;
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

const column_statistics* segment::statistics_of(std::int32_t column_id) const {
  const auto found = std::ranges::lower_bound(columns, column_id, {}, &column_statistics::column_id);
  return found != columns.end() && found->column_id == column_id ? &*found : nullptr;
}

}  // namespace sixty
