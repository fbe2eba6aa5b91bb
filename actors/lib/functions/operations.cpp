#include "actors/lib/functions/operations.hpp"

#include <sodium.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "actors/lib/functions/builtin.hpp"
#include "actors/lib/functions/like.hpp"
#include "actors/lib/values/calendar.hpp"
#include "actors/lib/values/compare_text.hpp"
#include "actors/lib/values/convert.hpp"
#include "actors/lib/values/cut_text.hpp"
#include "actors/lib/values/decimal.hpp"
#include "actors/lib/values/variant.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::functions {
namespace {

using arguments = std::span<const value>;

void comparison_key(const value& given, const sql_type& type, value& out);

std::string big_endian(std::uint64_t number) {
  const std::uint64_t swapped = __builtin_bswap64(number);
  return {reinterpret_cast<const char*>(&swapped), sizeof swapped};
}

/// The family, and then what orders all of its types alike.
std::string variant_key(values::typed_value base) {
  constexpr std::uint64_t sign = std::uint64_t{1} << 63;
  std::string key{static_cast<char>(values::family_of(base.type))};
  if (base.type.is_temporal()) return key + big_endian(values::utc_ticks(base.held.exact, base.type));
  if (base.type.is_float()) {
    const auto bits = std::bit_cast<std::uint64_t>(base.held.real == 0 ? 0.0 : base.held.real);
    return key + big_endian((bits & sign) != 0 ? ~bits : bits | sign);
  }
  if (base.type.is_text()) {
    key += static_cast<char>(base.type.rules.counts);
    base.type.id = type_id::nvarchar;
  }
  value within;
  comparison_key(base.held, base.type, within);
  return key + within.bytes;
}

void comparison_key(const value& given, const sql_type& type, value& out) {
  out.bytes.clear();
  if (type.is_variant()) {
    out.bytes = variant_key(values::open_variant(given));
  } else if (type.is_text()) {
    values::append_comparison_key(out.bytes, given.bytes, type.rules.for_text(type.is_national()));
  } else if (type.is_binary()) {
    out.bytes = trim_end(given.bytes, '\0');
  } else if (type.id == type_id::uniqueidentifier) {
    for (const int i : {10, 11, 12, 13, 14, 15, 8, 9, 7, 6, 5, 4, 3, 2, 1, 0}) out.bytes += given.bytes[i];
  } else if (type.is_exact()) {
    // The whole part and then the fraction, each big-endian, which suits any two precisions.
    const int128 unit = values::powers_of_ten[type.scale];
    const int128 quotient = given.exact / unit;
    const int128 rest = given.exact - quotient * unit;
    const int128 fraction = rest < 0 ? rest + unit : rest;
    const auto whole = static_cast<uint128>(rest < 0 ? quotient - 1 : quotient) ^ uint128 { 1 } << 127;
    const auto scaled =
        static_cast<uint128>(fraction * values::powers_of_ten[sql_type::max_precision - type.scale]);
    for (const uint128 part : {whole >> 64, whole, scaled >> 64, scaled}) {
      out.bytes += big_endian(static_cast<std::uint64_t>(part));
    }
  } else {
    out.exact = values::utc_ticks(given.exact, type);
  }
}

void total_order_key(const value& given, const sql_type& type, value& out) {
  comparison_key(given, type, out);
  if (type.is_text() || type.is_variant()) out.bytes.append(3, '\0').append(given.bytes);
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

std::optional<int128> exact_arithmetic(operation name, values::decimal left, values::decimal right,
                                       int scale) {
  if (name == operation::add) return values::add(left, right, scale);
  if (name == operation::subtract) return values::add(left, {-right.units, right.scale}, scale);
  if (name == operation::multiply) return values::multiply(left, right, scale);
  if (name == operation::bit_and) return left.units & right.units;
  if (name == operation::bit_or) return left.units | right.units;
  if (name == operation::bit_xor) return left.units ^ right.units;
  if (right.units == 0) fail_division();
  return name == operation::divide ? values::divide(left, right, scale)
                                   : values::remainder(left, right, scale);
}

void arithmetic(const signature& call, arguments given, value& out) {
  if (call.result.is_float()) {
    values::set_float(float_arithmetic(call.name, given[0].real, given[1].real), call.result, out);
  } else if (call.result.is_temporal()) {
    const auto shift = static_cast<std::int64_t>(given[1].exact) - values::base_date_ticks;
    const auto ticks =
        static_cast<std::int64_t>(given[0].exact) + (call.name == operation::add ? shift : -shift);
    const auto stored = values::from_moment({ticks}, call.result);
    if (!stored) values::fail_overflow(call.result);
    out.exact = *stored;
  } else {
    const values::decimal left{given[0].exact, call.arguments[0].scale};
    const values::decimal right{given[1].exact, call.arguments[1].scale};
    values::set_exact(exact_arithmetic(call.name, left, right, call.result.scale), call.result, out);
  }
}

void negate(const value& given, const sql_type& result, value& out) {
  out.real = 0 - given.real;
  if (result.is_exact()) values::set_exact(-given.exact, result, out);
}

void concatenate(arguments given, const sql_type& result, value& out) {
  out.bytes = given[0].bytes;
  if (result.is_text()) {
    append_text(out.bytes, given[1].bytes);
  } else {
    out.bytes += given[1].bytes;
  }
  if (out.bytes.size() > max_value_size) values::fail_overflow(result);
  if (result.is_max() || std::cmp_less_equal(out.bytes.size(), result.length)) return;
  if (result.is_text()) {
    values::cut_text(out.bytes, result.length);
  } else {
    out.bytes.resize(result.length);
  }
}

void store_whole(const value& given, const sql_type& from, const sql_type& to, value& out) {
  // Trailing blanks and zeros compare as nothing, so they may go.
  const std::size_t length =
      to.is_text() ? text_length(trim_end(given.bytes)) : trim_end(given.bytes, '\0').size();
  if (std::cmp_greater(length, to.length)) {
    fail(errc::truncated, "String or binary data would be truncated: {} is too long for {}.",
         quoted_excerpt(given.bytes), to.name());
  }
  values::convert(given, from, to, out);
}

void next_round(arguments given, value& out) {
  out.exact = given[0].exact + 1;
  if (given[1].exact == 0 || out.exact <= given[1].exact) return;
  fail(errc::recursion_too_deep,
       "The recursion went past {} rounds. Raise the limit with OPTION (MAXRECURSION n).", given[1].exact);
}

/// Asks the system for the bytes of many values at once.
class guid_maker {
 public:
  void operator()(arguments /*given*/, value& out) {
    if (used_ == random_.size()) {
      randombytes_buf(random_.data(), random_.size());
      used_ = 0;
    }
    out.bytes.assign(&random_[used_], guid_size);
    used_ += guid_size;
    // Version 4, which is the random kind.
    out.bytes[6] = static_cast<char>((out.bytes[6] & 0x0F) | 0x40);
    out.bytes[8] = static_cast<char>((out.bytes[8] & 0x3F) | 0x80);
  }

 private:
  static constexpr std::size_t guid_size = 16;

  std::array<char, 64 * guid_size> random_{};
  std::size_t used_ = random_.size();
};

void evaluate(const signature& call, arguments given, value& out) {
  const value& first = given[0];
  const sql_type& type = call.arguments[0];
  const auto style = [&] { return given.size() > 1 ? values::style_number(given[1].exact) : std::nullopt; };
  switch (call.name) {
    case operation::cast: values::convert(first, type, call.result, out, style()); break;
    case operation::try_cast: values::try_convert(first, type, call.result, out, style()); break;
    case operation::store: store_whole(first, type, call.result, out); break;
    case operation::comparison_key: comparison_key(first, type, out); break;
    case operation::total_order_key: total_order_key(first, type, out); break;
    case operation::negate: negate(first, call.result, out); break;
    case operation::concatenate: concatenate(given, call.result, out); break;
    case operation::next_round: next_round(given, out); break;
    default: arithmetic(call, given, out);
  }
}

/// A function that takes any type is given what a sql_variant holds.
kernel on_base_types(const builtin& function, const signature& call) {
  return [call, &function](arguments given, value& out) {
    std::vector<value> values(given.begin(), given.end());
    std::vector<sql_type> types = call.arguments;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!types[i].is_variant()) continue;
      values::typed_value base = values::open_variant(values[i]);
      types[i] = base.type;
      values[i] = std::move(base.held);
    }
    function.compute({values, types, call.result, out});
  };
}

}  // namespace

kernel make_kernel(const signature& call) {
  if (call.name == operation::like) return make_like(call);
  if (call.name == operation::new_guid) return guid_maker();
  if (call.name != operation::builtin) {
    return [call](arguments given, value& out) { evaluate(call, given, out); };
  }
  const builtin* function = find_builtin(call.function);
  if (function == nullptr) fail(errc::internal, "This node has no function {}.", call.function);
  if (std::ranges::any_of(call.arguments, &sql_type::is_variant)) return on_base_types(*function, call);
  return [call, function](arguments given, value& out) {
    function->compute({given, call.arguments, call.result, out});
  };
}

bool needs_comparison_key(const sql_type& type) {
  return type.held_as() == layout::bytes || type.id == type_id::datetimeoffset;
}

sql_type comparison_key_type(const sql_type& type) {
  if (type.id == type_id::datetimeoffset) return sql_type::decimal(sql_type::max_precision, 0);
  return sql_type::sized(type_id::varbinary, sql_type::max_length);
}

}  // namespace sixty::functions
