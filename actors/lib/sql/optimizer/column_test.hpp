#pragma once

#include <optional>

#include "actors/lib/sql/ir/scalar.hpp"

namespace sixty::sql::optimizer {

/// A column compared with a constant, with the column first.
struct column_test {
  const scalar* tested;
  comparator by;
  const scalar* constant;

  /// A comparison key has been folded into a constant, which remembers the value that it was made from.
  const scalar& original_constant() const {
    return constant->operands.empty() ? *constant : constant->operands[0];
  }
};

std::optional<column_test> as_column_test(const scalar& condition);
/// Whether it is an IN that tests something other than a constant against nothing but constants.
bool is_list_of_constants(const scalar& condition);

}  // namespace sixty::sql::optimizer
