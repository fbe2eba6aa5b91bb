#pragma once

#include <deque>
#include <map>

#include "actors/distribution/partition_divider.hpp"
#include "actors/distribution/table_writer.hpp"
#include "actors/host/actor.hpp"
#include "actors/host/credit_pool.hpp"
#include "actors/host/node.hpp"
#include "messages/protocol/distribution.hpp"
#include "messages/protocol/engine.hpp"

namespace sixty {

/// Turns rows for tables into segments, and hands the rows that queries move here to the node's engine.
///
/// A batch stays in the mailbox, holding its credit, until it is buffered or spilled. Rows for tables wait
/// their turn behind the write limit and the encoder. Moved rows pass them, so that loads cannot starve
/// queries. Invariant: a segment stays invisible until the catalog commits it.
class distribution_actor : public actor_of<distribution_interface, distribution_actor> {
 public:
  distribution_actor(actor_context context, node& home);

  void on(offer_batch&& offer);
  void on(row_batch&& next, receipt mail);
  void on(const end_stream& ending);
  void on(const moved_spilled& spilled);
  void on(const seal_flow& sealing);
  void on(const read_segment& wanted);
  void on(check_segments&& wanted);
  void on(sweep&& live);
  void on(const release_job& job);

 private:
  struct inbound {
    std::map<node_id, stream_totals> received;
    /// One for each large partition of a table, and one under `no_partition` for the rest.
    std::map<std::uint32_t, table_writer> writers;
    /// Unset unless the table is partitioned.
    std::optional<partition_divider> divider;
    bool is_dividing = false;
    std::uint32_t segments_opened = 0;
    std::size_t in_backlog = 0;
    std::optional<seal_flow> seal;
    flow_target target;
    /// Of the moved batches that the engine is spilling.
    std::vector<receipt> spilling;
    std::vector<node_id> unconfirmed;
  };

  struct arrival {
    flow_id flow;
    batch rows;
    receipt mail;
    clock::time_point time;
  };

  distribution_id id() const { return static_cast<distribution_id>(number()); }
  inbound* find(const flow_id& flow);
  table_writer& writer_for(const flow_id& flow, std::uint32_t partition);
  /// Null if the rows can stay as they came.
  std::unique_ptr<parquet::row_sorter> sorter_for(const flow_target& target, std::uint32_t partition);
  segment_writer_ptr open_segment(const flow_id& flow, std::uint32_t partition);
  std::uint64_t row_group_size(const flow_target& target) const;
  std::uint64_t most_to_buffer(const flow_target& target) const;
  void grant_credit();
  void hand_over(const flow_id& flow, inbound& into, batch rows, receipt mail);
  void confirm_streams(const flow_id& flow, inbound& of);
  void take_in_backlog();
  bool is_due(const arrival& next);
  void make_room();
  void divide(const flow_id& flow, bool is_last);
  void take_divided(const flow_id& flow, std::map<std::uint32_t, std::vector<batch>>& groups,
                    std::uint64_t most_to_hold);
  void write_row_group(const flow_id& flow, std::uint32_t partition);
  void give_deltas(const flow_id& flow, inbound& of);
  bool is_packed(const inbound& of) const;
  void finish_segments(const flow_id& flow);
  void hand_to_pack(pack_segments share, std::vector<fs::path> files);
  void abandon(flow_id flow, error cause);

  node& node_;
  /// This distribution's share of the node's memory for buffered rows.
  std::uint64_t buffer_size_ = 0;
  credit_pool credit_;
  std::map<flow_id, inbound> flows_;
  std::deque<arrival> backlog_;
  /// When the write limit let the last batch in.
  clock::time_point last_taken_;
  bool timer_is_set_ = false;
  /// Rows being divided, and row groups being encoded that the node's budget had no room for. No rows are
  /// taken in meanwhile.
  std::size_t blocking_writes_ = 0;
};

}  // namespace sixty
