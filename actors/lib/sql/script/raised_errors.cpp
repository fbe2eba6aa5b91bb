#include "actors/lib/sql/script/raised_errors.hpp"

#include <fmt/printf.h>

#include <cstdlib>
#include <span>
#include <utility>

#include "actors/lib/sql/binder/expression_binder.hpp"
#include "actors/lib/sql/binder/special_functions.hpp"

namespace sixty::sql::script {
namespace {

constexpr std::size_t longest_message = 2047;

std::int64_t integer_of(const tsql::expression& written, const binder::binding& context) {
  return static_cast<std::int64_t>(binder::value_of(written, sql_type::of(type_id::bigint), context).exact);
}

/// In a message, %[flags][width][.precision][h|l|I64]letter.
struct placeholder {
  std::string flags;
  std::int64_t width = 0;
  /// Negative for none.
  std::int64_t precision = -1;
  type_id size = type_id::int_;
  char letter = 0;
};

std::string padded(std::string_view text, const placeholder& place) {
  const std::string blanks(
      std::max<std::int64_t>(place.width - static_cast<std::int64_t>(text_length(text)), 0), ' ');
  return place.flags.find('-') == std::string::npos ? blanks + std::string(text) : std::string(text) + blanks;
}

/// Puts RAISERROR's arguments in its message.
class message_filler {
 public:
  message_filler(const tsql::raiserror_statement& written, std::string_view pattern,
                 const binder::binding& context)
      : rest_(pattern),
        arguments_(std::span(written.arguments).subspan(3)),
        where_(written.arguments[0].where),
        context_(context) {}

  std::string fill() {
    std::string text;
    while (!rest_.empty() && text.size() <= 4 * (longest_message + 1)) {
      if (accept("%%")) {
        text += '%';
      } else if (rest_.starts_with('%')) {
        text += substitute(read_placeholder());
      } else {
        text += take();
      }
    }
    if (text_prefix(text, longest_message).size() == text.size()) return text;
    return std::string(text_prefix(text, longest_message - 3)) + "...";
  }

 private:
  char take() { return std::exchange(rest_, rest_.substr(1))[0]; }
  bool at_any(std::string_view characters) const { return rest_.find_first_of(characters) == 0; }

  bool accept(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  std::int64_t read_number() {
    std::int64_t number = 0;
    if (accept("*")) return std::min<std::int64_t>(next_number(type_id::int_).value_or(0), longest_message);
    while (at_any("0123456789"))
      number = std::min<std::int64_t>(number * 10 + (take() - '0'), longest_message);
    return number;
  }

  placeholder read_placeholder() {
    const std::string_view start = rest_;
    placeholder read;
    take();
    while (at_any("-+0# ")) read.flags += take();
    read.width = read_number();
    if (read.width < 0) read.flags += '-';
    read.width = std::min<std::int64_t>(std::abs(read.width), longest_message);
    if (accept(".")) read.precision = read_number();
    if (accept("I64")) {
      read.size = type_id::bigint;
    } else if (at_any("hl") && take() == 'h') {
      read.size = type_id::smallint;
    }
    if (!at_any("diouxXs")) {
      tsql::fail_at(
          where_, errc::bad_placeholder,
          "RAISERROR's message has a % that starts no placeholder, at {}. Write %% for a percent sign.",
          quoted_excerpt(start));
    }
    read.letter = take();
    return read;
  }

  /// NULL once there are no more.
  scalar next_argument() {
    if (used_ == arguments_.size()) return {};
    const tsql::expression& written = arguments_[used_++];
    const scalar given = binder::bind_alone(written, context_);
    const sql_type& type = given.type;
    if (!type.has_length() && !type.is_integer()) {
      tsql::fail_at(written.where, errc::bad_substitution_type,
                    "RAISERROR cannot put a {} in its message. Convert it to text in a variable first.",
                    name_of(type.id));
    }
    return make_constant(evaluate(given), type);
  }

  [[noreturn]] void fail_mismatch(const scalar& given) const {
    tsql::fail_at(arguments_[used_ - 1].where, errc::substitution_mismatch,
                  "This {} does not suit its placeholder. Use %s for text, %I64d for a bigint and %d for "
                  "other integers.",
                  name_of(given.type.id));
  }

  std::optional<std::int64_t> next_number(type_id size) {
    const scalar given = next_argument();
    if (given.constant.null) return std::nullopt;
    if (given.type.is_text() || (given.type.id == type_id::bigint && size != type_id::bigint))
      fail_mismatch(given);
    return evaluate(make_cast(given, sql_type::of(std::max(size, type_id::int_)))).exact;
  }

  std::string substitute(const placeholder& place) {
    if (place.letter == 's') {
      const scalar given = next_argument();
      if (given.constant.null) return "(null)";
      if (!given.type.is_text()) fail_mismatch(given);
      const std::string& text = given.constant.bytes;
      return padded(place.precision < 0 ? std::string_view(text) : text_prefix(text, place.precision), place);
    }
    const auto number = next_number(place.size);
    if (!number) return "(null)";
    const std::string form =
        fmt::format("%{}{}{}", place.flags, place.width > 0 ? std::to_string(place.width) : "",
                    place.precision >= 0 ? fmt::format(".{}", place.precision) : "");
    // The size decides how a negative number looks without its sign.
    if (place.size == type_id::smallint) return fmt::sprintf(form + 'h' + place.letter, *number);
    if (place.size == type_id::int_)
      return fmt::sprintf(form + place.letter, static_cast<std::int32_t>(*number));
    return fmt::sprintf(form + place.letter, *number);
  }

  std::string_view rest_;
  std::span<const tsql::expression> arguments_;
  std::size_t used_ = 0;
  tsql::position where_;
  const binder::binding& context_;
};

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
  return {errc::raised, message_filler(written, pattern, context).fill(),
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
  if (is_among(number, {229, 262, 916, 18456})) return 14;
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
