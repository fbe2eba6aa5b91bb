#include "actors/lib/functions/float_kernels.hpp"

#include <cfloat>
#include <cmath>

#include "actors/lib/functions/number_kernels.hpp"

namespace sixty::functions {
namespace {

/// The greatest power of ten that a double holds exactly.
constexpr int most_exact_digits = 22;

class number_kernel final : public vector_kernel {
 public:
  number_kernel(const scalar& call, number_function compute) : call_(call), compute_(std::move(compute)) {}

  column run(const kernel_input& input) override {
    math_.start(input);
    if (const auto computed = compute_({call_, input.operands, math_})) return *computed;
    if (!by_rows_) by_rows_ = make_row_kernel(call_);
    return by_rows_->run(input);
  }

 private:
  const scalar& call_;
  number_function compute_;
  exact_math math_;
  std::unique_ptr<vector_kernel> by_rows_;
};

/// False too if one is not a number.
bool are_within(const double* numbers, double limit, const exact_math& math) {
  const mask_byte* nulls = math.nulls();
  return vectors::vectorized([=, rows = math.rows()] {
    // The bits of doubles are in the order of their sizes, so a larger one makes this difference negative.
    const auto room = [=](std::size_t row) {
      return std::bit_cast<std::int64_t>(limit) - (load<std::int64_t>(numbers, row) & INT64_MAX);
    };
    std::int64_t signs = 0;
    for (std::size_t row = 0; nulls == nullptr && row < rows; ++row) signs |= room(row);
    for (std::size_t row = 0; nulls != nullptr && row < rows; ++row)
      signs |= room(row) & (std::int64_t{nulls[row]} - 1);
    return signs >= 0;
  });
}

std::optional<column> doubles_to_exact(const number_call& c, const double* numbers) {
  const sql_type& type = c.call.type;
  const std::size_t rows = c.math.rows();
  if (type.id == type_id::bit) {
    auto* bits = c.math.make_array<mask_byte>();
    for (std::size_t row = 0; row < rows; ++row) bits[row] = numbers[row] != 0 ? 1 : 0;
    return truth_of(bits, c.math.nulls());
  }
  if (type.is_integer() && are_within(numbers, 9e18, c.math)) {
    auto* whole = c.math.make_array<std::int64_t>();
    for (std::size_t row = 0; row < rows; ++row)
      whole[row] = c.is_null(row) ? 0 : static_cast<std::int64_t>(numbers[row]);
    return c.give(c.math.measured(layout::i64, whole));
  }
  if (type.is_integer() || !are_within(numbers, DBL_MAX, c.math)) return std::nullopt;
  if (const auto quick = c.units(numbers, type.scale, values::rounding::half_away_from_zero))
    return c.give(*quick);
  auto* units = c.math.make_array<int128>();
  for (std::size_t row = 0; row < rows; ++row) {
    const auto converted = values::from_double(c.is_null(row) ? 0 : numbers[row], type.scale,
                                               values::rounding::half_away_from_zero);
    if (!converted) return std::nullopt;
    units[row] = *converted;
  }
  return c.give(c.math.measured(layout::i128, units));
}

}  // namespace

const double* number_call::doubles(exact_column number, int scale) const {
  const auto unit = static_cast<double>(values::powers_of_ten[scale]);
  const bool are_exact = math.lies_within(number, exact_as_double);
  if (scale > most_exact_digits || !math.lies_within(number, {INT64_MIN, INT64_MAX})) {
    const auto* given = static_cast<const int128*>(math.array_of(number, layout::i128));
    auto* results = math.make_array<double>();
    for (std::size_t row = 0; row < math.rows(); ++row) {
      results[row] = is_null(row) ? 0 : values::to_double({given[row], scale});
    }
    return results;
  }
  const auto divided = [&]<class T>(const T* given) {
    if (scale == 0) return for_each_row([=](std::size_t row) { return static_cast<double>(given[row]); });
    return for_each_row([=](std::size_t row) { return static_cast<double>(given[row]) / unit; });
  };
  if (number.bounds.least >= INT32_MIN && number.bounds.greatest <= INT32_MAX) {
    return divided(static_cast<const std::int32_t*>(math.array_of(number, layout::i32)));
  }
  const auto* given = static_cast<const std::int64_t*>(math.array_of(number, layout::i64));
  if (are_exact || scale == 0) return divided(given);
  auto* results = math.make_array<double>();
  for (std::size_t row = 0; row < math.rows(); ++row) {
    results[row] = exact_as_double.holds(given[row]) || is_null(row) ? static_cast<double>(given[row]) / unit
                                                                     : values::to_double({given[row], scale});
  }
  return results;
}

std::optional<exact_column> number_call::units(const double* numbers, int scale,
                                               values::rounding mode) const {
  if (scale > most_exact_digits) return std::nullopt;
  const auto unit = static_cast<double>(values::powers_of_ten[scale]);
  if (!are_within(numbers, 0x1p50 / unit, math)) return std::nullopt;
  auto* __restrict results = math.make_array<std::int64_t>();
  const std::int64_t rounds = mode == values::rounding::half_away_from_zero ? 1 : 0;
  for (std::size_t row = 0; row < math.rows(); ++row) {
    const double halves = is_null(row) ? 0 : numbers[row] * (2 * unit);
    const auto whole = static_cast<std::int64_t>(halves);
    results[row] = whole / 2 + whole % 2 * rounds;
    // The product may have been rounded onto the point where the result changes, but never past it.
    const int is_on_edge =
        static_cast<int>((whole & 1) == rounds) & static_cast<int>(static_cast<double>(whole) == halves);
    if (is_on_edge != 0 && whole != 0)
      results[row] = static_cast<std::int64_t>(*values::from_double(numbers[row], scale, mode));
  }
  return math.measured(layout::i64, results);
}

const double* number_call::doubles(std::size_t i) const {
  const column& given = operands[i];
  if (vectors::holds_integers(given.held)) return doubles(exact(i), type(i).scale);
  if (given.is_constant) {
    const double only = given.held == layout::f32 ? *given.as<float>() : *given.as<double>();
    return for_each_row([=](std::size_t) { return only; });
  }
  if (given.held == layout::f64) return given.as<double>();
  return for_each_row([narrow = given.as<float>()](std::size_t row) { return narrow[row]; });
}

std::optional<column> number_call::give(const exact_column& units) const {
  return call.called == operation::try_cast ? math.finish_or_null(units, call.type)
                                            : math.finish(units, call.type);
}

std::optional<column> number_call::give(const double* numbers) const {
  if (!call.type.is_float()) return doubles_to_exact(*this, numbers);
  const bool is_real = call.type.id == type_id::real;
  if (!are_within(numbers, is_real ? FLT_MAX : DBL_MAX, math)) return std::nullopt;
  if (!is_real) return column{.held = layout::f64, .values = numbers, .nulls = math.nulls()};
  auto* narrow = math.make_array<float>();
  vectors::vectorized([=, rows = math.rows()] {
    for (std::size_t row = 0; row < rows; ++row) narrow[row] = static_cast<float>(numbers[row]);
  });
  return column{.held = layout::f32, .values = narrow, .nulls = math.nulls()};
}

chosen_kernel make_number_kernel(const scalar& call, number_function compute) {
  return on_own_operands(std::make_unique<number_kernel>(call, std::move(compute)), call);
}

}  // namespace sixty::functions
