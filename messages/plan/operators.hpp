#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "messages/batch/row_order.hpp"
#include "messages/plan/scalar.hpp"

// The operators that a node runs for one step. They name their inputs' columns by position, in expressions
// too. They know nothing of collations: every key compares rightly as it is held, and text by its bytes.
namespace sixty {

/// Those up to `merge_sketches` can be split around a move. Those from `quantile_cont` on are only for
/// windows.
enum class aggregate_function : std::uint8_t {
  count_rows,
  count,
  sum,
  bit_xor,
  min,
  max,
  /// The bytes of a `values::cardinality_sketch`, of values or of other sketches.
  sketch,
  merge_sketches,
  /// Given three arguments, these four are of groups of values: their `var_pop`, count and sum.
  var_samp,
  var_pop,
  stddev_samp,
  stddev_pop,
  string_agg,
  quantile_cont,
  quantile_disc,
  row_number,
  rank,
  dense_rank,
  ntile,
  percent_rank,
  cume_dist,
  lag,
  lead,
  first_value,
  last_value,
};
constexpr aggregate_function last_value(aggregate_function /*tag*/) { return aggregate_function::last_value; }
constexpr bool adds_up(aggregate_function function) { return function <= aggregate_function::merge_sketches; }
/// What makes the whole result of those that it gave for parts of a group.
constexpr aggregate_function total_of(aggregate_function function) {
  using enum aggregate_function;
  if (function == sketch) return merge_sketches;
  return function == count_rows || function == count ? sum : function;
}

namespace physical {

using positions = std::vector<std::uint32_t>;

/// How the copies of an operator, one for each worker, divide the rows that they read.
enum class reading : std::uint8_t {
  /// Each takes the next morsel that no other has.
  morsels,
  /// Each reads the partition that the `each_partition` above it has come to.
  partition,
  /// Each reads them all.
  whole,
};
constexpr reading last_value(reading /*tag*/) { return reading::whole; }

/// Ties a column to one of the step's key filters. A join fills the filter with its build's keys, and a scan
/// may then drop the rows that are NULL there or that the filter lacks.
struct filter_link {
  std::uint32_t filter = 0;
  std::uint32_t column = 0;
  SIXTY_FIELDS(filter, column)
};

/// Gives the columns of one of the step's inputs.
struct scan {
  std::uint32_t input = 0;
  reading reads = reading::morsels;
  std::vector<scalar> conditions;
  std::vector<filter_link> key_filters;
  SIXTY_FIELDS(input, reads, conditions, key_filters)
};

/// Its input runs once, to its end, and its rows are kept for the `stored` operators that read them.
struct exchange {
  /// Rows that agree on these go to one partition. With none, each worker's rows stay in order.
  positions keys;
  std::uint32_t partitions = 1;
  SIXTY_FIELDS(keys, partitions)
};

/// Gives some columns of its input, which is an exchange.
struct stored {
  reading reads = reading::morsels;
  positions columns;
  /// If given, it gives all the columns, and merges the workers' rows, which are each in this order.
  std::vector<merge_key> order;
  SIXTY_FIELDS(reads, columns, order)
};

/// Runs its input once for each partition. The workers take the partitions in turn.
struct each_partition {
  /// 1 makes a single worker run the input, once.
  std::uint32_t count = 1;
  SIXTY_FIELDS(count)
};

struct filter {
  std::vector<scalar> conditions;
  SIXTY_FIELDS(conditions)
};

/// Gives just these columns.
struct project {
  std::vector<scalar> columns;
  SIXTY_FIELDS(columns)
};

/// Gives each row once for each part of a column's text between commas, with that part as a last column.
struct expand {
  std::uint32_t packed = 0;
  SIXTY_FIELDS(packed)
};

/// Which of one side's rows a join gives apart from pairs, with NULLs for the other side's columns.
enum class lone_rows : std::uint8_t {
  none,
  unmatched,
  matched,
  /// All of them, each once.
  marked,
};
constexpr lone_rows last_value(lone_rows /*tag*/) { return lone_rows::marked; }

struct join_key {
  std::uint32_t probe = 0;
  std::uint32_t build = 0;
  bool nulls_match = false;
  SIXTY_FIELDS(probe, build, nulls_match)
};

/// Its first input probes a table built from its second. `conditions` and `columns` count the probe's
/// columns, then the build's, and then a bit that says whether a `marked` row has a partner.
struct join {
  /// With none, every pair of rows is tested.
  std::vector<join_key> keys;
  std::vector<scalar> conditions;
  /// If so, the lone rows of each side are `none` or `unmatched`. If not, just one side's are not `none`.
  bool gives_pairs = true;
  lone_rows of_probe = lone_rows::none;
  lone_rows of_build = lone_rows::none;
  /// A probe row with a second partner is error 512.
  bool is_single = false;
  /// The build is made once, by all workers, before the probe starts. If it has lone rows to give, each
  /// worker opens the join just once, and the last to finish gives them.
  bool is_shared = false;
  positions columns;
  /// Each names a column of the build that is held as integers.
  std::vector<filter_link> key_filters;
  SIXTY_FIELDS(keys, conditions, gives_pairs, of_probe, of_build, is_single, is_shared, columns, key_filters)
};

/// Counted in rows from the current one, negative for before, and unset for unbounded. Unless it
/// `counts_rows`, a bound can only be 0, which takes in the current row's peers.
struct frame {
  bool counts_rows = false;
  std::optional<std::int64_t> start;
  std::optional<std::int64_t> end = 0;
  SIXTY_FIELDS(counts_rows, start, end)
};

struct call {
  aggregate_function function = aggregate_function::count_rows;
  /// `min` and `max` may have a second, which then orders the values of the first.
  positions arguments;
  /// A separator, or a percentile's fraction, which counts from the top if it is negative.
  value parameter;
  bool distinct = false;
  /// Of `string_agg`'s values.
  std::vector<merge_key> order;
  /// In a window. Without an order, all the rows of a partition are peers.
  frame rows;
  bool ignores_nulls = false;
  SIXTY_FIELDS(function, arguments, parameter, distinct, order, rows, ignores_nulls)
};

/// Gives its keys and then its calls' results. NULLs are one group. With no keys, it always gives a row.
struct aggregate {
  positions keys;
  std::vector<call> calls;
  /// A later aggregate adds its rows up, so it may give a group several times rather than grow large.
  bool is_partial = false;
  SIXTY_FIELDS(keys, calls, is_partial)
};

/// Gives `columns` of its input and then its calls' results, in no promised order.
struct window {
  positions partition;
  std::vector<merge_key> order;
  std::vector<call> calls;
  positions columns;
  /// Its only call is a row number or a rank, and it may drop the rows where that is greater than this.
  std::optional<std::int64_t> highest_rank;
  SIXTY_FIELDS(partition, order, calls, columns, highest_rank)
};

/// Gives its input's columns. With no order it only counts, and stops reading as soon as it can.
struct sort {
  std::vector<merge_key> order;
  std::optional<std::int64_t> limit;
  std::int64_t offset = 0;
  SIXTY_FIELDS(order, limit, offset)
};

/// Gives the rows of each input in turn.
struct union_all {
  /// If so, the second input is run on the rows that it last gave, starting from the first's, until it gives
  /// none.
  bool is_recursive = false;
  /// Tells its `previous_round` operators from those of other recursions.
  std::uint32_t recursion = 0;
  SIXTY_FIELDS(is_recursive, recursion)
};

/// Gives the rows of a recursion's last round, with a last column that numbers them.
struct previous_round {
  std::uint32_t recursion = 0;
  SIXTY_FIELDS(recursion)
};

struct node {
  std::variant<scan, exchange, stored, each_partition, filter, project, expand, join, aggregate, window, sort,
               union_all, previous_round>
      what;
  /// Places in the step's list of operators, all before this one's.
  positions inputs;
  std::vector<sql_type> types;
  SIXTY_FIELDS(what, inputs, types)
};

}  // namespace physical

}  // namespace sixty
