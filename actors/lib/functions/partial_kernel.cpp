#include "actors/lib/functions/partial_kernel.hpp"

#include "actors/lib/functions/operations.hpp"

namespace sixty::functions {

class partial_kernel final : public vector_kernel {
 public:
  partial_kernel(std::size_t operands, quick_way way, kernel for_one_row)
      : way_(std::move(way)), for_one_row_(std::move(for_one_row)), arguments_(operands) {
    work_.reshaped_.resize(operands);
  }

  vectors::column run(const kernel_input& input) override {
    work_.input_ = input;
    work_.text_.clear();
    work_.has_own_nulls_ = false;
    work_.declined_count_ = 0;
    way_(work_);
    for (const std::size_t row : std::span(work_.declined_.data(), work_.declined_count_)) compute(row);
    std::ranges::for_each(arguments_, drop_long_text);
    drop_long_text(out_);
    work_.result_.nulls = work_.nulls();
    return work_.result_;
  }

  std::size_t text_memory() const override { return work_.text_.memory(); }
  void drop_texts() override { work_.text_ = {}; }

 private:
  void compute(std::size_t row) {
    out_.null = work_.is_null(row);
    if (!out_.null) {
      for (std::size_t i = 0; i < arguments_.size(); ++i)
        vectors::read_value(work_.operand(i), row, arguments_[i]);
      for_one_row_(arguments_, out_);
      if (out_.null) work_.set_null(row);
    }
    vectors::column& result = work_.result_;
    if (result.held == layout::bytes) {
      store(work_.own_.values.data(), row, work_.keep(out_.null ? std::string_view() : out_.bytes));
    } else if (!out_.null) {
      store_value(result.held, work_.own_.values.data(), row, out_);
      if (const auto number = static_cast<std::int64_t>(out_.exact); result.range) {
        result.range = {std::min(result.range->least, number), std::max(result.range->greatest, number)};
      }
    }
  }

  quick_way way_;
  kernel for_one_row_;
  column_work work_;
  std::vector<value> arguments_;
  value out_;
};

vectors::column column_work::held_as(std::size_t i, layout held) {
  return operand(i).held == held ? operand(i)
                                 : vectors::with_layout(operand(i), rows(), held, reshaped_[i].first);
}

vectors::column column_work::flat_as(std::size_t i, layout held) {
  return vectors::flatten(held_as(i, held), rows(), reshaped_[i].second);
}

vectors::value_range column_work::measure_range() {
  result_.nulls = nulls();
  result_.range = vectors::measure_range(result_, rows());
  if (!result_.range || result_.range->least > result_.range->greatest)
    result_.range = vectors::value_range();
  return *result_.range;
}

const std::uint8_t* column_work::nulls() const {
  return has_own_nulls_ ? reinterpret_cast<const std::uint8_t*>(own_.nulls.data()) : input_.nulls;
}

void column_work::pass_on(std::size_t i) { result_ = flat_as(i, operand(i).held); }

void column_work::check_one_row() const {
  if (rows() > 1) throw chunk_too_large();
}

void column_work::decline_all() {
  for (declined_count_ = 0; declined_count_ < rows();) decline(declined_count_);
}

void column_work::set_null(std::size_t row) {
  if (!std::exchange(has_own_nulls_, true)) {
    auto* const nulls = vectors::array_in<std::uint8_t>(own_.nulls, rows());
    if (input_.nulls == nullptr) {
      std::fill_n(nulls, rows(), 0);
    } else {
      std::copy_n(input_.nulls, rows(), nulls);
    }
  }
  own_.nulls.data()[row] = 1;
}

chosen_kernel make_partial_kernel(const scalar& call, quick_way way) {
  if (!way) return {};
  chosen_kernel chosen{std::make_unique<partial_kernel>(call.operands.size(), std::move(way),
                                                        make_kernel(signature_of(call)))};
  for (const scalar& operand : call.operands) chosen.operands.push_back(&operand);
  return chosen;
}

chosen_kernel make_whole_kernel(std::vector<const scalar*> operands, quick_way way) {
  return {std::make_unique<partial_kernel>(operands.size(), std::move(way), kernel()), std::move(operands)};
}

const value* constant_operand(const scalar& call, std::size_t i) {
  const bool is_known =
      i < call.operands.size() && call.operands[i].is_constant() && !call.operands[i].constant.null;
  return is_known ? &call.operands[i].constant : nullptr;
}

}  // namespace sixty::functions
