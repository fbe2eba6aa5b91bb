#pragma once

#include "actors/control/tsql/token_stream.hpp"

namespace sixty::tsql {

/// What follows FROM.
std::vector<table_reference> parse_from(token_stream& tokens);

/// If any come next.
void parse_table_hints(token_stream& tokens, bool is_written);

}  // namespace sixty::tsql
