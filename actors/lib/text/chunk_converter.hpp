#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "actors/lib/text/column_converter.hpp"
#include "actors/lib/text/field_blocks.hpp"
#include "actors/lib/text/record_scanner.hpp"

namespace sixty::text {

/// Turns a chunk of a file into batches of a table's rows.
class chunk_converter {
 public:
  /// `text` is whole records or blocks, with slack after it. All arguments must outlive the converter.
  /// It stops once it has more bad rows than `tolerance`.
  /// Throws if the format does not describe the columns, since it comes from a client.
  chunk_converter(std::string_view text, std::uint64_t first_line, const text_format& format,
                  const std::vector<column_definition>& columns, std::uint64_t tolerance = 0,
                  chunk_form form = chunk_form::records, bool has_all_columns = true);

  /// The next rows, about `size` bytes of them at most, or nothing if it came to none.
  std::optional<batch> next_batch(std::size_t size);
  bool at_end() const {
    return has_given_up_ || (consumed() == text_.size() && next_record_ == scanner_.records().size());
  }
  /// Those since the last call, in order.
  std::vector<bad_row> take_rejects();
  std::uint64_t empty_rows() const { return empty_rows_; }
  std::uint64_t null_rows() const { return null_rows_; }

 private:
  std::size_t consumed() const {
    return form_ == chunk_form::records ? scanner_.consumed() : blocks_consumed_;
  }
  void convert_next();
  void convert_block();
  template <bool HasQuotes>
  void convert_grid();
  void convert_records();
  bool check_shape(const record_span& record);
  template <class FieldsOf, class StartOf>
  void convert_columns(std::size_t rows, const FieldsOf& fields_of, const StartOf& start_of);
  /// Of the fields that were last appended, which start at `first_row` of the batch.
  template <class FieldsOf, class LineOf>
  void reject_bad_rows(std::size_t first_row, const FieldsOf& fields_of, const LineOf& line_of);
  std::uint64_t line_at(std::size_t offset_in_block);
  void reject(std::uint64_t line, bad_row row);
  std::string advice_on_shape(const record_span& record) const;
  void reject_shape(const record_span& record, bad_row row);
  batch without_rejects(const batch& rows);
  /// Makes room for this many blocks like the first, so that the columns seldom have to grow.
  void reserve(std::size_t blocks, std::size_t block_size);
  std::size_t built_size();

  std::string_view text_;
  chunk_form form_;
  std::size_t blocks_consumed_ = 0;
  const text_format& format_;
  const std::vector<column_definition>& columns_;
  /// In the table, of which `columns_` may be only a part.
  bool has_one_column_;
  record_scanner scanner_;
  std::vector<column_converter> converters_;
  std::size_t next_record_ = 0;
  /// The least that a row takes in a batch, however short its text.
  std::size_t least_row_size_ = 0;
  std::uint64_t tolerance_;
  bool has_given_up_ = false;
  std::vector<bad_row> rejects_;
  /// Their places in the batch that is being built.
  std::vector<std::size_t> rejected_rows_;
  /// An offset in the text, and its line.
  std::pair<std::size_t, std::uint64_t> counted_;
  std::uint64_t empty_rows_ = 0;
  std::uint64_t null_rows_ = 0;
};

}  // namespace sixty::text
