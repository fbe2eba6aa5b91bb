#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "actors/lib/sql/placement/plan.hpp"
#include "messages/batch/batch.hpp"

namespace sixty {

/// Makes one result of the nodes' streams. With sort keys, each stream is in order and so is the result.
class stream_merger {
 public:
  stream_merger(const std::vector<node_id>& nodes, std::vector<merge_key> order, std::size_t shown_columns,
                std::optional<std::int64_t> limit, bool is_sorted);

  /// Each throws if a batch of the stream went missing.
  void add(node_id node, std::uint64_t sequence, batch rows);
  void end(node_id node, std::uint64_t batches);

  struct merged {
    batch rows;
    /// The node whose batch this used up, and which may send another.
    std::optional<node_id> drained;
  };
  /// Nothing while a stream that could have the next row has yet to send it.
  std::optional<merged> next();
  bool is_done() const;

 private:
  struct stream {
    std::deque<batch> batches;
    std::size_t next_row = 0;
    std::uint64_t received = 0;
    bool ended = false;
  };

  merged take_whole(node_id node, stream& from);
  merged interleave(const std::vector<std::pair<node_id, stream*>>& ready);

  std::map<node_id, stream> streams_;
  std::vector<merge_key> order_;
  std::size_t shown_columns_;
  std::uint64_t rows_left_;
  /// Nodes that sort have done their work before they give a row, and their ends bring their figures.
  bool reads_to_end_;
};

}  // namespace sixty
