#pragma once

#include <cstdint>

namespace sixty::functions {

/// L'Ecuyer's combined generator, which is SQL Server's: a seed gives the same numbers in both.
struct random_numbers {
  std::int64_t first = 0;
  std::int64_t second = 0;

  static random_numbers seeded(std::int64_t seed);
  /// Between 0 and 1.
  double next();
};

}  // namespace sixty::functions
