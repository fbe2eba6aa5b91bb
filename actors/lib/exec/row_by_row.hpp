#pragma once

#include "actors/lib/exec/row_source.hpp"

// The operators that remember nothing from one row to the next.
namespace sixty::exec {

source_ptr make_filter(query_context& query, const physical::filter& plan, source_ptr input);
source_ptr make_project(query_context& query, const physical::project& plan, source_ptr input);
source_ptr make_expand(const physical::expand& plan, source_ptr input);

}  // namespace sixty::exec
