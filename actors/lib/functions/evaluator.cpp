#include "actors/lib/functions/evaluator.hpp"

#include "actors/lib/functions/expression_graph.hpp"
#include "actors/lib/functions/expression_value.hpp"

namespace sixty::functions {

bool allows_a_few_values(std::size_t bytes) { return bytes <= 4 * max_value_size; }

struct evaluator::state {
  explicit state(memory_gate gate) : graph(std::move(gate)) {}

  expression_graph graph;
  std::vector<graph_node*> roots;
  std::vector<column> results;
};

evaluator::evaluator(std::span<const scalar> expressions, memory_gate gate)
    : state_(std::make_unique<state>(std::move(gate))) {
  for (const scalar& expression : expressions) state_->roots.push_back(&state_->graph.add(expression));
}

evaluator::evaluator(evaluator&& other) noexcept = default;
evaluator::~evaluator() = default;

std::span<const column> evaluator::evaluate(vectors::chunk& rows) {
  auto& [graph, roots, results] = *state_;
  frame& whole = graph.start(rows);
  results.clear();
  for (graph_node* root : roots) {
    results.push_back(rows.rows() > 0 ? graph.evaluate(*root, whole)
                                      : vectors::null_column(root->expression->type.held_as()));
  }
  return results;
}

void evaluator::forget_results() { state_->graph.forget_results(); }
std::size_t evaluator::text_memory() const { return state_->graph.text_memory(); }

value value_of(const scalar& expression) {
  if (expression.is_constant()) return expression.constant;
  expression_graph graph(allows_a_few_values);
  vectors::chunk one_row;
  one_row.reset(1);
  value computed;
  vectors::read_value(graph.evaluate(graph.add(expression), graph.start(one_row)), 0, computed);
  return computed;
}

}  // namespace sixty::functions
