#pragma once

#include <mutex>

#include "actors/catalog/catalog_store.hpp"
#include "actors/lib/os/repeating_task.hpp"
#include "runtime/topology/leader_note.hpp"
#include "runtime/topology/process_layout.hpp"

namespace sixty {

/// A control node's hold on its store. The log's fence keeps a replaced node from committing. A lease also
/// keeps it from answering a query with old rows: that needs only that clocks run at about the same speed.
class leadership {
 public:
  /// Stands by for as long as another control node lives, and then takes over. The folder's catalog is then a
  /// copy of the store's. Inside a command, it throws instead of standing by.
  explicit leadership(const process_layout& layout);
  leadership(const leadership&) = delete;
  /// Lets a standby take over at once. No client may be answered any more.
  ~leadership();

  storage::commit_log& log() { return log_; }
  /// Runs `answer` in its turn, as soon as this node is known still to lead, and otherwise never.
  void when_confirmed(std::function<void()> answer);
  void end_answers();
  /// The machine of a control node that is standing by, or empty. From any thread.
  std::string standby();

 private:
  /// Gives the last note that it saw.
  std::optional<leader_note> stand_by(storage::log_state& copy);
  void take_over();
  void renew();
  void watch();
  void look_for_standby();

  const process_layout& layout_;
  storage::commit_log log_;
  leader_note note_;
  std::mutex mutex_;
  /// Since the machine started, and counting any time that it was asleep.
  std::chrono::nanoseconds lease_end_{};
  std::vector<std::function<void()>> held_;
  /// How many times in a row the lease has been found to be over.
  int lapses_ = 0;
  bool has_stepped_down_ = false;
  bool has_ended_answers_ = false;
  /// What a standby last wrote, and when that was seen to change.
  std::optional<std::string> standby_note_;
  std::optional<std::chrono::nanoseconds> standby_heard_;
  std::optional<os::repeating_task> renewing_;
  std::optional<os::repeating_task> watching_;
  std::optional<os::repeating_task> looking_;
};

}  // namespace sixty
