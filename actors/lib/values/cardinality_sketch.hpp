#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sixty::values {

/// What APPROX_COUNT_DISTINCT keeps of a group: the hashes themselves up to 2,048, and then a HyperLogLog
/// whose standard error is 0.8%. Its bytes depend only on the set of hashes, so a count is the same however
/// the rows were divided.
class cardinality_sketch {
 public:
  void add(std::uint64_t hash) { registers_.empty() ? add_to_list(hash) : add_to_registers(hash); }
  /// These take what `bytes` gave.
  void merge(std::string_view other);
  static std::int64_t count_in(std::string_view bytes);

  /// It lasts until the next change.
  std::string_view bytes();
  std::size_t memory() const { return hashes_.capacity() * sizeof(std::uint64_t) + registers_.size(); }

 private:
  static constexpr int index_bits = 14;
  static constexpr std::size_t register_count = std::size_t{1} << index_bits;
  /// One byte more, which tells them from a list of hashes.
  static constexpr std::size_t dense_size = register_count + 1;
  static constexpr std::size_t most_listed = register_count / sizeof(std::uint64_t);

  void add_to_list(std::uint64_t hash);
  void add_to_registers(std::uint64_t hash) {
    std::uint8_t& longest = registers_[hash % register_count];
    const auto run = static_cast<std::uint8_t>(
        __builtin_ctzll(hash >> index_bits | std::uint64_t{1} << (64 - index_bits)) + 1);
    longest = longest < run ? run : longest;
  }
  void drop_repeats();
  void make_dense();

  std::vector<std::uint64_t> hashes_;
  std::vector<std::uint8_t> registers_;
};

}  // namespace sixty::values
