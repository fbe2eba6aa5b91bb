#include "actors/lib/values/from_text.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "actors/lib/values/cast_moment.hpp"
#include "actors/lib/values/currency.hpp"
#include "actors/lib/values/decimal.hpp"
#include "actors/lib/values/read_moment.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::values {
namespace {

constexpr auto npos = std::string_view::npos;

bool all_digits(std::string_view text) { return std::ranges::all_of(text, is_digit); }

/// Removes a leading sign, and says whether it was a minus.
bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

/// Whether `whole` is digits in groups of three, as in 12,345,678.
bool is_grouped(std::string_view whole, char separator) {
  take_sign(whole);
  const auto groups = split(whole, separator);
  return !groups[0].empty() && groups[0].size() <= 3 && groups[0][0] != '0' && all_digits(groups[0]) &&
         std::all_of(groups.begin() + 1, groups.end(), [](auto g) { return g.size() == 3 && all_digits(g); });
}

/// Rewrites a number with a decimal point and without thousands separators.
text_fault normalize_number(std::string_view& text, decimal_mark mark, std::string& scratch) {
  if (mark != decimal_mark::comma && text.find(',') == npos) return text_fault::none;
  // One value's comma proves nothing about the points in the others, so it cannot settle the file's mark.
  if (mark == decimal_mark::unknown && evident_decimal_mark(text) != decimal_mark::point) {
    const bool numeric = text.find_first_not_of("+-0123456789.,") == npos;
    return numeric ? text_fault::ambiguous_number : text_fault::malformed;
  }
  const auto [point, separator] = mark == decimal_mark::comma ? std::pair(',', '.') : std::pair('.', ',');
  const std::string_view whole = text.substr(0, text.find(point));
  if (whole.find(separator) != npos && !is_grouped(whole, separator)) return text_fault::malformed;
  scratch = replace_all(whole, {&separator, 1}, "");
  if (whole.size() < text.size()) scratch.append(".").append(text.substr(whole.size() + 1));
  text = scratch;
  return text_fault::none;
}

/// Reads [sign] digits [. digits] [e exponent], rounded to the type's scale. `rounded` says whether that lost
/// digits.
text_fault read_exact(std::string_view text, const sql_type& type, value& out, bool& rounded, rounding mode) {
  const bool negative = take_sign(text);
  std::int16_t exponent = 0;
  if (const auto at = text.find_first_of("eE"); at != npos) {
    std::string_view digits = text.substr(at + 1);
    const bool below_one = take_sign(digits);
    if (!all_digits(digits) || std::from_chars(digits.begin(), digits.end(), exponent).ec != std::errc()) {
      return text_fault::malformed;
    }
    exponent = static_cast<std::int16_t>(below_one ? -exponent : exponent);
    text = text.substr(0, at);
  }
  const std::string_view whole = text.substr(0, text.find('.'));
  const std::string_view fraction = text.substr(std::min(whole.size() + 1, text.size()));
  if (whole.size() + fraction.size() == 0 || !all_digits(whole) || !all_digits(fraction)) {
    return text_fault::malformed;
  }

  const auto digits = static_cast<std::int64_t>(whole.size() + fraction.size());
  const auto digit = [&](std::size_t i) {
    if (std::cmp_greater_equal(i, digits)) return 0;
    return (i < whole.size() ? whole[i] : fraction[i - whole.size()]) - '0';
  };
  const std::int64_t kept = static_cast<std::int64_t>(whole.size()) + exponent + type.scale;
  int128 units = 0;
  for (std::int64_t i = 0; i < kept; ++i) {
    if (units >= powers_of_ten[sql_type::max_precision - 1]) return text_fault::out_of_range;
    units = units * 10 + digit(i);
  }
  for (std::int64_t i = std::max<std::int64_t>(kept, 0); i < digits; ++i) rounded |= digit(i) != 0;
  if (kept >= 0 && digit(kept) >= 5 && mode != rounding::toward_zero) ++units;
  out.exact = negative ? -units : units;
  return range_of(type).holds(out.exact) ? text_fault::none : text_fault::out_of_range;
}

template <class Float>
text_fault read_float(std::string_view text, value& out) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  if (text.find_first_not_of("0123456789+-.eE") != npos) return text_fault::malformed;  // Such as NaN.
  Float number = 0;
  const auto [end, fault] = fast_float::from_chars(text.data(), text.data() + text.size(), number);
  if (fault != std::errc() || end != text.data() + text.size()) return text_fault::malformed;
  out.real = number;
  return std::isfinite(number) ? text_fault::none : text_fault::out_of_range;
}

text_fault read_number(std::string_view text, const sql_type& type, value& out, bool& rounded,
                       rounding mode = rounding::half_away_from_zero) {
  if (type.id == type_id::real) return read_float<float>(text, out);
  if (type.id == type_id::float_) return read_float<double>(text, out);
  if (type.id == type_id::bit && (same_word(text, "true") || same_word(text, "false"))) {
    out.exact = same_word(text, "true") ? 1 : 0;
    return text_fault::none;
  }
  return read_exact(text, type, out, rounded, mode);
}

text_fault read_guid(std::string_view text, value& out) {
  if (text.starts_with('{') && text.ends_with('}')) text = text.substr(1, text.size() - 2);
  const bool shaped =
      text.size() == 36 && text[8] == '-' && text[13] == '-' && text[18] == '-' && text[23] == '-';
  const bool read = shaped && read_hex(replace_all(text, "-", ""), out.bytes) && out.bytes.size() == 16;
  return read ? text_fault::none : text_fault::malformed;
}

text_fault store_moment(moment when, const sql_type& type, value& out) {
  const auto stored = from_moment(when, type);
  out.exact = stored.value_or(0);
  return stored ? text_fault::none : text_fault::out_of_range;
}

/// dwloader takes its two commonest orders for each other, and mdy without separators.
text_fault read_dwloader_moment(std::string_view text, date_order order, written_moment& read) {
  const bool is_unseparated = order == date_order::mdy && text.size() >= 8 && all_digits(text.substr(0, 8));
  if (is_unseparated &&
      read_moment(fmt::format("{}/{}/{}", text.substr(0, 2), text.substr(2, 2), text.substr(4)), order,
                  read) == text_fault::none) {
    return text_fault::none;
  }
  const text_fault fault = read_moment(text, order, read);
  const std::string_view date = text.substr(0, text.find(' '));
  const bool has_year_last = date.size() > 4 && all_digits(date.substr(date.size() - 4));
  return fault != text_fault::none && order == date_order::ymd && has_year_last
             ? read_moment(text, date_order::dmy, read)
             : fault;
}

text_fault read_temporal_field(std::string_view text, const sql_type& type, spelling how, value& out) {
  written_moment read;
  const bool is_dwloader = how.rules == loader_rules::dwloader;
  if (const auto fault =
          is_dwloader ? read_dwloader_moment(text, how.dates, read) : read_moment(text, how.dates, read);
      fault != text_fault::none) {
    return fault;
  }
  const auto unit = type.id == type_id::date ? ticks_per_day
                    : type.id == type_id::smalldatetime
                        ? ticks_per_minute
                        : static_cast<std::int64_t>(powers_of_ten[7 - type.scale]);
  if (how.rules == loader_rules::copy_into) {
    if (read.is_rounded_up) --read.when.ticks;
    read.when.ticks -= read.when.ticks % unit;
  }
  if (type.id == type_id::time && read.when.ticks - read.when.time_of_day() != base_date_ticks) {
    return text_fault::drops_date;
  }
  if (type.id != type_id::time && !read.has_date && !(is_dwloader && type.id >= type_id::datetime2)) {
    return text_fault::malformed;
  }
  if (type.id == type_id::date && read.when.time_of_day() != 0) return text_fault::drops_time;
  if (type.id != type_id::datetimeoffset && read.when.offset_minutes != 0) return text_fault::drops_offset;
  if (is_dwloader && type.id != type_id::smalldatetime && read.when.ticks % unit != 0) {
    return text_fault::drops_fraction;
  }
  return store_moment(read.when, type, out);
}

/// dwloader cuts an integer's fraction off, and COPY INTO any number's.
text_fault read_number_loosely(std::string_view text, const sql_type& type, loader_rules rules, value& out) {
  bool rounded = false;
  const bool cuts = rules == loader_rules::copy_into || type.is_whole();
  const text_fault fault =
      read_number(text, type, out, rounded, cuts ? rounding::toward_zero : rounding::half_away_from_zero);
  if (type.id != type_id::bit || fault == text_fault::malformed) return fault;
  out.exact = out.exact != 0 || rounded || fault == text_fault::out_of_range ? 1 : 0;
  return text_fault::none;
}

/// A number without what CAST passes over: blanks after its sign, and money's symbol and commas. Most types
/// take a spelling with no digit for 0.
std::string plain_number(std::string_view text, const sql_type& type) {
  if (type.is_float()) return text.empty() ? "0" : replace_all(ascii_lower(text), "d", "e");
  const auto skip_currency = [&] {
    if (type.is_money()) text = trim(text.substr(currency_at(text).size()), " ");
  };
  const bool starts_with_currency = !currency_at(text).empty();
  skip_currency();
  const bool negative = take_sign(text);
  text = trim(text, " ");
  if (!starts_with_currency) skip_currency();
  std::string digits = type.is_money() ? replace_all(text, ",", "") : std::string(text);
  if (type.id != type_id::decimal && (digits.empty() || (type.is_money() && digits == "."))) return "0";
  return (negative ? "-" : "+") + digits;
}

text_fault read_text_field(std::string_view text, const sql_type& type, value& out) {
  if (!is_utf8(text)) return text_fault::not_utf8;
  const std::string_view kept = type.is_max() ? text : text_prefix(text, type.length);
  if (kept.size() < trim_end(text).size()) return text_fault::too_long;  // Surplus blanks compare as nothing.
  out.bytes = kept;
  pad(out.bytes, type);
  return text_fault::none;
}

text_fault read_binary_field(std::string_view text, const sql_type& type, value& out) {
  if (text.starts_with("0x") || text.starts_with("0X")) text.remove_prefix(2);
  if (!read_hex(text, out.bytes)) return text_fault::malformed;
  if (!type.is_max() && std::cmp_greater(out.bytes.size(), type.length)) return text_fault::too_long;
  pad(out.bytes, type);
  return text_fault::none;
}

}  // namespace

text_fault read_field(std::string_view text, const sql_type& type, spelling rules, value& out) {
  out.null = false;
  if (type.is_text()) return read_text_field(text, type, out);
  if (rules.rules == loader_rules::dwloader && type.is_temporal() && text.empty()) {
    return store_moment({}, type, out);
  }
  text = trim(text);
  if (rules.rules == loader_rules::dwloader && text.empty() && type.is_number() &&
      type.id != type_id::decimal) {
    text = "0";
  }
  if (type.is_binary()) return read_binary_field(text, type, out);
  if (type.id == type_id::uniqueidentifier) return read_guid(text, out);
  if (type.is_temporal()) return read_temporal_field(text, type, rules, out);

  std::string amount;
  if (const std::size_t sign = text.starts_with('-') || text.starts_with('+') ? 1 : 0; type.is_money()) {
    text = amount = std::string(text).erase(sign, currency_at(text.substr(sign)).size());
  }
  // In a column of whole numbers, 1.000 is one in some countries and a thousand in others.
  if (rules.decimals == decimal_mark::unknown && type.is_exact() && type.scale == 0 &&
      text.find('.') != npos && is_grouped(text, '.')) {
    return text_fault::ambiguous_number;
  }
  std::string scratch;
  bool rounded = false;
  auto fault = normalize_number(text, rules.decimals, scratch);
  if (fault == text_fault::none && rules.rules != loader_rules::sixty) {
    return read_number_loosely(text, type, rules.rules, out);
  }
  if (fault == text_fault::none) fault = read_number(text, type, out, rounded);
  return fault == text_fault::none && rounded && type.scale == 0 ? text_fault::drops_fraction : fault;
}

text_fault read_cast(std::string_view text, const sql_type& type, value& out, date_order order) {
  out.null = false;
  text = trim(text, " ");
  // What follows a whole uniqueidentifier is cut off.
  if (type.id == type_id::uniqueidentifier)
    return read_guid(text.substr(0, text.starts_with('{') ? 38 : 36), out);
  if (type.is_temporal()) return cast_moment(text, type, {order}, out);
  // TRY_CAST and ISNUMERIC meet many words.
  const auto is_foreign = [&](char c) {
    return is_ascii_letter(c) ? ascii_lower(c) != 'e' && ascii_lower(c) != 'd'
                              : (c & 0x80) != 0 && !type.is_money();
  };
  if (type.id != type_id::bit && std::ranges::any_of(text, is_foreign)) return text_fault::malformed;
  const bool is_word = type.id == type_id::bit && !text.empty() && is_ascii_letter(text[0]);
  const std::string plain = is_word ? std::string(text) : plain_number(text, type);
  if (type.is_exact() && !is_word && plain.find_first_of(type.is_whole() ? ".eE" : "eE") != npos) {
    return text_fault::malformed;
  }
  bool rounded = false;
  const auto fault = read_number(plain, type, out, rounded);
  if (type.id != type_id::bit || fault != text_fault::out_of_range) return fault;
  out.exact = 1;
  return text_fault::none;
}

std::optional<date_order> find_date_order(std::string_view name) {
  const auto* found = std::find(date_order_names.begin() + 1, date_order_names.end(), ascii_lower(name));
  return found == date_order_names.end()
             ? std::nullopt
             : std::optional(static_cast<date_order>(found - date_order_names.begin()));
}

decimal_mark evident_decimal_mark(std::string_view number) {
  number = trim(number);
  const auto last = number.find_last_of(".,");
  if (last == npos || number.find_first_not_of("+-0123456789.,eE") != npos) return decimal_mark::unknown;
  const bool comma_last = number[last] == ',';
  if (!is_grouped(number, number[last])) return comma_last ? decimal_mark::comma : decimal_mark::point;
  if (number.find(number[last]) == last) return decimal_mark::unknown;
  return comma_last ? decimal_mark::point : decimal_mark::comma;
}

void pad(std::string& bytes, const sql_type& type) {
  if (!type.is_padded()) return;
  const std::size_t length = type.is_text() ? text_length(bytes) : bytes.size();
  bytes.append(type.length - length, type.is_text() ? ' ' : '\0');
}

bool read_hex(std::string_view digits, std::string& bytes) {
  if (digits.size() % 2 != 0) return false;
  bytes.resize(digits.size() / 2);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const char* pair = digits.data() + 2 * i;
    std::uint8_t byte = 0;
    if (std::from_chars(pair, pair + 2, byte, 16).ptr != pair + 2) return false;
    bytes[i] = static_cast<char>(byte);
  }
  return true;
}

}  // namespace sixty::values
