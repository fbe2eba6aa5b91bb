#include "actors/lib/schema/partitions.hpp"

#include <algorithm>

#include "actors/lib/values/stored_constants.hpp"
#include "messages/base/one_of.hpp"

namespace sixty::schema {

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

/// With no branch on the key, since rows come in any order.
std::uint32_t partition_finder::of_integer(std::int64_t key) const {
  const auto is_above = [&](std::size_t i) { return is_right_ ? key >= integers_[i] : key > integers_[i]; };
  std::size_t low = 0;
  for (std::size_t size = integers_.size(); size > 1; size -= size / 2) {
    low += static_cast<std::size_t>(is_above(low + size / 2)) * (size / 2);
  }
  return low + (is_above(low) ? 2 : 1);
}

std::vector<std::uint32_t> partition_finder::of_rows(const column_view& column, std::size_t rows) const {
  std::vector<std::uint32_t> found(rows, 1);
  if (!integers_.empty()) {
    with_element_type(column.held, [&]<class T>(T) {
      for (std::size_t row = 0; row < rows; ++row) {
        if (!column.is_null(row))
          found[row] = of_integer(static_cast<std::int64_t>(load<T>(column.values.data(), row)));
      }
    });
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
