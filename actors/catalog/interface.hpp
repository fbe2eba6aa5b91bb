#pragma once

#include <variant>
#include <vector>

#include "messages/address.hpp"
#include "messages/changes.hpp"
#include "messages/flow.hpp"

namespace sixty {

/// Applies all of the changes durably, or none. Control gets the new snapshot, and then the session
/// `commit_ended`.
struct commit_changes {
  std::uint64_t session = 0;
  std::vector<change::any> changes;
};

/// No statement reads a snapshot older than `commit`. The catalog forgets the segments that this frees, and
/// has the nodes delete them.
struct collect_garbage {
  std::uint64_t commit = 0;
  /// If not 0, all jobs before this one have ended, and their files go too unless they are listed or `held`.
  job_id first_live_job = 0;
  /// By open transactions and temporary tables.
  std::vector<segment_file> held;
  /// Files that were never committed, and that no one wants any longer.
  std::vector<segment_file> dead;
};

/// A DMS needs values for a table's identity column. The reply is `identities_granted`.
struct reserve_identities {
  flow_id flow;
  node_id dms = 0;
  /// Which of the flow's inputs they are for.
  std::uint64_t input = 0;
  object_id table = 0;
  std::uint64_t count = 0;
  std::uint64_t least = 0;
  SIXTY_FIELDS(flow, dms, input, table, count, least)
};

/// Sets aside more job ids. The reply to control is `jobs_reserved`.
struct reserve_jobs {};

/// The one writer of metadata. It runs beside control, and its number is 0.
struct catalog_interface {
  static constexpr role kind = role::catalog;
  using message = std::variant<commit_changes, collect_garbage, reserve_identities, reserve_jobs>;
};

}  // namespace sixty
