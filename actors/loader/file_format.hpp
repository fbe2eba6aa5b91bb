#pragma once

#include <optional>
#include <string>
#include <vector>

#include "messages/load_options.hpp"
#include "messages/schema.hpp"
#include "messages/text_format.hpp"

namespace sixty {

struct file_format {
  text_format text;
  /// The bytes of the sample before the first row: a title, a header, a sep= line.
  std::size_t preamble = 0;
};

/// The one that the user gave, if the sample has it. Else a line feed, unless the sample has only carriage
/// returns.
std::string row_end_of(std::string_view sample, const load_options& options);
/// Throws if it is plainly something else.
void check_is_text(std::string_view sample);
/// Removes a spreadsheet's first line, such as "sep=;", and gives the delimiter that it declares.
std::optional<std::string> take_declared_delimiter(std::string_view& sample, std::string_view row_end);

/// Finds the delimiter, the header and the decimal mark from a file's start, after any skipped lines.
/// Throws where a header fits the table only in part.
file_format recognize_format(std::string_view sample, bool is_whole_file, const std::string& row_end,
                             const load_options& options, const std::vector<column_definition>& columns);

}  // namespace sixty
