#pragma once

#include "actors/lib/text/chunk_reader.hpp"
#include "messages/plan/reports.hpp"

namespace sixty::text {

/// A stretch of a chunk whose rows mostly go to one distribution.
struct key_run {
  std::size_t size = 0;
  distribution_id to = 0;
};

/// Cuts a chunk that is sorted on the distribution key into runs of at most about `longest` bytes. Gives none
/// for a chunk whose rows go everywhere. It looks at only a few records, so it can be wrong, which costs only
/// time.
std::vector<key_run> find_key_runs(const file_chunk& chunk, const load_grant& grant, std::size_t longest);

}  // namespace sixty::text
