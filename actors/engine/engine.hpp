#pragma once

#include <map>
#include <memory>
#include <set>

#include "actors/host/actor.hpp"
#include "actors/host/node.hpp"
#include "messages/protocol/engine.hpp"

namespace sixty {

class step_runner;
namespace duck {
class database;
}

/// Runs a node's steps on a bounded pool. A step first fetches any replicated segments that the node lacks.
/// It then makes a batch for each credit that it has, and parks in between, so a client that stops reading
/// holds no thread.
class engine_actor : public actor_of<engine_interface, engine_actor> {
 public:
  engine_actor(actor_context context, node& home);
  ~engine_actor() override;

  void on(run_step&& request);
  void on(const rows_taken& taken);
  void on(segment_piece&& piece);
  void on(sweep&& live);
  void on(const release_job& job);

 private:
  struct running_step {
    std::shared_ptr<step_runner> runner;
    bool is_move = false;
    /// Segments to copy from other nodes, the last one first.
    std::vector<scanned_segment> missing;
    /// One batch can be made while another is on its way.
    int credit = 2;
    std::uint64_t batches_sent = 0;
  };

  running_step* find(const flow_id& flow);
  void request_piece(const flow_id& flow, const running_step& of, std::uint64_t offset);
  fs::path draft_path(const flow_id& flow) const;
  void advance(const flow_id& flow, running_step& of);
  void note_waiting();
  void pass_on(const flow_id& flow, running_step& of, std::optional<batch> rows);
  void keep_interrupting(const std::weak_ptr<step_runner>& runner);
  void abandon(flow_id flow, error cause);

  node& node_;
  std::unique_ptr<duck::database> database_;
  std::map<flow_id, running_step> steps_;
  /// Those with a task on the pool, released or not.
  std::set<std::shared_ptr<step_runner>> busy_;
  os::thread_pool pool_;
};

}  // namespace sixty
