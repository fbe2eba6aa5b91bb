#pragma once

#include <functional>

#include "actors/lib/sql/parser/script.hpp"
#include "actors/lib/sql/parser/token_stream.hpp"

namespace sixty::tsql {

/// What follows CREATE TABLE: columns, or a query.
statement parse_create_table(token_stream& tokens, bool is_external = false);
/// Columns and constraints, separated by commas.
table_elements parse_table_elements(token_stream& tokens);
/// Nothing unless WITH comes next. `parse_other` may take an option that is not a table's, and says if it
/// has.
table_options parse_table_options(token_stream& tokens, const std::function<bool()>& parse_other = nullptr);
/// What follows MASKED.
identifier parse_mask(token_stream& tokens);
/// What follows DATA_COMPRESSION =. True for an archive.
bool parse_compression(token_stream& tokens);
/// Columns in parentheses.
std::vector<key_column> parse_key(token_stream& tokens, bool has_directions);

}  // namespace sixty::tsql
