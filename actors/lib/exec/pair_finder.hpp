#pragma once

#include "actors/lib/exec/range_index.hpp"

namespace sixty::exec {

/// Up to `chunk_rows` pairs of a probe row and a build row.
struct row_pairs {
  vectors::row_list probe_rows;
  /// Null if all have `only_build_row`.
  const std::uint32_t* build_rows = nullptr;
  std::uint32_t only_build_row = 0;
};

/// Lists the pairs whose keys are equal, for one chunk of a probe at a time. If the join asks only whether a
/// row has a partner, it leaves out pairs whose row is already known to have one.
class pair_finder {
 public:
  pair_finder(query_context& query, const physical::join& plan, std::span<const sql_type> probe_types);

  /// The flags say which rows have partners so far. The caller keeps them up.
  void start(const join_table& table, const std::uint8_t* probe_matched, const std::uint8_t* build_matched);
  /// `ids` are those of its keys, and have to last as long as it does.
  void take(vectors::chunk& probe, const std::uint32_t* ids);
  /// Valid until the next call.
  std::optional<row_pairs> next();

 private:
  enum class method : std::uint8_t { done, unique_keys, each_build_row, lists };

  row_pairs of_unique_keys();
  void drop_finished_rows();
  std::size_t walk_lists();
  std::size_t walk_unmatched();
  std::uint32_t next_unmatched(std::uint32_t place);

  const physical::join& plan_;
  bool stops_at_first_partner_;
  bool skips_matched_build_rows_;
  std::unique_ptr<range_index> ranges_;

  const join_table* table_ = nullptr;
  const std::uint8_t* probe_matched_ = nullptr;
  const std::uint8_t* build_matched_ = nullptr;
  bool uses_ranges_ = false;
  std::span<const std::uint32_t> listed_rows_;
  /// For each place, one no further than the next whose row is unmatched.
  std::vector<std::uint32_t> skips_;

  method method_ = method::done;
  const std::uint32_t* ids_ = nullptr;
  std::size_t rows_ = 0;
  vectors::row_list found_;
  std::uint32_t next_build_row_ = 0;
  /// The probe rows whose lists are still to be walked, from `next_active_` on, and the places that each has
  /// left.
  std::size_t next_active_ = 0;
  std::size_t active_count_ = 0;
  per_row<std::uint32_t> active_;
  per_row<std::uint32_t> starts_;
  per_row<std::uint32_t> ends_;
  per_row<std::uint32_t> probe_rows_;
  per_row<std::uint32_t> places_;
};

}  // namespace sixty::exec
