#include "actors/lib/functions/culture.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "actors/lib/functions/icu_culture.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::functions {
namespace {

/// The first of a language also stands for that language alone.
constexpr std::array cultures{
    culture{.name = "en-US",
            .currency = "$",
            .currency_form = "$n;($n)",
            .short_date = "M/d/yyyy",
            .long_date = "dddd, MMMM d, yyyy",
            .month_and_day = "MMMM d",
            .short_time = "h:mm tt",
            .long_time = "h:mm:ss tt"},
    culture{.name = "en-GB",
            .currency = "£",
            .currency_form = "$n;-$n",
            .short_date = "dd/MM/yyyy",
            .long_date = "dd MMMM yyyy"},
    culture{.name = "en-IN",
            .group_size = 2,
            .currency = "₹",
            .currency_form = "$ n;$ -n",
            .short_date = "dd-MM-yyyy",
            .long_date = "dd MMMM yyyy",
            .year_and_month = "MMMM, yyyy",
            .date_mark = "-"},
    culture{.name = "de-DE",
            .decimal_mark = ",",
            .group_mark = ".",
            .currency = "€",
            .currency_form = "n $;-n $",
            .percent_form = "n %",
            .short_date = "dd.MM.yyyy",
            .long_date = "dddd, d. MMMM yyyy",
            .month_and_day = "d. MMMM",
            .date_mark = ".",
            .era = "n. Chr.",
            .halves_of_day = ",",
            .months = "Januar,Februar,März,April,Mai,Juni,Juli,August,September,Oktober,November,Dezember",
            .short_months = "Jan,Feb,Mrz,Apr,Mai,Jun,Jul,Aug,Sep,Okt,Nov,Dez",
            .weekdays = "Montag,Dienstag,Mittwoch,Donnerstag,Freitag,Samstag,Sonntag",
            .short_weekdays = "Mo,Di,Mi,Do,Fr,Sa,So"},
    culture{
        .name = "es-ES",
        .decimal_mark = ",",
        .group_mark = ".",
        .currency = "€",
        .currency_form = "n $;-n $",
        .percent_form = "n %",
        .short_date = "dd/MM/yyyy",
        .long_date = "dddd, d' de 'MMMM' de 'yyyy",
        .month_and_day = "d' de 'MMMM",
        .year_and_month = "MMMM' de 'yyyy",
        .short_time = "H:mm",
        .long_time = "H:mm:ss",
        .era = "d. C.",
        .halves_of_day = ",",
        .months = "enero,febrero,marzo,abril,mayo,junio,julio,agosto,septiembre,octubre,noviembre,diciembre",
        .short_months = "ene.,feb.,mar.,abr.,may.,jun.,jul.,ago.,sep.,oct.,nov.,dic.",
        .weekdays = "lunes,martes,miércoles,jueves,viernes,sábado,domingo",
        .short_weekdays = "lu.,ma.,mi.,ju.,vi.,sá.,do."},
    culture{.name = "fr-FR",
            .decimal_mark = ",",
            .group_mark = "\u00A0",
            .currency = "€",
            .currency_form = "n $;-n $",
            .percent_form = "n %",
            .short_date = "dd/MM/yyyy",
            .long_date = "dddd d MMMM yyyy",
            .era = "ap. J.-C.",
            .halves_of_day = ",",
            .months = "janvier,février,mars,avril,mai,juin,juillet,août,septembre,octobre,novembre,décembre",
            .short_months = "janv.,févr.,mars,avr.,mai,juin,juil.,août,sept.,oct.,nov.,déc.",
            .weekdays = "lundi,mardi,mercredi,jeudi,vendredi,samedi,dimanche",
            .short_weekdays = "lun.,mar.,mer.,jeu.,ven.,sam.,dim."},
    culture{
        .name = "it-IT",
        .decimal_mark = ",",
        .group_mark = ".",
        .currency = "€",
        .currency_form = "n $;-n $",
        .short_date = "dd/MM/yyyy",
        .long_date = "dddd d MMMM yyyy",
        .era = "d.C.",
        .halves_of_day = ",",
        .months =
            "gennaio,febbraio,marzo,aprile,maggio,giugno,luglio,agosto,settembre,ottobre,novembre,dicembre",
        .short_months = "gen,feb,mar,apr,mag,giu,lug,ago,set,ott,nov,dic",
        .weekdays = "lunedì,martedì,mercoledì,giovedì,venerdì,sabato,domenica",
        .short_weekdays = "lun,mar,mer,gio,ven,sab,dom"},
    culture{
        .name = "pt-BR",
        .decimal_mark = ",",
        .group_mark = ".",
        .currency = "R$",
        .currency_form = "$ n;-$ n",
        .short_date = "dd/MM/yyyy",
        .long_date = "dddd, d' de 'MMMM' de 'yyyy",
        .month_and_day = "d' de 'MMMM",
        .year_and_month = "MMMM' de 'yyyy",
        .era = "d.C.",
        .halves_of_day = ",",
        .months = "janeiro,fevereiro,março,abril,maio,junho,julho,agosto,setembro,outubro,novembro,dezembro",
        .short_months = "jan,fev,mar,abr,mai,jun,jul,ago,set,out,nov,dez",
        .weekdays = "segunda-feira,terça-feira,quarta-feira,quinta-feira,sexta-feira,sábado,domingo",
        .short_weekdays = "seg,ter,qua,qui,sex,sáb,dom"},
    culture{.name = "ja-JP",
            .currency = "¥",
            .currency_places = 0,
            .currency_form = "$n;-$n",
            .short_date = "yyyy/MM/dd",
            .long_date = "yyyy年M月d日",
            .month_and_day = "M月d日",
            .year_and_month = "yyyy年M月",
            .short_time = "H:mm",
            .long_time = "H:mm:ss",
            .era = "西暦",
            .halves_of_day = "午前,午後",
            .months = "1月,2月,3月,4月,5月,6月,7月,8月,9月,10月,11月,12月",
            .short_months = "1,2,3,4,5,6,7,8,9,10,11,12",
            .weekdays = "月曜日,火曜日,水曜日,木曜日,金曜日,土曜日,日曜日",
            .short_weekdays = "月,火,水,木,金,土,日"},
    culture{.name = "zh-CN",
            .currency = "¥",
            .currency_form = "$n;$-n",
            .short_date = "yyyy/M/d",
            .long_date = "yyyy年M月d日",
            .month_and_day = "M月d日",
            .year_and_month = "yyyy年M月",
            .short_time = "H:mm",
            .long_time = "H:mm:ss",
            .era = "公元",
            .halves_of_day = "上午,下午",
            .months = "一月,二月,三月,四月,五月,六月,七月,八月,九月,十月,十一月,十二月",
            .short_months = "1月,2月,3月,4月,5月,6月,7月,8月,9月,10月,11月,12月",
            .weekdays = "星期一,星期二,星期三,星期四,星期五,星期六,星期日",
            .short_weekdays = "周一,周二,周三,周四,周五,周六,周日"},
    culture{.name = "iv",
            .currency = "¤",
            .currency_form = "$n;($n)",
            .percent_form = "n %",
            .short_date = "MM/dd/yyyy",
            .long_date = "dddd, dd MMMM yyyy",
            .month_and_day = "MMMM dd",
            .year_and_month = "yyyy MMMM"},
};

std::string_view language_of(std::string_view name) { return name.substr(0, name.find('-')); }

}  // namespace

std::string_view culture::month_text(int month, bool is_short, bool has_day) const {
  if (has_day && !is_short && !months_after_day.empty()) return split(months_after_day, ',').at(month - 1);
  if (months.empty()) return values::month_name(month).substr(0, is_short ? 3 : std::string_view::npos);
  return split(is_short ? short_months : months, ',').at(month - 1);
}

std::string_view culture::weekday_text(values::moment when, bool is_short) const {
  if (weekdays.empty()) return values::weekday_name(when).substr(0, is_short ? 3 : std::string_view::npos);
  return split(is_short ? short_weekdays : weekdays, ',').at(when.ticks / values::ticks_per_day % 7);
}

const culture& find_culture(std::string_view name) {
  for (const auto& each : cultures) {
    if (same_word(name, each.name) || same_word(name, language_of(each.name))) return each;
  }
  if (const culture* other = icu_culture(name)) return *other;
  fail(errc::unknown_culture, "There is no culture {}. Give a language and a country, such as 'nl-NL'.",
       quoted_excerpt(name));
}

std::string with_words_replaced(std::string_view text,
                                const std::function<std::string(std::string_view)>& replace) {
  const auto is_letter = [](char c) { return is_ascii_letter(c) || static_cast<unsigned char>(c) >= 0x80; };
  std::string replaced;
  while (!text.empty()) {
    const auto size = static_cast<std::size_t>(std::ranges::find_if_not(text, is_letter) - text.begin());
    replaced += size == 0 ? std::string(1, text[0]) : replace(text.substr(0, size));
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return replaced;
}

}  // namespace sixty::functions
