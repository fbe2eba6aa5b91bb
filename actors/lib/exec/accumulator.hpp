#pragma once

#include <memory>
#include <vector>

#include "actors/lib/exec/key_ids.hpp"
#include "actors/lib/exec/row_source.hpp"

namespace sixty::exec {

class integer_sums;

/// The group of each row of a chunk.
struct grouping {
  const std::uint32_t* ids = nullptr;
  std::size_t rows = 0;
  /// How many groups there are by now. It never falls.
  std::size_t groups = 0;
  /// Each of the groups has a row in this chunk or an earlier one.
  bool leaves_none_empty = false;
  /// If given, it is run once every accumulator has had the chunk.
  integer_sums* sums = nullptr;
};

/// Works out one aggregate function for all the groups of a table.
class accumulator {
 public:
  virtual ~accumulator() = default;

  /// Keeps its memory.
  virtual void clear() = 0;
  /// The chunk has at least one row.
  virtual void add(vectors::chunk& input, const grouping& rows) = 0;
  /// Comes after the last `add`. Some of the groups may have had no row.
  virtual void finish(std::size_t groups) = 0;
  /// How many of those groups' results are small enough to be shown at once. At least one.
  virtual std::size_t showable(std::size_t /*first*/, std::size_t count) const { return count; }
  /// It is asked for each group once, in order. The column is valid until the next call.
  virtual vectors::column show(std::size_t first, std::size_t count) = 0;
  virtual std::size_t memory() const = 0;
};

using accumulator_ptr = std::unique_ptr<accumulator>;

/// What an accumulator is made from. All of it has to outlast the accumulator.
struct call_site {
  query_context& query;
  const physical::call& call;
  std::span<const sql_type> input_types;
  const sql_type& result;

  const sql_type& argument_type(std::size_t index) const { return input_types[call.arguments[index]]; }
};

/// The number of rows in each group. The first count that needs it makes it and keeps it up for all the
/// others.
using shared_row_counts = std::shared_ptr<std::vector<std::int64_t>>;

accumulator_ptr make_accumulator(const call_site& site, shared_row_counts& row_counts);

// The kinds that it chooses among.
accumulator_ptr make_count(const call_site& site, shared_row_counts& row_counts);
accumulator_ptr make_sum(const call_site& site);
accumulator_ptr make_bit_xor(const call_site& site);
accumulator_ptr make_spread(const call_site& site);
accumulator_ptr make_sketches(const call_site& site);
accumulator_ptr make_extreme(const call_site& site);
accumulator_ptr make_text_list(const call_site& site);
accumulator_ptr make_distinct(const call_site& site);

/// What a function that can be split gives for groups of one row each.
vectors::column result_of_each_row(const call_site& site, vectors::chunk& input,
                                   vectors::column_buffer& into);

}  // namespace sixty::exec
