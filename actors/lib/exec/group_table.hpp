#pragma once

#include "actors/lib/exec/integer_sums.hpp"
#include "actors/lib/exec/key_table.hpp"

namespace sixty::exec {

/// An aggregate's groups in memory: their keys, and an accumulator for each call.
class group_table {
 public:
  group_table(query_context& query, const physical::aggregate& plan, std::span<const sql_type> input_types,
              std::span<const sql_type> types);

  /// Keeps its memory.
  void clear();
  void add(vectors::chunk& input);
  /// Comes before `add_to_known`. From then on it takes no new groups.
  void freeze();
  /// Gives the rows that it has no group for. They are valid until the next call.
  vectors::row_list add_to_known(vectors::chunk& input);

  std::size_t size() const { return plan_.keys.empty() ? 1 : keys_.size(); }
  std::size_t memory() const;

  void finish();
  /// The next groups' keys and results, or null.
  vectors::chunk* next();
  /// What it would give if each row were a group. The calls have to be ones that can be split.
  vectors::chunk& pass_through(vectors::chunk& input);

 private:
  std::span<const vectors::column> keys_of(vectors::chunk& input);
  void accumulate(vectors::chunk& input, const std::uint32_t* ids);

  const physical::aggregate& plan_;
  key_table keys_;
  key_table::workspace search_space_;
  std::vector<call_site> sites_;
  std::vector<accumulator_ptr> accumulators_;
  integer_sums sums_;
  std::vector<vectors::column> key_columns_;
  per_row<std::uint32_t> strangers_;
  vectors::chunk known_;
  std::size_t next_shown_ = 0;
  std::vector<vectors::column_buffer> buffers_;
  vectors::chunk shown_;
};

}  // namespace sixty::exec
