#pragma once

#include "actors/lib/functions/vector_kernel.hpp"

namespace sixty::functions {

struct graph_node;

/// Counts the computed texts that a graph's nodes hold. While they are many it frees what each result was
/// made from, so that an expression needs room for only a few values however deep or wide it is.
class text_ledger {
 public:
  explicit text_ledger(memory_gate gate) : gate_(std::move(gate)) {}

  /// Before a node is computed. It gives what `close` wants.
  std::size_t open(graph_node& node);
  /// Gives the node's result, or a copy of it. The nodes that were computed since `open` may have to be
  /// computed again. It throws if too much is still held.
  vectors::column close(std::size_t opened, vectors::column result, std::size_t rows);
  /// For a text that is held as long as the graph.
  void add_constant(std::size_t bytes);
  /// For when no result is in use. It frees the texts if they are many.
  void forget_results();
  /// The same, when no result will be asked for again either.
  void start_chunk();

  std::size_t memory() const { return computed_bytes_ + constant_bytes_; }

 private:
  void count(graph_node& node);
  void drop(graph_node& node);
  vectors::column shed(std::size_t opened, const vectors::column& result, std::size_t rows);
  bool tell_gate();

  memory_gate gate_;
  /// Each is followed by those that it needed.
  std::vector<graph_node*> computed_;
  /// All that have ever held texts.
  std::vector<graph_node*> holders_;
  std::size_t computed_bytes_ = 0;
  std::size_t constant_bytes_ = 0;
  std::size_t granted_ = 0;
  bool was_refused_ = false;
};

/// The error for a row whose texts have no room.
[[noreturn]] void fail_for_one_row(std::size_t bytes);

}  // namespace sixty::functions
