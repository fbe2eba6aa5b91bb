#pragma once

#include <span>

#include "actors/lib/text/sample.hpp"
#include "messages/catalog/schema.hpp"

// Tells what `sixty sql --format csv` may have written from a spreadsheet's file. In the one a line of only
// commas is a row of NULLs, and in the other it is an empty row.
namespace sixty::text {

/// Whether it has commas, line feeds, the same number of fields on each line, and no more quotes than it
/// needs.
bool is_cut_like_results(const text_sample& sample, const dialect& cut,
                         std::span<const sampled_record> records);

/// Whether its rows are spelt as results are, and its lines of only commas could be rows of the table.
bool has_rows_like_results(const text_sample& sample, std::span<const sampled_record> rows,
                           const std::vector<column_source>& sources,
                           const std::vector<column_definition>& columns);

}  // namespace sixty::text
