#include "actors/lib/exec/key_comparison.hpp"

#include <algorithm>
#include <limits>

#include "actors/lib/vectors/ordered_bits.hpp"
#include "actors/lib/vectors/reshape.hpp"
#include "actors/lib/vectors/vectorized.hpp"

namespace sixty::exec {
namespace {

using vectors::array_in;
using vectors::column;

/// One value, wherever a column's form keeps it.
struct cell {
  cell(const column& from, std::size_t wanted) : values(&from), row(from.is_constant ? 0 : wanted) {
    if (from.coded == nullptr) return;
    values = &from.coded->entries;
    row = with_codes(from, [&](const auto* codes) -> std::size_t { return codes[wanted]; });
  }

  bool is_null() const { return values->nulls != nullptr && values->nulls[row] != 0; }
  std::string_view text() const { return values->as<std::string_view>()[row]; }
  double real() const {
    return values->held == layout::f32 ? values->as<float>()[row] : values->as<double>()[row];
  }
  int128 exact() const {
    return vectors::with_integer_type(values->held,
                                      [&]<class T>(T) -> int128 { return values->as<T>()[row]; });
  }

  const column* values;
  std::size_t row;
};

template <class T>
int sign_of_difference(T left, T right) {
  return (left > right ? 1 : 0) - (left < right ? 1 : 0);
}

/// For each row, 1 or 0.
struct outcome {
  std::uint8_t* before;
  std::uint8_t* equal;
  std::size_t rows;
  bool descending;

  void fill(bool are_lower) const {
    std::fill_n(before, rows, are_lower != descending ? 1 : 0);
    std::fill_n(equal, rows, 0);
  }
};

template <class T>
void compare_numbers(const T* values, const cell& bound, outcome to) {
  T limit;
  if constexpr (std::is_floating_point_v<T>) {
    limit = static_cast<T>(bound.real());
  } else {
    limit = static_cast<T>(bound.exact());
    if (limit != bound.exact()) return to.fill(bound.exact() > 0);
  }
  vectors::vectorized([=, before = to.before, equal = to.equal, rows = to.rows, descending = to.descending] {
    for (std::size_t row = 0; row < rows; ++row) {
      const T own = values[row];
      before[row] = descending ? own > limit : own < limit;
      equal[row] = own == limit;
    }
  });
}

void compare_texts(const std::string_view* texts, std::string_view limit, outcome to) {
  const std::uint64_t limit_prefix = vectors::text_prefix(limit);
  for (std::size_t row = 0; row < to.rows; ++row) {
    const std::uint64_t prefix = vectors::text_prefix(texts[row]);
    const int sign =
        prefix == limit_prefix ? texts[row].compare(limit) : sign_of_difference(prefix, limit_prefix);
    to.before[row] = to.descending ? sign > 0 : sign < 0;
    to.equal[row] = sign == 0;
  }
}

void compare_with(const column& flat, const cell& bound, outcome to) {
  if (bound.is_null()) {
    to.fill(false);
  } else if (flat.held == layout::bytes) {
    compare_texts(flat.as<std::string_view>(), bound.text(), to);
  } else {
    with_element_type(flat.held, [&]<class T>(T) { compare_numbers(flat.as<T>(), bound, to); });
  }
  if (flat.nulls == nullptr) return;
  const std::uint8_t null_is_equal = bound.is_null() ? 1 : 0;
  const std::uint8_t null_is_before = bound.is_null() || to.descending ? 0 : 1;
  vectors::vectorized([=, before = to.before, equal = to.equal, rows = to.rows, nulls = flat.nulls] {
    for (std::size_t row = 0; row < rows; ++row) {
      const std::uint8_t is_null = nulls[row];
      before[row] = (before[row] & ~is_null) | (is_null & null_is_before);
      equal[row] = (equal[row] & ~is_null) | (is_null & null_is_equal);
    }
  });
}

bool is_all_after(const column& outline, const cell& bound, bool descending) {
  if (!outline.range || outline.coded != nullptr || bound.is_null()) return false;
  if (descending) return outline.range->greatest < bound.exact();
  return outline.nulls == nullptr && outline.range->least > bound.exact();
}

}  // namespace

int compare_values(const column& left, std::size_t left_row, const column& right, std::size_t right_row) {
  const cell one(left, left_row);
  const cell other(right, right_row);
  if (one.is_null() || other.is_null()) return sign_of_difference(other.is_null(), one.is_null());
  if (one.values->held == layout::bytes) return sign_of_difference(one.text().compare(other.text()), 0);
  if (vectors::holds_integers(one.values->held)) return sign_of_difference(one.exact(), other.exact());
  return sign_of_difference(one.real(), other.real());
}

void key_bound::set(vectors::chunk& rows, std::size_t row) {
  keys_.clear();
  value copy;
  for (const merge_key& each : order_) {
    const column values = rows[each.position];
    read_value(values, row, copy);
    keys_.emplace_back(copy, cell(values, row).values->held);
  }
}

vectors::row_list key_bound::rows_before(vectors::chunk& rows, bool takes_equal) {
  if (is_all_after(rows.outline(order_[0].position), {key(0), 0}, order_[0].descending)) return {};
  const std::size_t count = rows.rows();
  auto* kept = array_in<std::uint8_t>(kept_, count);
  auto* before = array_in<std::uint8_t>(before_, count);
  auto* equal = array_in<std::uint8_t>(equal_, count);
  auto* tied = array_in<std::uint32_t>(tied_, count);

  compare_with(rows.flat(order_[0].position), {key(0), 0}, {kept, equal, count, order_[0].descending});
  std::size_t tied_count =
      std::memchr(equal, 1, count) != nullptr ? vectors::rows_where(equal, count, tied).size() : 0;
  for (std::size_t i = 1; i < order_.size() && tied_count > 0; ++i) {
    undecided_.reset(tied_count, tied);
    undecided_.add_from(rows, order_[i].position);
    compare_with(undecided_.flat(0), {key(i), 0}, {before, equal, tied_count, order_[i].descending});
    std::size_t still_tied = 0;
    for (std::size_t k = 0; k < tied_count; ++k) {
      kept[tied[k]] = before[k];
      tied[still_tied] = tied[k];
      still_tied += equal[k];
    }
    tied_count = still_tied;
  }
  for (std::size_t k = 0; takes_equal && k < tied_count; ++k) kept[tied[k]] = 1;
  if (std::memchr(kept, 1, count) == nullptr) return {};
  return vectors::rows_where(kept, count, array_in<std::uint32_t>(found_, count));
}

}  // namespace sixty::exec
