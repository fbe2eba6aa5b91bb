#pragma once

#include <deque>

#include "actors/lib/text/key_probe.hpp"
#include "actors/loader/chunk_joiner.hpp"

namespace sixty {

struct scheduled_chunk {
  text::file_chunk chunk;
  /// The distribution that takes most of its rows, or 0 if they go everywhere.
  distribution_id to = 0;
  std::vector<joint> joints;
};

/// Chooses what a load sends next, so that a file sorted on the distribution key keeps every distribution
/// busy.
///
/// One scan goes through the files in order, so records and lines are never guessed at. A chunk whose rows go
/// everywhere is sent as it comes. One that feeds a single distribution is put off, and the scan runs ahead.
/// Such pieces are then read again, each distribution's at a pace in proportion to its share, as a shuffled
/// file would give them. Text that cannot be read again waits in a temporary file.
class chunk_scheduler {
 public:
  chunk_scheduler(const text::load_files& files, load_grant grant);

  /// Blocks, and suits one thread at a time. Nothing from `end` on is given.
  std::optional<scheduled_chunk> next(std::optional<text::file_position> end);

  // For any thread.
  void chunk_done(distribution_id to) { --in_flight_.at(to); }
  /// Whether all chunks so far were given in the files' order.
  bool is_in_order() const { return is_in_order_; }

 private:
  struct piece {
    text::file_position start;
    std::shared_ptr<const text_format> format;
    text::stored_place place;
    std::size_t size = 0;
  };

  struct backlog {
    std::deque<piece> pieces;
    std::uint64_t bytes_found = 0;
    std::uint64_t bytes_given = 0;
  };

  bool can_scan() const { return !has_scanned_all_ && !mixed_ && spilled_bytes_ <= spill_limit_; }
  void scan();
  text::stored_place spill(std::string_view text);
  std::optional<distribution_id> most_due() const;
  text::file_chunk read_again(const piece& wanted);

  text::load_files files_;
  load_grant grant_;
  chunk_joiner reader_;
  bool has_scanned_all_ = false;
  std::size_t chunks_to_run_ahead_ = 0;
  std::optional<scheduled_chunk> mixed_;
  /// By distribution.
  std::vector<backlog> backlogs_;
  std::vector<std::atomic<std::uint32_t>> in_flight_;
  std::atomic<bool> is_in_order_ = true;
  std::uint64_t bytes_scanned_ = 0;
  std::uint64_t bytes_put_off_ = 0;
  std::shared_ptr<const os::file> spill_file_;
  std::uint64_t spilled_bytes_ = 0;
  std::uint64_t spill_limit_ = 0;
};

}  // namespace sixty
