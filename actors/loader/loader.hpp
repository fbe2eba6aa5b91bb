#pragma once

#include <set>

#include "actors/host/actor.hpp"
#include "actors/lib/text/reject_file.hpp"
#include "actors/lib/text/reject_tally.hpp"
#include "actors/loader/chunk_scheduler.hpp"
#include "messages/protocol/loader.hpp"

namespace sixty {

struct load_request {
  text::load_files files;
  load_grant grant;
  /// The rows that have been converted and sent on, for whoever started the load to watch.
  std::shared_ptr<std::atomic<std::uint64_t>> rows = std::make_shared<std::atomic<std::uint64_t>>();
  /// Called once, from the actor's thread.
  std::function<void(load_totals, std::optional<error>)> on_end;
  // A client's door says which flow its chunks are for.
  flow_id flow;
  std::uint64_t first_turn = 0;
};

/// Reads files in a lane that it is lent, and gives each chunk to the DMS that has the least to do, once that
/// grants credit. It holds only a few chunks, so a full mailbox anywhere downstream slows it to match.
///
/// Chunks are converted in any order. The bad row that it reports is the one that comes first in the files.
class loader_actor : public actor_of<loader_interface, loader_actor> {
 public:
  loader_actor(actor_context context, load_request request, os::lane& reading);
  ~loader_actor() override;

  void start() override { read_ahead(); }
  void on(chunk_credit credit);
  void on(const rows_rejected& rejected);
  void on(const chunk_done& done);
  void on(const release_job& /*job*/) { quit(); }

 protected:
  std::optional<double> part_sent() const { return request_.files.progress->part_of(size_); }

 private:
  struct offered_chunk {
    text::file_chunk chunk;
    receipt mail;
  };

  struct unfinished_chunk {
    text::file_position start;
    distribution_id to = 0;
    std::uint64_t bytes = 0;
    std::vector<joint> joints;
    std::uint64_t rejects = 0;
  };

  /// One DMS.
  struct outlet {
    std::deque<offered_chunk> offered;
    /// By sequence number, with those that are only offered.
    std::map<std::uint64_t, unfinished_chunk> unfinished;
    std::uint64_t unfinished_bytes = 0;
  };

  void read_ahead();
  void note_given_columns(const text::file_chunk& chunk);
  void offer(scheduled_chunk next);
  /// The place among the grant's doors of that node's.
  std::size_t place_of(node_id dms) const;
  void note_rejects(const rows_rejected& rejected);
  void end_if_settled();
  void end();

  load_request request_;
  std::optional<std::uint64_t> size_ = request_.files.size();
  std::shared_ptr<chunk_scheduler> scheduler_;
  std::vector<outlet> outlets_;
  std::size_t next_outlet_ = 0;
  std::uint64_t offered_bytes_ = 0;
  std::multiset<text::file_position> unfinished_;
  bool is_reading_ = false;
  bool has_read_all_ = false;
  load_totals totals_;
  std::shared_ptr<const text_format> last_format_;
  text::reject_tally tally_;
  std::shared_ptr<text::reject_file> rejects_;
  std::optional<error> fault_;
  os::lane& reading_;
};

}  // namespace sixty
