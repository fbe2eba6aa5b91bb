#include <algorithm>

#include "actors/lib/functions/number_kernels.hpp"
#include "actors/lib/functions/operations.hpp"

namespace sixty::functions {
namespace {

void read_operand(const column& from, std::size_t row, value& out) {
  if (from.held == layout::bytes) {
    out.bytes.assign(from.as<std::string_view>()[row]);
  } else {
    load_value(from.held, from.values, row, out);
  }
}

class row_kernel final : public vector_kernel {
 public:
  explicit row_kernel(const scalar& call)
      : compute_(make_kernel(signature_of(call))),
        held_(call.type.held_as()),
        arguments_(call.operands.size(), value::of_exact(0)) {}

  column run(const kernel_input& input) override {
    texts_.clear();
    void* results = vectors::array_in<char>(buffer_.values, input.rows * vectors::element_size(held_));
    mask_byte* nulls =
        copy_mask(input.nulls != nullptr ? input.nulls : uniform_mask(false), input.rows, buffer_.nulls);
    varying_.clear();
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      if (input.operands[i].is_constant) {
        read_operand(input.operands[i], 0, arguments_[i]);
      } else {
        varying_.emplace_back(&input.operands[i], &arguments_[i]);
      }
    }
    std::size_t text_made = 0;
    for (std::size_t row = 0; row < input.rows; ++row) {
      result_.exact = 0;
      result_.real = 0;
      result_.bytes.clear();
      if (nulls[row] == 0) nulls[row] = compute_row(row) ? 0 : 1;
      if (held_ != layout::bytes) {
        store_value(held_, results, row, result_);
        continue;
      }
      text_made += result_.bytes.size();
      if (text_made > most_text_for_a_chunk && input.rows > 1) {
        drop_long_values();
        throw chunk_too_large();
      }
      store(results, row, texts_.keep_exactly(result_.bytes));
    }
    drop_long_values();
    return {.held = held_, .values = results, .nulls = count_set(nulls, input.rows) > 0 ? nulls : nullptr};
  }

  std::size_t text_memory() const override { return texts_.memory(); }
  void drop_texts() override { texts_ = {}; }

 private:
  void drop_long_values() {
    std::ranges::for_each(arguments_, drop_long_text);
    drop_long_text(result_);
  }

  /// False if it gives NULL.
  bool compute_row(std::size_t row) {
    for (const auto& [operand, argument] : varying_) read_operand(*operand, row, *argument);
    result_.null = false;
    compute_(arguments_, result_);
    return !result_.null;
  }

  kernel compute_;
  layout held_;
  std::vector<value> arguments_;
  std::vector<std::pair<const column*, value*>> varying_;
  value result_;
  vectors::column_buffer buffer_;
  vectors::text_arena texts_;
};

}  // namespace

std::unique_ptr<vector_kernel> make_row_kernel(const scalar& call) {
  return std::make_unique<row_kernel>(call);
}

chosen_kernel on_own_operands(std::unique_ptr<vector_kernel> kernel, const scalar& expression) {
  chosen_kernel chosen{std::move(kernel)};
  for (const scalar& operand : expression.operands) chosen.operands.push_back(&operand);
  return chosen;
}

}  // namespace sixty::functions
