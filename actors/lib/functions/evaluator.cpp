#include "actors/lib/functions/evaluator.hpp"

#include "actors/lib/functions/expression_graph.hpp"
#include "actors/lib/functions/expression_value.hpp"

namespace sixty::functions {

struct evaluator::state {
  expression_graph graph;
  std::vector<graph_node*> roots;
  std::vector<column> results;
};

evaluator::evaluator(std::span<const scalar> expressions) : state_(std::make_unique<state>()) {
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

value value_of(const scalar& expression) {
  if (expression.is_constant()) return expression.constant;
  expression_graph graph;
  vectors::chunk one_row;
  one_row.reset(1);
  value computed;
  vectors::read_value(graph.evaluate(graph.add(expression), graph.start(one_row)), 0, computed);
  return computed;
}

}  // namespace sixty::functions
