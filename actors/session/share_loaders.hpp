#pragma once

#include "actors/host/actor.hpp"
#include "messages/protocol/loader.hpp"
#include "messages/protocol/session.hpp"

namespace sixty {

/// The work of a load that the nodes read themselves. Each share has its files and its options.
struct load_shares {
  std::vector<load_share> shares;
  /// Only the control node can open what its one share reads.
  bool is_on_control = false;
};

/// The session's side of those loaders. Each DMS has just one of them, which is on its own node if there are
/// as many shares as nodes.
class share_loaders {
 public:
  share_loaders(load_shares work, const cluster_shape& shape, const flow_id& flow);

  std::uint64_t loader_of(node_id dms) const;
  void start(actor& session, const load_grant& grant);
  /// The totals, once all have ended. It throws for the bad row that comes first in the files, once the
  /// shares before that one have ended.
  std::optional<load_totals> note_end(std::uint32_t share, const finish_load& end);

 private:
  std::size_t share_of(std::size_t member) const { return member * ends_.size() / members_.size(); }
  node_id home_of(std::size_t share) const;

  load_shares work_;
  std::vector<node_id> members_;
  flow_id flow_;
  /// Those of the first share.
  load_options options_;
  std::vector<std::optional<finish_load>> ends_;
};

}  // namespace sixty
