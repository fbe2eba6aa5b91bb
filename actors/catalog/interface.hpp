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

/// No statement reads a snapshot older than `commit`, and all jobs before `first_live_job` have ended.
/// The catalog forgets the segments that this frees, and has the nodes sweep.
struct collect_garbage {
  std::uint64_t commit = 0;
  job_id first_live_job = 0;
};

/// Sets aside more job ids. The reply to control is `jobs_reserved`.
struct reserve_jobs {};

/// The one writer of metadata. It runs beside control, and its number is 0.
struct catalog_interface {
  static constexpr role kind = role::catalog;
  using message = std::variant<commit_changes, collect_garbage, reserve_jobs>;
};

}  // namespace sixty
