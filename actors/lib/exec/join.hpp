#pragma once

#include <vector>

#include "actors/lib/exec/key_filter.hpp"
#include "actors/lib/exec/row_buffer.hpp"

namespace sixty::exec {

/// A join's build that all the workers probe.
class shared_build;

/// Makes it from what the workers gave, and fills in the join's key filters. `probers` is the number of
/// workers.
std::shared_ptr<shared_build> make_shared_build(query_context& query, const physical::join& plan,
                                                std::span<const sql_type> types, std::vector<row_buffer> rows,
                                                std::size_t probers, key_filters& filters);

source_ptr make_shared_join(query_context& query, const physical::join& plan, typed_source probe,
                            std::shared_ptr<shared_build> build);

/// Each time that it is opened, it builds, sets its own among the worker's `filters`, and only then opens the
/// probe.
source_ptr make_private_join(query_context& query, const physical::join& plan, typed_source probe,
                             typed_source build, key_filters& filters);

}  // namespace sixty::exec
