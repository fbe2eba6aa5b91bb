#pragma once

#include "actors/lib/text/sample.hpp"
#include "messages/catalog/schema.hpp"
#include "messages/plan/load_options.hpp"

namespace sixty::text {

/// How much of a file has to be held back until its end is in sight.
std::size_t ending_size(const load_options& options);

/// The length of a file's last records without the lines that the options leave out. `is_all` says whether
/// those are all of its rows. Throws if they end in a line of totals.
std::size_t length_of_rows(const text_sample& ending, bool is_all, const text_format& format,
                           const load_options& options, const std::vector<column_definition>& columns);

/// Whether the text ends in so many lines of only commas that they may go on to the file's end.
bool ends_in_empty_rows(std::string_view text);

/// The length of the two or more lines of only commas with which a spreadsheet fills a file up. Results that
/// end in rows of NULLs have an empty line after them.
std::size_t padding_size(std::string_view ending);

}  // namespace sixty::text
