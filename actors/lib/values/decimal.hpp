#pragma once

#include <array>
#include <optional>
#include <string>

#include "messages/base/bytes.hpp"
#include "messages/types/sql_type.hpp"

// Exact numbers: a count of units of the last decimal place.
namespace sixty::values {

inline constexpr auto powers_of_ten = [] {
  std::array<int128, sql_type::max_precision + 1> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

struct decimal {
  int128 units = 0;
  int scale = 0;
};

struct exact_range {
  int128 least;
  int128 greatest;
  bool holds(int128 units) const { return units >= least && units <= greatest; }
};

exact_range range_of(const sql_type& type);

enum class rounding : std::uint8_t { half_away_from_zero, toward_zero };

// Each gives the result's units at `scale`, or nothing where they do not fit in 38 digits.
std::optional<int128> rescale(decimal number, int scale, rounding mode = rounding::half_away_from_zero);
std::optional<int128> add(decimal left, decimal right, int scale);
std::optional<int128> multiply(decimal left, decimal right, int scale);
/// Cuts the quotient off, as T-SQL does. The divisor must not be zero.
std::optional<int128> divide(decimal left, decimal right, int scale);
std::optional<int128> remainder(decimal left, decimal right, int scale);
/// From the double's exact binary value.
std::optional<int128> from_double(double number, int scale, rounding mode);

/// The nearest double.
double to_double(decimal number);
std::string to_string(decimal number);

}  // namespace sixty::values
