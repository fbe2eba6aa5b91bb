#pragma once

#include "actors/lib/sql/parser/statements.hpp"
#include "actors/lib/sql/parser/token_stream.hpp"

namespace sixty::tsql {

/// What follows COPY INTO.
copy_statement parse_copy(token_stream& tokens);

/// After INSERT BULK.
copy_statement parse_bulk(token_stream& tokens);

/// A delimiter as it is written, with escapes, or in hex after 0x. A \n that follows no \r stands for
/// `new_line`.
std::string read_mark(const identifier& written, std::string_view new_line = "\n");

}  // namespace sixty::tsql
