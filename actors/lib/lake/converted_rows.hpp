#pragma once

#include "actors/lib/lake/scan_setting.hpp"
#include "actors/lib/text/chunk_converter.hpp"

namespace sixty::lake {

/// Turns a piece's chunks into batches of some of the table's columns, with the loader's converter.
class converted_rows {
 public:
  /// `wanted` has positions in the table. Unless it `counts`, its bad rows are only left out.
  converted_rows(scan_setting& scan, const file_piece& piece, const std::vector<std::size_t>& wanted,
                 bool counts);

  /// Those that it converts, and the part of a format for the whole table that is about those.
  const std::vector<column_definition>& columns() const { return columns_; }
  text_format narrowed(text_format format) const;

  /// The chunk's format has to be narrowed.
  void start(text::file_chunk chunk);
  /// Nothing once the chunk is used up.
  std::optional<batch> next();

 private:
  scan_setting& scan_;
  const file_piece& piece_;
  bool counts_;
  std::vector<std::size_t> positions_;
  std::vector<column_definition> columns_;
  /// Places among those.
  std::vector<std::size_t> given_;
  text::file_chunk chunk_;
  std::optional<text::chunk_converter> converter_;
};

}  // namespace sixty::lake
