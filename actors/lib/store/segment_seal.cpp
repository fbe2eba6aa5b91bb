#include "actors/lib/store/segment_seal.hpp"

#include <xxhash.h>

namespace sixty::storage {
namespace {

constexpr std::uint64_t word = sizeof(std::uint64_t);
/// Parquet ends with its footer's size, and four letters.
constexpr std::uint64_t parquet_ending = 8;

std::uint64_t seal_checksum(const std::string& name, std::string_view numbers, std::string_view footer) {
  return checksum_of(footer, checksum_of(numbers, checksum_of(name)));
}

}  // namespace

std::uint64_t checksum_of(std::string_view bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

void block_checksums::add(std::string_view bytes) {
  bytes_ += bytes.size();
  while (rest_.size() + bytes.size() >= block_size) {
    const std::string_view next = bytes.substr(0, block_size - rest_.size());
    of_whole_blocks_.push_back(checksum_of(rest_.empty() ? next : rest_.append(next)));
    rest_.clear();
    bytes.remove_prefix(next.size());
  }
  rest_.append(bytes);
}

std::vector<std::uint64_t> block_checksums::all() const {
  std::vector<std::uint64_t> every = of_whole_blocks_;
  if (!rest_.empty()) every.push_back(checksum_of(rest_));
  return every;
}

std::string make_seal(const std::string& name, const block_checksums& before, std::string_view footer) {
  if (before.bytes() < least_sealed_size) return "";
  byte_buffer numbers;
  for (const std::uint64_t each : before.all()) numbers.push(each);
  numbers.push(before.bytes());
  numbers.push(seal_checksum(name, numbers.view(), footer));
  return std::string(numbers.view());
}

std::optional<seal> read_seal(const std::string& name, const os::readable& file) {
  const std::uint64_t size = file.size();
  if (size < least_sealed_size) return std::nullopt;
  std::string tail;
  // One read is usually enough for all of it.
  const auto has_last = [&](std::uint64_t bytes) {
    if (bytes > size) return false;
    if (bytes <= tail.size()) return true;
    tail.resize(std::min(size, bytes + block_size / 2));
    return file.read_at(size - tail.size(), tail.data(), tail.size()) == tail.size();
  };
  const auto last = [&](std::uint64_t bytes) { return std::string_view(tail).substr(tail.size() - bytes); };

  if (!has_last(parquet_ending)) return std::nullopt;
  const std::uint64_t footer_size = load<std::uint32_t>(last(parquet_ending).data()) + parquet_ending;
  if (!has_last(footer_size + 2 * word)) return std::nullopt;
  const auto sealed_bytes = load<std::uint64_t>(last(footer_size + 2 * word).data());
  if (sealed_bytes > size) return std::nullopt;
  const std::uint64_t blocks = (sealed_bytes + block_size - 1) / block_size;
  const std::uint64_t tail_size = (blocks + 2) * word + footer_size;
  if (sealed_bytes + tail_size != size || !has_last(tail_size)) return std::nullopt;

  seal found{{}, sealed_bytes, std::string(last(tail_size))};
  if (load<std::uint64_t>(found.tail.data(), blocks + 1) !=
      seal_checksum(name, last(tail_size).substr(0, (blocks + 1) * word), last(footer_size)))
    return std::nullopt;
  for (std::size_t i = 0; i < blocks; ++i)
    found.checksums.push_back(load<std::uint64_t>(found.tail.data(), i));
  return found;
}

}  // namespace sixty::storage
