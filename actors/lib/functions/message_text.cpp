#include "actors/lib/functions/message_text.hpp"

#include <fmt/printf.h>

#include <algorithm>
#include <utility>

#include "actors/lib/functions/operations.hpp"
#include "messages/base/error.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::functions {
namespace {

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

class message_filler {
 public:
  message_filler(std::string_view caller, std::string_view pattern,
                 std::span<const message_argument> arguments)
      : caller_(caller), rest_(pattern), arguments_(arguments) {}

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
      fail(errc::bad_placeholder,
           "{}'s message has a % that starts no placeholder, at {}. Write %% for a percent sign.", caller_,
           quoted_excerpt(start));
    }
    read.letter = take();
    return read;
  }

  /// NULL once there are no more.
  message_argument next_argument() {
    if (used_ == arguments_.size()) return {};
    const message_argument& next = arguments_[used_++];
    if (!next.type.has_length() && !next.type.is_integer()) {
      fail(errc::bad_substitution_type,
           "{} cannot put a {} in its message. Convert it to text in a variable first.", caller_,
           name_of(next.type.id));
    }
    return next;
  }

  [[noreturn]] static void fail_mismatch(const sql_type& type) {
    fail(errc::substitution_mismatch,
         "A {} does not suit its placeholder. Use %s for text, %I64d for a bigint and %d for other integers.",
         name_of(type.id));
  }

  std::optional<std::int64_t> next_number(type_id size) {
    const auto [type, given] = next_argument();
    if (given.null) return std::nullopt;
    if (type.is_text() || (type.id == type_id::bigint && size != type_id::bigint)) fail_mismatch(type);
    value number = value::of_exact(0);
    make_kernel({operation::cast, "", {type}, sql_type::of(std::max(size, type_id::int_))})({&given, 1},
                                                                                            number);
    return number.exact;
  }

  std::string substitute(const placeholder& place) {
    if (place.letter == 's') {
      const auto [type, given] = next_argument();
      if (given.null) return "(null)";
      if (!type.is_text()) fail_mismatch(type);
      return padded(
          place.precision < 0 ? std::string_view(given.bytes) : text_prefix(given.bytes, place.precision),
          place);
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

  std::string_view caller_;
  std::string_view rest_;
  std::span<const message_argument> arguments_;
  std::size_t used_ = 0;
};

void format_message(const invocation& call) {
  std::vector<message_argument> arguments;
  for (std::size_t i = 1; call.has(i + 1); i += 2)
    arguments.push_back({call.types[i + 1], call.integer(i) != 0 ? value() : call.given[i + 1]});
  call.give(fill_message("FORMATMESSAGE", call.text(0), arguments));
}

}  // namespace

std::string fill_message(std::string_view caller, std::string_view pattern,
                         std::span<const message_argument> arguments) {
  return message_filler(caller, pattern, arguments).fill();
}

builtin format_message_builtin() {
  return {"format_message", "T", always(type_id::nvarchar, longest_message + 1), format_message};
}

}  // namespace sixty::functions
