#pragma once

#include <functional>

#include "actors/lib/store/object_store.hpp"
#include "actors/lib/text/byte_source.hpp"
#include "actors/lib/text/folder_values.hpp"
#include "messages/plan/load_options.hpp"

namespace sixty::text {

struct input_file {
  /// On this machine. It may be a pipe, or "-".
  input_file(std::string path) : name(std::move(path)) {}
  input_file(file_piece listed) : name(listed.name()), piece(std::move(listed)) {}

  bool is_pipe() const;
  bool is_remote() const { return piece && piece->store->kind != store_kind::folder; }
  /// Its lines are then counted from its own start.
  bool is_later_piece() const { return piece && piece->first > 0; }

  std::string name;
  std::optional<file_piece> piece;
};

struct load_files {
  std::vector<input_file> inputs;
  load_options options;
  std::shared_ptr<read_progress> progress = std::make_shared<read_progress>();
  /// The bytes of one remote file that are fetched ahead.
  std::uint64_t window = 32 * mebibyte;

  /// Of them all, as they are stored. Unset if one is a pipe.
  std::optional<std::uint64_t> size() const;
  /// Null for a pipe.
  os::readable_ptr open(std::size_t file) const;
  /// The same, but what a load will read first is already on its way.
  os::readable_ptr open_ahead(std::size_t file) const;
  // `opened` is what one of those gave.
  bool is_parquet(std::size_t file, const os::readable_ptr& opened) const;
  /// Decompressed, and as UTF-8.
  source_ptr open_text(std::size_t file, os::readable_ptr opened) const;

  /// None for dwloader and COPY INTO, whose columns go by position.
  std::map<std::size_t, folder_value> folder_values(std::size_t file,
                                                    const std::vector<column_definition>& columns) const;
};

inline storage::cancellation cancellation_of(const std::shared_ptr<read_progress>& progress) {
  return {progress, &progress->cancelled};
}

/// The same bytes, of which the last are on their way, since a Parquet file's footer is there.
os::readable_ptr with_footer_ahead(os::readable_ptr file);

/// How messages name a file.
std::string shown_name(const std::string& path);
/// Runs `work`, and names the file in any error.
void about_file(const std::string& path, const std::function<void()>& work);

}  // namespace sixty::text
