#include <algorithm>

#include "actors/lib/functions/expression_facts.hpp"
#include "actors/lib/functions/number_kernels.hpp"
#include "actors/lib/vectors/reshape.hpp"
#include "actors/lib/vectors/vectorized.hpp"

namespace sixty::functions {
namespace {

/// The same test with its operands exchanged.
comparator mirrored(comparator by) {
  switch (by) {
    case comparator::less: return comparator::greater;
    case comparator::less_or_equal: return comparator::greater_or_equal;
    case comparator::greater: return comparator::less;
    case comparator::greater_or_equal: return comparator::less_or_equal;
    default: return by;
  }
}

range_test against(comparator by, int128 constant) {
  switch (by) {
    case comparator::less: return {{any_integer.least, constant - 1}};
    case comparator::less_or_equal: return {{any_integer.least, constant}};
    case comparator::greater: return {{constant + 1, any_integer.greatest}};
    case comparator::greater_or_equal: return {{constant, any_integer.greatest}};
    default: return {{constant, constant}, by == comparator::not_equal};
  }
}

/// Every comparison is `==` or `<`, perhaps with its operands exchanged, and perhaps negated.
struct basic_comparison {
  explicit basic_comparison(comparator by)
      : is_equality(is_one_of(by, comparator::equal, comparator::not_equal)),
        is_exchanged(is_one_of(by, comparator::greater, comparator::less_or_equal)),
        flip(is_one_of(by, comparator::not_equal, comparator::less_or_equal, comparator::greater_or_equal)
                 ? 1
                 : 0) {}

  bool is_equality;
  bool is_exchanged;
  mask_byte flip;
};

template <class T>
void compare_numbers(const T* left, const T* right, basic_comparison how, std::size_t rows,
                     mask_byte* holds) {
  vectors::vectorized([=] {
    for (std::size_t row = 0; how.is_equality && row < rows; ++row)
      holds[row] = (left[row] == right[row]) ^ how.flip;
    for (std::size_t row = 0; !how.is_equality && row < rows; ++row)
      holds[row] = (left[row] < right[row]) ^ how.flip;
  });
}

void compare_bytes(const column& left, const column& right, basic_comparison how, std::size_t rows,
                   mask_byte* holds) {
  const std::size_t left_step = left.is_constant ? 0 : 1;
  const std::size_t right_step = right.is_constant ? 0 : 1;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::string_view first = left.as<std::string_view>()[row * left_step];
    const std::string_view second = right.as<std::string_view>()[row * right_step];
    holds[row] = (how.is_equality ? first == second : first < second) ^ how.flip;
  }
}

class comparison_kernel final : public vector_kernel {
 public:
  explicit comparison_kernel(comparator by) : by_(by) {}

  column run(const kernel_input& input) override {
    return truth_of(compare(input.operands[0], input.operands[1], input.rows), input.nulls);
  }

  const mask_byte* compare(column left, column right, std::size_t rows) {
    const basic_comparison how(by_);
    const bool has_integers = vectors::holds_integers(left.held);
    if (has_integers && right.is_constant)
      return against(by_, bounds_of(right).least).apply(left, rows, holds_);
    if (has_integers && left.is_constant) {
      return against(mirrored(by_), bounds_of(left).least).apply(right, rows, holds_);
    }
    if (how.is_exchanged) std::swap(left, right);
    auto* holds = vectors::array_in<mask_byte>(holds_, rows);
    if (left.held == layout::bytes) {
      compare_bytes(left, right, how, rows, holds);
      return holds;
    }
    if (has_integers) {
      if (bounds_of(left).least > bounds_of(right).greatest) return uniform_mask(how.flip != 0);
      if (bounds_of(left).greatest < bounds_of(right).least)
        return uniform_mask(how.is_equality == (how.flip != 0));
      const layout common = std::max(left.held, right.held);
      left = vectors::with_layout(left, rows, common, left_.values);
      right = vectors::with_layout(right, rows, common, right_.values);
    } else {
      left = vectors::flatten(left, rows, left_);
      right = vectors::flatten(right, rows, right_);
    }
    with_element_type(left.held,
                      [&]<class T>(T) { compare_numbers(left.as<T>(), right.as<T>(), how, rows, holds); });
    return holds;
  }

 private:
  comparator by_;
  byte_buffer holds_;
  vectors::column_buffer left_;
  vectors::column_buffer right_;
};

const mask_byte* null_rows(const column& given) {
  if (given.nulls == nullptr) return uniform_mask(false);
  return given.is_constant ? uniform_mask(given.nulls[0] != 0) : given.nulls;
}

class same_kernel final : public vector_kernel {
 public:
  column run(const kernel_input& input) override {
    const mask_byte* equal = equality_.compare(input.operands[0], input.operands[1], input.rows);
    auto* holds = vectors::array_in<mask_byte>(holds_, input.rows);
    vectors::vectorized(
        [=, rows = input.rows, left = null_rows(input.operands[0]), right = null_rows(input.operands[1])] {
          for (std::size_t row = 0; row < rows; ++row) {
            holds[row] = (left[row] & right[row]) | (equal[row] & ~(left[row] | right[row]));
          }
        });
    return truth_of(holds, nullptr);
  }

 private:
  comparison_kernel equality_{comparator::equal};
  byte_buffer holds_;
};

class is_null_kernel final : public vector_kernel {
 public:
  column run(const kernel_input& input) override { return truth_of(null_rows(input.operands[0]), nullptr); }
};

class range_kernel final : public vector_kernel {
 public:
  explicit range_kernel(range_test test) : test_(test) {}

  column run(const kernel_input& input) override {
    return truth_of(test_.apply(input.operands[0], input.rows, holds_), input.nulls);
  }

 private:
  range_test test_;
  byte_buffer holds_;
};

bool is_known(const scalar& operand) { return operand.is_constant() && !operand.constant.null; }

}  // namespace

std::optional<bounded_operand> as_range_test(const scalar& condition) {
  if (condition.operands.size() != 2) return std::nullopt;
  const scalar& left = condition.operands[0];
  const scalar& right = condition.operands[1];
  if (condition.kind == scalar_kind::comparison && vectors::holds_integers(left.type.held_as())) {
    if (is_known(right)) return bounded_operand{&left, against(condition.compared_by, right.constant.exact)};
    if (is_known(left))
      return bounded_operand{&right, against(mirrored(condition.compared_by), left.constant.exact)};
  }
  if (condition.kind != scalar_kind::conjunction) return std::nullopt;
  const auto first = as_range_test(left);
  const auto second = first ? as_range_test(right) : std::nullopt;
  if (!second || first->test.is_inverted || second->test.is_inverted || *first->tested != *second->tested ||
      is_volatile(*first->tested)) {
    return std::nullopt;
  }
  return bounded_operand{first->tested,
                         {{std::max(first->test.within.least, second->test.within.least),
                           std::min(first->test.within.greatest, second->test.within.greatest)}}};
}

chosen_kernel choose_comparison_kernel(const scalar& expression) {
  if (const auto bounded = as_range_test(expression)) {
    return {std::make_unique<range_kernel>(bounded->test), {bounded->tested}};
  }
  switch (expression.kind) {
    case scalar_kind::comparison:
      return on_own_operands(std::make_unique<comparison_kernel>(expression.compared_by), expression);
    case scalar_kind::same: return on_own_operands(std::make_unique<same_kernel>(), expression);
    case scalar_kind::is_null: return on_own_operands(std::make_unique<is_null_kernel>(), expression);
    case scalar_kind::negation:
      return on_own_operands(std::make_unique<range_kernel>(against(comparator::equal, 0)), expression);
    case scalar_kind::in_list: return {make_list_kernel(expression), {expression.operands.data()}};
    default: return {};
  }
}

}  // namespace sixty::functions
