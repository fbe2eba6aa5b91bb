#pragma once

#include "actors/lib/sql/parser/statements.hpp"
#include "actors/lib/sql/parser/token_stream.hpp"

namespace sixty::tsql {

/// SELECT, INSERT, UPDATE, DELETE or MERGE, with any common tables before it.
query_statement parse_query_statement(token_stream& tokens);
/// That stops before the EXEC of an INSERT ... EXEC.
inline bool awaits_call(const query_statement& read) {
  return read.to == query_statement::destination::table && read.body.what == query::kind::select &&
         read.body.block.items.empty();
}

}  // namespace sixty::tsql
