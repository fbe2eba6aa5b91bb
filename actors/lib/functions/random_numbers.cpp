#include "actors/lib/functions/random_numbers.hpp"

#include <cstdlib>

namespace sixty::functions {
namespace {

constexpr std::int64_t first_modulus = 2'147'483'563;
constexpr std::int64_t second_modulus = 2'147'483'399;

}  // namespace

random_numbers random_numbers::seeded(std::int64_t seed) {
  const std::int64_t size = std::abs(seed);
  return {size == 0 || size >= first_modulus ? 12'345 : size, 67'890};
}

double random_numbers::next() {
  first = 40'014 * first % first_modulus;
  second = 40'692 * second % second_modulus;
  const std::int64_t difference = first - second;
  return static_cast<double>(difference < 1 ? difference + first_modulus - 1 : difference) * 4.656613e-10;
}

}  // namespace sixty::functions
