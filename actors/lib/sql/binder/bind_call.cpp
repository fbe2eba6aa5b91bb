// The part of expression_binder that binds calls: of aggregates, window functions and others.
#include <algorithm>

#include "actors/lib/sql/binder/expression_binder.hpp"
#include "actors/lib/sql/binder/functions.hpp"
#include "actors/lib/sql/binder/text_rules.hpp"
#include "actors/lib/sql/binder/typing.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::binder {

using tsql::fail_at;

scalar expression_binder::bind_call(const tsql::expression& call) const {
  const std::string name = ascii_upper(call.text);
  if (!call.name.empty()) return bind_user_function(call);
  if (call.over) return bind_window(call);
  if (needs_window(call)) fail_at(call.where, errc::window_missing, "{} needs an OVER clause.", name);
  if (is_aggregate(call)) return bind_aggregate(call);
  if (call.distinct || !call.within_group.empty()) {
    fail_at(call.where, errc::syntax,
            "{} is not an aggregate, so it takes neither DISTINCT nor WITHIN GROUP.", name);
  }
  return name == "GROUPING" || name == "GROUPING_ID" ? bind_grouping_flags(call) : bind_function(call, *this);
}

std::vector<scalar> expression_binder::bind_aggregated(const tsql::expression& call) const {
  const bool counts_rows =
      call.operands.size() == 1 && call.operands[0].kind == tsql::expression_kind::star &&
      call.operands[0].name.empty() && ascii_upper(call.text).starts_with("COUNT") && !call.distinct;
  if (counts_rows) return {};
  std::vector<scalar> arguments = bind_values(call.operands);
  const std::string name = ascii_upper(call.text);
  if ((name == "MIN" || name == "MAX") && arguments.size() == 1 && arguments[0].type.id == type_id::bit) {
    context_.objects.beyond_synapse(call.where, name + " of a bit");
  }
  if (name == "STRING_AGG" && arguments.size() == 2 && arguments[0].type.is_text() &&
      !arguments[0].type.is_national() && arguments[1].type.is_national()) {
    context_.objects.beyond_synapse(call.where, "STRING_AGG of varchar with an nvarchar separator");
  }
  if ((name == "LAG" || name == "LEAD") && arguments.size() == 3 && arguments[0].type.is_text()) {
    scalar fallback = implicit_cast(std::move(arguments[2]), arguments[0].type, context_.at(call.where));
    arguments[2] = held_to_code_page(std::move(fallback), context_, call.where);
  }
  return arguments;
}

std::vector<pending_order> expression_binder::bind_order(const std::vector<tsql::order_item>& items) const {
  std::vector<pending_order> order;
  order.reserve(items.size());
  for (const auto& [value, descending] : items) order.push_back({bind_value(value), descending});
  return order;
}

scalar expression_binder::bind_aggregate(const tsql::expression& call) const {
  if (std::ranges::any_of(call.operands, has_aggregate)) {
    fail_at(call.where, errc::misplaced_subquery,
            "{} cannot hold another aggregate. Work that out in a derived table.", ascii_upper(call.text));
  }
  const expression_binder inner(context_, names_, {.ungrouped = parts_.ungrouped});
  auto arguments = inner.bind_aggregated(call);
  // An aggregate belongs to the query whose columns it reads.
  const bool is_outer =
      !arguments.empty() && !columns_of(arguments[0]).empty() && !uses_own_column(arguments[0]);
  if (is_outer && context_.enclosing_clause != nullptr) {
    return as_outer(context_.enclosing_clause->bind_aggregate(call));
  }
  if (is_outer || parts_.groups == nullptr) {
    fail_at(call.where, errc::misplaced_aggregate,
            "{} cannot stand here. Aggregates go in the select list, HAVING or ORDER BY.",
            ascii_upper(call.text));
  }
  return parts_.groups->add_aggregate(call, std::move(arguments), inner.bind_order(call.within_group),
                                      context_.at(call.where));
}

scalar expression_binder::bind_window(const tsql::expression& call) const {
  if (parts_.windows == nullptr) {
    fail_at(call.where, errc::misplaced_window,
            "Window functions go in the select list or ORDER BY, and do not nest.");
  }
  const expression_binder inner(context_, names_, {parts_.found, parts_.groups, nullptr, parts_.ungrouped});
  return parts_.windows->add(call, inner.bind_aggregated(call),
                             {inner.bind_values(call.over->partition_by),
                              inner.bind_order(call.over->order_by), inner.bind_order(call.within_group)},
                             context_.at(call.where));
}

scalar expression_binder::bind_grouping_flags(const tsql::expression& call) const {
  const bool is_one_flag = same_word(call.text, "GROUPING");
  if (call.operands.empty() || (is_one_flag && call.operands.size() > 1)) {
    fail_at(call.where, errc::argument_count, "GROUPING takes one key, and GROUPING_ID one or more.");
  }
  const auto number = [](int n) { return make_constant(value::of_exact(n), sql_type::of(type_id::int_)); };
  scalar bits = number(0);
  for (const auto& key : call.operands) {
    auto flag = parts_.groups != nullptr ? parts_.groups->add_flag(bind_value(key)) : std::nullopt;
    if (!flag) fail_at(key.where, errc::not_a_grouping_key, "This is not one of the GROUP BY expressions.");
    if (is_one_flag) return std::move(*flag);
    bits = make_arithmetic(
        operation::add,
        make_arithmetic(operation::multiply, std::move(bits), number(2), without_dates(call.where)),
        std::move(*flag), without_dates(call.where));
  }
  return bits;
}

}  // namespace sixty::sql::binder
