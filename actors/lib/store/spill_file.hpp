#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "actors/lib/os/file.hpp"
#include "messages/batch/batch.hpp"

namespace sixty::storage {

/// The disk that a node's spills share.
struct spill_space {
  std::filesystem::path folder;
  /// Without it, spills may take all but the last tenth of the disk.
  std::optional<std::uint64_t> limit;
  std::atomic<std::uint64_t> used = 0;
};

/// A file with no name, made when first needed, that holds compressed pieces. Any thread may use it.
class spill_file {
 public:
  struct piece {
    std::uint64_t offset = 0;
    std::uint64_t stored_size = 0;
    std::uint64_t size = 0;
  };

  struct spilled_batch {
    struct column {
      layout held;
      bool has_nulls;
      std::size_t size;
    };
    piece place;
    std::uint32_t rows = 0;
    std::vector<column> columns;
  };

  explicit spill_file(spill_space& space) : space_(space) {}
  ~spill_file();

  /// Throws if it would pass the limit.
  piece write(std::string_view bytes);
  spilled_batch write(const batch& rows);
  byte_buffer read(const piece& wanted) const;
  batch read(const spilled_batch& wanted) const;
  /// Gives the piece's disk back.
  void discard(const piece& unwanted);
  std::uint64_t bytes_written() const { return end_; }

 private:
  void check_room(std::uint64_t bytes) const;

  spill_space& space_;
  std::mutex mutex_;
  std::unique_ptr<os::file> file_;
  std::atomic<std::uint64_t> end_ = 0;
  std::atomic<std::uint64_t> held_ = 0;
};

}  // namespace sixty::storage
