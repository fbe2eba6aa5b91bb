#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "actors/lib/text/column_converter.hpp"
#include "actors/lib/text/record_scanner.hpp"

namespace sixty::text {

/// Turns a chunk of delimited text into batches of a table's rows.
class chunk_converter {
 public:
  /// `text` is whole records, with slack after it. All arguments must outlive the converter.
  /// It stops once it has more bad rows than `tolerance`.
  /// Throws if the format does not describe the columns, since it comes from a client.
  chunk_converter(std::string_view text, std::uint64_t first_line, const text_format& format,
                  const std::vector<column_definition>& columns, std::uint64_t tolerance = 0);

  /// The next rows, about `size` bytes of them at most, or nothing if it came to none.
  std::optional<batch> next_batch(std::size_t size);
  bool at_end() const {
    return has_given_up_ ||
           (scanner_.consumed() == text_.size() && next_record_ == scanner_.records().size());
  }
  /// Those since the last call, in order.
  std::vector<bad_row> take_rejects();
  std::uint64_t empty_rows() const { return empty_rows_; }
  std::uint64_t null_rows() const { return null_rows_; }

 private:
  void convert_grid();
  void convert_records();
  bool check_shape(const record_span& record);
  template <class FieldsOf, class StartOf>
  void convert_columns(std::size_t rows, const FieldsOf& fields_of, const StartOf& start_of);
  void reject(std::size_t offset_in_block, bad_row row);
  std::string advice_on_shape(const record_span& record) const;
  void reject_shape(const record_span& record, bad_row row);
  batch without_rejects(const batch& rows);
  /// Makes room for this many blocks like the first, so that the columns seldom have to grow.
  void reserve(std::size_t blocks);
  std::size_t built_size();

  std::string_view text_;

  const text_format& format_;
  const std::vector<column_definition>& columns_;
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
