#pragma once

#include <vector>

#include "messages/batch/batch.hpp"
#include "messages/plan/flow.hpp"

namespace sixty {

struct routed_batch {
  distribution_id to = 0;
  batch rows;
};

/// Divides rows among distributions, in batches of about `batch_size` bytes at most.
/// The rows' text must have slack after it. Round robin starts at turn `first_turn`.
std::vector<routed_batch> route(const batch& rows, const std::vector<column_definition>& columns,
                                const routing& how, std::uint32_t distributions, std::uint64_t batch_size,
                                std::uint64_t first_turn);

}  // namespace sixty
