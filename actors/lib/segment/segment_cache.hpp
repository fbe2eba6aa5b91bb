#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "actors/lib/segment/column_decoder.hpp"
#include "actors/lib/store/cached_copy.hpp"
#include "messages/catalog/schema.hpp"
#include "messages/catalog/segment.hpp"

namespace sixty::parquet {

struct row_group_extent {
  std::uint32_t first_row = 0;
  std::uint32_t rows = 0;
};

/// One segment's footer, and those of its columns that are in memory. Any thread may use it.
class cached_segment {
 public:
  virtual ~cached_segment() = default;

  virtual std::span<const row_group_extent> row_groups() const = 0;
  /// From the footer, for a column that the segment has. Nothing unless it is held as integers that fit 64
  /// bits.
  virtual std::optional<vectors::value_range> range_of(std::size_t row_group,
                                                       std::int32_t column_id) const = 0;
  /// All the row group's values of a column that the segment has, decoded if they are not in memory. Numbers
  /// are flat, and integers are as narrow as can be and have their range. Text is coded or packed.
  /// Long texts are kept only from their second reading on, unless it is for a lookup.
  virtual std::shared_ptr<const vectors::column> read(std::size_t row_group, const column_definition& column,
                                                      bool is_lookup) = 0;
  /// If it is in a store, brings to the disk what reading these columns of these row groups will need.
  virtual void fetch(std::span<const std::size_t> row_groups,
                     std::span<const std::int32_t> column_ids) const = 0;
};

/// The same for one version of anyone's file, which its reader decodes. Any thread may use it.
class cached_file {
 public:
  using decoder = std::function<void(const column_allocator&, decoded_column&)>;

  virtual ~cached_file() = default;

  virtual const std::shared_ptr<const footer>& metadata() const = 0;
  virtual bool holds(std::size_t row_group, std::size_t column) const = 0;
  virtual std::shared_ptr<const vectors::column> read(std::size_t row_group, std::size_t column,
                                                      const decoder& decode) = 0;
};

/// Keeps footers and decoded columns in memory, within a bound. A segment never changes, so nothing in it is
/// ever stale. It holds no file open. Any thread may use it.
class segment_cache {
 public:
  explicit segment_cache(std::uint64_t most_bytes);
  ~segment_cache();

  /// Throws if the file is missing or damaged. The cache has to outlast what it gives.
  std::shared_ptr<cached_segment> open(const std::filesystem::path& path, const segment_file& file,
                                       std::shared_ptr<const storage::cached_copy> instead_of_path = nullptr);
  /// The name has to tell apart all files, versions and ways of decoding their columns.
  std::shared_ptr<cached_file> open(const std::string& name, std::size_t columns,
                                    const std::function<footer()>& read);
  /// Drops columns, if need be, so that queries can have the memory. Those in use last until they are let go.
  void set_limit(std::uint64_t most_bytes);
  void forget(const std::string& segment_name);
  void forget_all();
  std::uint64_t bytes_held() const;

 private:
  struct state;
  std::unique_ptr<state> state_;
};

}  // namespace sixty::parquet
