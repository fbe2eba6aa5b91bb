#include "actors/lib/functions/exact_kernels.hpp"

#include <algorithm>
#include <limits>

#include "actors/lib/vectors/reshape.hpp"
#include "actors/lib/vectors/vectorized.hpp"

namespace sixty::functions {
namespace {

using values::exact_range;

/// The rows that are NULL hold anything, so they may overflow, which is defined only without a sign.
template <class T>
using wrapping = std::conditional_t<sizeof(T) < sizeof(unsigned), unsigned, std::make_unsigned_t<T>>;

bool contains(exact_range outer, exact_range inner) {
  return outer.holds(inner.least) && outer.holds(inner.greatest);
}
int128 magnitude(exact_range bounds) { return std::max(-bounds.least, bounds.greatest); }

exact_range hull(exact_range first, exact_range second) {
  return {std::min(first.least, second.least), std::max(first.greatest, second.greatest)};
}

exact_range overlap(exact_range first, exact_range second) {
  const int128 least = std::max(first.least, second.least);
  // They can be apart only when all rows are NULL.
  return {least, std::max(least, std::min(first.greatest, second.greatest))};
}

std::optional<vectors::value_range> in_64_bits(exact_range bounds) {
  const vectors::value_range range{static_cast<std::int64_t>(bounds.least),
                                   static_cast<std::int64_t>(bounds.greatest)};
  return range.least == bounds.least && range.greatest == bounds.greatest ? std::optional(range)
                                                                          : std::nullopt;
}

layout layout_for(exact_range bounds) {
  const auto range = in_64_bits(bounds);
  return range ? vectors::narrowest_layout(*range) : layout::i128;
}

std::optional<exact_range> result_bounds(operation name, exact_range left, exact_range right) {
  if (name == operation::subtract) right = {-right.greatest, -right.least};
  exact_range result{any_integer.greatest, any_integer.least};
  if (name == operation::add || name == operation::subtract) {
    if (__builtin_add_overflow(left.least, right.least, &result.least) ||
        __builtin_add_overflow(left.greatest, right.greatest, &result.greatest)) {
      return std::nullopt;
    }
  } else if (name == operation::multiply) {
    for (const int128 first : {left.least, left.greatest}) {
      for (const int128 second : {right.least, right.greatest}) {
        int128 corner = 0;
        if (__builtin_mul_overflow(first, second, &corner)) return std::nullopt;
        result = hull(result, {corner, corner});
      }
    }
  } else {
    // Only integers have bit operators. No bit is set above those that either operand has.
    const exact_range both = hull(left, right);
    const auto highest = static_cast<std::uint64_t>(std::max(~both.least, both.greatest));
    const int128 limit = int128{1} << std::bit_width(highest);
    result = {both.least < 0 ? -limit : 0, limit - 1};
    if (name == operation::bit_and && left.least >= 0) result = overlap(result, {0, left.greatest});
    if (name == operation::bit_and && right.least >= 0) result = overlap(result, {0, right.greatest});
  }
  return contains(any_integer, result) ? std::optional(result) : std::nullopt;
}

exact_range quotient_bounds(exact_range dividend, exact_range divisor) {
  exact_range result{any_integer.greatest, any_integer.least};
  for (const int128 by : {divisor.least, divisor.greatest, int128{-1}, int128{1}}) {
    if (by == 0 || !divisor.holds(by)) continue;
    for (const int128 end : {dividend.least / by, dividend.greatest / by}) result = hull(result, {end, end});
  }
  return result;
}

template <class T, class Compute>
void fill_rows(T* __restrict results, std::size_t rows, Compute compute) {
  const auto loop = [=] {
    for (std::size_t row = 0; row < rows; ++row) results[row] = static_cast<T>(compute(row));
  };
  if constexpr (sizeof(T) > sizeof(std::int64_t)) {
    loop();
  } else {
    vectors::vectorized(loop);
  }
}

}  // namespace

void exact_math::start(const kernel_input& input) {
  rows_ = input.rows;
  nulls_ = input.nulls;
  has_given_up_ = false;
  buffers_used_ = 0;
}

byte_buffer& exact_math::next_buffer() {
  if (buffers_used_ == buffers_.size()) buffers_.emplace_back();
  return buffers_[buffers_used_++];
}

exact_column exact_math::give_up() {
  has_given_up_ = true;
  return exactly(1);
}

exact_column exact_math::given(const column& integers, const sql_type& type) {
  return {overlap(bounds_of(integers), values::range_of(type)), integers.held, integers.values};
}

exact_column exact_math::measured(layout held, const void* units) {
  exact_column made{any_integer, held, units};
  measure(made);
  return made;
}

void exact_math::measure(exact_column& number) const {
  if (number.is_constant() || std::exchange(number.is_measured, true)) return;
  exact_range found{any_integer.greatest, any_integer.least};
  if (number.held == layout::i128) {
    const auto* units = static_cast<const int128*>(number.units);
    for (std::size_t row = 0; row < rows_; ++row) {
      if (nulls_ == nullptr || nulls_[row] == 0) found = hull(found, {units[row], units[row]});
    }
  } else {
    const auto range =
        vectors::measure_range({.held = number.held, .values = number.units, .nulls = nulls_}, rows_);
    found = {range->least, range->greatest};
  }
  number.bounds = found.least <= found.greatest ? found : exact_range{0, 0};
}

bool exact_math::lies_within(exact_column& number, exact_range range) {
  if (!contains(range, number.bounds)) measure(number);
  return contains(range, number.bounds);
}

const void* exact_math::array_of(const exact_column& number, layout wanted) {
  if (!number.is_constant()) {
    if (number.held == wanted) return number.units;
    return vectors::with_layout({.held = number.held, .values = number.units}, rows_, wanted, next_buffer())
        .values;
  }
  return vectors::with_integer_type(wanted, [&]<class T>(T) -> const void* {
    T* repeated = make_array<T>();
    fill_rows(repeated, rows_, [only = static_cast<T>(number.bounds.least)](std::size_t) { return only; });
    return repeated;
  });
}

template <class T>
const T* exact_math::combine_as(operation name, const exact_column& left, const exact_column& right,
                                layout held) {
  using number = wrapping<T>;
  const auto* first = static_cast<const T*>(array_of(left.is_constant() ? right : left, held));
  T* results = make_array<T>();
  const bool is_arithmetic = is_one_of(name, operation::add, operation::subtract, operation::multiply);
  if (is_arithmetic && (left.is_constant() || right.is_constant())) {
    auto constant = static_cast<number>(left.is_constant() ? left.bounds.least : right.bounds.least);
    if (name == operation::multiply) {
      fill_rows(results, rows_, [=](std::size_t row) { return first[row] * constant; });
    } else if (name == operation::subtract && left.is_constant()) {
      fill_rows(results, rows_, [=](std::size_t row) { return constant - first[row]; });
    } else {
      if (name == operation::subtract) constant = -constant;
      fill_rows(results, rows_, [=](std::size_t row) { return first[row] + constant; });
    }
    return results;
  }
  const auto* second = static_cast<const T*>(array_of(left.is_constant() ? left : right, held));
  if (name == operation::add) {
    fill_rows(results, rows_, [=](std::size_t row) { return static_cast<number>(first[row]) + second[row]; });
  } else if (name == operation::subtract) {
    fill_rows(results, rows_, [=](std::size_t row) { return static_cast<number>(first[row]) - second[row]; });
  } else if (name == operation::multiply) {
    fill_rows(results, rows_, [=](std::size_t row) { return static_cast<number>(first[row]) * second[row]; });
  } else {
    const T keeps_common = name == operation::bit_xor ? T{} : static_cast<T>(-1);
    const T keeps_single = name == operation::bit_and ? T{} : static_cast<T>(-1);
    fill_rows(results, rows_, [=](std::size_t row) {
      return (first[row] & second[row] & keeps_common) | ((first[row] ^ second[row]) & keeps_single);
    });
  }
  return results;
}

/// Null unless both operands fit half of the result's width, for which a processor has a faster instruction.
const void* exact_math::widening_product(const exact_column& left, const exact_column& right, layout wanted) {
  const layout half = wanted == layout::i128 ? layout::i64 : layout::i32;
  if (wanted < layout::i64 || layout_for(hull(left.bounds, right.bounds)) > half) return nullptr;
  const auto product = [&]<class Half, class Whole>(Half, Whole) -> const void* {
    const auto* first = static_cast<const Half*>(array_of(left, half));
    const auto* second = static_cast<const Half*>(array_of(right, half));
    auto* results = make_array<Whole>();
    fill_rows(results, rows_, [=](std::size_t row) { return Whole{first[row]} * second[row]; });
    return results;
  };
  return half == layout::i64 ? product(std::int64_t{}, int128{}) : product(std::int32_t{}, std::int64_t{});
}

exact_column exact_math::combine(operation name, exact_column left, exact_column right, exact_range known) {
  auto bounds = result_bounds(name, left.bounds, right.bounds);
  if (layout_for(known) == layout::i128 && (!bounds || layout_for(*bounds) == layout::i128)) {
    measure(left);
    measure(right);
    bounds = result_bounds(name, left.bounds, right.bounds);
  }
  if (has_given_up_ || (!bounds && contains(known, any_integer))) return give_up();
  exact_column made{overlap(bounds.value_or(known), known)};
  if (made.is_constant()) return made;
  if (is_one_of(name, operation::add, operation::subtract, operation::multiply)) {
    const int128 neutral = name == operation::multiply ? 1 : 0;
    if (right.is_constant() && right.bounds.least == neutral) return left;
    if (left.is_constant() && left.bounds.least == neutral && name != operation::subtract) return right;
  }
  // The low bits of a result depend only on those of the operands, so these need not fit.
  made.held = layout_for(made.bounds);
  if (name == operation::multiply) made.units = widening_product(left, right, made.held);
  if (made.units != nullptr) return made;
  vectors::with_integer_type(made.held,
                             [&]<class T>(T) { made.units = combine_as<T>(name, left, right, made.held); });
  return made;
}

template <class T>
const T* exact_math::divide_as(const exact_column& dividend, const exact_column& divisor, layout held) {
  const auto* above = static_cast<const T*>(array_of(dividend, held));
  const auto* below = static_cast<const T*>(array_of(divisor, held));
  if (const mask_byte* nulls = nulls_; nulls != nullptr) {
    // The rows that are NULL become 0 / 1.
    const auto cleaned = [&](const T* given, T filler) {
      T* clean = make_array<T>();
      fill_rows(clean, rows_, [=](std::size_t row) {
        const T is_null = nulls[row];
        return (given[row] & (is_null - 1)) | (is_null & filler);
      });
      return clean;
    };
    above = cleaned(above, 0);
    below = cleaned(below, 1);
  }
  T* results = make_array<T>();
  // Rounding cannot carry a quotient of doubles past a whole number while the dividend is exact.
  if (sizeof(T) <= sizeof(std::int64_t) && contains(exact_as_double, hull(dividend.bounds, divisor.bounds))) {
    fill_rows(results, rows_, [=](std::size_t row) {
      return static_cast<double>(above[row]) / static_cast<double>(below[row]);
    });
  } else {
    for (std::size_t row = 0; row < rows_; ++row) results[row] = above[row] / below[row];
  }
  return results;
}

bool exact_math::has_zero(const exact_column& number) {
  if (!number.bounds.holds(0)) return false;
  const auto* zeros = static_cast<const mask_byte*>(array_of(indicator(number, {{0, 0}}), layout::u8));
  mask_byte* present = copy_mask(zeros, rows_, next_buffer());
  if (nulls_ != nullptr) clear_where(present, nulls_, rows_);
  return count_set(present, rows_) > 0;
}

exact_column exact_math::quotient(exact_column dividend, exact_column divisor) {
  if (has_given_up_ || has_zero(divisor)) return give_up();
  lies_within(dividend, exact_as_double);
  lies_within(divisor, exact_as_double);
  if (magnitude(divisor.bounds) == 0) return exactly(0);  // All rows are NULL.
  if (divisor.is_constant() && divisor.bounds.least == 1) return dividend;
  exact_column made{quotient_bounds(dividend.bounds, divisor.bounds)};
  if (made.is_constant()) return made;
  made.held = std::max(layout::i32, layout_for(hull(made.bounds, hull(dividend.bounds, divisor.bounds))));
  if (made.held == layout::i32) made.units = divide_as<std::int32_t>(dividend, divisor, made.held);
  if (made.held == layout::i64) made.units = divide_as<std::int64_t>(dividend, divisor, made.held);
  if (made.held == layout::i128) made.units = divide_as<int128>(dividend, divisor, made.held);
  return made;
}

exact_column exact_math::remainder(exact_column dividend, exact_column divisor) {
  const exact_range up_to_dividend = hull(dividend.bounds, {0, 0});
  const int128 most = std::max<int128>(magnitude(divisor.bounds) - 1, 0);
  const exact_column whole =
      combine(operation::multiply, quotient(dividend, divisor), divisor, up_to_dividend);
  return combine(operation::subtract, dividend, whole, overlap(up_to_dividend, {-most, most}));
}

exact_column exact_math::shifted(exact_column number, int digits, values::rounding mode) {
  if (digits == 0) return number;
  if (std::abs(digits) > sql_type::max_precision) return give_up();
  const int128 unit = values::powers_of_ten[std::abs(digits)];
  if (digits > 0) return multiply(number, exactly(unit));
  if (mode == values::rounding::half_away_from_zero) {
    const exact_column is_negative = indicator(number, {{any_integer.least, -1}});
    number = add(number, subtract(exactly(unit / 2), multiply(is_negative, exactly(unit))));
  }
  return quotient(number, exactly(unit));
}

exact_column exact_math::indicator(const exact_column& number, range_test test) {
  if (const auto known = test.verdict(number.bounds)) return exactly(*known ? 1 : 0);
  return {
      {0, 1}, layout::u8, test.apply({.held = number.held, .values = number.units}, rows_, next_buffer())};
}

exact_column exact_math::sign(const exact_column& number) {
  return subtract(indicator(number, {{1, any_integer.greatest}}),
                  indicator(number, {{any_integer.least, -1}}));
}

std::optional<column> exact_math::finish(exact_column number, const sql_type& type) {
  if (has_given_up_ || !lies_within(number, values::range_of(type))) return std::nullopt;
  // What comes next is several times as fast in 64 bits.
  if (layout_for(number.bounds) == layout::i128) measure(number);
  const bool is_narrowed =
      number.is_constant() || number.held == layout::i128 || number.held > type.held_as();
  const layout held = is_narrowed ? layout_for(number.bounds) : number.held;
  return column{
      .held = held, .values = array_of(number, held), .nulls = nulls_, .range = in_64_bits(number.bounds)};
}

std::optional<column> exact_math::finish_or_null(exact_column number, const sql_type& type) {
  const exact_range allowed = values::range_of(type);
  if (has_given_up_ || lies_within(number, allowed)) return finish(number, type);
  const auto* outside =
      static_cast<const mask_byte*>(array_of(indicator(number, {allowed, true}), layout::u8));
  mask_byte* nulls = copy_mask(outside, rows_, next_buffer());
  if (nulls_ != nullptr) set_where(nulls, nulls_, rows_);
  nulls_ = nulls;
  return finish(number.is_constant() ? exactly(0) : measured(number.held, number.units), type);
}

}  // namespace sixty::functions
