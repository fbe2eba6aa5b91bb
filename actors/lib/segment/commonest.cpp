#include "actors/lib/segment/commonest.hpp"

#include <algorithm>

#include "actors/lib/values/hash.hpp"

namespace sixty::parquet {

void find_commonest(column_statistics& found, std::span<const batch> batches, std::size_t position) {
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
        std::min(start + values::hash_integer(static_cast<std::int64_t>(start)) % stride, rows - 1);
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
        count > found.commonest_rows && 8 * count >= rows) {
      found.commonest.assign(run->begin(), run->end());
      found.commonest_rows = count;
    }
    run = end;
  }
}

}  // namespace sixty::parquet
