// AT TIME ZONE. Windows' rules for a zone start in some year, and hold for every year before it too. ICU
// supplies that year's rules and the later ones.
#include <unicode/ucal.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <ranges>
#include <vector>

#include "actors/lib/functions/builtin.hpp"
#include "actors/lib/values/calendar.hpp"
#include "messages/base/error.hpp"
#include "messages/base/one_of.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::functions {
namespace {

constexpr std::int64_t ticks_per_millisecond = values::ticks_per_second / 1000;

UDate to_icu(std::int64_t ticks) {
  const std::int64_t milliseconds =
      ticks / ticks_per_millisecond - values::days_to_ticks(0) / ticks_per_millisecond;
  return static_cast<UDate>(milliseconds);
}

/// `name` is in lower case.
int first_year_of(std::string_view name) {
  static const std::map<int, std::string_view> zones_by_year{
      {2003, "cuba"},
      {2004, "arabic,central brazilian,e. south america,greenland,iran,israel,syria"},
      {2005, "egypt,lord howe,us eastern,w. australia"},
      {2006,
       "alaskan,aleutian,argentina,atlantic,central,chatham islands,eastern,haiti,mountain,new zealand,"
       "newfoundland,pacific,saint pierre,venezuela,w. mongolia,yukon"},
      {2007,
       "aus eastern,cen. australia,easter island,magallanes,mauritius,morocco,pacific sa,pakistan,tasmania"},
      {2008, "bangladesh,fiji,paraguay"},
      {2009, "middle east,pacific (mexico),russia time zone 11,russia time zone 3,samoa"},
      {2011, "caucasus,jordan,libya,tocantins"},
      {2012, "west bank"},
      {2014, "eastern (mexico),montevideo,turks and caicos,ulaanbaatar"}};
  const std::string place = replace_all(name, " standard time", "");
  for (const auto& [year, places] : zones_by_year) {
    if (std::ranges::count(split(places, ','), place) > 0) return year;
  }
  return 2010;
}

struct known_zone {
  std::string name;
  std::u16string icu_id;
};

/// By Windows' names in lower case.
std::map<std::string, known_zone> list_zones() {
  std::map<std::string, known_zone> zones;
  UErrorCode status = U_ZERO_ERROR;
  const std::unique_ptr<UEnumeration, decltype(&uenum_close)> ids(ucal_openTimeZones(&status), uenum_close);
  while (const UChar* id = uenum_unext(ids.get(), nullptr, &status)) {
    std::array<UChar, 128> name{};
    std::array<UChar, 128> main_id{};
    const std::int32_t size = ucal_getWindowsTimeZoneID(id, -1, name.data(), name.size(), &status);
    if (size == 0) continue;
    ucal_getTimeZoneIDForWindowsID(name.data(), size, nullptr, main_id.data(), main_id.size(), &status);
    const std::string own(name.begin(), name.begin() + size);
    zones[ascii_lower(own)] = {own, main_id.data()};
  }
  return zones;
}

/// A change of the clocks, on such a day as the first or last Sunday of its month.
struct yearly_change {
  /// What the clocks showed when they were changed, in the first year.
  values::moment first;
  int new_offset = 0;

  /// The same, in another year.
  std::int64_t ticks_in(int year) const {
    const values::civil_date date = first.date();
    values::civil_date earliest{year, date.month, (date.day - 1) / 7 * 7 + 1};
    if (!values::is_valid({date.year, date.month, date.day + 7})) {
      for (earliest.day = 25; !values::is_valid({year, date.month, earliest.day + 6});) --earliest.day;
    }
    const int days_on = ((values::to_days(date) - values::to_days(earliest)) % 7 + 7) % 7;
    return values::days_to_ticks(values::to_days(earliest) + days_on) + first.time_of_day();
  }
};

class time_zone {
 public:
  explicit time_zone(std::string_view name) : name_(name) {
    static const auto zones = list_zones();
    const auto found = zones.find(ascii_lower(trim(name)));
    if (found == zones.end()) {
      fail(errc::unknown_time_zone, "{} is not one of Windows' time zones, such as 'Pacific Standard Time'.",
           quoted_excerpt(name));
    }
    UErrorCode status = U_ZERO_ERROR;
    calendar_.reset(ucal_open(found->second.icu_id.c_str(), -1, "en", UCAL_GREGORIAN, &status));
    read_first_year(first_year_of(found->first));
  }

  const std::string& name() const { return name_; }

  /// In minutes. A wall clock's time that is skipped or repeated takes the offset from before the change.
  int offset_at(std::int64_t ticks, bool is_wall_clock) {
    const std::int64_t day = ticks / values::ticks_per_day;
    known_day& known = days_[(2 * static_cast<std::size_t>(day) + (is_wall_clock ? 1 : 0)) % days_.size()];
    if (known.day != day) {
      const int first = find_offset(day * values::ticks_per_day, is_wall_clock);
      const bool is_steady = first == find_offset((day + 1) * values::ticks_per_day - 1, is_wall_clock);
      known = {static_cast<std::int32_t>(day), static_cast<std::int16_t>(first), is_steady};
    }
    return known.is_steady ? known.offset : find_offset(ticks, is_wall_clock);
  }

 private:
  struct known_day {
    std::int32_t day = INT32_MIN;
    std::int16_t offset = 0;
    /// The clocks do not change on it.
    bool is_steady = false;
  };

  int find_offset(std::int64_t ticks, bool is_wall_clock) {
    if (ticks >= start_) return recorded_offset(ticks, is_wall_clock);
    const int year = values::moment{std::max<std::int64_t>(ticks, 0)}.date().year;
    int offset = start_offset_;
    for (const auto& change : changes_) {
      const int minutes_late = is_wall_clock ? std::max(change.new_offset - offset, 0) : -offset;
      if (ticks < change.ticks_in(year) + minutes_late * values::ticks_per_minute) break;
      offset = change.new_offset;
    }
    return offset;
  }

  int recorded_offset(std::int64_t ticks, bool is_wall_clock) {
    UErrorCode status = U_ZERO_ERROR;
    ucal_setMillis(calendar_.get(), to_icu(ticks), &status);
    std::int32_t standard = ucal_get(calendar_.get(), UCAL_ZONE_OFFSET, &status);
    std::int32_t summer = ucal_get(calendar_.get(), UCAL_DST_OFFSET, &status);
    if (is_wall_clock) {
      ucal_getTimeZoneOffsetFromLocal(calendar_.get(), UCAL_TZ_LOCAL_FORMER, UCAL_TZ_LOCAL_FORMER, &standard,
                                      &summer, &status);
    }
    return (standard + summer) / 60'000;
  }

  void read_first_year(int year) {
    start_ = values::days_to_ticks(values::to_days({year, 1, 1}));
    start_offset_ = recorded_offset(start_, false);
    const UDate end = to_icu(values::days_to_ticks(values::to_days({year + 1, 1, 1})));
    UErrorCode status = U_ZERO_ERROR;
    UDate next = 0;
    int offset = start_offset_;
    // Reading an offset moves the calendar there, so each turn finds a later change.
    while (ucal_getTimeZoneTransitionDate(calendar_.get(), UCAL_TZ_TRANSITION_NEXT, &next, &status) != 0 &&
           next < end) {
      const std::int64_t utc =
          values::days_to_ticks(0) + static_cast<std::int64_t>(next) * ticks_per_millisecond;
      changes_.push_back({{utc + offset * values::ticks_per_minute}, recorded_offset(utc, false)});
      offset = changes_.back().new_offset;
    }
  }

  std::string name_;
  std::unique_ptr<UCalendar, decltype(&ucal_close)> calendar_{nullptr, ucal_close};
  // Of the first year.
  std::int64_t start_ = 0;
  int start_offset_ = 0;
  std::vector<yearly_change> changes_;
  /// Each day has one place for UTC and one for the wall clock, which it shares with days that are far from
  /// it.
  std::array<known_day, 16 * 1024> days_;
};

/// A thread keeps the zones that it has last used, since a query often has two or more.
time_zone& zone_named(std::string_view name) {
  constexpr std::size_t most_zones = 16;
  thread_local std::vector<std::unique_ptr<time_zone>> zones;
  for (const auto& each : zones | std::views::reverse) {
    if (each->name() == name) return *each;
  }
  auto added = std::make_unique<time_zone>(name);
  if (zones.size() == most_zones) zones.erase(zones.begin());
  return *zones.emplace_back(std::move(added));
}

void at_time_zone(const invocation& c) {
  time_zone& zone = zone_named(c.text(1));
  std::int64_t utc = values::utc_ticks(c.given[0].exact, c.types[0]);
  if (c.types[0].id != type_id::datetimeoffset) utc -= zone.offset_at(utc, true) * values::ticks_per_minute;
  const int offset = zone.offset_at(utc, false);
  const auto stored = values::from_moment({utc + offset * values::ticks_per_minute, offset}, c.result);
  if (!stored) fail(errc::offset_overflow, "The result is out of range for datetimeoffset.");
  c.out.exact = *stored;
}

sql_type zoned_type(std::span<const argument_facts> arguments) {
  const sql_type& given = arguments[0].type;
  if (!given.is_temporal() || is_one_of(given.id, type_id::time, type_id::date)) {
    fail(errc::bad_argument, "AT TIME ZONE takes a date with a time, not {}. Cast it to datetime2.",
         name_of(given.id));
  }
  sql_type type = sql_type::of(type_id::datetimeoffset);
  type.scale = given.scale;
  return type;
}

}  // namespace

std::vector<time_zone_offset> time_zone_offsets(std::int64_t ticks) {
  static const auto zones = list_zones();
  std::vector<time_zone_offset> all;
  for (const auto& [key, zone] : zones) {
    UErrorCode status = U_ZERO_ERROR;
    const std::unique_ptr<UCalendar, decltype(&ucal_close)> calendar(
        ucal_open(zone.icu_id.c_str(), -1, "en", UCAL_GREGORIAN, &status), ucal_close);
    ucal_setMillis(calendar.get(), to_icu(ticks), &status);
    const std::int32_t summer = ucal_get(calendar.get(), UCAL_DST_OFFSET, &status);
    all.push_back(
        {zone.name, (ucal_get(calendar.get(), UCAL_ZONE_OFFSET, &status) + summer) / 60'000, summer != 0});
  }
  std::ranges::stable_sort(all, {}, &time_zone_offset::minutes);
  return all;
}

builtin time_zone_builtin() { return {"at_time_zone", "MT", zoned_type, at_time_zone}; }

}  // namespace sixty::functions
