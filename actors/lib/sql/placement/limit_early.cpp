#include "actors/lib/sql/placement/limit_early.hpp"

#include <algorithm>

#include "actors/lib/sql/optimizer/rebuild.hpp"

namespace sixty::sql::placer {
namespace {

/// What comes after a limit is done by one worker, and its rows are sorted twice.
constexpr std::int64_t most_kept = 10'000;

/// Conversions of numbers, such as a COUNT has, cost less than a second sort.
bool is_costly(const scalar& expression) {
  if (expression.is_call(operation::cast) && expression.type.is_number() &&
      expression.operands[0].type.is_number()) {
    return is_costly(expression.operands[0]);
  }
  return !expression.is_column() && !expression.is_constant();
}

/// `saves_work` if something above has been passed that makes a limit worth its cost.
relation_ptr limited(const planning& context, const op::top& top, const relation_ptr& rows, bool saves_work) {
  if (const auto* compute = rows->as<op::compute>()) {
    const bool is_ordered_below = std::ranges::all_of(
        top.order, [&](const sort_key& key) { return rows->inputs[0]->columns.contains(key.column); });
    saves_work |= is_ordered_below && std::ranges::any_of(compute->columns, [](const auto& each) {
                    return is_costly(each.second);
                  });
    if (is_ordered_below)
      return optimizer::with_inputs(rows, {limited(context, top, rows->inputs[0], saves_work)});
  }
  const auto* all = rows->as<op::union_all>();
  if (all != nullptr && !all->is_recursive && !saves_work) {
    std::vector<relation_ptr> inputs;
    for (std::size_t i = 0; i < rows->inputs.size(); ++i) {
      op::top own = top;
      for (auto& key : own.order) {
        key.column = all->sources[i][std::ranges::find(all->columns, key.column) - all->columns.begin()];
      }
      inputs.push_back(limited(context, own, rows->inputs[i], false));
    }
    return optimizer::with_inputs(rows, std::move(inputs));
  }
  const bool has_many =
      context.guess.rows_of(rows) > std::max(10.0 * static_cast<double>(*top.limit), 1000.0);
  return saves_work && has_many ? make_relation(top, {rows}) : rows;
}

}  // namespace

relation_ptr limit_early(const planning& context, const op::top& top, const relation_ptr& rows) {
  if (!top.limit || *top.limit == 0 || *top.limit > most_kept || top.offset > most_kept) return rows;
  return limited(context, {top.order, *top.limit + top.offset}, rows, false);
}

}  // namespace sixty::sql::placer
