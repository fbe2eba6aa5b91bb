#pragma once

#include <optional>
#include <vector>

#include "actors/lib/os/file.hpp"
#include "messages/base/bytes.hpp"

// A segment's seal lets any part of it be checked without the rest. It lies between the last row group and
// the footer, where no reader of Parquet looks, and is made of 64-bit numbers:
//
//   the XXH3 of each block of the bytes before the seal; the last block may be short
//   the number of those bytes
//   the XXH3 of the footer, seeded with that of the numbers above, which is seeded with that of the file's
//   name
namespace sixty::storage {

inline constexpr std::uint64_t block_size = 64 * kibibyte;
/// A smaller file has no seal, since it is as quick to fetch whole.
inline constexpr std::uint64_t least_sealed_size = 4 * block_size;

/// Takes a file's bytes in order.
class block_checksums {
 public:
  void add(std::string_view bytes);
  std::uint64_t bytes() const { return bytes_; }
  std::vector<std::uint64_t> all() const;

 private:
  std::vector<std::uint64_t> of_whole_blocks_;
  std::string rest_;
  std::uint64_t bytes_ = 0;
};

std::string make_seal(const std::string& name, const block_checksums& before, std::string_view footer);

struct seal {
  std::vector<std::uint64_t> checksums;
  /// Where it starts.
  std::uint64_t sealed_bytes = 0;
  /// The file from there on.
  std::string tail;
};
/// Nothing if the file has none, or if that or the footer is damaged.
std::optional<seal> read_seal(const std::string& name, const os::readable& file);

std::uint64_t checksum_of(std::string_view bytes, std::uint64_t seed = 0);

}  // namespace sixty::storage
