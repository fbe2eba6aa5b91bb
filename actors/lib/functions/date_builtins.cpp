#include <algorithm>
#include <array>

#include "actors/lib/functions/builtin.hpp"
#include "actors/lib/functions/date_parts.hpp"
#include "actors/lib/functions/from_parts.hpp"
#include "actors/lib/values/calendar.hpp"
#include "actors/lib/values/decimal.hpp"
#include "actors/lib/values/moment_parts.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"

namespace sixty::functions {
namespace {

using call = const invocation&;
using facts = std::span<const argument_facts>;

using enum date_part;

constexpr std::array part_names{
    "year yy yyyy",   "quarter qq q",   "month mm m",      "week wk ww",    "iso_week isowk isoww",
    "dayofyear dy y", "weekday dw w",   "day dd d",        "hour hh",       "minute mi n",
    "second ss s",    "millisecond ms", "microsecond mcs", "nanosecond ns", "tzoffset tz"};

std::string_view part_name(date_part part) {
  return split(part_names.at(static_cast<std::size_t>(part)), ' ')[0];
}
values::moment moment_at(call c, std::size_t i) { return values::to_moment(c.given[i].exact, c.types[i]); }

/// The first argument, if the type has that part.
date_part part_for(call c, const sql_type& type, bool may_be_missing = false) {
  const auto part = static_cast<date_part>(c.integer(0));
  const bool is_missing = (type.id == type_id::date && part >= hour) ||
                          (type.id == type_id::time && (part < hour || part == tz_offset)) ||
                          (type.counts_days() && part == tz_offset);
  if (is_missing && !may_be_missing) {
    fail(errc::bad_date_part, "The type {} has no {}.", name_of(type.id), part_name(part));
  }
  return part;
}

void give_moment(call c, values::moment when, errc if_out_of_range) {
  const auto stored = values::from_moment(when, c.result);
  if (!stored) fail(if_out_of_range, "The result is out of range for {}.", c.result.name());
  c.out.exact = *stored;
}

std::int64_t part_of(date_part part, values::moment when, const sql_type& type,
                     std::int64_t first_weekday = 7) {
  const values::civil_date date = when.date();
  const std::int64_t days = when.ticks / values::ticks_per_day;  // Day 0 was a Monday.
  const std::int64_t days_into_year = values::to_days(date) - values::to_days({date.year, 1, 1});
  switch (part) {
    case year:
    case quarter:
    case month:
    case day: return calendar_part(part, date);
    case day_of_year: return days_into_year + 1;
    case weekday: return (days + 8 - first_weekday) % 7 + 1;
    case week: return (days_into_year + (days - days_into_year + 8 - first_weekday) % 7) / 7 + 1;
    case iso_week:
      return (part_of(day_of_year, {(days - days % 7 + 3) * values::ticks_per_day}, type) + 6) / 7;
    case hour:
    case minute:
    case second: return clock_part(part, when.ticks);
    case millisecond:
      return (when.ticks % values::ticks_per_second + (type.id == type_id::datetime ? 5000 : 0)) /
             ticks_in(part);
    case microsecond: return when.ticks % values::ticks_per_second / ticks_in(part);
    case nanosecond: return when.ticks % values::ticks_per_second * 100;
    default: return when.offset_minutes;
  }
}

/// The binder adds the session's DATEFIRST as a third argument.
std::int64_t asked_part(call c) {
  return part_of(part_for(c, c.types[1]), moment_at(c, 1), c.types[1], c.integer(2));
}

void date_name(call c) {
  const date_part part = part_for(c, c.types[1]);
  const std::int64_t number = asked_part(c);
  if (part == tz_offset) return c.give(values::format_offset(static_cast<int>(number)));
  c.give(part == month     ? std::string(values::month_name(static_cast<int>(number)))
         : part == weekday ? std::string(values::weekday_name(moment_at(c, 1)))
                           : std::to_string(number));
}

void date_add(call c) {
  const date_part part = part_for(c, c.result);
  if (part == iso_week || part == tz_offset || (part > millisecond && c.result.counts_days())) {
    fail(errc::bad_date_part, "DATEADD cannot add that part to {}.", c.result.name());
  }
  values::moment when = moment_at(c, 2);
  const int128 count = c.given[1].exact;
  if (part <= month) {
    when.ticks = add_months(when, count * months_in(part));
  } else {
    const int128 shift =
        part == nanosecond ? values::rescale({count, 2}, 0).value_or(0) : count * ticks_in(part);
    const int128 moved = when.ticks + (c.result.id == type_id::time ? shift % values::ticks_per_day : shift);
    when.ticks = static_cast<std::int64_t>(std::clamp<int128>(moved, -1, int128{1} << 62));
  }
  give_moment(c, when, errc::date_add_overflow);
}

/// Counts the boundaries crossed. Weeks turn on Sunday.
void date_diff(call c) {
  const date_part part = part_for(c, c.types[1], true);
  if (part == iso_week || part == tz_offset)
    fail(errc::date_part_not_counted, "DATEDIFF cannot count that part.");
  const auto boundaries = [&](std::size_t i) -> int128 {
    const std::int64_t ticks = values::utc_ticks(c.given[i].exact, c.types[i]);
    if (part <= day) return boundaries_until(part, ticks / values::ticks_per_day);
    if (part == nanosecond) return int128{ticks} * 100;
    return (ticks + (part == millisecond && c.types[i].id == type_id::datetime ? 5000 : 0)) / ticks_in(part);
  };
  c.out.exact = boundaries(2) - boundaries(1);
  if (!values::range_of(c.result).holds(c.out.exact)) {
    fail(errc::date_diff_overflow, "DATEDIFF overflowed. Use a larger part, or DATEDIFF_BIG.");
  }
}

/// Rounds down, below zero too.
int128 floor_to(int128 number, int128 unit) { return number - (number % unit + unit) % unit; }

void give_start(call c, values::moment start) { give_moment(c, start, errc::date_too_small); }

/// The binder adds the session's DATEFIRST as a third argument.
void date_trunc(call c) {
  const date_part part = part_for(c, c.result);
  const int digits_needed = part == microsecond ? 6 : part == millisecond ? 3 : 0;
  if (part == weekday || part > microsecond || c.result.scale < digits_needed) {
    fail(errc::bad_date_part, "DATETRUNC cannot cut a {} to its {}.", c.result.name(), part_name(part));
  }
  values::moment when = moment_at(c, 1);
  if (part <= month) {
    const values::civil_date date = when.date();
    when.ticks = values::days_to_ticks(
        values::to_days({date.year, date.month - (date.month - 1) % months_in(part), 1}));
  } else if (part <= iso_week) {
    const std::int64_t days_in = part_of(weekday, when, c.result, part == week ? c.integer(2) : 1) - 1;
    when.ticks -= when.time_of_day() + days_in * values::ticks_per_day;
  } else if (part != millisecond || c.result.id != type_id::datetime) {
    when.ticks -= when.ticks % ticks_in(part);
  }
  give_start(c, when);
}

void date_bucket(call c) {
  const date_part part = part_for(c, c.result);
  if (part == iso_week || part > millisecond)
    fail(errc::bad_date_part, "DATE_BUCKET cannot count that part.");
  if (c.integer(1) <= 0) fail(errc::bad_bucket_width, "The width of a bucket has to be 1 or more.");
  const values::moment when{values::utc_ticks(c.given[2].exact, c.types[2])};
  const values::moment origin{c.has(3) ? values::utc_ticks(c.given[3].exact, c.types[3])
                                       : values::base_date_ticks};
  int128 start = 0;
  if (part <= month) {
    const int128 width = c.given[1].exact * months_in(part);
    const int128 months = floor_to(month_count(when.date()) - month_count(origin.date()), width);
    start = add_months(origin, months);
    if (start > when.ticks) start = add_months(origin, months - width);
  } else {
    // datetime is bucketed by the milliseconds that it shows.
    const auto shown = [&](values::moment each) {
      return c.result.id == type_id::datetime ? floor_to(each.ticks + 5000, ticks_in(millisecond))
                                              : each.ticks;
    };
    start = shown(origin) + floor_to(shown(when) - shown(origin), c.given[1].exact * ticks_in(part));
  }
  const int offset = moment_at(c, 2).offset_minutes;
  give_start(c,
             {start < 0 ? -1 : static_cast<std::int64_t>(start) + offset * values::ticks_per_minute, offset});
}

sql_type dated_type(std::string_view function, const sql_type& given) {
  if (!given.is_temporal()) {
    fail(errc::bad_argument, "{} takes a date or a time, not {}.", function, name_of(given.id));
  }
  return given;
}

sql_type bucket_type(facts arguments) {
  const sql_type type = dated_type("DATE_BUCKET", arguments[2].type);
  const auto is_null = [](const argument_facts& each) {
    return each.constant != nullptr && each.constant->null;
  };
  if (arguments.size() > 3 && arguments[3].type.id != type.id && std::ranges::none_of(arguments, is_null)) {
    fail(errc::bad_argument, "The origin of DATE_BUCKET has to be a {} too.", name_of(type.id));
  }
  return type;
}

void end_of_month(call c) {
  values::civil_date first = moment_at(c, 0).date();
  first = {first.year, first.month, 1};
  const std::int64_t start =
      add_months({values::days_to_ticks(values::to_days(first))}, c.has(1) ? c.integer(1) : 0);
  if (start < 0) fail(errc::date_add_overflow, "The result is out of range for date.");
  values::civil_date last = values::moment{start}.date();
  for (last.day = 31; !values::is_valid(last);) --last.day;
  c.out.exact = values::to_days(last);
}

int offset_at(call c, std::size_t i) {
  if (c.types[i].is_text()) {
    const auto parts = values::split_moment(trim(c.text(i)));
    if (parts && !parts->has_date() && !parts->has_time && !parts->zone.empty()) return parts->offset_minutes;
  } else if (std::abs(c.integer(i)) <= 14 * 60) {
    return static_cast<int>(c.integer(i));
  }
  fail(errc::bad_offset, "An offset has to be minutes, or text such as '+02:00', within 14 hours.");
}

sql_type with_offset(facts arguments) {
  sql_type type = sql_type::of(type_id::datetimeoffset);
  type.scale = arguments[0].type.scale;
  return type;
}

builtin from_parts(const from_parts_function& function) {
  const auto result = [&](facts arguments) {
    sql_type type = sql_type::of(function.result);
    if (!function.takes_scale) return type;
    const value* scale = arguments.back().constant;
    if (scale == nullptr || scale->null || scale->exact < 0 || scale->exact > 7) {
      fail(errc::bad_scale_argument, "The precision of {} has to be a constant from 0 to 7.", function.name);
    }
    type.scale = static_cast<std::uint8_t>(scale->exact);
    return type;
  };
  const auto compute = [&](call c) {
    moment_numbers parts = parts_if_absent;
    for (std::size_t i = 0; i < function.count; ++i)
      parts.at(function.first + i) = static_cast<int>(c.integer(i));
    const auto when = moment_from(parts, c.result.scale);
    if (!when) {
      fail(errc::bad_date_parts, "Cannot construct a {}: some of the parts are not valid.",
           name_of(function.result));
    }
    give_moment(c, *when, errc::bad_date_parts);
  };
  return {function.name,
          std::string_view("IIIIIIIIII").substr(0, function.count + (function.takes_scale ? 1 : 0)), result,
          compute};
}

builtin one_part(std::string_view name, date_part part) {
  return {name, "D", always(type_id::int_), [=](call c) {
            if (c.types[0].id == type_id::time) {
              fail(errc::bad_date_part, "A time has no year, month or day.");
            }
            c.give(part_of(part, moment_at(c, 0), c.types[0]));
          }};
}

}  // namespace

int find_date_part(std::string_view word) {
  for (std::size_t part = 0; part < part_names.size(); ++part) {
    if (std::ranges::any_of(split(part_names[part], ' '), [&](auto name) { return same_word(name, word); })) {
      return static_cast<int>(part);
    }
  }
  return -1;
}

std::vector<builtin> date_builtins() {
  const result_rule integer = always(type_id::int_);
  std::vector<builtin> all{
      // The clock functions are in UTC on every host.
      {"CURRENT_TIMEZONE", "", always(type_id::nvarchar, 256),
       [](call c) { c.give("(UTC) Coordinated Universal Time"); }},
      {"CURRENT_TIMEZONE_ID", "", always(type_id::nvarchar, 256), [](call c) { c.give("UTC"); }},
      {"DATEADD", "PIE", [](facts arguments) { return arguments[2].type; }, date_add},
      {"DATEDIFF", "PDD", integer, date_diff},
      {"DATEDIFF_BIG", "PDD", always(type_id::bigint), date_diff},
      {"DATENAME", "PD", always(type_id::nvarchar, 30), date_name},
      {"DATEPART", "PD", integer, [](call c) { c.give(asked_part(c)); }},
      {"DATETRUNC", "PS", [](facts arguments) { return dated_type("DATETRUNC", arguments[1].type); },
       date_trunc},
      {"DATE_BUCKET", "PIMm", bucket_type, date_bucket},
      {"EOMONTH", "Di", always(type_id::date), end_of_month},
      {"SWITCHOFFSET", "OZ", with_offset,
       [](call c) {
         give_moment(
             c,
             {values::utc_ticks(c.given[0].exact, c.types[0]) + offset_at(c, 1) * values::ticks_per_minute,
              offset_at(c, 1)},
             errc::offset_overflow);
       }},
      {"TODATETIMEOFFSET", "DZ", with_offset,
       [](call c) { give_moment(c, {moment_at(c, 0).ticks, offset_at(c, 1)}, errc::offset_overflow); }},
      one_part("YEAR", year),
      one_part("MONTH", month),
      one_part("DAY", day),
  };
  std::ranges::transform(from_parts_functions, std::back_inserter(all), from_parts);
  return all;
}

}  // namespace sixty::functions
