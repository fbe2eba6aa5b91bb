#include "actors/lib/values/decimal.hpp"

#include <fmt/core.h>
#include <gmpxx.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <limits>

#include "actors/lib/values/write_digits.hpp"

namespace sixty::values {
namespace {

constexpr int128 too_large = powers_of_ten.back();
/// Five to this power leaves room in 128 bits for a double's digits and a few more.
constexpr int most_fives = 30;

uint128 magnitude(int128 units) {
  return units < 0 ? -static_cast<uint128>(units) : static_cast<uint128>(units);
}

std::optional<int128> checked(int128 units) {
  if (units >= too_large || units <= -too_large) return std::nullopt;
  return units;
}

/// `first * second / divisor`, worked in 256 bits.
std::optional<int128> product_over(int128 first, int128 second, int128 divisor, rounding mode) {
  using limbs = std::array<mp_limb_t, 2>;
  const auto below = std::bit_cast<limbs>(magnitude(divisor));
  std::array<mp_limb_t, 4> product{};
  mpn_mul_n(product.data(), std::bit_cast<limbs>(magnitude(first)).data(),
            std::bit_cast<limbs>(magnitude(second)).data(), 2);
  std::array<mp_limb_t, 4> quotient{};
  limbs rest{};
  mpn_tdiv_qr(quotient.data(), rest.data(), 0, product.data(), product.size(), below.data(),
              below[1] != 0 ? 2 : 1);
  if (quotient[2] != 0 || quotient[3] != 0 || load<uint128>(quotient.data()) >= too_large)
    return std::nullopt;
  const bool rounds_away =
      mode == rounding::half_away_from_zero && 2 * std::bit_cast<uint128>(rest) >= magnitude(divisor);
  const int128 size = load<int128>(quotient.data()) + (rounds_away ? 1 : 0);
  return checked((first ^ second ^ divisor) < 0 ? -size : size);
}

// Other results whose working outgrows 128 bits take the slow way, through exact fractions.
mpz_class wide_power(int exponent) {
  mpz_class power;
  mpz_ui_pow_ui(power.get_mpz_t(), 10, exponent);
  return power;
}

mpq_class fraction(decimal number) {
  const uint128 size = magnitude(number.units);
  mpz_class units;
  mpz_import(units.get_mpz_t(), 1, -1, sizeof(size), 0, 0, &size);
  mpq_class exact(number.units < 0 ? mpz_class(-units) : units, wide_power(number.scale));
  exact.canonicalize();
  return exact;
}

std::optional<int128> units_of(const mpq_class& exact, int scale, rounding mode) {
  mpq_class scaled = abs(exact) * wide_power(scale);
  if (mode == rounding::half_away_from_zero) scaled += mpq_class(1, 2);
  const mpz_class whole(scaled);
  if (whole >= wide_power(sql_type::max_precision)) return std::nullopt;
  int128 units = 0;
  mpz_export(&units, nullptr, -1, sizeof(units), 0, 0, whole.get_mpz_t());
  return sgn(exact) < 0 ? -units : units;
}

template <class T>
exact_range range_of_integer() {
  return {std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};
}

}  // namespace

exact_range range_of(const sql_type& type) {
  switch (type.id) {
    case type_id::bit: return {0, 1};
    case type_id::tinyint: return range_of_integer<std::uint8_t>();
    case type_id::smallint: return range_of_integer<std::int16_t>();
    case type_id::int_:
    case type_id::smallmoney: return range_of_integer<std::int32_t>();
    case type_id::bigint:
    case type_id::money: return range_of_integer<std::int64_t>();
    default: return {1 - powers_of_ten[type.precision], powers_of_ten[type.precision] - 1};
  }
}

std::optional<int128> rescale(decimal number, int scale, rounding mode) {
  const int shift = scale - number.scale;
  if (std::abs(shift) > sql_type::max_precision) return units_of(fraction(number), scale, mode);
  if (shift >= 0) {
    int128 units = 0;
    if (__builtin_mul_overflow(number.units, powers_of_ten[shift], &units)) return std::nullopt;
    return checked(units);
  }
  const int128 divisor = powers_of_ten[-shift];
  const bool rounds_away =
      mode == rounding::half_away_from_zero && magnitude(number.units % divisor) >= magnitude(divisor / 2);
  return checked(number.units / divisor + (!rounds_away ? 0 : number.units < 0 ? -1 : 1));
}

std::optional<int128> add(decimal left, decimal right, int scale) {
  const int common = std::max(left.scale, right.scale);
  const auto a = rescale(left, common);
  const auto b = rescale(right, common);
  if (int128 sum = 0; a && b && !__builtin_add_overflow(*a, *b, &sum)) return rescale({sum, common}, scale);
  return units_of(fraction(left) + fraction(right), scale, rounding::half_away_from_zero);
}

std::optional<int128> multiply(decimal left, decimal right, int scale) {
  if (int128 product = 0; !__builtin_mul_overflow(left.units, right.units, &product)) {
    return rescale({product, left.scale + right.scale}, scale);
  }
  if (const int dropped = left.scale + right.scale - scale;
      dropped >= 0 && dropped <= sql_type::max_precision) {
    return product_over(left.units, right.units, powers_of_ten[dropped], rounding::half_away_from_zero);
  }
  return units_of(fraction(left) * fraction(right), scale, rounding::half_away_from_zero);
}

std::optional<int128> divide(decimal left, decimal right, int scale) {
  if (const auto dividend = rescale(left, scale + right.scale, rounding::toward_zero)) {
    return *dividend / right.units;
  }
  if (const int added = scale + right.scale - left.scale; added >= 0 && added <= sql_type::max_precision) {
    return product_over(left.units, powers_of_ten[added], right.units, rounding::toward_zero);
  }
  return units_of(fraction(left) / fraction(right), scale, rounding::toward_zero);
}

std::optional<int128> remainder(decimal left, decimal right, int scale) {
  const auto a = rescale(left, scale);
  const auto b = rescale(right, scale);
  if (a && b) return *a % *b;
  const mpz_class times(fraction(left) / fraction(right));
  return units_of(fraction(left) - fraction(right) * times, scale, rounding::toward_zero);
}

std::optional<int128> from_double(double number, int scale, rounding mode) {
  if (scale == 0 && mode == rounding::toward_zero && std::abs(number) < 1e18) {
    return static_cast<std::int64_t>(number);
  }
  // The double is `digits` over a power of two, and ten is five times two.
  const auto bits = std::bit_cast<std::uint64_t>(number);
  const std::uint64_t digits = (bits & ((1ULL << 52) - 1)) | 1ULL << 52;
  const int halvings = 1075 - static_cast<int>(bits >> 52 & 0x7FF) - scale;
  if (scale > most_fives) return units_of(mpq_class(number), scale, mode);
  if (halvings >= 128) return 0;
  int128 size = digits * (powers_of_ten[scale] >> scale);
  if (halvings > 0) {
    size = (size + (mode == rounding::half_away_from_zero ? int128{1} << (halvings - 1) : 0)) >> halvings;
  } else if (halvings <= -127 || __builtin_mul_overflow(size, int128{1} << -halvings, &size)) {
    return std::nullopt;
  }
  return checked(number < 0 ? -size : size);
}

double to_double(decimal number) {
  // Both operands are exact as doubles here, so the one division rounds correctly.
  if (magnitude(number.units) < (1ULL << 53) && number.scale <= 22) {
    return static_cast<double>(static_cast<std::int64_t>(number.units)) /
           static_cast<double>(powers_of_ten[number.scale]);
  }
  if (const auto units = static_cast<std::int64_t>(number.units);
      std::numeric_limits<long double>::digits >= 64 && units == number.units && number.scale <= 18) {
    const long double quotient =
        static_cast<long double>(units) / static_cast<std::int64_t>(powers_of_ten[number.scale]);
    const auto rounded = static_cast<double>(quotient);
    // Rounding twice can go wrong only from halfway between two doubles.
    const long double mirrored = quotient + (quotient - rounded);
    if (rounded == quotient || static_cast<double>(mirrored) != mirrored) return rounded;
  }
  if (number.units != 0 && number.scale <= most_fives) {
    const uint128 size = magnitude(number.units);
    const auto fives = static_cast<uint128>(powers_of_ten[number.scale] >> number.scale);
    const int doublings = 56 + std::countl_zero(size) - std::countl_zero(fives);
    const uint128 dividend = size << std::max(doublings, 0);
    const uint128 divisor = fives << std::max(-doublings, 0);
    const auto quotient = static_cast<std::int64_t>(dividend / divisor);
    // The quotient has more bits than a double, so its last one can say that something was left over.
    const auto rounded = static_cast<double>(quotient | (quotient * divisor != dividend ? 1 : 0));
    const auto unit =
        std::bit_cast<double>(static_cast<std::uint64_t>(1023 - doublings - number.scale) << 52);
    return number.units < 0 ? -rounded * unit : rounded * unit;
  }
  const std::string text = to_string(number);
  double nearest = 0;
  std::from_chars(text.data(), text.data() + text.size(), nearest);
  return nearest;
}

std::string to_string(decimal number) {
  std::array<char, most_decimal_size> text{};
  return {text.data(), write_decimal(number, text.data())};
}

}  // namespace sixty::values
