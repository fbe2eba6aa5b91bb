#include "actors/control/scripts/raised_errors.hpp"

#include <fmt/printf.h>

#include "actors/control/binder/expression_binder.hpp"
#include "actors/control/binder/special_functions.hpp"

namespace sixty {
namespace {

constexpr std::size_t longest_message = 2047;

std::int64_t integer_of(const tsql::expression& written, const binding& context) {
  return static_cast<std::int64_t>(value_of(written, sql_type::of(type_id::bigint), context).exact);
}

/// One of printf's specifications, less its letter.
std::string substitute(const std::string& specification, char letter, const value& given) {
  if (given.null) return "(null)";
  if (letter == 's') return fmt::sprintf(specification + 's', given.bytes);
  return fmt::sprintf(specification + letter, static_cast<std::int64_t>(given.exact));
}

std::string fill_in(std::string_view pattern, std::span<const tsql::expression> arguments,
                    const binding& context) {
  const auto next = [&](const sql_type& type) {
    return arguments.empty() ? value()
                             : value_of(std::exchange(arguments, arguments.subspan(1))[0], type, context);
  };
  const sql_type number = sql_type::of(type_id::bigint);
  std::string text;
  for (std::size_t at = 0; at < pattern.size() && text.size() <= 4 * longest_message;) {
    const std::size_t end = pattern.find_first_not_of("-+ #0123456789.*", at + 1);
    const std::size_t last = end < pattern.size() && pattern.substr(end).starts_with("I64")
                                 ? end + 3
                                 : pattern.find_first_not_of("hl", end);
    // A percent sign that starts nothing known stays as it is.
    if (pattern[at] != '%' || last >= pattern.size() || end - at > 8 ||
        std::string_view("diouxXs").find(pattern[last]) == std::string_view::npos) {
      text += pattern[at];
      at += pattern.substr(at).starts_with("%%") ? 2 : 1;
      continue;
    }
    std::string specification;
    for (const char c : pattern.substr(at, end - at)) {
      specification +=
          c == '*' ? std::to_string(std::clamp<int>(static_cast<int>(next(number).exact), 0, longest_message))
                   : std::string{c};
    }
    const value given = next(pattern[last] == 's' ? any_text : number);
    if (attempt([&] { text += substitute(specification, pattern[last], given); })) {
      text += pattern.substr(at, last + 1 - at);
    }
    at = last + 1;
  }
  return is_utf8(text) ? std::string(text_prefix(text, longest_message)) : printable(text);
}

}  // namespace

error error_of(const tsql::throw_statement& written, const binding& context) {
  if (written.arguments.empty()) {
    return context.statement.session.caught.value_or(
        error{errc::bad_throw, "There is no error to raise again."});
  }
  const std::int64_t number = integer_of(written.arguments[0], context);
  if (number < 50'000 || number > std::numeric_limits<std::int32_t>::max()) {
    tsql::fail_at(written.arguments[0].where, errc::bad_throw,
                  "THROW takes a number from 50000 to 2147483647.");
  }
  return {static_cast<errc>(number),
          std::string(text_prefix(value_of(written.arguments[1], any_text, context).bytes, longest_message)),
          16, static_cast<std::uint8_t>(integer_of(written.arguments[2], context))};
}

error error_of(const tsql::raiserror_statement& written, const binding& context) {
  const auto& arguments = written.arguments;
  if (const scalar message = bind_alone(arguments[0], context);
      !message.type.is_text() && !message.notes.is_untyped) {
    tsql::fail_unsupported(arguments[0].where, "RAISERROR with a message's number. Give its text");
  }
  return {errc::raised,
          fill_in(value_of(arguments[0], any_text, context).bytes, std::span(arguments).subspan(3), context),
          static_cast<std::uint8_t>(std::clamp<std::int64_t>(integer_of(arguments[1], context), 0, 18)),
          static_cast<std::uint8_t>(integer_of(arguments[2], context))};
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
                           date_add_overflow,
                           date_diff_overflow,
                           bad_length_argument};
  return std::ranges::count(all, number) > 0;
}

}  // namespace sixty
