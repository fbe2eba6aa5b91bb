#pragma once

#include "actors/lib/sql/ir/relation.hpp"

namespace sixty::sql::optimizer {

/// The segments that can hold a row that passes all of the conditions: by their bounds and, where the
/// conditions fix the distribution key, by their distribution.
segment_list segments_to_read(const op::scan& scan, const std::vector<scalar>& conditions,
                              std::uint32_t distributions);

}  // namespace sixty::sql::optimizer
