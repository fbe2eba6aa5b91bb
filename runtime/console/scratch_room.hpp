#pragma once

#include "actors/lib/os/file.hpp"
#include "messages/base/bytes.hpp"

namespace sixty {

/// Whether the console may write `more` bytes of a file that then has `size`. Only a small one may go into
/// the last tenth of the disk.
inline bool has_room(const fs::path& folder, std::uint64_t size, std::uint64_t more) {
  if (size <= 64 * mebibyte) return true;
  const fs::space_info disk = fs::space(folder);
  return more < disk.available && disk.available - more > disk.capacity / 10;
}

}  // namespace sixty
