#include "actors/lib/functions/parse_builtins.hpp"

#include <algorithm>
#include <string>

#include "actors/lib/functions/culture.hpp"
#include "actors/lib/values/cast_moment.hpp"
#include "actors/lib/values/read_moment.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::functions {
namespace {

constexpr auto npos = std::string_view::npos;

/// As CAST would take it, or empty.
std::string plain_number(std::string_view written, const sql_type& type, const culture& local) {
  std::string text(trim(type.is_money() ? replace_all(written, local.currency, "") : written));
  if (type.is_money() && text.starts_with('(') && text.ends_with(')'))
    text = "-" + text.substr(1, text.size() - 2);
  if (type.is_exact() && (text.ends_with('-') || text.ends_with('+'))) {
    std::rotate(text.begin(), text.end() - 1, text.end());
  }
  const std::size_t point = std::min(text.find(local.decimal_mark), text.size());
  std::string whole = text.substr(0, point);
  const std::string fraction = text.substr(std::min(point + 1, text.size()));
  if (type.is_exact()) whole = replace_all(whole, local.group_mark, "");
  if (type.is_exact() && local.group_mark == "\u00A0") whole = replace_all(whole, " ", "");
  const std::string all = whole + fraction;
  if (all.find_first_not_of(type.is_float() ? "0123456789+-eE" : "0123456789+-") != npos ||
      std::ranges::none_of(all, is_digit)) {
    return "";
  }
  if (type.is_integer()) return fraction.find_first_not_of('0') == npos ? whole : "";
  return point < text.size() ? whole + "." + fraction : whole;
}

/// A month's name becomes the English one. A weekday, or a word that only joins the others, becomes nothing.
std::string_view in_english(std::string_view word, const culture& local) {
  const auto is = [lower = to_lower(word)](std::string_view name) {
    return lower == to_lower(trim_end(name, '.'));
  };
  for (int month = 1; month <= 12; ++month) {
    if (is(local.month_text(month, false)) || is(local.month_text(month, true)) ||
        is(local.month_text(month, false, true)))
      return values::month_name(month);
  }
  if (is("年") || is("月")) return "/";
  for (int day = 0; day < 7; ++day) {
    const values::moment when{day * values::ticks_per_day};
    if (is(split(local.weekday_text(when, false), '-')[0]) || is(local.weekday_text(when, true))) return "";
  }
  if (is("GMT")) return "Z";
  return is("de") || is("feira") || is("日") ? "" : word;
}

std::string plain_moment(std::string_view written, const culture& local) {
  const std::string text = with_words_replaced(
      written, [&](std::string_view word) { return std::string(in_english(word, local)); });
  return std::string(trim(text, " \t\r\n,.-"));
}

bool parse_moment(const invocation& c, const culture& local) {
  const std::string text = plain_moment(c.text(0), local);
  const char first = local.short_date[0];
  const date_order order = first == 'M' ? date_order::mdy : first == 'd' ? date_order::dmy : date_order::ymd;
  values::written_moment read;
  if (values::read_moment(text, order, read) != values::text_fault::none) {
    // CAST knows a month and a year with no day.
    return std::ranges::any_of(text, is_ascii_letter) &&
           values::cast_moment(text, c.result, {order}, c.out) == values::text_fault::none;
  }
  if (!read.has_date && c.result.id != type_id::time) return false;
  if (c.result.id != type_id::datetimeoffset)
    read.when = {read.when.ticks - read.when.offset_minutes * values::ticks_per_minute};
  const auto stored = values::from_moment(read.when, c.result);
  c.out.exact = stored.value_or(0);
  return stored.has_value();
}

bool parse(const invocation& c) {
  const culture& local = find_culture(c.text(1));
  if (c.result.is_temporal()) return parse_moment(c, local);
  const std::string text = plain_number(c.text(0), c.result, local);
  return !text.empty() && values::read_cast(text, c.result, c.out) == values::text_fault::none;
}

void parse_or_fail(const invocation& c) {
  if (parse(c)) return;
  fail(errc::not_parsed, "PARSE cannot read {} as {} in the culture {}.", quoted_excerpt(c.text(0)),
       c.result.name(), c.text(1));
}

}  // namespace

std::vector<builtin> parse_builtins() {
  return {{"parse", "TT", nullptr, parse_or_fail},
          {"try_parse", "TT", nullptr, [](const invocation& c) { c.out.null = !parse(c); }}};
}

}  // namespace sixty::functions
