#include "actors/lib/sql/optimizer/column_test.hpp"

#include <algorithm>
#include <array>

namespace sixty::sql::optimizer {

std::optional<column_test> as_column_test(const scalar& condition) {
  using enum comparator;
  constexpr std::array mirrored{equal, not_equal, greater, greater_or_equal, less, less_or_equal};
  if (condition.kind != scalar_kind::comparison) return std::nullopt;
  const scalar* sides = condition.operands.data();
  if (sides[1].is_constant()) return column_test{sides, condition.compared_by, sides + 1};
  if (sides[0].is_constant()) {
    return column_test{sides + 1, mirrored.at(static_cast<std::size_t>(condition.compared_by)), sides};
  }
  return std::nullopt;
}

bool is_list_of_constants(const scalar& condition) {
  return condition.kind == scalar_kind::in_list && !condition.operands[0].is_constant() &&
         std::all_of(condition.operands.begin() + 1, condition.operands.end(),
                     std::mem_fn(&scalar::is_constant));
}

}  // namespace sixty::sql::optimizer
