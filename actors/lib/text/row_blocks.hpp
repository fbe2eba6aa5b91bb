#pragma once

#include "actors/lib/text/record_scanner.hpp"
#include "actors/lib/text/sample.hpp"

namespace sixty::text {

/// Gives the records that have a format's shape and are not empty, a block at a time and field by field. That
/// is many times faster than `for_each_record`, which copies them.
class row_blocks {
 public:
  /// `text` is whole records, with slack after it. Both it and `format` must outlive the blocks.
  row_blocks(std::string_view text, std::uint64_t first_line, const text_format& format)
      : format_(format), scanner_(text, format.cut, true, grid_width_of(format)), line_(first_line) {}

  /// False at the end. A block has at least one row.
  bool next();
  std::size_t rows() const { return scanner_.grid().rows + records_.size(); }
  std::size_t field_count() const { return format_.field_count; }
  bool is_ascii() const { return scanner_.is_ascii(); }
  /// That field of every row. It is valid until the next call.
  std::span<const field_text> fields(std::size_t field);
  sampled_record record(std::size_t row) const;

 private:
  bool is_row(const record_span& record) const;

  const text_format& format_;
  record_scanner scanner_;
  /// The block's first.
  std::uint64_t line_;
  std::vector<const record_span*> records_;
  std::vector<field_text> fields_;
};

}  // namespace sixty::text
