#include "actors/distribution/partition_divider.hpp"

#include <algorithm>

#include "actors/distribution/table_writer.hpp"

namespace sixty {
namespace {

std::uint32_t partition_at(const batch& rows, std::size_t row) {
  return load<std::uint32_t>(rows.columns.back().values.data(), row);
}

/// Unset unless `group_of` gives the same for the partitions of all the rows.
template <class Grouping>
std::optional<std::uint32_t> sole_group(const batch& rows, const Grouping& group_of) {
  const std::uint32_t first = group_of(partition_at(rows, 0));
  for (std::size_t row = 1; row < rows.rows; ++row) {
    if (group_of(partition_at(rows, row)) != first) return std::nullopt;
  }
  return first;
}

}  // namespace

std::map<std::uint32_t, std::vector<batch>> undivided_rows::divide() const {
  const auto group_of = [&](std::uint32_t partition) {
    return is_large[partition] ? partition : no_partition;
  };
  std::map<std::uint32_t, std::vector<batch>> groups;
  std::vector<batch> mixed;
  for (const batch& each : batches) {
    const auto group = sole_group(each, group_of);
    (group ? groups[*group] : mixed).push_back(each);
  }
  const batch all = mixed.empty() ? batch() : concatenate(mixed);
  std::vector<std::vector<std::uint32_t>> members(mixed.empty() ? 0 : is_large.size());
  for (std::uint32_t row = 0; row < all.rows; ++row) members[group_of(partition_at(all, row))].push_back(row);
  for (std::uint32_t group = 0; group < members.size(); ++group) {
    if (!members[group].empty()) groups[group].push_back(select_rows(all, members[group]));
  }
  for (auto& [group, own] : groups) {
    if (group == no_partition) continue;
    for (batch& each : own) each.columns.pop_back();
  }
  return groups;
}

std::uint32_t partition_divider::add(batch& rows) {
  for (std::size_t row = 0; row < rows.rows; ++row) {
    const std::uint32_t partition = partition_at(rows, row);
    if (++rows_.at(partition) == segment::least_unshared_rows) is_large_[partition] = true;
  }
  if (const auto only = sole_group(rows, std::identity()); only && is_large_[*only]) {
    rows.columns.pop_back();
    return *only;
  }
  hold(std::move(rows));
  return no_partition;
}

void partition_divider::hold(batch rows) {
  held_.bytes += memory_of(rows);
  held_.batches.push_back(std::move(rows));
}

undivided_rows partition_divider::take(bool is_full) {
  if (is_full) {
    std::vector<std::uint64_t> counts(rows_.size());
    std::uint64_t total = 0;
    for (const batch& each : held_.batches) {
      for (std::size_t row = 0; row < each.rows; ++row) ++counts[partition_at(each, row)];
      total += each.rows;
    }
    if (const auto most = std::ranges::max_element(counts); 2 * *most > total)
      is_large_[most - counts.begin()] = true;
  }
  held_.is_large = is_large_;
  return std::exchange(held_, {});
}

}  // namespace sixty
