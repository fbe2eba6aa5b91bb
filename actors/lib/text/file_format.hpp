#pragma once

#include <optional>
#include <string>
#include <vector>

#include "actors/lib/text/sample.hpp"
#include "messages/catalog/schema.hpp"
#include "messages/plan/load_options.hpp"
#include "messages/plan/text_format.hpp"

namespace sixty::text {

struct file_format {
  text_format text;
  /// The bytes of the sample before the first row: a title, a header, a sep= line.
  std::size_t preamble = 0;
  /// Those that `recognize_format` sampled.
  std::vector<sampled_record> rows;
};

/// Those that are tried on a file whose delimiter no one has named, the likeliest first.
std::vector<std::string> usual_delimiters();
/// The one that the user gave, if the sample has it. Else a line feed, unless the sample has only carriage
/// returns.
std::string row_end_of(std::string_view sample, const load_options& options);
/// Throws if records could not be cut by it.
void check_marks(const dialect& cut);
/// Removes a spreadsheet's first line, such as "sep=;", and gives the delimiter that it declares.
std::optional<std::string> take_declared_delimiter(text_sample& sample, std::string_view row_end);

/// Finds the delimiter and the header from a file's start, after the `skipped` lines. Throws where a line may
/// be a header, but does not name the table's columns or is not above the rows.
file_format recognize_format(text_sample sample, std::string_view skipped, const std::string& row_end,
                             const load_options& options, const std::vector<column_definition>& columns);

}  // namespace sixty::text
