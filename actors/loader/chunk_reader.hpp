#pragma once

#include <memory>
#include <optional>

#include "actors/loader/byte_source.hpp"
#include "actors/loader/file_format.hpp"

namespace sixty {

struct file_chunk {
  std::size_t file = 0;
  std::uint64_t first_line = 0;
  text_format format;
  /// Whole records, with slack after them.
  shared_bytes text;
};

/// Reads files front to back and cuts them between records. It blocks, and suits one thread at a time.
class chunk_reader {
 public:
  chunk_reader(std::vector<std::string> files, load_options options, std::vector<column_definition> columns,
               std::size_t chunk_size, std::shared_ptr<read_progress> progress);

  /// Nothing once every file has been read. An error names the file.
  std::optional<file_chunk> next();

 private:
  std::optional<file_chunk> next_of_file();
  void open();
  void fill(std::size_t size);
  void skip_lines(std::uint64_t count, char line_end);
  shared_bytes take(std::size_t size, char line_end);

  std::vector<std::string> files_;
  load_options options_;
  std::vector<column_definition> columns_;
  std::size_t chunk_size_;
  std::shared_ptr<read_progress> progress_;

  std::size_t file_ = 0;
  source_ptr source_;
  bool at_end_ = false;
  text_format format_;
  std::uint64_t line_ = 1;
  /// Read, and not yet in a chunk.
  byte_buffer pending_;
};

/// How messages name a file.
std::string shown_name(const std::string& path);

}  // namespace sixty
