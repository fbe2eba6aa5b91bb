#include "actors/lib/values/decimal.hpp"

#include <fmt/core.h>
#include <gmpxx.h>

#include <catch2/catch.hpp>
#include <cmath>
#include <random>

namespace sixty::values {
namespace {

mpq_class fraction_of(decimal number) {
  mpq_class made(fmt::format("{}/{}", number.units, powers_of_ten[number.scale]));
  made.canonicalize();
  return made;
}

std::string shown(std::optional<int128> units) { return units ? fmt::format("{}", *units) : "overflow"; }

std::string units_of(const mpq_class& exact, int scale, rounding mode) {
  const mpq_class nudge(mode == rounding::toward_zero ? 0 : sgn(exact), 2);
  const mpz_class whole(exact * fraction_of({powers_of_ten[scale], 0}) + nudge);
  return abs(whole) < fraction_of({powers_of_ten.back(), 0}) ? whole.get_str() : "overflow";
}

}  // namespace

TEST_CASE("decimals multiply, divide and convert as exact fractions do", "[decimal]") {
  std::mt19937_64 random(1);
  const auto any = [&] {
    const int128 limit = powers_of_ten[1 + random() % 38];
    int128 units = (static_cast<int128>(random() >> 1) << 64 | random()) % limit;
    if (random() % 4 == 0) units = limit / 2 + random() % 3 - 1;
    if (random() % 8 == 0) units = (int128{1} << random() % 126) + random() % 3 - 1;
    return decimal{random() % 2 == 0 ? units : -units,
                   static_cast<int>(random() % (random() % 2 == 0 ? 39 : 5))};
  };
  for (int round = 0; round < 20'000; ++round) {
    const decimal left = any();
    const decimal right = any();
    const int scale = random() % 2 == 0 ? any().scale : std::max(left.scale - 1, 0);
    const auto expect = [&](std::optional<int128> found, const mpq_class& exact, rounding mode) {
      if (shown(found) != units_of(exact, scale, mode)) FAIL("Round " << round << " gave " << shown(found));
    };
    expect(multiply(left, right, scale), fraction_of(left) * fraction_of(right),
           rounding::half_away_from_zero);
    if (right.units != 0)
      expect(divide(left, right, scale), fraction_of(left) / fraction_of(right), rounding::toward_zero);
    REQUIRE(to_double(left) == std::stod(to_string(left)));
    const double number =
        std::ldexp(to_double(left), round % 8 == 0 ? static_cast<int>(random() % 1900) - 1100 : 0);
    for (const rounding mode : {rounding::half_away_from_zero, rounding::toward_zero}) {
      expect(from_double(number, scale, mode), mpq_class(number), mode);
    }
  }
}

TEST_CASE("Decimals that fit 64 bits become the nearest float, even from almost halfway") {
  std::mt19937_64 random(2);
  for (int round = 0; round < 100'000; ++round) {
    const decimal number{static_cast<std::int64_t>(random()) >> random() % 11,
                         static_cast<int>(random() % 19)};
    if (to_double(number) != std::stod(to_string(number))) FAIL(to_string(number));
  }
}

}  // namespace sixty::values
