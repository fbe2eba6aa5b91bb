#pragma once

#include <optional>
#include <string>
#include <vector>

#include "messages/schema.hpp"
#include "messages/text_format.hpp"

namespace sixty {

/// What the user said of the files. Whatever is unset is found from each file's start.
struct load_options {
  std::optional<std::string> delimiter;
  std::optional<std::uint64_t> skip;
  std::string null_token;
  spelling values;
  std::string encoding = "UTF-8";
};

struct file_format {
  text_format text;
  /// The bytes of the sample before the first row: a title, a header, a sep= line.
  std::size_t preamble = 0;
};

/// A line feed, unless the sample ends its lines with carriage returns alone.
char line_end_of(std::string_view sample);

/// Finds the delimiter, the header and the decimal mark from a file's start, after any skipped lines.
/// Throws where a header fits the table only in part.
file_format recognize_format(std::string_view sample, bool is_whole_file, char line_end,
                             const load_options& options, const std::vector<column_definition>& columns);

}  // namespace sixty
