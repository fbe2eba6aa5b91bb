#pragma once

#include "actors/lib/exec/join_table.hpp"
#include "actors/lib/functions/evaluator.hpp"

namespace sixty::exec {

/// Spares a join on inequalities, such as `probe.day BETWEEN build.first AND build.last`, from testing every
/// pair.
///
/// It sorts each list by `first`, and notes the greatest `last` up to each place. A probe row's partners then
/// lie between two places that binary searches find. Either bound may be missing. The join still tests its
/// conditions, so the places may take in too much, but never too little.
class range_index {
 public:
  /// Null if no condition compares a number of the probe's with one of the build's.
  static std::unique_ptr<range_index> make(query_context& query, const physical::join& plan,
                                           std::span<const sql_type> probe_types);
  range_index(query_context& query, std::span<const sql_type> probe_types)
      : query_(query), probe_types_(probe_types), memory_(query.memory) {}

  /// False if the lists are too short to be worth it, or a bound cannot be computed.
  bool cover(const join_table& table);
  /// Takes the place of the table's.
  std::span<const std::uint32_t> listed_rows() const { return listed_rows_; }
  /// Narrows the places from `starts[i]` to `ends[i]`, which are the whole list of row `rows[i]`.
  void narrow(vectors::chunk& probe, vectors::row_list rows, std::uint32_t* starts, std::uint32_t* ends);

 private:
  struct bound {
    functions::evaluator of_probe;
    functions::evaluator of_build;
    /// By place, and rising along each list.
    std::vector<std::int64_t> limits;
  };

  bool measure(const join_table& table, bound& wanted, std::int64_t if_null);
  void sort_lists(const join_table& table);

  query_context& query_;
  std::span<const sql_type> probe_types_;
  reservation memory_;
  /// The build's number is no greater than the probe's, and no less.
  std::optional<bound> first_;
  std::optional<bound> last_;
  std::uint64_t table_version_ = 0;
  bool covers_ = false;
  std::vector<std::uint32_t> listed_rows_;
};

}  // namespace sixty::exec
