#include "actors/lib/sql/binder/bind_top.hpp"

#include "actors/lib/sql/binder/expression_binder.hpp"
#include "actors/lib/sql/binder/typing.hpp"

namespace sixty::sql::binder {
namespace {

using tsql::fail_at;

/// Limits a query's rows. Where the limit is not a constant number of rows, they are kept by their places.
class limiter {
 public:
  limiter(bound_select& rows, const binding& context)
      : rows_(rows), context_(context), types_(context.types()) {}

  void apply_top(const tsql::top_clause& top) {
    where_ = top.count.where;
    if (top.with_ties && rows_.arrangement.order.empty()) {
      fail_at(where_, errc::ties_without_order, "TOP WITH TIES needs an ORDER BY.");
    }
    const scalar count =
        bind_count(top.count, top.is_percent, top.is_percent ? errc::bad_percent : errc::negative_top);
    if (count.is_constant() && !top.is_percent && !top.with_ties) {
      rows_.arrangement.limit = number_of(count);
      return;
    }
    const scalar before =
        rows_before(top.with_ties ? aggregate_function::rank : aggregate_function::row_number);
    if (!top.is_percent) return keep({compared(comparator::less, before, count)});
    places_.calls.push_back({.result = types_.add(before.type)});
    // Fewer rows than the share are before it, so a part of a row counts as one.
    keep({compared(comparator::less,
                   make_arithmetic(operation::multiply, before, make_integer(100), without_dates(where_)),
                   make_arithmetic(operation::multiply, types_.reference(places_.calls.back().result), count,
                                   without_dates(where_)))});
  }

  void apply_offset(const tsql::query& query) {
    where_ = query.offset->where;
    const scalar offset = bind_count(*query.offset, false, errc::negative_rows_skipped);
    const auto fetch =
        query.fetch ? std::optional(bind_count(*query.fetch, false, errc::bad_fetch)) : std::nullopt;
    if (fetch && fetch->is_constant() && number_of(*fetch) == 0) {
      fail_at(query.fetch->where, errc::bad_fetch, "FETCH takes 1 row or more.");
    }
    if (offset.is_constant() && (!fetch || fetch->is_constant())) {
      rows_.root =
          make_relation(op::top{rows_.arrangement.order,
                                fetch ? std::optional(number_of(*fetch)) : std::nullopt, number_of(offset)},
                        {rows_.root});
      return;
    }
    const scalar before = rows_before(aggregate_function::row_number);
    std::vector tests{compared(comparator::greater_or_equal, before, offset)};
    if (fetch) {
      tests.push_back(compared(comparator::less,
                               make_arithmetic(operation::subtract, before, offset, without_dates(where_)),
                               *fetch));
    }
    keep(std::move(tests));
  }

 private:
  static std::int64_t number_of(const scalar& count) {
    return static_cast<std::int64_t>(count.constant.exact);
  }
  scalar compared(comparator by, const scalar& left, const scalar& right) const {
    return make_comparison(by, left, right, without_dates(where_));
  }

  scalar bind_count(const tsql::expression& written, bool is_percent, errc if_out_of_range) {
    const sql_type type = is_percent ? sql_type::decimal(15, 12) : sql_type::of(type_id::bigint);
    const scalar most = make_cast(
        make_integer(is_percent ? 100 : std::numeric_limits<std::int64_t>::max(), type_id::bigint), type);
    const scalar given =
        expression_binder(context_, scope(context_.outer), {.found = &found_}).bind_value(written);
    const bool is_whole = given.type.is_exact() && given.type.scale == 0;
    scalar count =
        is_percent || is_whole ? implicit_cast(given, type, without_dates(written.where)) : scalar();
    if (!count.is_constant()) {
      return make_call(
          operation::builtin, type,
          {make_node(scalar_kind::coalesce, type, {count, make_cast(make_integer(-1), type)}), most},
          "checked_count");
    }
    if (count.constant.null || count.constant.exact < 0 || count.constant.exact > most.constant.exact) {
      fail_at(written.where, count.constant.null ? errc::bad_top : if_out_of_range, "{}",
              is_percent ? "A percentage has to be from 0 to 100."
                         : "A number of rows has to be whole, and 0 or more.");
    }
    return count;
  }

  scalar rows_before(aggregate_function numbering) {
    places_.calls.push_back({.function = numbering,
                             .order = rows_.arrangement.order,
                             .result = types_.add(sql_type::of(type_id::bigint))});
    return make_arithmetic(operation::subtract, types_.reference(places_.calls.back().result),
                           make_integer(1), without_dates(where_));
  }

  void keep(std::vector<scalar> tests) {
    rows_.root = with_filter(found_.apply_to(make_relation(places_, {rows_.root})), std::move(tests));
  }

  bound_select& rows_;
  const binding& context_;
  column_types& types_;
  tsql::position where_;
  subqueries found_;
  op::window places_;
};

}  // namespace

void apply_limits(bound_select& rows, const tsql::query& query, const binding& context) {
  const auto& top = query.block.top;
  if (top && query.offset) {
    fail_at(query.offset->where, errc::top_with_offset, "A query cannot have both TOP and OFFSET.");
  }
  if (query.offset) limiter(rows, context).apply_offset(query);
  if (top) limiter(rows, context).apply_top(*top);
}

}  // namespace sixty::sql::binder
