#include "messages/values/operations.hpp"

#include <algorithm>
#include <cmath>

#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/values/calendar.hpp"
#include "messages/values/convert.hpp"
#include "messages/values/decimal.hpp"
#include "messages/values/like.hpp"
#include "messages/values/unicode.hpp"

namespace sixty {
namespace {

using arguments = std::span<const value>;

void comparison_key(const value& given, const sql_type& type, value& out) {
  out.bytes.clear();
  if (type.is_text()) {
    append_comparison_key(out.bytes, given.bytes, type.rules);
  } else if (type.is_binary()) {
    out.bytes = trim_end(given.bytes, '\0');
  } else if (type.id == type_id::uniqueidentifier) {
    for (const int i : {10, 11, 12, 13, 14, 15, 8, 9, 7, 6, 5, 4, 3, 2, 1, 0}) out.bytes += given.bytes[i];
  } else if (type.is_exact()) {
    // The whole part and then the fraction, each big-endian, which suits any two precisions.
    const int128 unit = powers_of_ten[type.scale];
    const int128 fraction = (given.exact % unit + unit) % unit;
    const auto whole =
        static_cast<uint128>(given.exact / unit - (given.exact % unit < 0 ? 1 : 0)) ^ uint128 { 1 } << 127;
    for (const uint128 part :
         {whole, static_cast<uint128>(fraction * powers_of_ten[sql_type::max_precision - type.scale])}) {
      for (int shift = 120; shift >= 0; shift -= 8) out.bytes += static_cast<char>(part >> shift);
    }
  } else {
    out.exact = utc_ticks(given.exact, type);
  }
}

void total_order_key(const value& given, const sql_type& type, value& out) {
  comparison_key(given, type, out);
  if (type.is_text()) out.bytes.append(3, '\0').append(given.bytes);
  if (type.is_binary()) out.bytes = given.bytes;
  out.exact = given.exact;
}

[[noreturn]] void fail_division() { fail(errc::divide_by_zero, "Divide by zero error encountered."); }

double float_arithmetic(operation name, double left, double right) {
  if (name == operation::add) return left + right;
  if (name == operation::subtract) return left - right;
  if (name == operation::multiply) return left * right;
  if (right == 0) fail_division();
  return left / right;
}

std::optional<int128> exact_arithmetic(operation name, decimal left, decimal right, int scale) {
  if (name == operation::add) return add(left, right, scale);
  if (name == operation::subtract) return add(left, {-right.units, right.scale}, scale);
  if (name == operation::multiply) return multiply(left, right, scale);
  if (right.units == 0) fail_division();
  return name == operation::divide ? divide(left, right, scale) : remainder(left, right, scale);
}

void arithmetic(const signature& call, arguments given, value& out) {
  if (call.result.is_float()) {
    set_float(float_arithmetic(call.name, given[0].real, given[1].real), call.result, out);
  } else if (call.result.is_temporal()) {
    const auto shift = static_cast<std::int64_t>(given[1].exact) - base_date_ticks;
    const auto ticks =
        static_cast<std::int64_t>(given[0].exact) + (call.name == operation::add ? shift : -shift);
    const auto stored = from_moment({ticks}, call.result);
    if (!stored) fail_overflow(call.result);
    out.exact = *stored;
  } else {
    const decimal left{given[0].exact, call.arguments[0].scale};
    const decimal right{given[1].exact, call.arguments[1].scale};
    set_exact(exact_arithmetic(call.name, left, right, call.result.scale), call.result, out);
  }
}

void change_sign(const signature& call, const value& given, value& out) {
  const bool flips = call.name == operation::negate || given.exact < 0 || given.real < 0;
  out.real = flips ? 0 - given.real : given.real;
  if (call.result.is_exact()) set_exact(flips ? -given.exact : given.exact, call.result, out);
}

void concatenate(arguments given, const sql_type& result, value& out) {
  out.bytes.assign(given[0].bytes).append(given[1].bytes);
  if (result.is_max() || std::cmp_less_equal(out.bytes.size(), result.length)) return;
  out.bytes.resize(result.is_text() ? text_prefix(out.bytes, result.length).size() : result.length);
}

void substring(arguments given, value& out) {
  if (given[2].exact < 0) fail(errc::bad_length_argument, "Invalid length parameter passed to SUBSTRING.");
  const std::string_view text = given[0].bytes;
  const auto bytes_before = [&](int128 position) {
    return text_prefix(text, static_cast<std::size_t>(std::clamp<int128>(position - 1, 0, text.size())))
        .size();
  };
  const std::size_t start = bytes_before(given[1].exact);
  out.bytes = text.substr(start, bytes_before(given[1].exact + given[2].exact) - start);
}

/// The bytes that SQL Server would store.
std::size_t data_length(const value& given, const sql_type& type) {
  if (type.is_text()) return text_length(given.bytes) * (type.is_national() ? 2 : 1);
  const std::size_t time_size = type.scale <= 2 ? 3 : type.scale <= 4 ? 4 : 5;
  switch (type.id) {
    case type_id::decimal:
      return type.precision <= 9 ? 5 : type.precision <= 19 ? 9 : type.precision <= 28 ? 13 : 17;
    case type_id::money: return 8;
    case type_id::smallmoney:
    case type_id::smalldatetime: return 4;
    case type_id::date: return 3;
    case type_id::time: return time_size;
    case type_id::datetime2: return time_size + 3;
    case type_id::datetimeoffset: return time_size + 5;
    default: return type.held_as() == layout::bytes ? given.bytes.size() : width_of(type.held_as());
  }
}

/// Keeps the last pattern, which is nearly always the next row's too.
class like_kernel {
 public:
  explicit like_kernel(const signature& call)
      : rules_(call.arguments[0].rules),
        counts_blanks_(call.arguments[0].is_national() || call.arguments[1].is_national()) {}

  void operator()(arguments given, value& out) {
    std::string_view escape = given.size() > 2 ? std::string_view(given[2].bytes) : "";
    if (!pattern_ || given[1].bytes != pattern_text_ || escape != escape_) {
      if (given.size() > 2 && text_length(escape) != 1) {
        fail(errc::bad_escape, "The ESCAPE of a LIKE has to be one character.");
      }
      pattern_text_ = given[1].bytes;
      escape_ = escape;
      pattern_.emplace(pattern_text_, escape.empty() ? std::nullopt : std::optional(take_character(escape)),
                       rules_);
    }
    std::string_view text = given[0].bytes;
    bool matched = pattern_->matches(text);
    // Without Unicode operands, any number of the value's trailing blanks may be left unmatched.
    const std::size_t least = trim_end(text).size();
    for (std::size_t blanks = 0; !matched && !counts_blanks_ && least + blanks < text.size(); ++blanks) {
      if (blanks > pattern_text_.size()) break;
      matched = pattern_->matches(text.substr(0, least + blanks));
    }
    out.exact = matched ? 1 : 0;
  }

 private:
  collation rules_;
  bool counts_blanks_;
  std::string pattern_text_;
  std::string escape_;
  std::optional<like_pattern> pattern_;
};

void evaluate(const signature& call, arguments given, value& out) {
  const value& first = given[0];
  const sql_type& type = call.arguments[0];
  switch (call.name) {
    case operation::cast: convert(first, type, call.result, out); break;
    case operation::try_cast:
      out.null = attempt([&] { convert(first, type, call.result, out); }).has_value();
      break;
    case operation::comparison_key: comparison_key(first, type, out); break;
    case operation::total_order_key: total_order_key(first, type, out); break;
    case operation::negate:
    case operation::abs: change_sign(call, first, out); break;
    case operation::concatenate: concatenate(given, call.result, out); break;
    case operation::len: out.exact = text_length(trim_end(first.bytes)); break;
    case operation::datalength: out.exact = data_length(first, type); break;
    case operation::upper: out.bytes = to_upper(first.bytes); break;
    case operation::lower: out.bytes = to_lower(first.bytes); break;
    case operation::ltrim: out.bytes.assign(first.bytes).erase(0, first.bytes.find_first_not_of(' ')); break;
    case operation::rtrim: out.bytes = trim_end(first.bytes); break;
    case operation::substring: substring(given, out); break;
    case operation::year: out.exact = to_moment(first.exact, type).date().year; break;
    case operation::month: out.exact = to_moment(first.exact, type).date().month; break;
    case operation::day: out.exact = to_moment(first.exact, type).date().day; break;
    default: arithmetic(call, given, out);
  }
}

}  // namespace

kernel make_kernel(const signature& call) {
  if (call.name == operation::like) return like_kernel(call);
  return [call](arguments given, value& out) { evaluate(call, given, out); };
}

bool needs_comparison_key(const sql_type& type) {
  return type.held_as() == layout::bytes || type.id == type_id::datetimeoffset;
}

sql_type comparison_key_type(const sql_type& type) {
  if (type.id == type_id::datetimeoffset) return sql_type::decimal(sql_type::max_precision, 0);
  return sql_type::sized(type_id::varbinary, sql_type::max_length);
}

}  // namespace sixty
