#pragma once

#include "actors/lib/store/object_store.hpp"

namespace sixty::cli {

enum class compression : std::uint8_t { none, gzip, zstd };

/// A file that takes its name only once it is whole. Until then an earlier one of that name stays as it was.
/// A process has one at a time.
class output_file {
 public:
  /// A path, or a URL.
  output_file(const std::string& location, compression packing);
  output_file(const output_file&) = delete;

  void write(std::string_view bytes);
  void finish();

 private:
  void flush();

  compression packing_;
  std::unique_ptr<storage::object_writer> to_;
  std::string unwritten_;
};

}  // namespace sixty::cli
