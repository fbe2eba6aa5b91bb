#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "actors/lib/values/calendar.hpp"

namespace sixty::functions {

/// How one of .NET's cultures writes numbers and dates. ICU's differ from Windows' in many details, so the
/// commonest are listed in full.
struct culture {
  std::string_view name;

  std::string_view decimal_mark = ".";
  std::string_view group_mark = ",";
  /// Of the groups before the last three digits.
  int group_size = 3;
  std::string_view currency;
  int currency_places = 2;
  /// The sections for positive and negative amounts, in which n is the number and $ the currency.
  std::string_view currency_form;
  std::string_view percent_form = "n%";

  std::string_view short_date;
  std::string_view long_date;
  std::string_view month_and_day = "d MMMM";
  std::string_view year_and_month = "MMMM yyyy";
  std::string_view short_time = "HH:mm";
  std::string_view long_time = "HH:mm:ss";
  std::string_view date_mark = "/";
  std::string_view era = "A.D.";

  // Lists, with a comma between their items.
  std::string_view halves_of_day = "AM,PM";
  /// Empty for English, as are the next three.
  std::string_view months;
  std::string_view short_months;
  /// From Monday.
  std::string_view weekdays;
  std::string_view short_weekdays;
  /// Where a month is declined after the number of a day.
  std::string_view months_after_day;

  std::string_view month_text(int month, bool is_short, bool has_day = false) const;
  std::string_view weekday_text(values::moment when, bool is_short) const;
};

/// `name` is in any letter case, and may be a language alone. Throws if there is no such culture.
const culture& find_culture(std::string_view name = "en-US");

/// A word is a run of letters, in any script.
std::string with_words_replaced(std::string_view text,
                                const std::function<std::string(std::string_view)>& replace);

}  // namespace sixty::functions
