#include "messages/functions/format.hpp"

#include <map>

#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/functions/builtin.hpp"
#include "messages/values/unicode.hpp"

namespace sixty {
namespace {

const std::map<char, std::string_view> standard_date_formats{{'d', "M/d/yyyy"},
                                                             {'D', "dddd, MMMM d, yyyy"},
                                                             {'f', "dddd, MMMM d, yyyy h:mm tt"},
                                                             {'F', "dddd, MMMM d, yyyy h:mm:ss tt"},
                                                             {'g', "M/d/yyyy h:mm tt"},
                                                             {'G', "M/d/yyyy h:mm:ss tt"},
                                                             {'m', "MMMM d"},
                                                             {'M', "MMMM d"},
                                                             {'o', "yyyy-MM-ddTHH:mm:ss.fffffff"},
                                                             {'O', "yyyy-MM-ddTHH:mm:ss.fffffff"},
                                                             {'r', "ddd, dd MMM yyyy HH:mm:ss 'GMT'"},
                                                             {'R', "ddd, dd MMM yyyy HH:mm:ss 'GMT'"},
                                                             {'s', "yyyy-MM-ddTHH:mm:ss"},
                                                             {'t', "h:mm tt"},
                                                             {'T', "h:mm:ss tt"},
                                                             {'u', "yyyy-MM-dd HH:mm:ssZ"},
                                                             {'y', "MMMM yyyy"},
                                                             {'Y', "MMMM yyyy"}};

/// A run of `count` of one letter.
std::string spell(char letter, std::size_t count, moment when) {
  const civil_date date = when.date();
  const std::int64_t seconds = when.time_of_day() / ticks_per_second;
  const auto number = [&](std::int64_t n) {
    return fmt::format("{:0{}}", n, std::min<std::size_t>(count, 2));
  };
  const auto named = [&](int n, std::string_view name) {
    return count < 3 ? number(n) : std::string(name.substr(0, count == 3 ? 3 : name.size()));
  };
  switch (letter) {
    case 'd': return named(date.day, weekday_name(when));
    case 'M': return named(date.month, month_name(date.month));
    case 'y': return count < 3 ? number(date.year % 100) : fmt::format("{:0{}}", date.year, count);
    case 'H': return number(seconds / 3600);
    case 'h': return number((seconds / 3600 + 11) % 12 + 1);
    case 'm': return number(seconds / 60 % 60);
    case 's': return number(seconds % 60);
    case 'f': return format_fraction(when, 7).substr(1, count);
    case 'F': return std::string(trim_end(format_fraction(when, 7).substr(1, count), '0'));
    case 't': return std::string(seconds < 12 * 3600 ? "AM" : "PM").substr(0, count);
    default:
      return count > 2 ? format_offset(when.offset_minutes)
                       : format_offset(when.offset_minutes)[0] + number(std::abs(when.offset_minutes) / 60);
  }
}

void format(const invocation& c) {
  if (c.has(2) && !same_word(c.text(2), "en-US") && !same_word(c.text(2), "en")) {
    fail(errc::unsupported, "sixty does not support the culture {} in FORMAT, only en-US.",
         quoted_excerpt(c.text(2)));
  }
  const sql_type& type = c.types[0];
  std::string format(c.text(1));
  if (type.id == type_id::datetimeoffset && same_word(format, "o")) {
    format = std::string(standard_date_formats.at('o')) + "zzz";
  }
  const bool is_universal = format == "u" || same_word(format, "r");
  const auto text = type.is_number()
                        ? formatted_number(c.given[0], type, format)
                        : formatted_moment(is_universal ? moment{utc_ticks(c.given[0].exact, type)}
                                                        : to_moment(c.given[0].exact, type),
                                           format);
  text ? c.give(*text) : c.give_null();
}

sql_type formatted_type(std::span<const argument_facts> arguments) {
  if (!arguments[0].type.is_number() && !arguments[0].type.is_temporal()) {
    fail(errc::bad_argument, "FORMAT takes a number, date or time, not {}.", name_of(arguments[0].type.id));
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

std::optional<std::string> formatted_moment(moment when, std::string_view format) {
  if (format.size() < 2) {
    const auto standard = standard_date_formats.find(format.empty() ? 'G' : format[0]);
    if (standard == standard_date_formats.end()) return std::nullopt;
    format = standard->second;
  }
  std::string text;
  while (!format.empty()) {
    if (format[0] == '%') {
      format.remove_prefix(1);
    } else if (std::string_view("dMyHhmsfFtz").find(format[0]) == std::string_view::npos) {
      text += take_format_literal(format);
    } else {
      const std::size_t count = std::min(format.find_first_not_of(format[0]), format.size());
      const std::string part = spell(format[0], count, when);
      if (part.empty() && text.ends_with('.')) text.pop_back();
      text += part;
      format.remove_prefix(count);
    }
  }
  return text;
}

builtin format_builtin() { return {"FORMAT", "ATt", formatted_type, format}; }

}  // namespace sixty
