#include "actors/lib/functions/format.hpp"

#include <algorithm>

#include "actors/lib/functions/builtin.hpp"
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

/// A run of `count` of one letter, for a date with its time.
maybe_text spell_date(char letter, std::size_t count, values::moment when, const culture& local) {
  const values::civil_date date = when.date();
  const std::int64_t seconds = when.time_of_day() / values::ticks_per_second;
  const auto number = [&](std::int64_t n) {
    return fmt::format("{:0{}}", n, std::min<std::size_t>(count, 2));
  };
  switch (letter) {
    case 'd': return count < 3 ? number(date.day) : std::string(local.weekday_text(when, count == 3));
    case 'M': return count < 3 ? number(date.month) : std::string(local.month_text(date.month, count == 3));
    case 'y': return count < 3 ? number(date.year % 100) : fmt::format("{:0{}}", date.year, count);
    case 'g': return std::string(local.era);
    case 'H': return number(seconds / 3600);
    case 'h': return number((seconds / 3600 + 11) % 12 + 1);
    case 'm': return number(seconds / 60 % 60);
    case 's': return number(seconds % 60);
    case 'f':
    case 'F': {
      if (count > 7) return std::nullopt;
      const std::string digits = values::format_fraction(when, 7).substr(1, count);
      return letter == 'f' ? digits : std::string(trim_end(digits, '0'));
    }
    case 't': {
      const std::string_view half = split(local.halves_of_day, ',').at(seconds / (std::int64_t{12} * 3600));
      return std::string(count == 1 ? text_prefix(half, 1) : half);
    }
    default:
      return count > 2
                 ? values::format_offset(when.offset_minutes)
                 : values::format_offset(when.offset_minutes)[0] + number(std::abs(when.offset_minutes) / 60);
  }
}

/// The same for a time, which .NET takes as a span: it has 0 days, and its hours go to 23.
maybe_text spell_span(char letter, std::size_t count, values::moment when, const culture& local) {
  if (letter == 'd') return count <= 8 ? maybe_text(std::string(count, '0')) : std::nullopt;
  if (count > 2 && ascii_lower(letter) != 'f') return std::nullopt;
  return spell_date(letter == 'h' ? 'H' : letter, count, when, local);
}

/// Whether a quote, backslash or percent sign at the start lacks what has to follow it.
bool is_unfinished(std::string_view format) {
  if (format[0] == '\'' || format[0] == '"') return format.find(format[0], 1) == npos;
  return format == "\\" || format == "%" || format.starts_with("%%");
}

maybe_text custom_moment(values::moment when, const sql_type& type, std::string_view format,
                         const culture& local) {
  const bool is_span = type.id == type_id::time;
  const std::string_view letters = is_span ? "dhmsfF" : "dMygHhmsfFtz";
  std::string text;
  while (!format.empty()) {
    if (is_unfinished(format)) return std::nullopt;
    const bool is_single = format[0] == '%';
    if (is_single) format.remove_prefix(1);
    const char next = format[0];
    if (letters.find(next) != npos) {
      const std::size_t count = is_single ? 1 : std::min(format.find_first_not_of(next), format.size());
      const auto part = is_span ? spell_span(next, count, when, local) : spell_date(next, count, when, local);
      if (!part) return std::nullopt;
      if (next == 'F' && part->empty() && !is_span && text.ends_with('.')) text.pop_back();
      text += *part;
      format.remove_prefix(count);
      continue;
    }
    if (is_span && next != '\\' && next != '\'' && next != '"') return std::nullopt;
    const std::string_view literal = take_format_literal(format);
    if (next != 'K') {
      text += next == '/' ? local.date_mark : literal;
    } else if (type.id == type_id::datetimeoffset) {
      text += values::format_offset(when.offset_minutes);
    }
  }
  return text;
}

maybe_text formatted_time(values::moment when, const sql_type& type, std::string_view format,
                          const culture& local) {
  if (format.size() > 1) return custom_moment(when, type, format, local);
  const bool has_fraction = when.ticks % values::ticks_per_second != 0;
  std::string pattern;
  if (format == "G") {
    pattern = fmt::format(R"(d\:hh\:mm\:ss'{}'fffffff)", local.decimal_mark);
  } else if (format == "g") {
    pattern = R"(h\:mm\:ss)" + (has_fraction ? fmt::format("'{}'FFFFFFF", local.decimal_mark) : "");
  } else if (format.empty() || format == "c" || same_word(format, "t")) {
    pattern = has_fraction ? R"(hh\:mm\:ss\.fffffff)" : R"(hh\:mm\:ss)";
  } else {
    return std::nullopt;
  }
  return custom_moment(when, type, pattern, local);
}

maybe_text formatted_moment(int128 stored, const sql_type& type, std::string_view format,
                            const culture& local) {
  values::moment when = values::to_moment(stored, type);
  if (type.id == type_id::time) return formatted_time(when, type, format, local);
  // .NET is handed the milliseconds that a datetime shows.
  if (type.id == type_id::datetime) when.ticks = (when.ticks + 5'000) / 10'000 * 10'000;
  if (format.size() > 1) return custom_moment(when, type, format, local);
  const bool has_offset = type.id == type_id::datetimeoffset;
  auto pattern = standard_date_format(format.empty() ? 'G' : format[0], local);
  if (!pattern || (has_offset && format == "U")) return std::nullopt;
  if (has_offset && format.empty()) *pattern += " zzz";
  const bool is_universal = format == "u" || same_word(format, "r");
  if (is_universal) when = {when.ticks - when.offset_minutes * values::ticks_per_minute};
  return custom_moment(when, type, *pattern, is_universal ? find_culture() : local);
}

/// The binder adds the culture of the session's language, if none is given.
void format(const invocation& c) {
  const culture& local = find_culture(c.text(2));
  const sql_type& type = c.types[0];
  const auto text = type.is_number() ? formatted_number(c.given[0], type, c.text(1), local)
                                     : formatted_moment(c.given[0].exact, type, c.text(1), local);
  if (!text) return c.give_null();
  c.give(*text);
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

builtin format_builtin() { return {"FORMAT", "ATt", formatted_type, format}; }

}  // namespace sixty::functions
