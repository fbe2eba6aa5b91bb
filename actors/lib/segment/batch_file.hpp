#pragma once

#include <optional>
#include <vector>

#include "actors/lib/os/file.hpp"
#include "messages/batch/batch.hpp"

namespace sixty::parquet {

/// Batches that wait in a file with no name. It suits one thread at a time.
class batch_file {
 public:
  explicit batch_file(fs::path folder) : folder_(std::move(folder)) {}

  void add(const batch& rows);
  std::size_t batch_count() const { return batches_.size(); }
  batch read(std::size_t index) const;

 private:
  struct stored_column {
    layout held;
    bool has_nulls;
    std::size_t size;
  };
  struct stored_batch {
    std::uint64_t offset = 0;
    std::size_t size = 0;
    std::uint32_t rows = 0;
    std::vector<stored_column> columns;
  };

  fs::path folder_;
  std::optional<os::file> file_;
  std::vector<stored_batch> batches_;
};

}  // namespace sixty::parquet
