// A script's own flow: jumps, RETURN, PRINT, THROW, RAISERROR and WAITFOR.
#include "actors/lib/sql/binder/expression_binder.hpp"
#include "actors/lib/sql/binder/special_functions.hpp"
#include "actors/lib/sql/binder/typing.hpp"
#include "actors/lib/sql/script/calls.hpp"
#include "actors/lib/sql/script/raised_errors.hpp"
#include "actors/lib/values/calendar.hpp"
#include "actors/lib/values/to_text.hpp"
#include "actors/session/commands.hpp"
#include "messages/types/unicode.hpp"

namespace sixty {

preparation prepare(const tsql::jump_statement& written, const preparing& given) {
  const auto jump_unless = [&written](statement_scope& scope, const scalar& outcome) {
    if (outcome.constant.null) scope.job.calls.top().next = written.target;
    return next::done();
  };
  if (!written.unless) return {[=](statement_scope& scope) { return jump_unless(scope, {}); }};
  given.context.statement.session.only_tests = true;
  const tsql::position where = written.unless->where;
  const tsql::expression one{tsql::expression_kind::number, where, "1"};
  return prepare_value({tsql::expression_kind::searched_case, where, "", {*written.unless, one, {}}}, given,
                       jump_unless);
}

preparation prepare(const tsql::return_statement& written, const preparing& given) {
  const auto leave = [where = given.where](statement_scope& scope, const scalar& status) {
    sql::script::frame& top = scope.job.calls.top();
    top.status = value::of_exact(sql::evaluate(sql::binder::implicit_cast(status, sql_type::of(type_id::int_),
                                                                          sql::binder::without_dates(where)))
                                     .exact);
    top.next = top.code->instructions.size();
    return next::done{.leaves_counts = true};
  };
  if (written.value) return prepare_value(*written.value, given, leave);
  return {[=](statement_scope& scope) { return leave(scope, sql::make_integer(0)); }};
}

preparation prepare(const tsql::print_statement& written, const preparing& given) {
  return prepare_value(written.text, given, [](statement_scope& scope, const scalar& text) {
    const std::string whole = text.type.is_binary() && !text.constant.null
                                  ? values::to_text(text.constant, text.type)
                                  : sql::script::text_of(sql::binder::implicit_cast(
                                        text, sql::binder::any_text, {{}, scope.session.options.spelling()}));
    scope.link.client.tell(notice{std::string(text_prefix(whole, text.type.length_limit()))});
    return next::done();
  });
}

preparation prepare(const tsql::throw_statement& written, const preparing& /*given*/) {
  return when_run([&written](statement_scope& /*scope*/, const sql::binder::binding& context) {
    return next::raise{sql::script::error_of(written, context), raised_by::throw_};
  });
}

preparation prepare(const tsql::raiserror_statement& written, const preparing& /*given*/) {
  return when_run([&written](statement_scope& scope, const sql::binder::binding& context) -> action {
    error raised = sql::script::error_of(written, context);
    if (raised.severity > 10) return next::raise{std::move(raised), raised_by::raiserror};
    raised.line = scope.job.instruction().where.line;
    raised.procedure = scope.job.calls.top().procedure;
    std::string text = std::exchange(raised.message, {});
    scope.link.client.tell(notice{std::move(text), raised});
    if (written.sets_error) {
      scope.when_ended = [&session = scope.session, number = raised.number] {
        session.last_error = static_cast<std::int32_t>(number);
      };
    }
    return next::done();
  });
}

preparation prepare(const tsql::wait_statement& written, const preparing& /*given*/) {
  return when_run([&written](statement_scope& /*scope*/, const sql::binder::binding& context) {
    const sql_type type = sql_type::of(type_id::datetime2);
    const value wanted = sql::binder::value_of(written.time, type, context);
    std::int64_t ticks = wanted.null ? 0 : values::to_moment(wanted.exact, type).time_of_day();
    if (!written.is_delay)
      ticks = (ticks + values::ticks_per_day - context.statement.session.now % values::ticks_per_day) %
              values::ticks_per_day;
    return next::sleep{std::chrono::microseconds(ticks / 10)};
  });
}

}  // namespace sixty
