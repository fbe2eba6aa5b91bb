#include "actors/lib/values/cardinality_sketch.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "messages/base/bytes.hpp"

namespace sixty::values {
namespace {

/// The weight of the registers that are still empty, in Otmar Ertl's estimator, which needs no table of
/// biases.
double sigma(double share) {
  double sum = share;
  double weight = 1;
  for (double before = -1; sum != before; weight *= 2) {
    share *= share;
    before = std::exchange(sum, sum + share * weight);
  }
  return sum;
}

}  // namespace

void cardinality_sketch::add_to_list(std::uint64_t hash) {
  if (hashes_.size() == hashes_.capacity() && hashes_.size() >= 8) {
    drop_repeats();
    if (!registers_.empty()) return add_to_registers(hash);
    hashes_.reserve(2 * hashes_.size());
  }
  hashes_.push_back(hash);
}

void cardinality_sketch::drop_repeats() {
  std::ranges::sort(hashes_);
  hashes_.erase(std::unique(hashes_.begin(), hashes_.end()), hashes_.end());
  if (hashes_.size() > most_listed) make_dense();
}

void cardinality_sketch::make_dense() {
  registers_.resize(dense_size);
  for (const std::uint64_t hash : std::exchange(hashes_, {})) add_to_registers(hash);
}

void cardinality_sketch::merge(std::string_view other) {
  if (other.size() != dense_size) {
    for (std::size_t i = 0; i < other.size() / sizeof(std::uint64_t); ++i)
      add(load<std::uint64_t>(other.data(), i));
    return;
  }
  make_dense();
  for (std::size_t i = 0; i < register_count; ++i)
    registers_[i] = std::max(registers_[i], static_cast<std::uint8_t>(other[i]));
}

std::string_view cardinality_sketch::bytes() {
  drop_repeats();
  if (registers_.empty())
    return {reinterpret_cast<const char*>(hashes_.data()), hashes_.size() * sizeof(std::uint64_t)};
  return {reinterpret_cast<const char*>(registers_.data()), registers_.size()};
}

std::int64_t cardinality_sketch::count_in(std::string_view bytes) {
  if (bytes.size() != dense_size) return static_cast<std::int64_t>(bytes.size() / sizeof(std::uint64_t));
  constexpr auto registers = static_cast<double>(register_count);
  std::array<double, 64> with_run{};
  for (const char run : bytes.substr(0, register_count)) ++with_run.at(run);
  double sum = 0;
  for (std::size_t run = with_run.size() - 1; run > 0; --run) sum = (sum + with_run.at(run)) / 2;
  return std::llround(registers * registers / (2 * std::numbers::ln2) /
                      (sum + registers * sigma(with_run[0] / registers)));
}

}  // namespace sixty::values
