#include "actors/lib/schema/partitions.hpp"

#include <algorithm>
#include <array>

#include "actors/lib/values/stored_constants.hpp"
#include "messages/base/one_of.hpp"

namespace sixty::schema {
namespace {

/// Adds to each partition, from 1, the boundaries that its key is above. All the searches take each step
/// together and with no branch, since rows come in any order.
template <class Comparison>
void find_above(std::span<const std::int64_t> boundaries, const std::int64_t* keys,
                std::span<std::uint32_t> partitions, Comparison is_above) {
  for (std::size_t left = boundaries.size(); left > 0; left /= 2) {
    const auto step = static_cast<std::uint32_t>(left - left / 2);
    for (std::size_t i = 0; i < partitions.size(); ++i) {
      partitions[i] +=
          step * static_cast<std::uint32_t>(is_above(keys[i], boundaries[partitions[i] + step - 2]));
    }
  }
}

}  // namespace

value_order::value_order(const sql_type& type) : held_(type.held_as()) {
  if (functions::needs_comparison_key(type)) {
    make_key_ =
        functions::make_kernel({operation::comparison_key, "", {type}, functions::comparison_key_type(type)});
  }
}

value value_order::key_of(const value& given) const {
  if (!make_key_) {
    return held_ == layout::f32 || held_ == layout::f64 ? value::of_real(given.real)
                                                        : value::of_exact(given.exact);
  }
  value key = value::of_exact(0);
  make_key_({&given, 1}, key);
  return key;
}

partition_finder::partition_finder(const partitioning& rule, const sql_type& type)
    : type_(type), order_(type), is_right_(rule.is_right) {
  for (const auto& boundary : rule.boundaries) {
    boundaries_.push_back(order_.key_of(values::value_spelt(boundary, type)));
  }
  if (functions::needs_comparison_key(type) || type.is_float() ||
      is_one_of(type.held_as(), layout::i128, layout::bytes))
    return;
  for (const value& each : boundaries_) integers_.push_back(static_cast<std::int64_t>(each.exact));
}

std::vector<std::uint32_t> partition_finder::of_rows(const column_view& column, std::size_t rows) const {
  std::vector<std::uint32_t> found(rows, 1);
  if (!integers_.empty()) {
    constexpr std::size_t block = 256;
    std::array<std::int64_t, block> keys{};
    for (std::size_t first = 0; first < rows; first += block) {
      const std::size_t count = std::min(block, rows - first);
      with_element_type(column.held, [&]<class T>(T) {
        for (std::size_t i = 0; i < count; ++i)
          keys[i] = static_cast<std::int64_t>(load<T>(column.values.data(), first + i));
      });
      const std::span own(&found[first], count);
      is_right_ ? find_above(integers_, keys.data(), own, std::greater_equal())
                : find_above(integers_, keys.data(), own, std::greater());
    }
    for (std::size_t row = 0; row < column.nulls.size(); ++row)
      found[row] = column.is_null(row) ? 1 : found[row];
    return found;
  }
  const value_order own_order(type_);
  value given;
  for (std::size_t row = 0; row < rows; ++row) {
    column.read(row, given);
    if (!given.null) found[row] = of_key(own_order.key_of(given));
  }
  return found;
}

std::uint32_t partition_finder::of_key(const value& key) const {
  const auto above = is_right_ ? std::ranges::upper_bound(boundaries_, key, value_order::is_less)
                               : std::ranges::lower_bound(boundaries_, key, value_order::is_less);
  return static_cast<std::uint32_t>(above - boundaries_.begin()) + 1;
}

void sort_boundaries(table_definition& table) {
  if (!table.partitions) return;
  const sql_type& type = table.columns.at(table.position_of(table.partitions->column_id)).type;
  if (!type.is_text()) return;
  const value_order order(type);
  std::ranges::stable_sort(table.partitions->boundaries, value_order::is_less, [&](const std::string& text) {
    return order.key_of(values::value_spelt(text, type));
  });
}

bool may_be_misplaced(const segment& stored, const table_definition& table) {
  if (table.partition_count() == 1) return false;
  const std::int32_t column_id = table.partitions->column_id;
  if (!table.columns.at(table.position_of(column_id)).type.is_text()) return false;
  const auto column = stored.statistics_of(column_id);
  return !column || (column->text_traits & text_trait::in_sql_server_order) == 0;
}

}  // namespace sixty::schema
