#include "actors/lib/functions/date_parts.hpp"
#include "actors/lib/functions/kernel_families.hpp"
#include "actors/lib/functions/remembering_kernel.hpp"
#include "actors/lib/values/convert.hpp"
#include "actors/lib/values/decimal.hpp"
#include "actors/lib/vectors/vectorized.hpp"

namespace sixty::functions {
namespace {

using enum date_part;
using values::days_before_1970;
using values::ticks_per_day;
using vectors::value_range;
using vectors::vectorized;

constexpr std::uint32_t last_day = values::to_days({9999, 12, 31}) + days_before_1970;

bool has_days(const sql_type& type) { return type.id == type_id::date || holds_ticks(type); }
bool is_clock_part(date_part part) { return is_one_of(part, hour, minute, second); }

/// Calls `visit` with the part as a constant, so that it divides by multiplying. It has to be one of `Parts`.
template <date_part... Parts, class Visitor>
void with_part(date_part part, Visitor visit) {
  (void)((part == Parts && (visit(std::integral_constant<date_part, Parts>()), true)) || ...);
}

/// The stored values that a type has, for one that `has_days`.
value_range stored_range(const sql_type& type) {
  const auto between = [](values::civil_date first, values::civil_date last) -> value_range {
    return {values::days_to_ticks(values::to_days(first)),
            values::days_to_ticks(values::to_days(last) + 1) - 1};
  };
  switch (type.id) {
    case type_id::date: return {-days_before_1970, std::int64_t{last_day} - days_before_1970};
    case type_id::smalldatetime: return between({1900, 1, 1}, {2079, 6, 6});
    case type_id::datetime: return between({1753, 1, 1}, {9999, 12, 31});
    default: return between({1, 1, 1}, {9999, 12, 31});
  }
}

/// Reads an operand as days from 0001-01-01. Even a NULL row's is within the calendar.
class day_reader {
 public:
  day_reader(const scalar& call, std::size_t operand)
      : operand_(operand), is_date_(call.operands[operand].type.id == type_id::date) {}

  /// They are the caller's to change, until the next call.
  std::uint32_t* read(column_work& work) {
    days_.resize(vectors::chunk_rows);
    std::uint32_t* const days = days_.data();
    const std::size_t rows = work.rows();
    if (is_date_) {
      vectorized([=, dates = work.flat<std::int32_t>(operand_)] {
        for (std::size_t row = 0; row < rows; ++row)
          days[row] = std::min(static_cast<std::uint32_t>(dates[row]) + days_before_1970, last_day);
      });
    } else {
      const auto* const ticks = work.flat<std::int64_t>(operand_);
      for (std::size_t row = 0; row < rows; ++row) days[row] = day_of(ticks[row]);
    }
    return days;
  }

  /// The first and last that there can be.
  std::pair<std::uint32_t, std::uint32_t> limits(const column_work& work) const {
    const value_range stored =
        vectors::range_of(work.operand(operand_)).value_or(value_range{0, last_day * ticks_per_day});
    const auto day = [&](std::int64_t each) {
      return is_date_ ? std::clamp<std::int64_t>(each, -days_before_1970,
                                                 std::int64_t{last_day} - days_before_1970) +
                            days_before_1970
                      : day_of(std::max<std::int64_t>(each, 0));
    };
    return {day(stored.least), day(stored.greatest)};
  }

 private:
  static std::uint32_t day_of(std::uint64_t ticks) {
    return std::min<std::uint64_t>(ticks / ticks_per_day, last_day);
  }

  std::size_t operand_;
  bool is_date_;
  std::vector<std::uint32_t> days_;
};

quick_way calendar_part_way(const scalar& call, std::size_t operand, date_part part) {
  return [=, reader = day_reader(call, operand)](column_work& work) mutable {
    with_part<year, quarter, month, day>(part, [&](auto known) {
      using result = std::conditional_t<known == year, std::int16_t, std::uint8_t>;
      const auto of_day = [=](std::uint32_t each) {
        return static_cast<result>(calendar_part(known, values::date_of_day(each)));
      };
      const auto [first, last] = known == year ? reader.limits(work) : std::pair(0U, last_day);
      vectorized([=, days = reader.read(work), rows = work.rows(),
                  parts = work.results<result>({{of_day(first), of_day(last)}})] {
        for (std::size_t row = 0; row < rows; ++row) parts[row] = of_day(days[row]);
      });
    });
  };
}

quick_way clock_part_way(date_part part) {
  return [=](column_work& work) {
    const auto* const ticks = work.flat<std::int64_t>(1);
    auto* const parts = work.results<std::uint8_t>({{0, part == hour ? 23 : 59}});
    with_part<hour, minute, second>(part, [=, rows = work.rows()](auto known) {
      for (std::size_t row = 0; row < rows; ++row) parts[row] = clock_part(known, ticks[row]);
    });
  };
}

void cut_to_clock_part(column_work& work, date_part part) {
  const auto* const ticks = work.flat<std::int64_t>(1);
  auto* const starts = work.results<std::int64_t>();
  with_part<hour, minute, second>(part, [=, rows = work.rows()](auto known) {
    for (std::size_t row = 0; row < rows; ++row) starts[row] = ticks[row] - ticks[row] % ticks_in(known);
  });
  if (const auto& given = work.operand(1).range; given && given->least >= 0) {
    work.set_range({given->least - given->least % ticks_in(part), given->greatest});
  }
}

/// Declines the rows whose results lie outside `allowed`, and gives the others their range.
template <class T>
void keep_within(column_work& work, const T* results, value_range allowed) {
  const value_range found = work.measure_range();
  if (found.least >= allowed.least && found.greatest <= allowed.greatest) return;
  for (std::size_t row = 0; row < work.rows(); ++row) {
    if (results[row] < allowed.least || results[row] > allowed.greatest) work.decline(row);
  }
}

/// DATEADD of a part that is always as long, and that needs no rounding.
template <class T>
quick_way shift_way(std::int64_t unit, value_range allowed) {
  // A greater count leaves the calendar, and so does this one, without overflowing.
  const auto most = static_cast<T>((allowed.greatest - allowed.least) / unit + 1);
  return [=](column_work& work) {
    T* const moved = work.results<T>();
    vectorized([=, counts = work.flat<std::int32_t>(1), given = work.flat<T>(2), rows = work.rows()] {
      for (std::size_t row = 0; row < rows; ++row) {
        const T count = std::min(std::max<T>(counts[row], -most), most);
        moved[row] =
            static_cast<T>(static_cast<std::make_unsigned_t<T>>(given[row]) + count * static_cast<T>(unit));
      }
    });
    keep_within(work, moved, allowed);
  };
}

quick_way add_months_way(const sql_type& type, int months_each) {
  return [=, is_date = type.id == type_id::date, allowed = stored_range(type)](column_work& work) {
    const auto counts = work.each<std::int32_t>(1);
    const auto given = work.each<std::int64_t>(2);
    auto* const moved = work.results<std::int64_t>();
    for (std::size_t row = 0; row < work.rows(); ++row) {
      const std::int64_t stored = std::clamp(given[row], allowed.least, allowed.greatest);
      const std::int64_t ticks =
          add_months({is_date ? values::days_to_ticks(static_cast<std::int32_t>(stored)) : stored},
                     int128{counts[row]} * months_each);
      moved[row] = ticks < 0 ? allowed.least - 1 : is_date ? ticks / ticks_per_day - days_before_1970 : ticks;
    }
    keep_within(work, moved, allowed);
  };
}

quick_way add_way(const scalar& call, date_part part) {
  const sql_type& type = call.type;
  if (!has_days(type) || call.operands[2].type != type || !call.operands[1].type.fits_int() ||
      part == iso_week)
    return {};
  if (part <= month) {
    const quick_way remembering = remembering_way(call, time_of_day::added_to_result);
    return remembering ? remembering : add_months_way(type, months_in(part));
  }
  if (type.id == type_id::date)
    return part <= day ? shift_way<std::int32_t>(ticks_in(part) / ticks_per_day, stored_range(type))
                       : quick_way();
  if (part > (type.id == type_id::smalldatetime ? minute : second)) return {};
  return shift_way<std::int64_t>(ticks_in(part), stored_range(type));
}

quick_way day_difference_way(const scalar& call, date_part part) {
  return [=, start = day_reader(call, 1), end = day_reader(call, 2)](column_work& work) mutable {
    const std::size_t rows = work.rows();
    const auto boundaries = [&](day_reader& reader, std::size_t operand) {
      std::uint32_t* const days = reader.read(work);
      const std::size_t count = work.operand(operand).is_constant ? 1 : rows;
      with_part<year, quarter, month, week>(part, [=](auto known) {
        vectorized([=] {
          for (std::size_t row = 0; row < count; ++row) days[row] = boundaries_until(known, days[row]);
        });
      });
      std::fill(days + count, days + rows, days[0]);
      return days;
    };
    vectorized(
        [=, from = boundaries(start, 1), to = boundaries(end, 2), crossed = work.results<std::int32_t>()] {
          for (std::size_t row = 0; row < rows; ++row)
            crossed[row] = static_cast<std::int32_t>(to[row] - from[row]);
        });
    work.measure_range();
  };
}

quick_way clock_difference_way(const scalar& call, date_part part) {
  const auto scale_of = [&](std::size_t i) -> std::pair<std::uint64_t, std::uint64_t> {
    return call.operands[i].type.id == type_id::date ? std::pair(ticks_per_day, values::days_to_ticks(0))
                                                     : std::pair<std::int64_t, std::int64_t>(1, 0);
  };
  const values::exact_range allowed = values::range_of(call.type);
  return [=, start = scale_of(1), end = scale_of(2)](column_work& work) {
    const auto* const from = work.flat<std::int64_t>(1);
    const auto* const to = work.flat<std::int64_t>(2);
    auto* const crossed = work.results<std::int64_t>();
    with_part<hour, minute, second, millisecond, microsecond>(part, [=, rows = work.rows()](auto known) {
      for (std::size_t row = 0; row < rows; ++row) {
        crossed[row] = static_cast<std::int64_t>((to[row] * end.first + end.second) / ticks_in(known) -
                                                 (from[row] * start.first + start.second) / ticks_in(known));
      }
    });
    keep_within(work, crossed,
                {static_cast<std::int64_t>(allowed.least), static_cast<std::int64_t>(allowed.greatest)});
  };
}

quick_way difference_way(const scalar& call, date_part part) {
  const sql_type& from = call.operands[1].type;
  const sql_type& to = call.operands[2].type;
  const bool have_days = has_days(from) && has_days(to);
  if (have_days && part <= day && part != iso_week) return day_difference_way(call, part);
  const bool are_times = from.id == type_id::time && to.id == type_id::time;
  // A datetime is rounded to the milliseconds that it shows.
  const bool is_plain = is_clock_part(part) || part == microsecond ||
                        (part == millisecond && from.id != type_id::datetime && to.id != type_id::datetime);
  return is_plain && (have_days || are_times) ? clock_difference_way(call, part) : quick_way();
}

void date_from_parts(column_work& work) {
  constexpr value_range allowed{-days_before_1970, std::int64_t{last_day} - days_before_1970};
  auto* const dates = work.results<std::int32_t>();
  vectorized([=, years = work.flat<std::int32_t>(0), months = work.flat<std::int32_t>(1),
              days = work.flat<std::int32_t>(2), rows = work.rows()] {
    for (std::size_t row = 0; row < rows; ++row) {
      const values::civil_date date{years[row], months[row], days[row]};
      dates[row] = values::is_valid(date) ? values::to_days(date) : allowed.least - 1;
    }
  });
  keep_within(work, dates, allowed);
}

/// DATE_BUCKET of hours, minutes or seconds, with no origin of its own.
quick_way clock_bucket_way(const scalar& call, date_part part) {
  constexpr int most_parts = 1'000'000;
  const value* count = constant_operand(call, 1);
  if (call.type.id != type_id::datetime2 || count == nullptr || count->exact < 1 || count->exact > most_parts)
    return {};
  return [width = static_cast<std::uint64_t>(count->exact * ticks_in(part)),
          allowed = stored_range(call.type)](column_work& work) {
    const auto* const ticks = work.flat<std::uint64_t>(2);
    auto* const starts = work.results<std::int64_t>();
    const std::uint64_t lead = width - values::base_date_ticks % width;
    for (std::size_t row = 0, rows = work.rows(); row < rows; ++row)
      starts[row] = static_cast<std::int64_t>(ticks[row] - (ticks[row] + lead) % width);
    keep_within(work, starts, allowed);
  };
}

/// For a function whose first argument is a date part.
quick_way part_way(const scalar& call, date_part part) {
  const std::string& name = call.function;
  if (name == "DATEADD") return add_way(call, part);
  if (name.starts_with("DATEDIFF")) return difference_way(call, part);
  if (name == "DATE_BUCKET") {
    if (is_clock_part(part) && call.operands.size() == 3) return clock_bucket_way(call, part);
    // With no origin of their own, buckets of days start at midnight. A datetime is rounded first.
    const bool is_by_day = part <= day && call.operands.size() == 3 && constant_operand(call, 1) != nullptr;
    return is_by_day && (call.type.id != type_id::datetime || part <= month) ? remembering_way(call)
                                                                             : quick_way();
  }
  const sql_type& type = call.operands[1].type;
  if (is_clock_part(part) && (holds_ticks(type) || type.id == type_id::time)) {
    if (name == "DATEPART") return clock_part_way(part);
    if (name == "DATETRUNC") return [=](column_work& work) { cut_to_clock_part(work, part); };
  }
  if (part > day || !has_days(type)) return {};
  if (name == "DATEPART" && (part <= month || part == day)) return calendar_part_way(call, 1, part);
  return remembering_way(call);
}

}  // namespace

quick_way date_way(const scalar& call) {
  const std::string_view name = call.function;
  const auto is_any_of = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, name) != names.end();
  };
  if (is_any_of(
          {"DATEADD", "DATEDIFF", "DATEDIFF_BIG", "DATEPART", "DATENAME", "DATETRUNC", "DATE_BUCKET"})) {
    const value* part = constant_operand(call, 0);
    return part == nullptr ? quick_way() : part_way(call, static_cast<date_part>(part->exact));
  }
  if (name == "DATEFROMPARTS") return date_from_parts;
  if (!has_days(call.operands[0].type)) return {};
  if (name == "EOMONTH") return remembering_way(call);
  if (!is_any_of({"YEAR", "MONTH", "DAY"})) return {};
  return calendar_part_way(call, 0, name == "YEAR" ? year : name == "MONTH" ? month : day);
}

quick_way date_cast_way(const scalar& call) {
  const sql_type& from = call.operands[0].type;
  const sql_type& to = call.type;
  if (from.fits_int() && to.counts_days()) return remembering_way(call);
  if (!has_days(from) || !(has_days(to) || to.id == type_id::time)) return {};
  if (from.id == to.id ? to.scale >= from.scale
                       : holds_ticks(from) && holds_ticks(to) && values::keeps_every_value(from, to)) {
    return [](column_work& work) { work.pass_on(0); };
  }
  if (to.id == type_id::date) {
    return [reader = day_reader(call, 0)](column_work& work) mutable {
      const auto [first, last] = reader.limits(work);
      vectorized([days = reader.read(work), rows = work.rows(),
                  dates = work.results<std::int32_t>(
                      {{std::int64_t{first} - days_before_1970, std::int64_t{last} - days_before_1970}})] {
        for (std::size_t row = 0; row < rows; ++row)
          dates[row] = static_cast<std::int32_t>(days[row]) - days_before_1970;
      });
    };
  }
  if (from.id == type_id::date && holds_ticks(to)) {
    return [reader = day_reader(call, 0), allowed = stored_range(to)](column_work& work) mutable {
      auto* const ticks = work.results<std::int64_t>();
      vectorized([=, days = reader.read(work), rows = work.rows()] {
        for (std::size_t row = 0; row < rows; ++row) ticks[row] = days[row] * ticks_per_day;
      });
      keep_within(work, ticks, allowed);
    };
  }
  if (from.id == type_id::date) return {};
  return [to, is_try = call.called == operation::try_cast](column_work& work) {
    const auto* const given = work.flat<std::int64_t>(0);
    auto* const stored = work.results<std::int64_t>();
    for (std::size_t row = 0; row < work.rows(); ++row) {
      if (const auto rounded = values::from_moment({given[row]}, to)) {
        stored[row] = static_cast<std::int64_t>(*rounded);
      } else if (is_try) {
        work.set_null(row);
      } else {
        work.decline(row);
      }
    }
  };
}

}  // namespace sixty::functions
