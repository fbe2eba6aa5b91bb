#include "actors/lib/exec/group_totals.hpp"

#include "actors/lib/values/decimal.hpp"

namespace sixty::exec {

using vectors::array_in;
using vectors::column;

const std::uint8_t* nulls_of(vectors::chunk& input, std::size_t position) {
  const column& outline = input.outline(position);
  if ((outline.coded != nullptr ? outline.coded->entries : outline).nulls == nullptr) return nullptr;
  const std::uint8_t* nulls = input.flat(position).nulls;
  return std::memchr(nulls, 1, input.rows()) != nullptr ? nulls : nullptr;
}

column as_doubles(const column& flat, std::size_t rows, const sql_type& type, byte_buffer& into) {
  if (flat.held == layout::f64) return flat;
  auto* numbers = array_in<double>(into, rows);
  const double unit = type.is_float() ? 1 : static_cast<double>(values::powers_of_ten[type.scale]);
  with_element_type(flat.held, [&]<class T>(T) {
    for (std::size_t row = 0; row < rows; ++row) numbers[row] = static_cast<double>(flat.as<T>()[row]);
  });
  for (std::size_t row = 0; unit != 1 && row < rows; ++row) numbers[row] /= unit;
  return {.held = layout::f64, .values = numbers, .nulls = flat.nulls};
}

column with_zeros_for_nulls(const column& flat, std::size_t rows, byte_buffer& into) {
  if (flat.nulls == nullptr) return flat;
  column filled = flat;
  filled.nulls = nullptr;
  if (flat.range)
    filled.range = {std::min<std::int64_t>(flat.range->least, 0),
                    std::max<std::int64_t>(flat.range->greatest, 0)};
  const layout as_bits = flat.held == layout::f64   ? layout::i64
                         : flat.held == layout::f32 ? layout::i32
                                                    : flat.held;
  vectors::with_integer_type(as_bits, [&]<class T>(T) {
    T* to = array_in<T>(into, rows);
    vectors::vectorized([=, from = flat.values, nulls = flat.nulls] {
      for (std::size_t row = 0; row < rows; ++row)
        store<T>(to, row, load<T>(from, row) & (static_cast<T>(nulls[row]) - 1));
    });
    filled.values = to;
  });
  return filled;
}

column narrowed(column flat, std::size_t rows, byte_buffer& into) {
  auto range = measure_range(flat, rows);
  if (!range) return flat;
  if (range->least > range->greatest) range = vectors::value_range();
  flat = with_layout(flat, rows, narrowest_layout(*range), into);
  flat.range = range;
  return flat;
}

void empty_groups::clear() {
  filled_ = 0;
  is_empty_.clear();
}

void empty_groups::grow(std::size_t groups) {
  if (is_empty_.empty()) is_empty_.resize(filled_, 0);
  is_empty_.resize(groups, 1);
}

void empty_groups::add(const std::uint8_t* nulls, const grouping& rows) {
  if (is_empty_.empty() && (filled_ == rows.groups || (nulls == nullptr && rows.leaves_none_empty))) {
    filled_ = rows.groups;
    return;
  }
  grow(rows.groups);
  std::uint8_t* __restrict is_empty = is_empty_.data();
  const std::uint32_t* ids = rows.ids;
  for (std::size_t row = 0, count = rows.rows; row < count; ++row)
    is_empty[ids[row]] &= nulls != nullptr ? nulls[row] : 0;
  // Looking costs little beside the rows, and saves all this work while no group is added.
  if (rows.groups <= 8 * rows.rows && std::memchr(is_empty, 1, rows.groups) == nullptr) {
    filled_ = rows.groups;
    is_empty_.clear();
  }
}

void empty_groups::finish(std::size_t groups) {
  if (!is_empty_.empty() || filled_ < groups) grow(groups);
}

const std::uint8_t* empty_groups::show(std::size_t first, std::size_t count, byte_buffer& into) const {
  return is_empty_.empty() ? nullptr : copy_of(is_empty_, first, count, into);
}

}  // namespace sixty::exec
