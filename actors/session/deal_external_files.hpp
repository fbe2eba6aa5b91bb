#pragma once

#include "actors/lib/sql/placement/plan.hpp"

namespace sixty {

/// For each of a step's inputs, the pieces of its files, if it is an external table.
std::vector<std::vector<dealt_piece>> deal_external_files(const sql::placer::planned_step& planned,
                                                          const cluster_shape& shape);

}  // namespace sixty
