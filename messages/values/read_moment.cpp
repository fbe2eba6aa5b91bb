#include "messages/values/read_moment.hpp"

#include <array>

#include "messages/base/words.hpp"
#include "messages/values/decimal.hpp"

namespace sixty {
namespace {

struct number {
  int amount = 0;
  int digits = 0;
};

int full_year(number year) {
  return year.digits > 2 ? year.amount : year.amount + (year.amount < 50 ? 2000 : 1900);
}

class moment_reader {
 public:
  moment_reader(std::string_view text, date_order order) : rest_(text), order_(order) {}

  text_fault read(written_moment& out) {
    out = {};
    if (!at_time()) {
      civil_date date;
      if (const auto fault = read_date(date); fault != text_fault::none) return fault;
      if (!is_valid(date)) return text_fault::malformed;
      out = {{days_to_ticks(to_days(date))}, true};
      if (!take("T")) skip(" ,");
    }
    if (!rest_.empty() && is_digit(rest_[0]) && !read_time(out.when)) return text_fault::malformed;
    skip(" ");
    return read_offset(out.when) && rest_.empty() ? text_fault::none : text_fault::malformed;
  }

 private:
  bool take(std::string_view word) {
    if (!same_word(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  void skip(std::string_view characters) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(characters), rest_.size()));
  }

  number take_number(int most_digits = 9) {
    number read;
    for (; !rest_.empty() && is_digit(rest_[0]) && read.digits < most_digits; rest_.remove_prefix(1)) {
      read = {read.amount * 10 + (rest_[0] - '0'), read.digits + 1};
    }
    return read;
  }

  int take_month_name() {
    std::size_t size = 0;
    while (size < rest_.size() && is_ascii_letter(rest_[size])) ++size;
    const int month = month_number(rest_.substr(0, size));
    if (month != 0) rest_.remove_prefix(size);
    return month;
  }

  bool at_time() const {
    moment_reader ahead = *this;
    if (ahead.take_number(2).digits == 0) return false;
    ahead.skip(" ");
    return ahead.take(":") || ahead.take("AM") || ahead.take("PM");
  }

  text_fault read_date(civil_date& date) {
    std::array<number, 3> numbers{};
    int count = 0;
    int named_month = 0;
    while (count + (named_month != 0 ? 1 : 0) < 3) {
      if (count > 0 || named_month != 0) skip(" ,./-");
      if (const int month = named_month == 0 ? take_month_name() : 0; month != 0) {
        named_month = month;
        continue;
      }
      if (at_time()) break;
      const number next = take_number();
      if (next.digits == 0) break;
      numbers.at(count++) = next;
      if (next.digits > 4) break;
    }
    const auto [first, second, third] = numbers;
    if (named_month != 0 && count == 2) {
      const bool year_first = first.digits == 4 || (order_ == date_order::ymd && second.digits < 4);
      date = {full_year(year_first ? first : second), named_month, (year_first ? second : first).amount};
    } else if (named_month == 0 && count == 1 && first.digits == 8) {
      date = {first.amount / 10000, first.amount / 100 % 100, first.amount % 100};
    } else if (count == 3) {
      return order_numbers(first, second, third, date);
    } else {
      return text_fault::malformed;
    }
    return text_fault::none;
  }

  text_fault order_numbers(number first, number second, number third, civil_date& date) const {
    if (order_ >= date_order::ydm && (order_ == date_order::ydm || first.digits != 4)) {
      const std::array parts{first, second, third};
      const std::string_view letters = date_order_names.at(static_cast<std::size_t>(order_));
      const number year = parts.at(letters.find('y'));
      date = {full_year(year), parts.at(letters.find('m')).amount, parts.at(letters.find('d')).amount};
      return year.digits == 3 ? text_fault::malformed : text_fault::none;
    }
    if (first.digits == 3 || second.digits > 2 || third.digits == 3) return text_fault::malformed;
    if (first.digits == 4 || (order_ == date_order::ymd && third.digits <= 2)) {
      date = {full_year(first), second.amount, third.amount};
      return text_fault::none;
    }
    if (order_ == date_order::ymd) return text_fault::malformed;
    const civil_date month_first{full_year(third), first.amount, second.amount};
    const civil_date day_first{full_year(third), second.amount, first.amount};
    if (order_ != date_order::unknown) {
      date = order_ == date_order::mdy ? month_first : day_first;
      return text_fault::none;
    }
    const bool both = is_valid(month_first) && is_valid(day_first) && first.amount != second.amount;
    if (both || third.digits <= 2) return text_fault::ambiguous_date;
    date = is_valid(month_first) ? month_first : day_first;
    return text_fault::none;
  }

  bool read_time(moment& when) {
    int hour = take_number(2).amount;
    number minute{0, 1};
    number second{0, 1};
    std::int64_t fraction = 0;
    const bool has_minutes = take(":");
    if (has_minutes) {
      minute = take_number(2);
      if (take(":")) {
        second = take_number(2);
        fraction = take_fraction();
      }
    }
    skip(" ");
    if (const bool morning = take("AM"); morning || take("PM")) {
      if (morning ? hour > 12 : hour == 0) return false;
      if (hour <= 12) hour = hour % 12 + (morning ? 0 : 12);
    } else if (!has_minutes) {
      return false;
    }
    when.ticks += ((hour * 60 + minute.amount) * 60 + second.amount) * ticks_per_second + fraction;
    return hour < 24 && minute.digits > 0 && minute.amount < 60 && second.digits > 0 && second.amount < 60;
  }

  std::int64_t take_fraction() {
    if (take(":")) return take_number(3).amount * std::int64_t{10'000};  // Thousandths, however many digits.
    if (!take(".") && !take(",")) return 0;
    const number digits = take_number();
    return static_cast<std::int64_t>(rescale({digits.amount, digits.digits}, 7).value_or(0));
  }

  bool read_offset(moment& when) {
    if (rest_.empty() || take("Z") || take("UTC")) return true;
    const bool behind = take("-");
    if (!behind && !take("+")) return false;
    const number hours = take_number(2);
    take(":");
    const int minutes = take_number(2).amount;
    when.offset_minutes = (hours.amount * 60 + minutes) * (behind ? -1 : 1);
    return hours.digits > 0 && minutes < 60 && std::abs(when.offset_minutes) <= 14 * 60;
  }

  std::string_view rest_;
  date_order order_;
};

}  // namespace

text_fault read_moment(std::string_view text, date_order order, written_moment& out) {
  return moment_reader(text, order).read(out);
}

}  // namespace sixty
