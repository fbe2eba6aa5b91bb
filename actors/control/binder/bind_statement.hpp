#pragma once

#include "actors/control/binder/binding.hpp"

namespace sixty {

struct bound_query {
  /// For a write, its outputs are the table's columns, in order and with their types.
  bound_select select;
  column_types types;
  bool keeps_join_order = false;
  /// The table that takes the rows, if the client does not. A new one has the id 0.
  std::optional<table_definition> target;
  std::uint64_t target_delta_bytes = 0;
};

bound_query bind_statement(const tsql::query_statement& written, const object_names& objects,
                           const session_facts& session);

}  // namespace sixty
