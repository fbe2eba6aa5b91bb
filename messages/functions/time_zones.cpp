// AT TIME ZONE, by ICU's rules for each of Windows' zones.
#include <unicode/ucal.h>

#include <memory>

#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/functions/builtin.hpp"
#include "messages/values/calendar.hpp"
#include "messages/values/unicode.hpp"

namespace sixty {
namespace {

constexpr std::int64_t ticks_per_millisecond = ticks_per_second / 1000;

class time_zone {
 public:
  explicit time_zone(std::string_view name) : name_(name) {
    const std::string spelt = same_word(trim(name), "UTC") ? "UTC" : capitalized(trim(name));
    const std::u16string windows_name(spelt.begin(), spelt.end());
    std::array<UChar, 128> id{};
    UErrorCode status = U_ZERO_ERROR;
    const std::int32_t size =
        ucal_getTimeZoneIDForWindowsID(windows_name.data(), static_cast<std::int32_t>(windows_name.size()),
                                       nullptr, id.data(), id.size(), &status);
    calendar_.reset(ucal_open(id.data(), size, "en", UCAL_GREGORIAN, &status));
    if (size == 0 || U_FAILURE(status) != 0) {
      fail(errc::unknown_time_zone, "{} is not one of Windows' time zones, such as 'Pacific Standard Time'.",
           quoted_excerpt(name));
    }
  }

  const std::string& name() const { return name_; }

  /// In minutes. A wall clock's time that is skipped or repeated takes the offset from before the change.
  int offset_at(std::int64_t ticks, bool is_wall_clock) {
    UErrorCode status = U_ZERO_ERROR;
    const std::int64_t milliseconds = (ticks - days_to_ticks(0)) / ticks_per_millisecond;
    ucal_setMillis(calendar_.get(), static_cast<UDate>(milliseconds), &status);
    std::int32_t standard = ucal_get(calendar_.get(), UCAL_ZONE_OFFSET, &status);
    std::int32_t summer = ucal_get(calendar_.get(), UCAL_DST_OFFSET, &status);
    if (is_wall_clock) {
      ucal_getTimeZoneOffsetFromLocal(calendar_.get(), UCAL_TZ_LOCAL_FORMER, UCAL_TZ_LOCAL_FORMER, &standard,
                                      &summer, &status);
    }
    return (standard + summer) / 60'000;
  }

 private:
  /// ICU's names are case-sensitive, and scripts often write them in lower case.
  static std::string capitalized(std::string_view name) {
    std::vector<std::string> parts;
    for (const auto word : split(name, ' ')) {
      parts.push_back(word.empty() ? "" : ascii_upper(word.substr(0, 1)).append(word.substr(1)));
    }
    return name == ascii_lower(name) ? join(parts, " ") : std::string(name);
  }

  std::string name_;
  std::unique_ptr<UCalendar, decltype(&ucal_close)> calendar_{nullptr, ucal_close};
};

void at_time_zone(const invocation& c) {
  thread_local std::optional<time_zone> zone;
  if (!zone || zone->name() != c.text(1)) zone = time_zone(c.text(1));
  std::int64_t utc = utc_ticks(c.given[0].exact, c.types[0]);
  if (c.types[0].id != type_id::datetimeoffset) utc -= zone->offset_at(utc, true) * ticks_per_minute;
  const int offset = zone->offset_at(utc, false);
  const auto stored = from_moment({utc + offset * ticks_per_minute, offset}, c.result);
  if (!stored) fail(errc::date_out_of_range, "The result is out of range for datetimeoffset.");
  c.out.exact = *stored;
}

sql_type zoned_type(std::span<const argument_facts> arguments) {
  const sql_type& given = arguments[0].type;
  if (given.id < type_id::smalldatetime) {
    fail(errc::bad_argument, "AT TIME ZONE takes a date with a time, not {}.", name_of(given.id));
  }
  sql_type type = sql_type::of(type_id::datetimeoffset);
  type.scale = given.scale;
  return type;
}

}  // namespace

builtin time_zone_builtin() { return {"at_time_zone", "ET", zoned_type, at_time_zone}; }

}  // namespace sixty
