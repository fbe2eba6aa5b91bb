#include "actors/lib/values/convert.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "actors/lib/values/binary_forms.hpp"
#include "actors/lib/values/calendar.hpp"
#include "actors/lib/values/cut_text.hpp"
#include "actors/lib/values/decimal.hpp"
#include "actors/lib/values/from_text.hpp"
#include "actors/lib/values/to_text.hpp"
#include "actors/lib/values/variant.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::values {
namespace {

bool is_narrower_than_int(const sql_type& type) { return type.fits_int() && type.id != type_id::int_; }

errc parse_error_number(const sql_type& to, text_fault fault) {
  if (fault == text_fault::out_of_range) {
    if (to.is_temporal()) return errc::date_out_of_range;
    return is_narrower_than_int(to) ? errc::small_integer_text_overflow
           : to.id == type_id::int_ ? errc::integer_text_overflow
                                    : errc::overflow;
  }
  if (to.id == type_id::smalldatetime) return errc::bad_smalldatetime;
  if (to.is_temporal()) return errc::bad_date;
  if (to.id == type_id::smallmoney) return errc::bad_smallmoney;
  if (to.is_money()) return errc::bad_money;
  if (to.id == type_id::uniqueidentifier) return errc::bad_guid;
  return to.fits_int() ? errc::bad_integer : errc::bad_number;
}

text_fault read_styled(std::string_view text, const sql_type& to, style_number style, value& out) {
  return to.is_temporal() ? cast_moment(text, to, date_form_of(style, to), out) : read_cast(text, to, out);
}

void parse(const value& given, const sql_type& from, const sql_type& to, style_number style, value& out) {
  const text_fault fault = read_styled(given.bytes, to, style, out);
  if (fault == text_fault::none) return;
  if (fault == text_fault::ambiguous_date) {
    fail(errc::ydm_not_supported, "DATEFORMAT ydm cannot read {} as {}. Convert it to datetime first.",
         quoted_excerpt(given.bytes), name_of(to.id));
  }
  fail(parse_error_number(to, fault), "Conversion failed when converting the {} value {} to data type {}{}.",
       name_of(from.id), quoted_excerpt(given.bytes), to.name(),
       fault == text_fault::out_of_range ? ": it is out of range" : "");
}

[[noreturn]] void fail_too_short(std::string_view text, const sql_type& from, const sql_type& to) {
  errc number = errc::overflow;
  if (!to.is_national()) {
    if (from.is_float()) number = errc::float_overflow;
    if (from.id == type_id::money) number = errc::no_room_for_money;
    if (from.id == type_id::smallmoney) number = errc::no_room_for_smallmoney;
    if (from.id == type_id::uniqueidentifier) number = errc::no_room_for_guid;
  }
  fail(number, "Arithmetic overflow error: the {} value {} does not fit in {}.", name_of(from.id), text,
       to.name());
}

void to_characters(const value& given, const sql_type& from, const sql_type& to, style_number style,
                   value& out) {
  if (from.is_binary()) {
    from_binary(given.bytes, to, style, out);
  } else {
    out.bytes = from.is_text() ? given.bytes : styled_text(given, from, style);
  }
  if (!to.is_max() && std::cmp_greater(text_length(out.bytes), to.length)) {
    if (from.has_length() || from.is_temporal()) {
      const bool is_hex = from.is_binary() && style.value_or(0) != 0;  // It is cut between bytes.
      cut_text(out.bytes, is_hex ? to.length / 2 * 2 : to.length);
    } else if (from.is_integer() && from.id != type_id::bigint && !to.is_national()) {
      out.bytes = "*";
    } else {
      fail_too_short(out.bytes, from, to);
    }
  }
  pad(out.bytes, to);
}

void to_temporal(const value& given, const sql_type& from, const sql_type& to, style_number style,
                 value& out) {
  moment when;
  if (from.is_temporal()) {
    const bool gains_offset = to.id == type_id::datetimeoffset && from.id != to.id;
    if (gains_offset && style.value_or(0) != 0 && style != 1) {
      fail(errc::style_not_supported, "A {} converts to datetimeoffset in styles 0 and 1.", name_of(from.id));
    }
    // Style 1 drops an offset by going to UTC.
    when =
        style == 1 && from.id != to.id ? moment{utc_ticks(given.exact, from)} : to_moment(given.exact, from);
  } else {
    const double days = from.is_float() ? given.real : to_double({given.exact, from.scale});
    if (std::abs(days) > 4e6) fail_overflow(to);
    const double whole = std::floor(days);
    when.ticks +=
        static_cast<std::int64_t>(whole) * ticks_per_day + std::llround((days - whole) * ticks_per_day);
  }
  const auto stored = from_moment(when, to);
  if (!stored && from.is_number()) fail_overflow(to);
  if (!stored) {
    fail(errc::date_out_of_range, "The value {} is out of range for {}.", to_text(given, from), to.name());
  }
  out.exact = *stored;
}

void to_number(const value& given, const sql_type& from, const sql_type& to, value& out) {
  if (from.is_temporal()) {
    const auto ticks = static_cast<std::int64_t>(given.exact) - base_date_ticks;
    const double days = static_cast<double>(ticks) / ticks_per_day;
    to_number(value::of_real(to.is_integer() ? std::floor(days + 0.5) : days), sql_type::of(type_id::float_),
              to, out);
  } else if (to.id == type_id::bit) {
    out.exact = (from.is_float() ? given.real != 0 : given.exact != 0) ? 1 : 0;
  } else if (to.is_float()) {
    set_float(from.is_float() ? given.real : to_double({given.exact, from.scale}), to, out);
  } else {
    const auto mode =
        to.is_integer() && !from.is_money() ? rounding::toward_zero : rounding::half_away_from_zero;
    const auto units = from.is_float() ? from_double(given.real, to.scale, mode)
                                       : rescale({given.exact, from.scale}, to.scale, mode);
    const bool has_own_error = from.is_float() ? to.fits_int() : from.fits_int() && is_narrower_than_int(to);
    if (has_own_error && !(units && range_of(to).holds(*units))) {
      fail(from.is_float() ? errc::float_overflow : errc::small_integer_overflow,
           "Arithmetic overflow error for data type {}, value = {}.", to.name(), to_text(given, from));
    }
    set_exact(units, to, out);
  }
}

void from_variant(const typed_value& base, const sql_type& to, style_number style, value& out) {
  if (conversion_between(base.type, to) == conversion::never) {
    fail(errc::conversion_not_allowed, "A sql_variant that holds a {} cannot be converted to {}.",
         name_of(base.type.id), name_of(to.id));
  }
  convert(base.held, base.type, to, out, style);
}

}  // namespace

conversion conversion_between(const sql_type& from, const sql_type& to) {
  if (to.is_variant()) return from.is_max() ? conversion::never : conversion::implicit;
  if (from.is_variant()) return conversion::implicit;
  if (to.is_binary())
    return from.is_text() || from.is_temporal() ? conversion::explicit_only : conversion::implicit;
  if (from.is_binary()) {
    if (to.is_float()) return conversion::never;
    return to.is_temporal() && !to.counts_days() ? conversion::explicit_only : conversion::implicit;
  }
  if (from.id == to.id || from.is_text() || to.is_text()) return conversion::implicit;
  if (from.is_number() && (to.is_number() || to.counts_days())) return conversion::implicit;
  if (from.counts_days() && to.is_number()) return conversion::explicit_only;
  if (!from.is_temporal() || !to.is_temporal()) return conversion::never;
  return std::max(from.id, to.id) == type_id::date ? conversion::never : conversion::implicit;
}

void convert(const value& given, const sql_type& from, const sql_type& to, value& out, style_number style) {
  out.null = false;
  if (to.is_variant()) {
    out.bytes = make_variant(given, from).bytes;
  } else if (from.is_variant()) {
    from_variant(open_variant(given), to, style, out);
  } else if (to.is_text()) {
    to_characters(given, from, to, style, out);
  } else if (to.is_binary()) {
    to_binary(given, from, to, style, out);
  } else if (from.is_binary()) {
    from_binary(given.bytes, to, style, out);
  } else if (from.is_text()) {
    parse(given, from, to, style, out);
  } else if (to.is_temporal()) {
    to_temporal(given, from, to, style, out);
  } else if (to.is_number()) {
    to_number(given, from, to, out);
  } else {
    out.bytes = given.bytes;
  }
}

void try_convert(const value& given, const sql_type& from, const sql_type& to, value& out,
                 style_number style) {
  // Text may fail in most rows, so it must not cost an exception each time.
  if (from.is_text() && !to.has_length() && !to.is_variant()) {
    out.null = read_styled(given.bytes, to, style, out) != text_fault::none;
    return;
  }
  const auto fault = attempt([&] { convert(given, from, to, out, style); });
  if (fault && fault->number == errc::unsupported) throw failure(*fault);
  out.null = fault.has_value();
}

bool keeps_every_value(const sql_type& from, const sql_type& to) {
  if (from == to) return true;
  if ((from.is_text() && to.is_text()) || (from.is_binary() && to.is_binary())) {
    return to.is_max() || (!from.is_max() && from.length <= to.length);
  }
  if (from.is_exact() && to.is_exact()) {
    const auto least = rescale({range_of(from).least, from.scale}, to.scale);
    const auto greatest = rescale({range_of(from).greatest, from.scale}, to.scale);
    return from.scale <= to.scale && least && greatest && range_of(to).holds(*least) &&
           range_of(to).holds(*greatest);
  }
  if (to.id == type_id::float_) {
    return from.id == type_id::real || from.fits_int();
  }
  if (!from.is_temporal() || from.id > to.id) return false;
  if (to.id == type_id::datetime) return from.id == type_id::smalldatetime;
  return to.has_fraction_parameter() && to.scale >= (from.id == type_id::datetime ? 7 : from.scale);
}

void fail_overflow(const sql_type& type) {
  fail(errc::overflow, "Arithmetic overflow error converting expression to data type {}.", type.name());
}

void set_exact(std::optional<int128> units, const sql_type& type, value& out) {
  if (!units || !range_of(type).holds(*units)) fail_overflow(type);
  out.exact = *units;
}

void set_float(double number, const sql_type& type, value& out) {
  if (!(std::abs(number) <= (type.id == type_id::real ? FLT_MAX : DBL_MAX))) fail_overflow(type);
  out.real = type.id == type_id::real ? static_cast<float>(number) : number;
}

}  // namespace sixty::values
