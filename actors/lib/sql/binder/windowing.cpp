#include "actors/lib/sql/binder/windowing.hpp"

#include <algorithm>
#include <map>

#include "actors/lib/sql/binder/typing.hpp"
#include "messages/base/one_of.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::binder {
namespace {

using enum aggregate_function;
using tsql::fail_at;

struct window_function {
  aggregate_function function;
  std::size_t least_arguments;
  std::size_t most_arguments;
};

const std::map<std::string, window_function> window_functions{{"CUME_DIST", {cume_dist, 0, 0}},
                                                              {"DENSE_RANK", {dense_rank, 0, 0}},
                                                              {"FIRST_VALUE", {first_value, 1, 1}},
                                                              {"LAG", {lag, 1, 3}},
                                                              {"LAST_VALUE", {last_value, 1, 1}},
                                                              {"LEAD", {lead, 1, 3}},
                                                              {"NTILE", {ntile, 1, 1}},
                                                              {"PERCENTILE_CONT", {quantile_cont, 1, 1}},
                                                              {"PERCENTILE_DISC", {quantile_disc, 1, 1}},
                                                              {"PERCENT_RANK", {percent_rank, 0, 0}},
                                                              {"RANK", {rank, 0, 0}},
                                                              {"ROW_NUMBER", {row_number, 0, 0}}};

/// A constant is checked at once, as there may be no row to check it for.
scalar checked(scalar number, std::string check, tsql::position where) {
  const sql_type type = number.type;
  const bool is_constant = number.is_constant();
  scalar made = make_call(operation::builtin, type, list_of(std::move(number)), std::move(check));
  if (const auto fault = is_constant ? attempt([&] { evaluate(made); }) : std::nullopt) {
    fail_at(where, fault->number, "{}", fault->message);
  }
  return made;
}

bool names_a_column(const tsql::expression& written) {
  return written.kind == tsql::expression_kind::column ||
         std::ranges::any_of(written.operands, names_a_column);
}

/// Whether it has one value for all the rows of a partition.
bool is_fixed_in(const scalar& value, const std::vector<scalar>& partition) {
  if (std::ranges::count(partition, value) > 0) return true;
  if (value.is_column()) return value.is_outer;
  return std::ranges::all_of(value.operands,
                             [&](const scalar& each) { return is_fixed_in(each, partition); });
}

pending_call typed_call(const tsql::expression& call, aggregate_function function,
                        std::vector<scalar> arguments, const cast_site& site) {
  const sql_type bigint = sql_type::of(type_id::bigint);
  if (function == percent_rank || function == cume_dist) return {function, {}, sql_type::of(type_id::float_)};
  const sql_type result =
      is_one_of(function, lag, lead, first_value, last_value) ? arguments[0].type : bigint;
  if (function == ntile) {
    // What is not a whole number fails as 0 does.
    const bool is_whole = arguments[0].type.is_exact() && arguments[0].type.scale == 0 &&
                          !(arguments[0].is_constant() && arguments[0].constant.null);
    arguments[0] =
        checked(make_cast(is_whole ? arguments[0] : make_integer(0), bigint), "checked_tiles", call.where);
  }
  if (arguments.size() > 1) {
    arguments[1] =
        checked(implicit_cast(std::move(arguments[1]), bigint, site), "checked_offset", call.where);
  }
  if (arguments.size() > 2) arguments[2] = implicit_cast(std::move(arguments[2]), result, site);
  return {.function = function,
          .arguments = std::move(arguments),
          .result = result,
          .ignores_nulls = call.ignores_nulls};
}

}  // namespace

bool needs_window(const tsql::expression& call) { return window_functions.contains(ascii_upper(call.text)); }

scalar windowing::add_call(window_call added) {
  added.result = types_.add(added.call.result);
  return types_.reference(calls_.emplace_back(std::move(added)).result);
}

scalar windowing::add_percentile(const tsql::expression& call, const scalar& fraction,
                                 const pending_window& window) {
  const sql_type real = sql_type::of(type_id::float_);
  scalar share = implicit_cast(fraction, real, without_dates(call.where));
  if (!share.is_constant() || share.constant.null || share.constant.real < 0 || share.constant.real > 1) {
    fail_at(call.where, errc::bad_percentile, "A percentile has to be a constant from 0 to 1.");
  }
  if (window.within_group.size() != 1) {
    fail_at(call.where,
            window.within_group.empty() ? errc::within_group_missing : errc::within_group_too_wide,
            "A percentile takes one value in WITHIN GROUP (ORDER BY ...).");
  }
  if (!window.order.empty()) {
    fail_at(call.where, errc::percentile_with_order, "A percentile takes no ORDER BY in its OVER clause.");
  }
  const aggregate_function function = window_functions.at(ascii_upper(call.text)).function;
  auto [ranked, descending] = window.within_group[0];
  if (functions::needs_comparison_key(ranked.type)) {
    tsql::fail_unsupported(call.where, fmt::format("percentiles of {}", name_of(ranked.type.id)));
  }
  if (function == quantile_cont) ranked = implicit_cast(std::move(ranked), real, without_dates(call.where));
  // A window counts a negative share from the top. It has no negative zero, so that is the whole way from
  // the bottom.
  if (descending) share.constant.real = share.constant.real == 0 ? 1 : -share.constant.real;
  const sql_type result = ranked.type;
  return add_call(
      {{function, list_of(std::move(ranked)), result, false, std::move(share)}, window.partition});
}

scalar windowing::add(const tsql::expression& call, std::vector<scalar> arguments,
                      const pending_window& window, const cast_site& site) {
  const std::string name = ascii_upper(call.text);
  const auto add_framed = [&](pending_call wanted) {
    return add_call({std::move(wanted), window.partition, window.order, call.over->frame});
  };
  if (is_aggregate(call) && call.within_group.empty()) {
    return reduce_aggregate(call, std::move(arguments), add_framed, site);
  }
  const auto found = window_functions.find(name);
  if (found == window_functions.end() || call.distinct) {
    fail_at(call.where, errc::not_a_window_function, "{} cannot be used with OVER in this way.", name);
  }
  const auto [function, least, most] = found->second;
  if (arguments.size() < least || arguments.size() > most) {
    fail_at(call.where, errc::argument_count, "{} does not take {}.", name,
            counted(arguments.size(), "argument"));
  }
  if (is_one_of(function, quantile_cont, quantile_disc)) return add_percentile(call, arguments[0], window);
  if (!window.within_group.empty()) {
    fail_at(call.where, errc::misplaced_within_group, "{} takes no WITHIN GROUP.", name);
  }
  if (window.order.empty()) {
    fail_at(call.where, errc::window_without_order, "{} needs an ORDER BY in its OVER clause.", name);
  }
  if (call.over->frame && !is_one_of(function, first_value, aggregate_function::last_value)) {
    fail_at(call.where, errc::bad_window, "{} takes no frame.", name);
  }
  if (function == ntile && names_a_column(call.operands[0]) && !is_fixed_in(arguments[0], window.partition)) {
    fail_at(call.where, errc::tiles_vary, "NTILE's number can use only the columns of its PARTITION BY.");
  }
  return add_framed(typed_call(call, function, std::move(arguments), site));
}

void windowing::rewrite(const std::function<scalar(scalar)>& change) {
  for (auto& each : calls_) {
    for (auto& argument : each.call.arguments) argument = change(std::move(argument));
    for (auto& key : each.partition) key = change(std::move(key));
    for (auto& key : each.order) key.value = change(std::move(key.value));
  }
}

relation_ptr windowing::apply(relation_ptr input) const {
  op::compute inputs;
  // Those with no partition bring all rows to one node, so they come last.
  std::map<column_set, std::vector<aggregate_call>, std::greater<>> by_partition;
  for (const auto& each : calls_) {
    column_set partition;
    // T-SQL runs the recursive part of a common table for one row of the last round at a time.
    if (const auto* round = previous_round_in(*input)) partition.insert(round->columns.back());
    for (const auto& key : each.partition) partition.insert(types_.column_for(key, inputs));
    aggregate_call call{each.call.function, {},          each.call.parameter,    each.call.distinct, {},
                        each.frame,         each.result, each.call.ignores_nulls};
    for (const auto& argument : each.call.arguments) {
      call.arguments.push_back(types_.column_for(argument, inputs));
    }
    for (const auto& [value, descending] : each.order) {
      call.order.push_back({types_.column_for(value, inputs), descending});
    }
    by_partition[partition].push_back(std::move(call));
  }
  input = with_computed(std::move(input), std::move(inputs));
  for (auto& [partition, calls] : by_partition) {
    input = make_relation(op::window{{partition.begin(), partition.end()}, std::move(calls)}, {input});
  }
  return input;
}

}  // namespace sixty::sql::binder
