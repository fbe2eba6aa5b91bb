#pragma once

#include "actors/control/tsql/token_stream.hpp"

namespace sixty::tsql {

/// What follows CREATE TABLE.
create_table_statement parse_create_table(token_stream& tokens);

}  // namespace sixty::tsql
