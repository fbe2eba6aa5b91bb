#pragma once

#include <deque>
#include <unordered_map>

#include "actors/lib/functions/mask_kernels.hpp"
#include "actors/lib/functions/text_ledger.hpp"

// How the evaluator and the row filter walk expressions.
namespace sixty::functions {

class expression_graph;
class value_table;

/// The rows that are being worked on: a whole chunk, or some of the rows of another frame.
struct frame {
  vectors::chunk* columns = nullptr;
  /// No other frame of the graph ever has it.
  std::uint64_t id = 0;
  const frame* parent = nullptr;
  /// Its rows' places in the parent.
  vectors::row_list picked;
  vectors::chunk selection;
  /// For what was computed in an enclosing frame.
  std::deque<vectors::column_buffer> buffers;
  std::size_t buffers_used = 0;

  std::size_t rows() const { return columns->rows(); }
};

/// How one node is worked out. It owns what its results lie in.
class computation : public text_holder {
 public:
  virtual column run(expression_graph& graph, frame& rows) = 0;
};

/// What a result lies in once the texts that it was made from have been freed.
struct kept_result {
  vectors::column_buffer arrays;
  vectors::text_arena texts;
};

/// An expression, which stands for all that are equal to it.
struct graph_node {
  static constexpr std::uint32_t no_column = ~0U;
  static constexpr std::uint32_t several_columns = no_column - 1;

  const scalar* expression = nullptr;
  /// Once it has a kernel, those that the kernel reads.
  std::vector<graph_node*> inputs;
  // These are of its whole tree. Costs are in tenths of a nanosecond for each row, roughly.
  std::uint32_t only_column = no_column;
  bool is_volatile = false;
  bool can_fail = false;
  bool may_loop = false;
  std::uint32_t full_cost = 0;
  /// The last time, given the tables that it and its inputs then had.
  std::uint32_t cost = 0;

  bool has_failed_on_spare_rows = false;
  std::unique_ptr<computation> how;
  std::shared_ptr<value_table> table;
  std::unique_ptr<vectors::constant_column> constant;
  /// The frame that `result` is of.
  std::uint64_t computed_in = 0;
  column result;

  // These are the `text_ledger`'s.
  std::unique_ptr<kept_result> kept;
  std::size_t text_memory = 0;
  bool has_held_texts = false;

  bool is_constant() const { return only_column == no_column && !is_volatile; }
};

class expression_graph {
 public:
  /// With `uses_tables`, it works out what depends on one column for each value rather than for each row.
  explicit expression_graph(memory_gate gate, bool uses_tables = true)
      : uses_tables_(uses_tables), texts_(std::move(gate)) {}

  /// The expression has to outlast the graph.
  graph_node& add(const scalar& expression);
  graph_node& add_owned(scalar expression);

  /// Ends all frames, and with them all results.
  frame& start(vectors::chunk& rows);
  /// Ends the other frames that are within `parent`. `picked` has to last as long as the new one.
  frame& narrow(frame& parent, vectors::row_list picked);
  /// Ends all results, but no frame.
  void forget_results() { texts_.forget_results(); }
  std::size_t text_memory() const { return texts_.memory(); }

  /// Of at least one row. It is valid until the frame ends, or the node that asked for it has been computed.
  column evaluate(graph_node& node, frame& rows);
  /// For when only `wanted` of the rows are needed: it gives all of them, unless that is slower or fails.
  std::optional<column> evaluate_with_spare_rows(graph_node& node, frame& rows, std::size_t wanted);

 private:
  graph_node& add_new(const scalar& expression, std::vector<graph_node*> operands);
  frame& frame_at(std::size_t depth);
  std::optional<column> recall(const graph_node& node, frame& rows, const frame& within);
  std::optional<column> look_up(graph_node& node, frame& rows);
  column compute(graph_node& node, frame& rows);
  column keep_constant(graph_node& node, frame& rows);

  bool uses_tables_;
  text_ledger texts_;
  std::size_t table_memory_ = 0;
  std::deque<scalar> owned_;
  std::deque<graph_node> nodes_;
  std::unordered_multimap<std::size_t, std::pair<graph_node*, std::vector<graph_node*>>> by_hash_;
  std::vector<std::unique_ptr<frame>> frames_;
  std::uint64_t last_frame_ = 0;
  /// The id of the one in which the last constant was computed.
  std::uint64_t frame_for_constant_ = 0;
};

/// Whether it saves time to pick `wanted` of the rows before work of that cost.
constexpr bool is_worth_narrowing(double cost, std::size_t rows, std::size_t wanted) {
  return cost * static_cast<double>(rows - wanted) > static_cast<double>(2 * rows + 10 * wanted + 500);
}

/// A kernel, if there is one for the node, or else the branches of AND, OR, CASE or COALESCE.
std::unique_ptr<computation> make_computation(expression_graph& graph, graph_node& node);
std::unique_ptr<computation> make_branches(const graph_node& node);

}  // namespace sixty::functions
