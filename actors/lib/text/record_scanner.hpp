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

/// Records that all have the same shape and no quotes: field f of record r ends at `ends[r * stride + f]`,
/// and starts after the entry before that, which exists for the first field too.
struct record_grid {
  const std::uint32_t* ends = nullptr;
  std::size_t stride = 0;
  std::size_t rows = 0;
};

/// Cuts delimited text into records, a block at a time, so that a block is still in cache when it is
/// converted. The loader and the DMS both use it, so they agree on where records end.
///
/// A quote opens a quoted field only as the field's first character; anywhere else it is data.
class record_scanner {
 public:
  static constexpr std::uint32_t max_fields = 4096;

  /// `text` starts with a record. Unless `is_whole`, its last record may be cut short, and is then left
  /// unread. Blocks whose records all have `grid_fields` fields come as grids, where they can.
  record_scanner(std::string_view text, dialect cut, bool is_whole, std::size_t grid_fields = 0)
      : text_(text), cut_(std::move(cut)), is_whole_(is_whole), grid_fields_(grid_fields) {}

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
  bool is_blank(const record_span& record) const;
  /// Whether it has nothing but delimiters and blanks.
  bool is_empty_row(const record_span& record) const;

 private:
  std::uint32_t* marks() const { return positions_.get() + 1; }
  bool cut_grid(std::string_view window);
  void cut_records(std::string_view window, bool ends_text);

  std::string_view text_;
  dialect cut_;
  bool is_whole_;
  std::size_t grid_fields_;
  std::size_t start_ = 0;
  std::size_t size_ = 0;
  std::unique_ptr<std::uint32_t[]> positions_;
  std::size_t capacity_ = 0;
  found_marks found_;
  record_grid grid_;
  std::vector<record_span> records_;
  std::vector<field_span> fields_;
};

std::size_t count_lines(std::string_view text, const dialect& cut);
/// Those that are not blank. It costs far more than counting lines.
std::size_t count_records(std::string_view text, const dialect& cut);
/// The length of the whole records at the start of `text`.
std::size_t whole_records_length(std::string_view text, const dialect& cut);

/// Whether records can be cut by it: no mark is very long, or could be taken for another.
bool is_sound(const dialect& cut);

}  // namespace sixty::text
