#include "actors/lib/values/hijri.hpp"

#include <array>
#include <cstdint>

namespace sixty::values {
namespace {

constexpr std::int64_t first_day = to_days({622, 7, 18}) + days_before_1970;

/// Counted from 0001-01-01. Months have 30 and 29 days in turn, and 11 years in 30 have a leap day.
std::int64_t start_of(int year, int month) {
  if (month > 12) return start_of(year + 1, 1);
  return first_day + (year - 1) * std::int64_t{354} + (11 * year + 3) / 30 + (59 * (month - 1) + 1) / 2;
}

}  // namespace

std::optional<civil_date> to_hijri(moment when) {
  const std::int64_t day = when.ticks / ticks_per_day;
  if (day < first_day) return std::nullopt;
  civil_date hijri{static_cast<int>((day - first_day) / 355) + 1, 1, 1};
  while (start_of(hijri.year + 1, 1) <= day) ++hijri.year;
  while (start_of(hijri.year, hijri.month + 1) <= day) ++hijri.month;
  hijri.day = static_cast<int>(day - start_of(hijri.year, hijri.month)) + 1;
  return hijri;
}

std::optional<civil_date> from_hijri(civil_date hijri) {
  if (!is_valid({hijri.year, hijri.month, 1}) || hijri.day < 1) return std::nullopt;
  const std::int64_t day = start_of(hijri.year, hijri.month) + hijri.day - 1;
  if (day >= start_of(hijri.year, hijri.month + 1)) return std::nullopt;
  return moment{day * ticks_per_day}.date();
}

std::string_view hijri_month_name(int month) {
  constexpr std::array<std::string_view, 12> names{
      "محرم", "صفر",   "ربيع الاول", "ربيع الثاني", "جمادى الاولى", "جمادى الثانية",
      "رجب",  "شعبان", "رمضان",      "شوال",        "ذو القعدة",    "ذو الحجة"};
  return names.at(month - 1);
}

}  // namespace sixty::values
