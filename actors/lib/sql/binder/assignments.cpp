#include "actors/lib/sql/binder/assignments.hpp"

#include "actors/lib/sql/binder/aggregates.hpp"
#include "messages/base/one_of.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::binder {
namespace {

using tsql::expression;
using kind = tsql::expression_kind;

expression number(const char* digits, tsql::position where) { return {kind::number, where, digits}; }

bool is_condition(const expression& part) {
  return is_one_of(part.kind, kind::comparison, kind::exists, kind::conjunction, kind::disjunction,
                   kind::negation, kind::is_null, kind::is_distinct, kind::between, kind::in_list, kind::like,
                   kind::any, kind::all);
}

class splitter {
 public:
  explicit splitter(split_assignments& made) : made_(made) {}

  /// Within an aggregate, a window or a subquery, a variable has the value that it had before the statement.
  bool reads_assigned(const expression& part) const {
    if (part.kind == kind::variable) {
      return std::ranges::any_of(made_.steps,
                                 [&](const auto& step) { return same_name(step.assigned, part.text); });
    }
    return !part.over && !part.subquery && !is_aggregate(part) &&
           std::ranges::any_of(part.operands, [&](const auto& operand) { return reads_assigned(operand); });
  }

  void split(expression& part) {
    if (part.is_literal() || part.kind == kind::default_value) return;
    if (!reads_assigned(part)) return move_to_query(part);
    made_.accumulates = true;
    const std::string name = ascii_upper(part.text);
    const bool has_date_part = part.kind == kind::call && name.starts_with("DATE") &&
                               !name.ends_with("FROMPARTS") && !part.operands.empty();
    for (auto& operand : std::span(part.operands).subspan(has_date_part ? 1 : 0)) split(operand);
  }

  void move_to_query(expression& part, bool is_whole = false) {
    const tsql::position where = part.where;
    auto& items = made_.rows.block.items;
    const expression cell{kind::variable, where, split_assignments::cell_name(items.size())};
    if (!is_condition(part) || is_whole) return items.push_back({std::exchange(part, cell)});
    items.push_back(
        {{kind::searched_case,
          where,
          "",
          {part, number("1", where), {kind::negation, where, "", {part}}, number("0", where), {}}}});
    part = {kind::comparison, where, "=", {cell, number("1", where)}};
  }

 private:
  split_assignments& made_;
};

}  // namespace

split_assignments::split_assignments(const tsql::query& select)
    : rows(select), steps(std::exchange(rows.block.items, {})) {
  const bool is_lone = steps.size() == 1 && rows.block.from.empty();
  splitter parts(*this);
  for (auto& step : steps) {
    is_lone || !parts.reads_assigned(step.value) ? parts.move_to_query(step.value, true)
                                                 : parts.split(step.value);
  }
  if (rows.block.items.empty()) rows.block.items.push_back({number("1", select.where)});
}

std::vector<tsql::select_item> as_expressions(const tsql::query& select) {
  std::vector<tsql::select_item> steps = select.block.items;
  if (select.block.from.empty() && !select.block.filter) return steps;
  if (split_assignments(select).accumulates) {
    tsql::fail_unsupported(select.where,
                           "gathering rows into a variable in a function. Use STRING_AGG or SUM");
  }
  for (auto& step : steps) {
    auto last = std::make_shared<tsql::query>(select);
    last->block.items = {{step.value}};
    if (!last->block.top && !last->offset) {
      last->block.top = {number("1", select.where)};
      for (auto& item : last->order_by) item.descending = !item.descending;
    }
    const auto of_last = [&](kind what) {
      return expression{.kind = what, .where = select.where, .subquery = last};
    };
    step.value = {
        kind::searched_case,
        select.where,
        "",
        {of_last(kind::exists), of_last(kind::subquery), {kind::variable, select.where, step.assigned}}};
  }
  return steps;
}

}  // namespace sixty::sql::binder
