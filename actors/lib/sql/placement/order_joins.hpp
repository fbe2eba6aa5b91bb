#pragma once

#include "actors/lib/sql/optimizer/rebuild.hpp"
#include "actors/lib/sql/placement/planning.hpp"

namespace sixty::sql::placer {

/// Puts the joins of the region that starts at `top` in the order that costs least. It tries all orders of a
/// few inputs, bushy ones too, and first makes more than that few by joining greedily. It takes a product
/// only where the inputs cannot be joined without one. `prepare` is applied to each input.
relation_ptr order_joins(const planning& context, const relation_ptr& top,
                         const optimizer::input_rewriter::pass& prepare);

}  // namespace sixty::sql::placer
