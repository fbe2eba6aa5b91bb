#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "messages/base/bytes.hpp"
#include "messages/base/fields.hpp"
#include "messages/values/from_text.hpp"

namespace sixty {

inline constexpr std::uint64_t max_row_size = 64 * mebibyte;
inline constexpr std::uint64_t max_chunk_size = 64 * mebibyte;

/// How delimited text is cut into records and fields. Quoting follows RFC 4180.
struct dialect {
  std::string delimiter = ",";
  /// A line feed, which may follow a carriage return, or a carriage return alone.
  char line_end = '\n';
  SIXTY_FIELDS(delimiter, line_end)
};

/// How one file's records become a table's rows.
struct text_format {
  static constexpr std::int32_t absent = -1;

  dialect cut;
  std::uint32_t field_count = 0;
  /// For each of the table's columns, the field that holds it, or `absent`.
  std::vector<std::int32_t> field_of_column;
  /// The unquoted field that means NULL.
  std::string null_token;
  spelling values;
  SIXTY_FIELDS(cut, field_count, field_of_column, null_token, values)
};

/// Why a record cannot be a row.
struct bad_row {
  /// Counted from 1 in its file.
  std::uint64_t line = 0;
  /// Counted from 1, or 0 if the record is at fault as a whole.
  std::uint32_t field = 0;
  std::string problem;
  std::string advice;
  SIXTY_FIELDS(line, field, problem, advice)
};

}  // namespace sixty
