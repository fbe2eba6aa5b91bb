#pragma once

#include "actors/lib/sql/parser/script.hpp"
#include "actors/lib/sql/parser/token_stream.hpp"

namespace sixty::tsql {

/// Nothing unless what comes next is about a master key, a scoped credential, a data source or a file format.
std::optional<statement> parse_external_statement(token_stream& tokens);
/// WITH, and the options of an external object in parentheses.
option_list parse_external_options(token_stream& tokens);

}  // namespace sixty::tsql
