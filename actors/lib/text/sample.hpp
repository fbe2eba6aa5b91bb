#pragma once

#include <functional>
#include <span>

#include "messages/plan/text_format.hpp"

namespace sixty::text {

inline constexpr std::size_t most_title_lines = 10;

struct sampled_record {
  std::vector<std::string> fields;
  /// The offset of what follows it.
  std::size_t end = 0;
  std::uint64_t line = 0;
  /// Later than `line` if it has line breaks in quotes.
  std::uint64_t last_line = 0;
  /// Its quotes are in order.
  bool is_sound = true;
  /// It has `""`.
  bool has_empty_string = false;
  /// It quotes a field that results would leave bare.
  bool has_needless_quotes = false;

  /// Whether it may be the header of results, where `""` stands for a column that has no name.
  bool may_have_unnamed_columns() const {
    return line == 1 && is_sound && has_empty_string && !has_needless_quotes;
  }
  /// Spreadsheets fill a title's line with empty fields.
  bool is_lone_text() const;

  bool has_fields(std::size_t count) const {
    return fields.size() == count || (fields.size() == count + 1 && fields.back().empty());
  }
};

/// Whole records and perhaps the start of one more, from some line of a file on.
struct text_sample {
  std::string_view text;
  bool ends_file = true;
  std::uint64_t first_line = 1;
};

/// Visits the records that are not blank or empty, until `visit` gives false.
void for_each_record(const text_sample& sample, const dialect& cut,
                     const std::function<bool(const sampled_record&)>& visit);

/// The first of those.
std::vector<sampled_record> sample_records(const text_sample& sample, const dialect& cut,
                                           std::size_t most = 1000);

/// For a line that may be a header or a row. `first` is the first record that may be a row.
[[noreturn]] void fail_unsure_of_header(const sampled_record& record, const sampled_record& first,
                                        const dialect& cut);
/// `remedy` is what would load the line as a row.
[[noreturn]] void fail_repeated_header(const sampled_record& record, std::string_view remedy);

}  // namespace sixty::text
