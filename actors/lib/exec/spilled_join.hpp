#pragma once

#include "actors/lib/exec/join_prober.hpp"

namespace sixty::exec {

using buffer_list = std::vector<std::shared_ptr<const row_buffer>>;

buffer_list share_buffers(std::vector<row_buffer> buffers);
/// Gives their rows in turn, once, and lets go of each when it has been read. It needs no `open`.
source_ptr read_buffers(const query_context& query, buffer_list buffers);

/// Deals one side of a join into partitions on disk. Those of one number, from the two sides, join only each
/// other.
class join_partitioner {
 public:
  join_partitioner(query_context& query, const physical::join& plan, std::uint64_t seed = 1)
      : query_(query), plan_(plan), seed_(seed) {}

  /// The table's rows, then the chunk that it refused, then the rest. It empties the table.
  buffer_list of_build(join_table& table, vectors::chunk& refused, row_source& rest) const;
  buffer_list of_probe(row_source& probe, std::span<const sql_type> types) const;

 private:
  query_context& query_;
  const physical::join& plan_;
  std::uint64_t seed_;
};

/// Joins partitions one at a time. One whose build does not fit is divided again. If dividing has not helped,
/// as when one key has most rows or there are no keys, the build is taken in pieces and the probe is read for
/// each.
class spilled_join {
 public:
  /// Each of the `probes` has a partition for each of the build's.
  spilled_join(query_context& query, const physical::join& plan, std::span<const sql_type> probe_types,
               std::span<const sql_type> build_types, const buffer_list& build,
               std::span<const buffer_list> probes);

  vectors::chunk* next();

 private:
  struct partition {
    std::shared_ptr<const row_buffer> build;
    buffer_list probes;
    std::uint64_t seed = 0;
    bool is_worth_dividing = false;
  };

  void add(const buffer_list& build, std::span<const buffer_list> probes, std::uint64_t seed);
  void start_partition();
  void start_piece();

  query_context& query_;
  const physical::join& plan_;
  std::span<const sql_type> probe_types_;
  join_table table_;
  join_prober prober_;
  std::vector<partition> waiting_;

  partition current_;
  source_ptr build_;
  /// The first chunk of the build's next piece.
  vectors::chunk* refused_ = nullptr;
  source_ptr probe_;
  probe_history history_;
  bool is_giving_lone_rows_ = false;
};

}  // namespace sixty::exec
