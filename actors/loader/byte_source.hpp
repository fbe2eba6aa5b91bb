#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

#include "actors/common/file.hpp"

namespace sixty {

/// A stream of bytes: a file, or a decoder over another source.
class byte_source {
 public:
  virtual ~byte_source() = default;
  /// Waits for at least one byte. Gives 0 only at the end.
  virtual std::size_t read(char* to, std::size_t size) = 0;
};
using source_ptr = std::unique_ptr<byte_source>;

/// Shared between the thread that reads and those that watch it.
struct read_progress {
  /// Of the files as they are stored.
  std::atomic<std::uint64_t> bytes = 0;
  /// Ends a wait on a silent pipe.
  std::atomic<bool> cancelled = false;
};

/// Opens a file, or standard input for "-". Reading it throws at the end if the file changed meanwhile.
source_ptr open_file_source(const std::string& path, read_progress& progress);

/// Reads the first bytes of `source` without using them up.
std::string peek(source_ptr& source, std::size_t size);

}  // namespace sixty
