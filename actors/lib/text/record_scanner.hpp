#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "actors/lib/text/find_marks.hpp"
#include "messages/plan/text_format.hpp"

namespace sixty::text {

/// Positions are within the block.
struct field_span {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  bool quoted = false;
  /// It may have doubled quotes, or the dialect's escape.
  bool has_escapes = false;
};

enum class quote_fault : std::uint8_t { none, never_closed, text_after_close };

struct record_span {
  std::uint32_t begin = 0;
  /// Before its row end.
  std::uint32_t end = 0;
  std::uint32_t first_field = 0;
  /// Only the first `record_scanner::max_fields` have spans.
  std::uint32_t field_count = 0;
  quote_fault fault = quote_fault::none;
  /// Counted from 1.
  std::uint32_t faulty_field = 0;
};

/// A field without its quotes. It has slack after it.
struct field_text {
  std::string_view text;
  bool quoted = false;
};

/// Records that all have the same shape: field f of record r ends at `ends[r * stride + f]`, and starts after
/// the entry before that, which exists for the first field too.
struct record_grid {
  /// The block or, if that has quotes, what `unquote` makes of it.
  const char* text = nullptr;
  const std::uint32_t* ends = nullptr;
  std::size_t stride = 0;
  std::size_t rows = 0;
  bool has_quotes = false;

  std::uint32_t start_of(std::size_t row) const { return (ends + row * stride)[-1] + 1; }
};

/// One field of each record of a grid.
template <bool HasQuotes>
class grid_fields {
 public:
  grid_fields(const record_grid& grid, std::size_t field) : grid_(grid) { grid_.ends += field; }

  std::size_t size() const { return grid_.rows; }
  field_text operator[](std::size_t row) const {
    const bool quoted = HasQuotes && grid_.text[grid_.start_of(row)] == '"';
    const std::uint32_t begin = grid_.start_of(row) + (quoted ? 1 : 0);
    return {{grid_.text + begin, grid_.ends[row * grid_.stride] - begin}, quoted};
  }

 private:
  record_grid grid_;
};

/// Cuts delimited text into records, a block at a time, so that a block is still in cache when it is
/// converted. The loader and the DMS both use it, so they agree on where records end.
///
/// A quote opens a quoted field only as the field's first character; anywhere else it is data.
class record_scanner {
 public:
  static constexpr std::uint32_t max_fields = 4096;

  /// `text` starts with a record. Unless `is_whole`, its last record may be cut short, and is then left
  /// unread. Blocks whose records all have `grid_width` fields come as grids, where they can.
  record_scanner(std::string_view text, dialect cut, bool is_whole, std::size_t grid_width = 0)
      : text_(text), cut_(std::move(cut)), is_whole_(is_whole), grid_width_(grid_width) {}

  /// False once no whole record is left.
  bool next_block();
  /// The bytes of the text up to the end of the current block.
  std::size_t consumed() const { return start_ + size_; }
  std::string_view block() const { return text_.substr(start_, size_); }
  bool is_ascii() const { return found_.all_ascii; }

  /// A block has either a grid with rows, or records.
  const record_grid& grid() const { return grid_; }
  const std::vector<record_span>& records() const { return records_; }
  std::span<const field_span> fields_of(const record_span& record) const;
  std::string_view raw_text(const field_span& field) const {
    return block().substr(field.begin, field.end - field.begin);
  }
  /// With its doubled quotes made single, and its escapes removed.
  std::string text_of(const field_span& field) const;
  /// One field of each of these records. Those with escapes are valid until the next call.
  void gather(std::span<const record_span* const> records, std::size_t field, std::vector<field_text>& to);
  /// The lines of the block before a place in its records or its grid.
  std::size_t lines_before(std::size_t offset) const;
  bool is_blank(const record_span& record) const;
  /// Whether it has nothing but delimiters and blanks.
  bool is_empty_row(const record_span& record) const;

 private:
  std::uint32_t* marks() const { return positions_.get() + 1; }
  void cut_window(std::string_view window, bool ends_text);
  bool cut_quoted_grid(std::string_view window);
  bool cut_grid(std::string_view window);
  void cut_records(std::string_view window, bool ends_text);

  std::string_view text_;
  dialect cut_;
  bool is_whole_;
  std::size_t grid_width_;
  std::size_t start_ = 0;
  std::size_t size_ = 0;
  std::unique_ptr<std::uint32_t[]> positions_;
  std::size_t capacity_ = 0;
  found_marks found_;
  record_grid grid_;
  std::vector<record_span> records_;
  std::vector<field_span> fields_;
  byte_buffer unquoted_;
};

/// 0 for one field, since a grid could not tell a blank line from a row.
std::size_t grid_width_of(const text_format& format);

std::size_t count_lines(std::string_view text, const dialect& cut);
/// Those that are not blank. It costs far more than counting lines.
std::size_t count_records(std::string_view text, const text_format& format);
/// The length of the whole records at the start of `text`.
std::size_t whole_records_length(std::string_view text, const dialect& cut);

/// Whether records can be cut by it: no mark is very long, or could be taken for another.
bool is_sound(const dialect& cut);

}  // namespace sixty::text
