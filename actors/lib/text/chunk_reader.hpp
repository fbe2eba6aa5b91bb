#pragma once

#include <deque>
#include <functional>

#include "actors/lib/text/block_source.hpp"
#include "actors/lib/text/file_format.hpp"
#include "actors/lib/text/load_files.hpp"
#include "actors/lib/text/spelling_evidence.hpp"

namespace sixty::text {

struct file_position {
  std::size_t file = 0;
  std::uint64_t line = 0;
  auto operator<=>(const file_position&) const = default;
};

struct file_chunk {
  file_position start;
  std::shared_ptr<const text_format> format;
  /// Whole records or blocks, with slack after them.
  shared_bytes text;
  /// Where the text lies, if it can be read again.
  std::optional<stored_place> place;
  /// About how many rows the files have before it.
  std::uint64_t rows_before = 0;
  chunk_form form = chunk_form::records;
};

/// Reads files front to back and cuts them between records. It blocks, and suits one thread at a time.
class chunk_reader {
 public:
  chunk_reader(load_files files, std::vector<column_definition> columns, std::size_t chunk_size,
               std::int32_t identity_column = 0)
      : files_(std::move(files)),
        columns_(std::move(columns)),
        chunk_size_(chunk_size),
        identity_column_(identity_column) {}

  /// Nothing once every file has been read. An error names the file.
  std::optional<file_chunk> next();
  /// That of the text which comes next, or would after the last.
  std::uint64_t line() const { return line_; }

 private:
  std::optional<file_chunk> next_of_file();
  std::optional<file_chunk> next_of_blocks();
  /// Also starts fetching the remote files that follow.
  os::readable_ptr take_file();
  void open();
  void open_text(const os::readable_ptr& opened);
  /// Goes on with only the rows of the piece, now that the file's start has shown its format.
  void narrow_to(const file_piece& piece, const os::readable_ptr& opened);
  file_format find_format(const std::string& row_end, const std::vector<column_definition>& columns) const;
  /// The file may have the identity column or not.
  file_format format_for_table(const std::string& row_end,
                               const std::vector<column_definition>& columns) const;
  /// It may also lack the columns that its folders name.
  file_format find_format(const std::string& row_end) const;
  bool fits(const file_format& format) const;
  /// Whether the file only seems to have a field for the one column that its folders name.
  bool ends_rows_with_delimiter(const file_format& format,
                                const std::map<std::size_t, folder_value>& given) const;
  void find_spelling(file_format& found);
  /// Visits the file's rows from the first, until `visit` gives false. It may start again.
  void look_ahead(const text_format& format, std::size_t preamble,
                  const std::function<bool(const sampled_record&)>& visit);
  /// Reads `size` bytes and enough more to know that those are not the lines that end the file.
  void fill_rows(std::size_t size);
  text_sample pending() const { return {pending_.view(), at_end_, line_}; }
  void fill(std::size_t size);
  void skip_lines(const dialect& cut);
  /// A line feed alone where rows end in CR LF, if that is what ends the skipped lines.
  std::string row_end_after_skipped(const std::string& row_end) const;
  shared_bytes take(std::size_t size, const dialect& cut);

  load_files files_;
  std::vector<column_definition> columns_;
  std::size_t chunk_size_;
  std::int32_t identity_column_;

  std::size_t file_ = 0;
  std::deque<os::readable_ptr> upcoming_;
  /// One of these is set while a file is open.
  source_ptr source_;
  std::unique_ptr<block_source> blocks_;
  bool at_end_ = false;
  /// Its end is not the file's, and is only likely to be a record's.
  bool ends_at_cut_ = false;
  /// Whether the file has given a chunk.
  bool has_begun_ = false;
  /// The bytes that were left out at the file's end, once that has been checked.
  std::optional<std::size_t> left_out_;
  /// The bytes of empty rows that end the file.
  std::size_t padding_ = 0;
  std::uint64_t rows_before_ = 0;
  std::shared_ptr<const text_format> format_;
  std::uint64_t line_ = 1;
  /// The start of what was skipped in the first file.
  std::string first_skipped_;
  /// The last of what was skipped in this one.
  std::string skipped_;
  mark_evidence earlier_marks_;
  /// Read, and not yet in a chunk.
  byte_buffer pending_;
};

/// Fixed, so that a file is read alike whatever the chunk size.
inline constexpr std::size_t sample_size = 128 * kibibyte;

}  // namespace sixty::text
