#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "actors/history/unsaved_history.hpp"
#include "actors/host/actor.hpp"
#include "messages/protocol/history.hpp"

namespace sixty {

/// Knows what is running and what has run, and tells the statements that read it. It saves about once a
/// second, and reads the stored requests only once someone asks for them.
class history_actor : public actor_of<history_interface, history_actor> {
 public:
  history_actor(actor_context context, fs::path file, os::thread_pool& pool);
  /// Saves what is left, and waits for that.
  ~history_actor() override;

  void on(activity_news&& news);
  void on(nodes_described&& described) { nodes_ = std::move(described.nodes); }
  void on(const new_snapshot& news);
  void on(const ask_activity& asked);

 private:
  void put(session_ptr session);
  void put(request_ptr request);
  bool lacks_requests_for(const ask_activity& asked) const { return asked.wanted.ended_requests && !ended_; }
  void answer(const ask_activity& asked, std::vector<skew_sample> samples = {});
  void refuse(const ask_activity& asked, const error& fault);

  void save_soon();
  /// Starts the next thing that the store has to do, unless it is busy.
  void use_store();
  void with_store(std::function<void()> work, std::function<void(const std::optional<error>&)> then);
  void read_requests(const ask_activity& asked);
  void read_samples(const ask_activity& asked);
  /// Takes all that is unsaved, and gives the work that saves it.
  std::function<void()> take_unsaved();

  std::map<std::uint64_t, session_ptr> sessions_;
  std::deque<std::uint64_t> closed_sessions_;
  std::vector<node_status> nodes_;
  std::map<std::uint64_t, request_ptr> running_;
  /// Unset until someone asks for them.
  std::optional<recent_requests> ended_;
  unsaved_history unsaved_;
  /// The questions that need the store, oldest first.
  std::deque<ask_activity> waiting_;
  bool is_save_planned_ = false;
  bool is_save_due_ = false;
  /// The store does one thing at a time, so an ended request is either in what it reads or in `unsaved_`.
  bool is_store_busy_ = false;
  /// Touched only in the lane.
  history_store store_;
  os::lane disk_;
};

}  // namespace sixty
