#pragma once

#include "actors/lib/exec/pair_finder.hpp"

namespace sixty::exec {

/// Whether a side's rows can be given even if the other side has none.
constexpr bool keeps_unmatched(physical::lone_rows given) {
  return is_one_of(given, physical::lone_rows::unmatched, physical::lone_rows::marked);
}

/// When a build is taken in pieces, the probe is read for each. This says which of its rows have had
/// partners.
struct probe_history {
  std::vector<bool> matched;
  bool is_last_piece = false;
};

/// Joins one worker's probe to a table.
class join_prober {
 public:
  join_prober(query_context& query, const physical::join& plan, std::span<const sql_type> probe_types);

  void start(const join_table& table, probe_history* history = nullptr);
  /// Pairs, and the probe's lone rows. Null once the probe has ended.
  vectors::chunk* next(row_source& probe);
  /// 1 for each row of the table that has had a partner, if the join gives the build's lone rows.
  std::vector<std::uint8_t>& build_matched() { return build_matched_; }
  /// Comes after the probe has ended.
  vectors::chunk* next_lone_of_build();

 private:
  void take(vectors::chunk& probe);
  void mark_by_keys();
  row_pairs that_meet_conditions(row_pairs pairs);
  void mark(const row_pairs& pairs);
  vectors::chunk* finish_chunk();
  vectors::chunk& show(const row_pairs& pairs, std::span<const std::uint32_t> columns);
  vectors::row_list lone_among(const std::uint8_t* matched, std::size_t count, physical::lone_rows wanted);
  vectors::column marks(const std::uint8_t* matched, physical::lone_rows given);

  query_context& query_;
  const physical::join& plan_;
  std::span<const sql_type> probe_types_;
  bool needs_pairs_;
  bool marks_probe_;
  std::optional<functions::row_filter> conditions_;
  physical::positions all_columns_;
  pair_finder finder_;
  key_table::workspace search_space_;
  std::vector<vectors::column> key_columns_;

  const join_table* table_ = nullptr;
  std::uint64_t table_version_ = 0;
  probe_history* history_ = nullptr;
  std::vector<std::uint8_t> build_matched_;
  std::size_t next_lone_row_ = 0;

  vectors::chunk* probe_ = nullptr;
  std::uint64_t rows_before_ = 0;
  per_row<std::uint32_t> ids_;
  per_row<std::uint8_t> probe_matched_;
  per_row<std::uint32_t> probe_rows_;
  per_row<std::uint32_t> build_rows_;
  per_row<std::uint8_t> marks_;
  vectors::chunk shown_;
};

}  // namespace sixty::exec
