#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "actors/common/record_scanner.hpp"
#include "actors/dms/column_converter.hpp"

namespace sixty {

/// Turns a chunk of delimited text into batches of a table's rows.
class chunk_converter {
 public:
  /// `text` is whole records, with slack after it. All arguments must outlive the converter.
  /// Throws if the format does not describe the columns, since it comes from a client.
  chunk_converter(std::string_view text, std::uint64_t first_line, const text_format& format,
                  const std::vector<column_definition>& columns);

  /// The next rows, about `size` bytes of them at most. Gives nothing at the end, or at a bad row.
  std::optional<batch> next_batch(std::size_t size);
  bool at_end() const {
    return scanner_.consumed() == text_.size() && next_record_ == scanner_.records().size();
  }
  const std::optional<bad_row>& bad() const { return bad_; }

 private:
  void convert_grid();
  void convert_records();
  bool check_shape(const record_span& record);
  template <class FieldsOf, class StartOf>
  void convert_columns(std::size_t rows, const FieldsOf& fields_of, const StartOf& start_of);
  void reject(std::size_t offset_in_block, std::uint32_t field, std::string problem, std::string advice);
  /// Makes room for this many blocks like the first, so that the columns seldom have to grow.
  void reserve(std::size_t blocks);
  std::size_t built_size();

  std::string_view text_;
  std::uint64_t first_line_;
  const text_format& format_;
  const std::vector<column_definition>& columns_;
  record_scanner scanner_;
  std::vector<column_converter> converters_;
  std::size_t next_record_ = 0;
  /// The least that a row takes in a batch, however short its text.
  std::size_t least_row_size_ = 0;
  std::optional<bad_row> bad_;
};

}  // namespace sixty
