#include <algorithm>

#include "actors/lib/functions/expression_graph.hpp"
#include "actors/lib/functions/number_kernels.hpp"
#include "actors/lib/vectors/reshape.hpp"

namespace sixty::functions {
namespace {

/// Brings a kernel's operands into the forms that it takes.
class kernel_call final : public computation {
 public:
  kernel_call(const graph_node& node, std::unique_ptr<vector_kernel> kernel)
      : node_(node),
        kernel_(std::move(kernel)),
        takes_nulls_(is_one_of(node.expression->kind, scalar_kind::same, scalar_kind::is_null) ||
                     node.expression->is_call(operation::routine)),
        operands_(node.inputs.size()),
        flat_(node.inputs.size()) {}

  column run(expression_graph& graph, frame& rows) override {
    for (std::size_t i = 0; i < operands_.size(); ++i) operands_[i] = graph.evaluate(*node_.inputs[i], rows);
    const bool is_constant = !node_.is_volatile && std::ranges::all_of(operands_, &column::is_constant);
    kernel_input input{operands_, is_constant ? 1 : rows.rows()};
    for (std::size_t i = 0; i < operands_.size(); ++i) {
      column& operand = operands_[i];
      if (!operand.is_constant) operand = vectors::flatten(operand, input.rows, flat_[i]);
      if (operand.is_constant && operand.nulls != nullptr && operand.nulls[0] == 0) operand.nulls = nullptr;
      if (takes_nulls_ || operand.nulls == nullptr) continue;
      if (operand.is_constant) return vectors::null_column(node_.expression->type.held_as());
      input.nulls = either(input.nulls, operand.nulls, input.rows);
    }
    column result = kernel_->run(input);
    result.is_constant |= is_constant;
    if (result.is_constant && result.nulls != nullptr && result.nulls[0] == 0) result.nulls = nullptr;
    return result;
  }

  std::size_t text_memory() const override { return kernel_->text_memory(); }
  void drop_texts() override { kernel_->drop_texts(); }

 private:
  const mask_byte* either(const mask_byte* so_far, const mask_byte* more, std::size_t rows) {
    if (so_far == nullptr || so_far == more) return more;
    auto* own = reinterpret_cast<mask_byte*>(nulls_.data());
    if (so_far != own) own = copy_mask(so_far, rows, nulls_);
    set_where(own, more, rows);
    return own;
  }

  const graph_node& node_;
  std::unique_ptr<vector_kernel> kernel_;
  bool takes_nulls_;
  std::vector<column> operands_;
  std::vector<vectors::column_buffer> flat_;
  byte_buffer nulls_;
};

chosen_kernel choose_kernel(const graph_node& node) {
  const scalar& expression = *node.expression;
  if (expression.is_call(operation::routine))
    return on_own_operands(make_routine_kernel(expression), expression);
  if (expression.kind == scalar_kind::lookup)
    return {make_lookup_kernel(expression), {expression.operands.data()}};
  // For a single value, no kernel would repay the time to prepare it.
  if (node.is_constant() && expression.kind != scalar_kind::call) return choose_comparison_kernel(expression);
  if (!node.is_constant()) {
    for (const auto choose : {choose_text_kernel, choose_conversion_kernel, choose_comparison_kernel,
                              choose_arithmetic_kernel, choose_math_kernel}) {
      if (chosen_kernel chosen = choose(expression); chosen.kernel) return chosen;
    }
  }
  if (expression.kind != scalar_kind::call) return {};
  return on_own_operands(make_row_kernel(expression), expression);
}

}  // namespace

std::unique_ptr<computation> make_computation(expression_graph& graph, graph_node& node) {
  chosen_kernel chosen = choose_kernel(node);
  if (!chosen.kernel) return make_branches(node);
  const std::vector<scalar>& own = node.expression->operands;
  std::vector<graph_node*> inputs;
  for (const scalar* wanted : chosen.operands) {
    const bool is_own =
        std::less_equal<>()(own.data(), wanted) && std::less<>()(wanted, own.data() + node.inputs.size());
    inputs.push_back(is_own ? node.inputs[wanted - own.data()] : &graph.add(*wanted));
  }
  node.inputs = std::move(inputs);
  return std::make_unique<kernel_call>(node, std::move(chosen.kernel));
}

}  // namespace sixty::functions
