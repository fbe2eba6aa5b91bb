#include "actors/lib/sql/lowering/fragment.hpp"

#include <algorithm>

#include "actors/lib/functions/evaluator.hpp"
#include "messages/base/error.hpp"

namespace sixty::sql::lowering {

bool division::keeps_together(const column_set& columns) const {
  if (what != kind::open) return what == kind::single;
  return !keys.empty() && std::ranges::all_of(keys, [&](const column_set& alike) {
    return std::ranges::any_of(alike, [&](column_id id) { return columns.contains(id); });
  });
}

std::uint32_t fragment::position_of(column_id id) const {
  const auto found = std::ranges::find(columns, id);
  if (found == columns.end()) fail(errc::internal, "The plan reads column {}, which nothing gives.", id);
  return found - columns.begin();
}

physical::positions fragment::positions_of(const column_list& ids) const {
  physical::positions positions;
  positions.reserve(ids.size());
  for (const column_id id : ids) positions.push_back(position_of(id));
  return positions;
}

scalar fragment::by_position(scalar expression) const {
  if (expression.is_column()) expression.column = position_of(expression.column);
  expression.is_outer = false;
  if (!expression.is_constant()) expression.operands = by_position(std::move(expression.operands));
  return expression;
}

std::vector<scalar> fragment::by_position(std::vector<scalar> expressions) const {
  for (auto& each : expressions) each = by_position(std::move(each));
  return expressions;
}

void fragment::will_compute(std::span<const scalar> expressions) {
  if (filters_falsify && std::ranges::any_of(expressions, functions::can_fail)) targets.clear();
}

void fragment::set_scans_apart() {
  for (auto& [id, scans] : targets) {
    std::set<filter_target> far;
    for (const auto& each : scans) far.insert({each.scan, each.column, false});
    scans = std::move(far);
  }
}

}  // namespace sixty::sql::lowering
