#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "actors/lib/os/file.hpp"

namespace sixty::text {

struct stored_place {
  /// Null if reading it again would wait for a network.
  os::readable_ptr file;
  std::uint64_t offset = 0;
};

/// A stream of bytes: a file, or a decoder over another source.
class byte_source {
 public:
  virtual ~byte_source() = default;
  /// Waits for at least one byte. Gives 0 only at the end.
  virtual std::size_t read(char* to, std::size_t size) = 0;
  /// Where the next byte lies, if the bytes are just those of a file.
  virtual std::optional<stored_place> place() const { return std::nullopt; }
};
using source_ptr = std::unique_ptr<byte_source>;

/// Shared between the thread that reads and those that watch it.
struct read_progress {
  /// Of the files as they are stored.
  std::atomic<std::uint64_t> bytes = 0;
  /// What was read ahead, and has yet to be sent, as a share of all the text that has been read.
  std::atomic<double> share_put_off = 0;
  /// Ends a wait on a silent pipe.
  std::atomic<bool> cancelled = false;

  std::uint64_t bytes_sent() const {
    return static_cast<std::uint64_t>(static_cast<double>(bytes) * (1 - share_put_off));
  }
  /// From 0 to 1, if the files' size is known.
  std::optional<double> part_of(std::optional<std::uint64_t> size) const {
    if (!size) return std::nullopt;
    return bytes_sent() < *size ? static_cast<double>(bytes_sent()) / static_cast<double>(*size) : 1;
  }
};

/// Opens a file, or standard input for "-". Reading it throws once the file has changed.
source_ptr open_file_source(const std::string& path, read_progress& progress);

/// Those bytes of a file. `is_near` says that it can be read again at no cost to speak of.
source_ptr open_range_source(os::readable_ptr file, std::uint64_t first, std::uint64_t end, bool is_near,
                             read_progress& progress);

/// Reads the first bytes of `source` without using them up.
std::string peek(source_ptr& source, std::size_t size);

}  // namespace sixty::text
