#include "actors/lib/sql/optimizer/column_test.hpp"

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

}  // namespace sixty::sql::optimizer
