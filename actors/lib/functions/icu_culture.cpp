#include "actors/lib/functions/icu_culture.hpp"

#include <unicode/decimfmt.h>
#include <unicode/dtfmtsym.h>
#include <unicode/dtptngen.h>
#include <unicode/smpdtfmt.h>

#include <algorithm>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "messages/base/error.hpp"
#include "messages/base/words.hpp"

namespace sixty::functions {
namespace {

/// Without the marks that set a direction, and with Windows' blank for ICU's narrow one.
std::string utf8(icu::UnicodeString text) {
  for (const char16_t mark : {u'\u200E', u'\u200F', u'\u061C'})
    text.findAndReplace(icu::UnicodeString(mark), "");
  std::string made;
  return text.findAndReplace(icu::UnicodeString(u'\u202F'), icu::UnicodeString(u'\u00A0')).toUTF8String(made);
}

/// One of ICU's patterns for dates, as .NET spells it.
std::string in_dotnet_letters(std::string_view pattern) {
  std::string made;
  while (!pattern.empty()) {
    const char letter = pattern[0];
    const std::size_t run = letter == '\'' ? std::min(pattern.find('\'', 1), pattern.size() - 1) + 1
                                           : std::min(pattern.find_first_not_of(letter), pattern.size());
    static const std::map<char, std::string_view> replaced{
        {'y', "yyyy"}, {'E', "dddd"}, {'c', "dddd"}, {'a', "tt"}, {'B', "tt"}, {'G', "g"}, {'K', "h"}};
    made += replaced.contains(letter) ? std::string(replaced.at(letter))
            : letter == 'L'           ? std::string(run, 'M')
                                      : std::string(pattern.substr(0, run));
    pattern.remove_prefix(run);
  }
  return made;
}

std::string listed(const icu::UnicodeString* names, std::initializer_list<int> places) {
  std::vector<std::string> all;
  for (const int place : places) all.push_back(replace_all(utf8(*std::next(names, place)), ",", ""));
  return join(all, ",");
}

/// A culture with the texts that it views.
class made_culture : public culture {
 public:
  made_culture(const icu::Locale& locale, std::string_view own_name) {
    name = keep(std::string(own_name));
    read_numbers(locale);
    read_names(locale);
    read_patterns(locale);
  }

 private:
  std::string_view keep(std::string text) { return texts_.emplace_back(std::move(text)); }

  void check() const {
    if (U_FAILURE(status_) != 0)
      fail(errc::unsupported, "ICU cannot give the culture {}: {}.", name, u_errorName(status_));
  }

  void read_numbers(const icu::Locale& locale) {
    const std::unique_ptr<icu::NumberFormat> money(
        icu::NumberFormat::createCurrencyInstance(locale, status_));
    const std::unique_ptr<icu::NumberFormat> percent(
        icu::NumberFormat::createPercentInstance(locale, status_));
    check();
    const auto& amounts = dynamic_cast<const icu::DecimalFormat&>(*money);
    const icu::DecimalFormatSymbols& symbols = *amounts.getDecimalFormatSymbols();
    decimal_mark = keep(utf8(symbols.getSymbol(icu::DecimalFormatSymbols::kDecimalSeparatorSymbol)));
    group_mark = keep(utf8(symbols.getSymbol(icu::DecimalFormatSymbols::kGroupingSeparatorSymbol)));
    currency = keep(utf8(symbols.getSymbol(icu::DecimalFormatSymbols::kCurrencySymbol)));
    group_size = amounts.getSecondaryGroupingSize() > 0 ? amounts.getSecondaryGroupingSize() : group_size;
    currency_places = amounts.getMaximumFractionDigits();
    const auto form_of = [&](const icu::DecimalFormat& format, bool is_negative) {
      icu::UnicodeString before;
      icu::UnicodeString after;
      const std::string form =
          is_negative ? utf8(format.getNegativePrefix(before)) + "\n" + utf8(format.getNegativeSuffix(after))
                      : utf8(format.getPositivePrefix(before)) + "\n" + utf8(format.getPositiveSuffix(after));
      return replace_all(
          replace_all(replace_all(replace_all(form, currency, "$"), "\u2212", "-"), "\u00A0", " "), "\n",
          "n");
    };
    currency_form = keep(form_of(amounts, false) + ";" + form_of(amounts, true));
    percent_form = keep(form_of(dynamic_cast<const icu::DecimalFormat&>(*percent), false));
  }

  void read_names(const icu::Locale& locale) {
    const icu::DateFormatSymbols symbols(locale, "gregorian", status_);
    check();
    std::int32_t count = 0;
    const std::initializer_list<int> year{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    const std::initializer_list<int> week{UCAL_MONDAY, UCAL_TUESDAY,  UCAL_WEDNESDAY, UCAL_THURSDAY,
                                          UCAL_FRIDAY, UCAL_SATURDAY, UCAL_SUNDAY};
    months = keep(listed(
        symbols.getMonths(count, icu::DateFormatSymbols::STANDALONE, icu::DateFormatSymbols::WIDE), year));
    months_after_day = keep(listed(symbols.getMonths(count), year));
    short_months = keep(listed(symbols.getShortMonths(count), year));
    weekdays = keep(listed(symbols.getWeekdays(count), week));
    short_weekdays = keep(listed(symbols.getShortWeekdays(count), week));
    halves_of_day = keep(listed(symbols.getAmPmStrings(count), {0, 1}));
    era = keep(listed(symbols.getEras(count), {1}));
  }

  void read_patterns(const icu::Locale& locale) {
    const std::unique_ptr<icu::DateTimePatternGenerator> patterns(
        icu::DateTimePatternGenerator::createInstance(locale, status_));
    check();
    const auto pattern = [&](const char* parts) {
      return keep(
          in_dotnet_letters(replace_all(utf8(patterns->getBestPattern(parts, status_)), "\u00A0", " ")));
    };
    const std::unique_ptr<icu::DateFormat> shortest(
        icu::DateFormat::createDateInstance(icu::DateFormat::kShort, locale));
    icu::UnicodeString written;
    short_date = keep(
        in_dotnet_letters(utf8(dynamic_cast<const icu::SimpleDateFormat&>(*shortest).toPattern(written))));
    long_date = pattern("yMMMMEEEEd");
    month_and_day = pattern("MMMMd");
    year_and_month = pattern("yMMMM");
    short_time = pattern("jm");
    long_time = pattern("jms");
    if (const std::size_t mark = short_date.find_first_of("./-"); mark != std::string_view::npos)
      date_mark = short_date.substr(mark, 1);
  }

  std::deque<std::string> texts_;
  UErrorCode status_ = U_ZERO_ERROR;
};

}  // namespace

const culture* icu_culture(std::string_view name) {
  thread_local std::pair<std::string, const culture*> last;
  if (last.second != nullptr && last.first == name) return last.second;
  UErrorCode status = U_ZERO_ERROR;
  icu::Locale given = icu::Locale::forLanguageTag(std::string(name), status);
  std::int32_t count = 0;
  const icu::Locale* first = icu::Locale::getAvailableLocales(count);
  const std::span known{first, static_cast<std::size_t>(count)};
  if (U_FAILURE(status) != 0 || *given.getLanguage() == 0) return nullptr;
  // A language alone has no currency. Only these parts count, so there cannot be cultures without end.
  given.addLikelySubtags(status);
  const bool has_country = std::ranges::any_of(known, [&](const icu::Locale& each) {
    return std::string_view(each.getLanguage()) == given.getLanguage() &&
           std::string_view(each.getCountry()) == given.getCountry();
  });
  if (!has_country) return nullptr;
  const bool has_script = std::ranges::any_of(known, [&](const icu::Locale& each) {
    return std::string_view(each.getLanguage()) == given.getLanguage() &&
           std::string_view(each.getScript()) == given.getScript();
  });
  const std::string own = fmt::format("{}{}{}-{}", given.getLanguage(), has_script ? "-" : "",
                                      has_script ? given.getScript() : "", given.getCountry());
  static std::mutex mutex;
  static std::map<std::string, made_culture> made;
  const std::scoped_lock lock(mutex);
  last = {std::string(name),
          &made.try_emplace(own, icu::Locale::forLanguageTag(own + "-u-ca-gregory-nu-latn", status), own)
               .first->second};
  return last.second;
}

}  // namespace sixty::functions
