#pragma once

#include <vector>

#include "actors/lib/exec/row_source.hpp"

namespace sixty::exec {

source_ptr make_sort(query_context& query, const physical::sort& plan, typed_source input);

/// Each of the runs is in that order.
source_ptr make_merge(query_context& query, const std::vector<merge_key>& order,
                      std::span<const sql_type> types, std::vector<source_ptr> runs);

}  // namespace sixty::exec
