#include "actors/lib/sql/script/raised_errors.hpp"

#include <cstdlib>
#include <span>
#include <utility>

#include "actors/lib/functions/message_text.hpp"
#include "actors/lib/sql/binder/expression_binder.hpp"
#include "actors/lib/sql/binder/special_functions.hpp"

namespace sixty::sql::script {
namespace {

using functions::longest_message;

std::int64_t integer_of(const tsql::expression& written, const binder::binding& context) {
  return static_cast<std::int64_t>(binder::value_of(written, sql_type::of(type_id::bigint), context).exact);
}

std::string filled(const tsql::raiserror_statement& written, std::string_view pattern,
                   const binder::binding& context) {
  std::vector<functions::message_argument> arguments;
  for (const auto& each : std::span(written.arguments).subspan(3)) {
    const scalar given = binder::bind_alone(each, context);
    arguments.push_back({given.type, evaluate(given)});
  }
  std::string message;
  if (const auto fault =
          attempt([&] { message = functions::fill_message("RAISERROR", pattern, arguments); })) {
    tsql::fail_at(written.arguments[0].where, fault->number, "{}", fault->message);
  }
  return message;
}

/// THROW reserves the percent sign: two stand for one, and one for none.
std::string without_escapes(std::string_view message) {
  std::string text;
  for (std::size_t at = 0; at < message.size(); ++at) {
    if (message.substr(at).starts_with("%%")) {
      text += message[at++];
    } else if (message[at] != '%') {
      text += message[at];
    }
  }
  return text;
}

bool is_among(errc number, std::initializer_list<int> numbers) {
  return std::ranges::count(numbers, static_cast<int>(number)) > 0;
}

}  // namespace

error error_of(const tsql::throw_statement& written, const binder::binding& context) {
  if (written.arguments.empty()) {
    return context.statement.session.caught.value_or(
        error{errc::bad_throw, "There is no error to raise again."});
  }
  const std::int64_t number = integer_of(written.arguments[0], context);
  if (number < 50'000 || number > std::numeric_limits<std::int32_t>::max()) {
    tsql::fail_at(written.arguments[0].where, errc::bad_throw,
                  "THROW takes a number from 50000 to 2147483647.");
  }
  const std::int64_t state = integer_of(written.arguments[2], context);
  if (state < 0 || state > 255) {
    tsql::fail_at(written.arguments[2].where, state < 0 ? errc::bad_state : errc::small_integer_overflow,
                  "THROW takes a state from 0 to 255.");
  }
  const std::string message = binder::value_of(written.arguments[1], binder::any_text, context).bytes;
  return {static_cast<errc>(number), without_escapes(text_prefix(message, longest_message + 1)), 16,
          static_cast<std::uint8_t>(state)};
}

error error_of(const tsql::raiserror_statement& written, const binder::binding& context) {
  const auto& arguments = written.arguments;
  if (const scalar message = binder::bind_alone(arguments[0], context);
      !message.type.is_text() && !message.notes.is_untyped) {
    tsql::fail_unsupported(arguments[0].where, "RAISERROR with a message's number. Give its text");
  }
  const std::int64_t severity = integer_of(arguments[1], context);
  if (severity > 18) {
    tsql::fail_at(arguments[1].where, errc::severity_too_high, "RAISERROR takes a severity up to 18.");
  }
  const std::int64_t state = integer_of(arguments[2], context);
  const std::string pattern = binder::value_of(arguments[0], binder::any_text, context).bytes;
  return {errc::raised, filled(written, pattern, context),
          static_cast<std::uint8_t>(std::max<std::int64_t>(severity, 0)),
          static_cast<std::uint8_t>(state < 0 ? 1 : state)};
}

bool fails_to_compile(const tsql::statement& failed, errc number) {
  using enum errc;
  const bool has_query = std::holds_alternative<tsql::query_statement>(failed) ||
                         std::holds_alternative<tsql::jump_statement>(failed);
  return has_query && (number == unknown_object || number == unknown_column || number == ambiguous_column ||
                       number == unknown_qualifier);
}

std::uint8_t severity_of(errc number) {
  if (is_among(number, {3701, 4060, 15225, 15248, 15335})) return 11;
  if (number == errc::deadlock) return 13;
  if (is_among(number, {229, 230, 262, 916, 18456})) return 14;
  const bool is_of_syntax =
      (number >= errc::syntax && number <= errc::unknown_function) ||
      is_among(number, {1001, 1026, 1033, 1060, 1062, 4108, 4112, 4145, 10704, 10752, 10753});
  return is_of_syntax && number != errc::subquery_too_wide ? 15 : 16;
}

bool ends_only_its_statement(errc number) {
  using enum errc;
  constexpr std::array all{divide_by_zero,
                           overflow,
                           small_integer_overflow,
                           null_not_allowed,
                           truncated,
                           subquery_too_long,
                           identity_given,
                           identity_missing,
                           lock_timeout,
                           nothing_to_drop,
                           unknown_procedure,
                           no_transaction_to_commit,
                           no_transaction_to_roll_back,
                           unknown_savepoint,
                           missing_parameter,
                           too_many_arguments,
                           unknown_parameter,
                           errc::argument_repeated,
                           errc::not_an_output,
                           errc::no_identity,
                           errc::identity_insert_is_on,
                           errc::unknown_constraint,
                           errc::bad_substitution_type,
                           errc::severity_too_high,
                           errc::substitution_mismatch,
                           errc::bad_placeholder,
                           date_add_overflow,
                           date_diff_overflow,
                           bad_length_argument};
  return std::ranges::count(all, number) > 0;
}

}  // namespace sixty::sql::script
