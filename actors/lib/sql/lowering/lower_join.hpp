#pragma once

#include "actors/lib/sql/lowering/operator_list.hpp"

namespace sixty::sql::lowering {

struct join_input {
  fragment rows;
  double expected_rows = 1;
  /// It reads a recursion's last round, so it has to run again for each round.
  bool changes_by_round = false;
};

/// `filters` counts the step's key filters.
fragment lower_join(operator_list& list, const op::join& join, join_input left, join_input right,
                    const column_set& needed, std::uint32_t& filters);

}  // namespace sixty::sql::lowering
