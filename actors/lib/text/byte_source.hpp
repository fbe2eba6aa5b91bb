#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <tuple>

#include "actors/lib/os/file.hpp"

namespace sixty::text {

/// A file that can be read at any place.
class stored_file {
 public:
  explicit stored_file(os::file opened);

  const os::file& handle() const { return file_; }
  bool is_regular() const { return is_regular_; }
  /// Throws if it has been written to since it was opened.
  void check_unchanged() const;

 private:
  std::tuple<std::int64_t, std::int64_t, std::int64_t> version() const;

  os::file file_;
  bool is_regular_ = false;
  std::tuple<std::int64_t, std::int64_t, std::int64_t> opened_as_;
};

struct stored_place {
  std::shared_ptr<const stored_file> file;
  std::uint64_t offset = 0;
};

/// A stream of bytes: a file, or a decoder over another source.
class byte_source {
 public:
  virtual ~byte_source() = default;
  /// Waits for at least one byte. Gives 0 only at the end.
  virtual std::size_t read(char* to, std::size_t size) = 0;
  /// Where the next byte lies, if it can be read from there again.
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
};

/// Opens a file, or standard input for "-". Reading it throws once the file has changed.
source_ptr open_file_source(const std::string& path, read_progress& progress);

/// Reads the first bytes of `source` without using them up.
std::string peek(source_ptr& source, std::size_t size);

/// A file with no name, among the temporary files.
os::file scratch_file();

}  // namespace sixty::text
