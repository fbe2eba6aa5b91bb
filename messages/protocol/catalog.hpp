#pragma once

#include <variant>
#include <vector>

#include "messages/base/fields.hpp"
#include "messages/catalog/changes.hpp"
#include "messages/plan/flow.hpp"
#include "messages/protocol/address.hpp"

namespace sixty {

/// Kept with each commit, so that a job's fate outlasts a crash.
struct job_commit {
  job_id job = 0;
  principal_id login = owner_id;
  std::uint32_t line = 0;
  /// The job has nothing left to run.
  bool is_finished = false;
  std::uint64_t commits = 1;
  SIXTY_FIELDS(job, login, line, is_finished, commits)
};

/// Applies all of the changes durably, or none. Control gets the new snapshot, and then the session
/// `commit_ended`.
struct commit_changes {
  std::uint64_t session = 0;
  std::vector<change::any> changes;
  job_commit by;
  SIXTY_FIELDS(session, changes, by)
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
  cluster_shape shape;
  SIXTY_FIELDS(commit, first_live_job, held, dead, shape)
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

/// Of a job that control does not know. The client hears a `job_status`, or a `refusal`.
struct recall_job {
  std::uint64_t client = 0;
  job_id job = 0;
  /// Unless it is unset, only this login's jobs are told of.
  std::optional<principal_id> login;
  SIXTY_FIELDS(client, job, login)
};

/// Sets aside more job ids. The reply to control is `jobs_reserved`.
struct reserve_jobs {};

/// The one writer of metadata. It runs beside control, and its number is 0.
struct catalog_interface {
  static constexpr role kind = role::catalog;
  using message = std::variant<commit_changes, collect_garbage, reserve_identities, recall_job, reserve_jobs>;
};

}  // namespace sixty
