#include "actors/lib/functions/math_builtins.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "actors/lib/functions/builtin.hpp"
#include "actors/lib/values/convert.hpp"
#include "actors/lib/values/decimal.hpp"
#include "messages/base/error.hpp"

namespace sixty::functions {
namespace {

using call = const invocation&;

double checked(double number) {
  if (std::isnan(number)) fail(errc::bad_float_operation, "An invalid floating point operation occurred.");
  return number;
}

double natural_logarithm(double number) { return number > 0 ? std::log(number) : NAN; }

constexpr auto float_functions = std::to_array<std::pair<std::string_view, float_function>>({
    {"ACOS", std::acos},
    {"ASIN", std::asin},
    {"ATAN", std::atan},
    {"COS", std::cos},
    {"COT", [](double x) -> double { return x == 0 ? NAN : 1 / std::tan(x); }},
    {"EXP", std::exp},
    {"LOG", natural_logarithm},
    {"LOG10", [](double x) -> double { return x > 0 ? std::log10(x) : NAN; }},
    {"SIN", std::sin},
    {"SQRT", std::sqrt},
    {"SQUARE", [](double x) { return x * x; }},
    {"TAN", std::tan},
});

builtin of_float(std::string_view name) {
  return {name, "F", always(type_id::float_),
          [compute = find_float_function(name)](call c) { c.give_real(checked(compute(c.real(0)))); }};
}

double first_as_float(call c) {
  return c.types[0].is_float() ? c.real(0) : values::to_double({c.given[0].exact, c.types[0].scale});
}

/// In the result's type, which follows the first argument's.
void give_converted(call c, double number) {
  if (std::fpclassify(number) == FP_SUBNORMAL) number = 0;
  value checked_number = value::of_real(0);
  values::set_float(checked(number), sql_type::of(type_id::float_), checked_number);
  values::convert(checked_number, sql_type::of(type_id::float_), c.result, c.out);
}

result_rule widened_decimal(std::optional<int> scale) {
  return [=](auto arguments) {
    const sql_type& given = arguments[0].type;
    return given.id == type_id::decimal
               ? sql_type::decimal(sql_type::max_precision, scale.value_or(given.scale))
               : given;
  };
}

sql_type whole_number_type(std::span<const argument_facts> arguments) {
  const sql_type& given = arguments[0].type;
  return given.id == type_id::decimal ? sql_type::decimal(given.precision, 0) : given;
}

void to_whole(call c, bool upwards) {
  if (c.result.is_float()) return c.give_real(upwards ? std::ceil(c.real(0)) + 0.0 : std::floor(c.real(0)));
  const int128 unit = values::powers_of_ten[c.types[0].scale];
  const int128 rest = c.given[0].exact % unit;
  const int128 whole =
      c.given[0].exact / unit + (upwards && rest > 0 ? 1 : 0) - (!upwards && rest < 0 ? 1 : 0);
  c.give(whole * values::powers_of_ten[c.result.scale]);
}

void round(call c) {
  const auto mode =
      c.has(2) && c.integer(2) != 0 ? values::rounding::toward_zero : values::rounding::half_away_from_zero;
  const auto places = static_cast<int>(std::clamp<std::int64_t>(c.integer(1), -400, 400));
  if (c.result.is_exact()) {
    if (places >= c.result.scale) return c.give(c.given[0].exact);
    const auto kept = values::rescale({c.given[0].exact, c.result.scale - places}, 0, mode);
    return values::set_exact(values::rescale({kept.value_or(0), 0}, c.result.scale - places), c.result,
                             c.out);
  }
  c.give_real(round_float(c.real(0), places, mode == values::rounding::toward_zero));
}

void sign(call c) {
  const int direction = c.given[0].exact > 0 || c.real(0) > 0   ? 1
                        : c.given[0].exact < 0 || c.real(0) < 0 ? -1
                                                                : 0;
  c.result.is_float() ? c.give_real(direction) : c.give(direction * values::powers_of_ten[c.result.scale]);
}

sql_type sign_type(std::span<const argument_facts> arguments) {
  sql_type type = arguments[0].type;
  if (type.id == type_id::decimal && type.precision == type.scale) {
    const int precision = std::min<int>(type.precision + 1, sql_type::max_precision);
    type = sql_type::decimal(precision, precision - 1);  // It has to hold 1.
  }
  return type;
}

void power(call c) {
  const double base = first_as_float(c);
  // Whole powers of integers are exact, which doubles are not past 2^53.
  if (c.result.id == type_id::bigint && std::abs(base) > 1 && c.real(1) >= 0 &&
      c.real(1) == std::trunc(c.real(1))) {
    c.give(1);
    for (int done = 0; done < c.real(1); ++done) c.give(c.out.exact * c.given[0].exact);
    return;
  }
  give_converted(c, float_power(base, c.real(1)));
}

/// Of TOP, OFFSET or FETCH. The second argument is the greatest that is allowed.
void checked_count(call c) {
  if (c.given[0].exact < 0 || c.given[0].exact > c.given[1].exact) {
    fail(errc::bad_top, "A number of rows has to be 0 or more, and a percentage at most 100.");
  }
  c.give(c.given[0].exact);
}

}  // namespace

float_function find_float_function(std::string_view name) {
  const auto* found = std::ranges::find(float_functions, name, &decltype(float_functions)::value_type::first);
  return found != float_functions.end() ? found->second : nullptr;
}

double logarithm(double number, double base) {
  return base == 1 ? NAN : natural_logarithm(number) / natural_logarithm(base);
}

double angle_of(double y, double x) { return y == 0 && x == 0 ? NAN : std::atan2(y, x); }

double float_power(double base, double exponent) {
  if (exponent == 2) return base * base;
  return base == 0 && exponent < 0 ? NAN : std::pow(base, exponent);
}

double round_float(double number, int places, bool cuts) {
  if (places < 0) {
    const double unit = -places <= 22 ? static_cast<double>(values::powers_of_ten[-places])
                                      : std::pow(10.0, std::min(-places, 308));
    return (cuts ? std::trunc(number / unit) : std::round(number / unit)) * unit + 0.0;
  }
  const auto mode = cuts ? values::rounding::toward_zero : values::rounding::half_away_from_zero;
  const auto units =
      places <= sql_type::max_precision ? values::from_double(number, places, mode) : std::nullopt;
  return units ? values::to_double({*units, places}) : number;
}

std::vector<builtin> math_builtins() {
  using std::numbers::pi;
  const result_rule real = always(type_id::float_);
  return {
      {"ABS", "N", first_argument_type,
       [](call c) {
         c.result.is_float() ? c.give_real(std::abs(c.real(0)))
                             : c.give(std::max(c.given[0].exact, -c.given[0].exact));
       }},
      of_float("ACOS"),
      of_float("ASIN"),
      of_float("ATAN"),
      {"ATN2", "FF", real, [](call c) { c.give_real(checked(angle_of(c.real(0), c.real(1)))); }},
      {"CEILING", "N", whole_number_type, [](call c) { to_whole(c, true); }},
      of_float("COS"),
      of_float("COT"),
      {"DEGREES", "N", widened_decimal(18), [](call c) { give_converted(c, first_as_float(c) * 180 / pi); }},
      of_float("EXP"),
      {"FLOOR", "N", whole_number_type, [](call c) { to_whole(c, false); }},
      {"LOG", "Ff", real,
       [](call c) {
         c.give_real(checked(c.has(1) ? logarithm(c.real(0), c.real(1)) : natural_logarithm(c.real(0))));
       }},
      of_float("LOG10"),
      {"PI", "", real, [](call c) { c.give_real(pi); }},
      {"POWER", "NF", widened_decimal(std::nullopt), power},
      {"RADIANS", "N", widened_decimal(18), [](call c) { give_converted(c, first_as_float(c) * pi / 180); }},
      {"ROUND", "NIi", first_argument_type, round},
      {"SIGN", "N", sign_type, sign},
      of_float("SIN"),
      of_float("SQRT"),
      of_float("SQUARE"),
      of_float("TAN"),
      {"checked_count", "NN", first_argument_type, checked_count},
  };
}

}  // namespace sixty::functions
