#pragma once

#include <map>
#include <memory>

#include "actors/host/actor.hpp"
#include "actors/host/node.hpp"
#include "actors/lib/exec/moved_rows.hpp"
#include "actors/lib/exec/query_memory.hpp"
#include "actors/lib/segment/segment_cache.hpp"
#include "actors/lib/store/checked_files.hpp"
#include "messages/plan/operator_figures.hpp"
#include "messages/protocol/engine.hpp"

namespace sixty {

namespace exec {
class step_run;
struct segment_access;
}  // namespace exec

/// Runs a node's steps, and holds what they share: memory, the cache of segments, and moved rows. A step
/// first fetches any replicated segments that the node lacks. It then makes a batch for each credit that it
/// has.
class engine_actor : public actor_of<engine_interface, engine_actor> {
 public:
  engine_actor(actor_context context, node& home);
  ~engine_actor() override;

  void on(run_step&& request);
  void on(const rows_taken& taken);
  void on(keep_moved&& moved);
  void on(const segments_written& written);
  void on(segment_piece&& piece);
  void on(pack_segments&& share);
  void on(set_memory share);
  void on(sweep&& live);
  void on(empty_cache /*request*/) { cache_.forget_all(); }
  void on(const release_job& job);

 private:
  struct running_step {
    std::shared_ptr<exec::step_run> run;
    bool is_move = false;
    /// Segments to copy from other nodes, the last one first.
    std::vector<scanned_segment> missing;
    std::uint64_t batches_sent = 0;
  };

  running_step* find(const flow_id& flow);
  exec::segment_access segment_access();
  /// Throws unless the moved inputs are whole.
  std::shared_ptr<exec::step_run> make_run(const flow_id& flow, step work, bool is_short);
  fs::path local_path(const scanned_segment& segment) const;
  void request_piece(const flow_id& flow, const running_step& of, std::uint64_t offset);
  fs::path draft_path(const flow_id& flow) const;
  void note_waiting();
  void pass_on(const flow_id& flow, const batch& rows);
  void end(const flow_id& flow, std::vector<operator_figures> figures);
  void abandon(flow_id flow, error cause);
  /// Freeing a step's memory can take too long for a turn.
  void let_go(std::shared_ptr<exec::step_run> run);

  node& node_;
  storage::checked_files checked_;
  exec::moved_rows moved_;
  parquet::segment_cache cache_;
  exec::node_memory memory_;
  std::map<flow_id, running_step> steps_;
  /// Those that wait for more distributions.
  std::map<flow_id, std::vector<pack_segments>> packs_;
  os::lane fetching_;
  os::lane disk_;
  os::lane workers_;
  os::lane short_steps_;
};

}  // namespace sixty
