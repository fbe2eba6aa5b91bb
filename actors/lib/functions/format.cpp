#include "actors/lib/functions/format.hpp"

#include <algorithm>

#include "actors/lib/functions/builtin.hpp"
#include "actors/lib/values/write_digits.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::functions {
namespace {

using maybe_text = std::optional<std::string>;
constexpr auto npos = std::string_view::npos;

maybe_text standard_date_format(char letter, const culture& local) {
  const auto both = [](std::string_view date, std::string_view time) {
    return fmt::format("{} {}", date, time);
  };
  switch (letter) {
    case 'd': return std::string(local.short_date);
    case 'D': return std::string(local.long_date);
    case 'f': return both(local.long_date, local.short_time);
    case 'F':
    case 'U': return both(local.long_date, local.long_time);
    case 'g': return both(local.short_date, local.short_time);
    case 'G': return both(local.short_date, local.long_time);
    case 'm':
    case 'M': return std::string(local.month_and_day);
    case 'o':
    case 'O': return "yyyy-MM-ddTHH:mm:ss.fffffffK";
    case 'r':
    case 'R': return "ddd, dd MMM yyyy HH:mm:ss 'GMT'";
    case 's': return "yyyy-MM-ddTHH:mm:ss";
    case 't': return std::string(local.short_time);
    case 'T': return std::string(local.long_time);
    case 'u': return "yyyy-MM-dd HH:mm:ssZ";
    case 'y':
    case 'Y': return std::string(local.year_and_month);
    default: return std::nullopt;
  }
}

void append_number(std::string& text, std::uint64_t number, std::size_t least) {
  constexpr std::size_t most_digits = 20;
  if (least > most_digits) text.append(least - most_digits, '0');
  std::array<char, most_digits> digits;  // NOLINT(*-member-init): only what is set is read.
  text.append(digits.data(),
              values::write_number(number, static_cast<int>(std::min(least, most_digits)), digits.data()) -
                  digits.data());
}

/// A run of `count` of one letter.
void spell(char letter, std::size_t count, values::moment when, values::civil_date date, const culture& local,
           std::string& text) {
  const std::int64_t seconds = when.time_of_day() / values::ticks_per_second;
  const auto number = [&](std::int64_t n) { append_number(text, n, std::min<std::size_t>(count, 2)); };
  const auto word = [&](std::string_view spelled) { text += spelled; };
  switch (letter) {
    case 'd': return count < 3 ? number(date.day) : word(local.weekday_text(when, count == 3));
    case 'M': return count < 3 ? number(date.month) : word(local.month_text(date.month, count == 3));
    case 'y': return count < 3 ? number(date.year % 100) : append_number(text, date.year, count);
    case 'g': return word(local.era);
    case 'H': return number(seconds / 3600);
    case 'h': return number((seconds / 3600 + 11) % 12 + 1);
    case 'm': return number(seconds / 60 % 60);
    case 's': return number(seconds % 60);
    case 'f':
    case 'F': {
      std::array<char, 7> digits{};
      values::write_number(when.ticks % values::ticks_per_second, digits.size(), digits.data());
      const std::string_view shown(digits.data(), count);
      return word(letter == 'f' ? shown : trim_end(shown, '0'));
    }
    case 't': {
      const std::size_t comma = local.halves_of_day.find(',');
      const std::string_view half = seconds < std::int64_t{12} * 3600 ? local.halves_of_day.substr(0, comma)
                                                                      : local.halves_of_day.substr(comma + 1);
      return word(count == 1 ? text_prefix(half, 1) : half);
    }
    default:
      if (count > 2) return word(values::format_offset(when.offset_minutes));
      text += when.offset_minutes < 0 ? '-' : '+';
      return number(std::abs(when.offset_minutes) / 60);
  }
}

/// Whether a quote, backslash or percent sign at the start lacks what has to follow it.
bool is_unfinished(std::string_view format) {
  if (format[0] == '\'' || format[0] == '"') return format.find(format[0], 1) == npos;
  return format == "\\" || format == "%" || format.starts_with("%%");
}

/// A run of one letter, or else text that stands for itself.
struct format_step {
  char letter = 0;
  std::size_t count = 0;
  std::string literal;
};
/// Nothing for a format that is not valid.
using format_steps = std::optional<std::vector<format_step>>;

/// .NET takes a time as a span: it has 0 days, and its hours go to 23.
std::optional<format_step> step_for(char letter, std::size_t count, bool is_span) {
  if (ascii_lower(letter) == 'f')
    return count <= 7 ? std::optional(format_step{letter, count}) : std::nullopt;
  if (!is_span) return format_step{letter, count};
  if (count > (letter == 'd' ? 8 : 2)) return std::nullopt;
  return letter == 'd' ? format_step{.literal = std::string(count, '0')}
                       : format_step{letter == 'h' ? 'H' : letter, count};
}

format_steps custom_steps(const sql_type& type, std::string_view format, const culture& local) {
  const bool is_span = type.id == type_id::time;
  const std::string_view letters = is_span ? "dhmsfF" : "dMygHhmsfFtz";
  std::vector<format_step> steps;
  while (!format.empty()) {
    if (is_unfinished(format)) return std::nullopt;
    const bool is_single = format[0] == '%';
    if (is_single) format.remove_prefix(1);
    const char next = format[0];
    if (letters.find(next) != npos) {
      const std::size_t count = is_single ? 1 : std::min(format.find_first_not_of(next), format.size());
      const auto step = step_for(next, count, is_span);
      if (!step) return std::nullopt;
      steps.push_back(*step);
      format.remove_prefix(count);
      continue;
    }
    if (is_span && next != '\\' && next != '\'' && next != '"') return std::nullopt;
    const std::string_view literal = take_format_literal(format);
    if (next != 'K') {
      steps.push_back({.literal = std::string(next == '/' ? local.date_mark : literal)});
    } else if (type.id == type_id::datetimeoffset) {
      steps.push_back({'z', 3});
    }
  }
  return steps;
}

maybe_text standard_time_format(std::string_view format, bool has_fraction, const culture& local) {
  if (format == "G") return fmt::format(R"(d\:hh\:mm\:ss'{}'fffffff)", local.decimal_mark);
  if (format == "g")
    return R"(h\:mm\:ss)" + (has_fraction ? fmt::format("'{}'FFFFFFF", local.decimal_mark) : "");
  if (!format.empty() && format != "c" && !same_word(format, "t")) return std::nullopt;
  return has_fraction ? R"(hh\:mm\:ss\.fffffff)" : R"(hh\:mm\:ss)";
}

class moment_format final : public value_format {
 public:
  moment_format(const sql_type& type, std::string_view format, const culture& local)
      : type_(type),
        is_universal_(type.id != type_id::time && (format == "u" || same_word(format, "r"))),
        local_(is_universal_ ? find_culture() : local),
        steps_(steps_for(format, local, true)),
        whole_second_steps_(type.id == type_id::time ? steps_for(format, local, false) : std::nullopt) {}

  bool append(const value& given, std::string& text) const override {
    values::moment when = values::to_moment(given.exact, type_);
    // .NET is handed the milliseconds that a datetime shows.
    if (type_.id == type_id::datetime) when.ticks = (when.ticks + 5'000) / 10'000 * 10'000;
    if (is_universal_) when = {when.ticks - when.offset_minutes * values::ticks_per_minute};
    const bool is_span = type_.id == type_id::time;
    const format_steps& steps =
        is_span && when.ticks % values::ticks_per_second == 0 ? whole_second_steps_ : steps_;
    if (!steps) return false;
    const values::civil_date date = when.date();
    for (const auto& [letter, count, literal] : *steps) {
      const std::size_t before = text.size();
      if (letter == 'M' && count > 3) {
        text += local_.month_text(date.month, false, std::ranges::any_of(*steps, [](const format_step& each) {
                                    return each.letter == 'd' && each.count < 3;
                                  }));
      } else if (letter != 0) {
        spell(letter, count, when, date, local_, text);
      }
      for (const char each : literal) text += each;
      if (letter == 'F' && text.size() == before && !is_span && text.ends_with('.')) text.pop_back();
    }
    return true;
  }

  bool shows_only_day() const override {
    if (type_.id == type_id::time || type_.id == type_id::datetimeoffset || !steps_) return false;
    return type_.id == type_id::date ||
           std::ranges::all_of(
               *steps_, [](char letter) { return is_one_of(letter, '\0', 'd', 'M', 'y', 'g'); },
               &format_step::letter);
  }

 private:
  format_steps steps_for(std::string_view format, const culture& local, bool has_fraction) const {
    if (format.size() > 1) return custom_steps(type_, format, local_);
    const bool has_offset = type_.id == type_id::datetimeoffset;
    auto pattern = type_.id == type_id::time ? standard_time_format(format, has_fraction, local)
                                             : standard_date_format(format.empty() ? 'G' : format[0], local);
    if (!pattern || (has_offset && format == "U")) return std::nullopt;
    if (has_offset && format.empty()) *pattern += " zzz";
    return custom_steps(type_, *pattern, local_);
  }

  sql_type type_;
  bool is_universal_;
  const culture& local_;
  format_steps steps_;
  /// For a time.
  format_steps whole_second_steps_;
};

/// The binder adds the culture of the session's language, if none is given.
void format(const invocation& c) {
  std::string text;
  if (!make_format(c.types[0], c.text(1), find_culture(c.text(2)))->append(c.given[0], text))
    return c.give_null();
  c.give(text);
}

sql_type formatted_type(std::span<const argument_facts> arguments) {
  const sql_type& given = arguments[0].type;
  if ((!given.is_number() && !given.is_temporal()) || given.id == type_id::bit) {
    fail(errc::bad_argument, "FORMAT takes a number, date or time, not {}.", name_of(given.id));
  }
  return sql_type::sized(type_id::nvarchar, 4000);
}

}  // namespace

std::string_view take_format_literal(std::string_view& format) {
  const char first = format[0];
  const bool is_quoted = first == '\'' || first == '"';
  if (is_quoted || first == '\\') format.remove_prefix(1);
  const std::string_view text = format.substr(0, is_quoted ? format.find(first) : 1);
  format.remove_prefix(std::min(text.size() + (is_quoted ? 1 : 0), format.size()));
  return text;
}

std::unique_ptr<value_format> make_format(const sql_type& type, std::string_view format,
                                          const culture& local) {
  if (type.is_number()) return make_number_format(type, format, local);
  return std::make_unique<moment_format>(type, format, local);
}

builtin format_builtin() { return {"FORMAT", "ATt", formatted_type, format}; }

}  // namespace sixty::functions
