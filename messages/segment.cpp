#include "messages/segment.hpp"

#include <cmath>

namespace sixty {

void distinct_sketch::merge(const distinct_sketch& other) {
  for (std::size_t i = 0; i < register_count; ++i) {
    registers[i] = std::max(registers[i], other.registers.at(i));
  }
}

double distinct_sketch::estimate() const {
  constexpr double count = register_count;
  double harmonic = 0;
  for (const auto longest : registers) harmonic += std::ldexp(1.0, -longest);
  const double raw = 0.7213 / (1 + 1.079 / count) * count * count / harmonic;
  const auto unused = static_cast<double>(std::ranges::count(registers, 0));
  return raw <= 2.5 * count && unused > 0 ? count * std::log(count / unused) : raw;
}

void column_statistics::merge(const column_statistics& other, layout held) {
  nulls += other.nulls;
  bytes += other.bytes;
  sketch.merge(other.sketch);
  if (other.least.empty()) return;
  with_element_type(held, [&]<class T>(T) {
    if (least.empty() || load<T>(other.least.data()) < load<T>(least.data())) least = other.least;
    if (greatest.empty() || load<T>(other.greatest.data()) > load<T>(greatest.data())) {
      greatest = other.greatest;
    }
  });
}

}  // namespace sixty
