#include "actors/control/binder/bind_top.hpp"

#include "actors/control/binder/expression_binder.hpp"
#include "actors/control/binder/typing.hpp"

namespace sixty {
namespace {

using tsql::fail_at;

scalar bind_constant(const tsql::expression& written, const binding& context) {
  if (written.kind == tsql::expression_kind::subquery) {
    tsql::fail_unsupported(written.where, "a subquery as a number of rows");
  }
  return expression_binder(context, scope(nullptr), {}).bind_value(written);
}

std::int64_t bind_row_count(const tsql::expression& written, const binding& context) {
  const scalar given = bind_constant(written, context);
  const scalar count = given.type.is_exact() && given.type.scale == 0
                           ? make_cast(given, sql_type::of(type_id::bigint))
                           : scalar();
  if (!count.is_constant() || count.constant.null || count.constant.exact < 0) {
    fail_at(written.where, errc::bad_top, "A number of rows has to be whole, and 0 or more.");
  }
  return static_cast<std::int64_t>(count.constant.exact);
}

/// PERCENT and WITH TIES keep the rows by their places among all of them.
void keep_by_place(bound_select& rows, const tsql::top_clause& top, const binding& context) {
  const tsql::position where = top.count.where;
  column_types& types = context.types();
  const sql_type bigint = sql_type::of(type_id::bigint);
  if (top.with_ties && rows.arrangement.order.empty()) {
    fail_at(where, errc::ties_without_order, "TOP WITH TIES needs an ORDER BY.");
  }
  op::window places{
      .calls = {{.function = top.with_ties ? aggregate_function::rank : aggregate_function::row_number,
                 .order = rows.arrangement.order,
                 .result = types.add(bigint)}}};
  const scalar before = make_arithmetic(operation::subtract, types.reference(places.calls[0].result),
                                        make_constant(value::of_exact(1), bigint), where);
  scalar is_kept;
  if (top.is_percent) {
    const sql_type percent_type = sql_type::decimal(15, 12);
    const scalar percent = implicit_cast(bind_constant(top.count, context), percent_type, where);
    if (!percent.is_constant() || percent.constant.null || percent.constant.exact < 0 ||
        percent.constant.exact > 100'000'000'000'000) {
      fail_at(where, errc::bad_top, "A percentage has to be from 0 to 100.");
    }
    places.calls.push_back({.result = types.add(bigint)});
    // Fewer rows than the share are before it, so a part of a row counts as one.
    is_kept = make_comparison(
        comparator::less,
        make_arithmetic(operation::multiply, before, make_constant(value::of_exact(100), bigint), where),
        make_arithmetic(operation::multiply, types.reference(places.calls[1].result), percent, where), where);
  } else {
    is_kept =
        make_comparison(comparator::less, before,
                        make_constant(value::of_exact(bind_row_count(top.count, context)), bigint), where);
  }
  rows.root = with_filter(make_relation(std::move(places), {rows.root}), list_of(std::move(is_kept)));
}

}  // namespace

void apply_limits(bound_select& rows, const tsql::query& query, const binding& context) {
  const auto& top = query.block.top;
  if (top && query.offset) {
    fail_at(query.offset->where, errc::bad_top, "A query cannot have both TOP and OFFSET.");
  }
  if (query.offset) {
    const auto limit = query.fetch ? std::optional(bind_row_count(*query.fetch, context)) : std::nullopt;
    rows.root = make_relation(op::top{rows.arrangement.order, limit, bind_row_count(*query.offset, context)},
                              {rows.root});
  } else if (top && (top->is_percent || top->with_ties)) {
    keep_by_place(rows, *top, context);
  } else if (top) {
    rows.arrangement.limit = bind_row_count(top->count, context);
  }
}

}  // namespace sixty
