#pragma once

#include "actors/lib/sql/lowering/operator_list.hpp"

namespace sixty::sql::lowering {

/// The inputs all give the union's own columns, in one order.
fragment lower_union(operator_list& list, physical::union_all plan, std::vector<fragment> inputs);

}  // namespace sixty::sql::lowering
