#pragma once

#include <deque>
#include <functional>
#include <map>

#include "actors/common/actor.hpp"
#include "actors/loader/chunk_reader.hpp"
#include "actors/loader/interface.hpp"

namespace sixty {

/// Counters that whoever started a load can read while it runs.
struct load_meter {
  std::shared_ptr<read_progress> read = std::make_shared<read_progress>();
  /// Converted and sent on to their distributions.
  std::atomic<std::uint64_t> rows = 0;
};

struct load_request {
  std::vector<std::string> files;
  load_options options;
  load_grant grant;
  std::shared_ptr<load_meter> meter;
  /// Called once, from the actor's thread.
  std::function<void(load_totals, std::optional<error>)> on_end;
};

/// Reads files on a thread of its own, and deals their chunks round robin to the DMS actors as they grant
/// credit. It reads only a little ahead, so a full mailbox anywhere downstream slows it to match.
///
/// Chunks are converted in any order. The error that it reports is the one that comes first in the files.
class loader_actor : public actor_of<loader_interface, loader_actor> {
 public:
  loader_actor(actor_context context, load_request request);
  ~loader_actor() override;

  void start() override { read_ahead(); }
  void on(chunk_credit credit);
  void on(const chunk_done& done);

 private:
  struct offered_chunk {
    file_chunk chunk;
    receipt mail;
  };

  void read_ahead();
  void offer(file_chunk chunk);
  void note_fault(std::uint64_t index, error cause);
  void end_if_settled();

  load_request request_;
  std::shared_ptr<chunk_reader> reader_;
  /// For each DMS.
  std::vector<std::deque<offered_chunk>> offered_;
  std::size_t offered_count_ = 0;
  /// The file of each chunk that has been offered and is not done, by the chunk's index.
  std::map<std::uint64_t, std::size_t> unfinished_;
  std::uint64_t chunks_read_ = 0;
  bool is_reading_ = false;
  bool has_read_all_ = false;
  load_totals totals_;
  std::optional<std::pair<std::uint64_t, error>> first_fault_;
  thread_pool reading_thread_{1};
};

}  // namespace sixty
