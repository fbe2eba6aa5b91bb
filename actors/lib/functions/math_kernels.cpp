#include <algorithm>
#include <cmath>
#include <numbers>

#include "actors/lib/functions/float_kernels.hpp"
#include "actors/lib/functions/math_builtins.hpp"
#include "actors/lib/functions/number_kernels.hpp"
#include "actors/lib/functions/partial_kernel.hpp"

namespace sixty::functions {
namespace {

using result = std::optional<column>;
using call = const number_call&;

constexpr range_test positive{{1, any_integer.greatest}};
constexpr range_test negative{{any_integer.least, -1}};

/// For work that is slow, or that should not be given what a NULL row holds.
result give_each(call c, const auto& compute) {
  auto* results = c.math.make_array<double>();
  for (std::size_t row = 0; row < c.math.rows(); ++row) results[row] = c.is_null(row) ? 0 : compute(row);
  return c.give(results);
}

result give_each_of_two(call c, double (*compute)(double, double)) {
  return give_each(c, [=, first = c.doubles(0), second = c.doubles(1)](std::size_t row) {
    return compute(first[row], second[row]);
  });
}

result absolute(call c) {
  if (c.call.type.is_float()) {
    return c.give(c.for_each_row([given = c.doubles(0)](std::size_t row) { return std::abs(given[row]); }));
  }
  const exact_column given = c.exact(0);
  if (given.bounds.least >= 0) return c.give(given);
  const values::exact_range sizes{0, std::max(-given.bounds.least, given.bounds.greatest)};
  return c.give(c.math.combine(operation::multiply, given, c.math.sign(given), sizes));
}

result sign(call c) {
  if (c.call.type.is_exact()) return c.give(c.math.shifted(c.math.sign(c.exact(0)), c.call.type.scale));
  return c.give(c.for_each_row(
      [given = c.doubles(0)](std::size_t row) { return (given[row] > 0) - (given[row] < 0); }));
}

template <bool Upwards>
result to_whole(call c) {
  if (c.call.type.is_float()) {
    return c.give(c.for_each_row([given = c.doubles(0)](std::size_t row) {
      return Upwards ? std::ceil(given[row]) + 0.0 : std::floor(given[row]);
    }));
  }
  const int scale = c.type(0).scale;
  const int128 nearly_one = values::powers_of_ten[scale] - 1;
  const exact_column moves_away = c.math.indicator(c.exact(0), Upwards ? positive : negative);
  const exact_column moved =
      c.math.add(c.exact(0), c.math.multiply(moves_away, exactly(Upwards ? nearly_one : -nearly_one)));
  return c.give(
      c.math.shifted(c.math.shifted(moved, -scale, values::rounding::toward_zero), c.call.type.scale));
}

result round(call c) {
  if (!std::ranges::all_of(c.operands.subspan(1), &column::is_constant)) return std::nullopt;
  const auto places = static_cast<int>(std::clamp<int128>(c.exact(1).bounds.least, -400, 400));
  const bool cuts = c.operands.size() > 2 && c.exact(2).bounds.least != 0;
  const auto mode = cuts ? values::rounding::toward_zero : values::rounding::half_away_from_zero;
  if (c.call.type.is_float()) {
    const double* given = c.doubles(0);
    if (const auto units = places >= 0 ? c.units(given, places, mode) : std::nullopt)
      return c.give(c.doubles(*units, places));
    return give_each(c, [=](std::size_t row) { return round_float(given[row], places, cuts); });
  }
  const int dropped = std::max(c.call.type.scale - places, 0);
  return c.give(c.math.shifted(c.math.shifted(c.exact(0), -dropped, mode), dropped));
}

double without_subnormal(double number) { return std::fpclassify(number) == FP_SUBNORMAL ? 0 : number; }

result power(call c) {
  // A power of a bigint is exact, which a double is only so far.
  const double limit = c.call.type.id == type_id::bigint ? 0x1p52 : HUGE_VAL;
  return give_each(c, [=, base = c.doubles(0), exponent = c.doubles(1)](std::size_t row) {
    const double raised = float_power(base[row], exponent[row]);
    return std::abs(raised) < limit ? without_subnormal(raised) : NAN;
  });
}

template <bool ToDegrees>
result convert_angle(call c) {
  using std::numbers::pi;
  return give_each(c, [given = c.doubles(0)](std::size_t row) {
    return without_subnormal(ToDegrees ? given[row] * 180 / pi : given[row] * pi / 180);
  });
}

result square(call c) {
  return c.give(c.for_each_row([given = c.doubles(0)](std::size_t row) { return given[row] * given[row]; }));
}

/// An integer's bits, as many as its type has, and the function's other arguments.
struct bit_arguments {
  std::uint64_t bits = 0;
  std::int64_t width = 0;
  std::int64_t place = 0;
  std::int64_t wanted = 1;

  bool has_place() const { return place >= 0 && place < width; }
  std::uint64_t shifted(bool is_left) const {
    if (place <= -width || place >= width) return 0;
    return (place >= 0) == is_left ? bits << std::abs(place) : bits >> std::abs(place);
  }
};

/// `Compute` gives nothing for an error.
template <auto Compute>
result of_bits(call c) {
  if (!c.type(0).is_integer()) return std::nullopt;
  static constexpr std::int64_t if_absent = 1;
  const auto operand = [&](std::size_t i) -> operand_values<std::int64_t> {
    if (i >= c.operands.size()) return {&if_absent};
    return {static_cast<const std::int64_t*>(c.math.array_of(c.exact(i), layout::i64)),
            c.operands[i].is_constant ? 0 : ~std::size_t{0}};
  };
  const int width = 8 * c.type(0).declared_size();
  const int unused = 64 - width;
  const bool has_sign = c.call.type == c.type(0) && c.type(0).id != type_id::tinyint;
  const std::uint64_t all = ~std::uint64_t{} >> unused;
  auto* results = c.math.make_array<std::int64_t>();
  const bool are_sound = vectors::vectorized([=, given = operand(0).values, places = operand(1),
                                              wanted = operand(2), rows = c.math.rows(),
                                              nulls = c.math.nulls()] {
    const auto set = [=](std::size_t row, std::int64_t place, std::int64_t bit) {
      const std::optional<std::uint64_t> bits = Compute(bit_arguments{given[row] & all, width, place, bit});
      results[row] =
          has_sign ? static_cast<std::int64_t>(bits.value_or(0) << unused) >> unused : bits.value_or(0) & all;
      return bits.has_value();
    };
    // With constants, every row is as sound as the first, and the loop has no branch.
    if ((places.row_mask | wanted.row_mask) == 0) {
      const std::int64_t place = places[0];
      const std::int64_t bit = wanted[0];
      if (!set(0, place, bit)) return false;
      for (std::size_t row = 1; row < rows; ++row) set(row, place, bit);
      return true;
    }
    for (std::size_t row = 0; row < rows; ++row) {
      if (!set(row, places[row], wanted[row]) && (nulls == nullptr || nulls[row] == 0)) return false;
    }
    return true;
  });
  if (!are_sound) return std::nullopt;
  return c.give(c.math.measured(layout::i64, results));
}

std::uint64_t count_bits(bit_arguments given) { return std::popcount(given.bits); }
std::uint64_t shift_left(bit_arguments given) { return given.shifted(true); }
std::uint64_t shift_right(bit_arguments given) { return given.shifted(false); }

std::optional<std::uint64_t> get_bit(bit_arguments given) {
  if (!given.has_place()) return std::nullopt;
  return given.bits >> given.place & 1;
}

std::optional<std::uint64_t> set_bit(bit_arguments given) {
  if (!given.has_place() || !is_one_of(given.wanted, 0L, 1L)) return std::nullopt;
  return (given.bits & ~(std::uint64_t{1} << given.place)) | static_cast<std::uint64_t>(given.wanted)
                                                                 << given.place;
}

constexpr auto kernels = std::to_array<std::pair<std::string_view, result (*)(call)>>({
    {"ABS", absolute},
    {"ATN2", [](call c) { return give_each_of_two(c, angle_of); }},
    {"BIT_COUNT", of_bits<count_bits>},
    {"CEILING", to_whole<true>},
    {"DEGREES", convert_angle<true>},
    {"FLOOR", to_whole<false>},
    {"GET_BIT", of_bits<get_bit>},
    {"LEFT_SHIFT", of_bits<shift_left>},
    {"POWER", power},
    {"RADIANS", convert_angle<false>},
    {"RIGHT_SHIFT", of_bits<shift_right>},
    {"ROUND", round},
    {"SET_BIT", of_bits<set_bit>},
    {"SIGN", sign},
    {"SQUARE", square},
});

}  // namespace

chosen_kernel choose_math_kernel(const scalar& expression) {
  if (!expression.is_call(operation::builtin) ||
      !std::ranges::all_of(expression.operands, &sql_type::is_number, &scalar::type)) {
    return {};
  }
  for (const auto& [name, compute] : kernels) {
    if (name == expression.function) return make_number_kernel(expression, compute);
  }
  if (expression.function == "LOG" && expression.operands.size() > 1) {
    return make_number_kernel(expression, [](call c) { return give_each_of_two(c, logarithm); });
  }
  const float_function compute = find_float_function(expression.function);
  if (compute == nullptr) return {};
  return make_number_kernel(expression, [compute](call c) {
    return give_each(c, [=, given = c.doubles(0)](std::size_t row) { return compute(given[row]); });
  });
}

}  // namespace sixty::functions
