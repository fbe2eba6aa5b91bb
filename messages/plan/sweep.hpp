#pragma once

#include <string>
#include <vector>

#include "messages/plan/flow.hpp"

namespace sixty {

/// Tells a node which segment files still matter.
struct sweep {
  /// Sorted. Every segment that a commit names or that a running statement may read, by the hash of its
  /// name, since there can be millions. At worst, a stray file with the same hash is spared.
  std::vector<std::uint64_t> keep;
  /// Files of this job and later ones may yet be committed.
  job_id first_live_job = 0;
  /// Those that no snapshot has any longer.
  std::vector<std::string> dead;
  SIXTY_FIELDS(keep, first_live_job, dead)
};

}  // namespace sixty
