#pragma once

#include "actors/lib/exec/row_source.hpp"

namespace sixty::exec {

/// `types` are those of the columns that it gives.
source_ptr make_aggregate(query_context& query, const physical::aggregate& plan,
                          std::span<const sql_type> types, typed_source input);

}  // namespace sixty::exec
