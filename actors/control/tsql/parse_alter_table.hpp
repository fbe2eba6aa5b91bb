#pragma once

#include "actors/control/tsql/statements.hpp"
#include "actors/control/tsql/token_stream.hpp"

// Each starts after the statement's first two words, but for an index's, which starts after CREATE.
namespace sixty::tsql {

alter_table_statement parse_alter_table(token_stream& tokens);
alter_table_statement parse_alter_index(token_stream& tokens);
alter_table_statement parse_create_index(token_stream& tokens);
alter_table_statement parse_truncate(token_stream& tokens);

}  // namespace sixty::tsql
