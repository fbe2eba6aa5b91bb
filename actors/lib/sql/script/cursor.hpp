#pragma once

#include <deque>

#include "actors/lib/sql/binder/session_facts.hpp"
#include "actors/lib/sql/parser/script.hpp"

namespace sixty::sql::script {

/// The rows that a cursor's query gave when it was opened.
struct cursor_rows {
  std::vector<std::string> names;
  std::vector<sql_type> types;
  /// Each is dropped once it has been read.
  std::deque<batch> unread;
  std::uint32_t next_row = 0;
  std::uint64_t count = 0;
};

struct cursor {
  std::shared_ptr<const tsql::query_statement> query;
  /// As they were at its DECLARE, with the depth of that call.
  binder::variable_map variables;
  std::size_t call_depth = 0;
  /// Null unless it is open.
  std::shared_ptr<cursor_rows> rows;
};

/// By name_key.
using cursor_map = std::map<std::string, cursor>;

}  // namespace sixty::sql::script
