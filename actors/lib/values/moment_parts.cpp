#include "actors/lib/values/moment_parts.hpp"

#include <algorithm>
#include <cstdlib>

#include "actors/lib/values/calendar.hpp"
#include "actors/lib/values/decimal.hpp"
#include "messages/base/words.hpp"

namespace sixty::values {
namespace {

class moment_splitter {
 public:
  explicit moment_splitter(std::string_view text) : rest_(text) {}

  std::optional<moment_parts> split() {
    if (!at_time() && !rest_.starts_with('+') && !rest_.starts_with('-')) read_date();
    parts_.zone = rest_;
    parts_.is_joined = parts_.has_date() && take("T");
    if (parts_.has_date() && !parts_.is_joined) skip(" ,");
    if (at_digit() && !read_time()) return std::nullopt;
    skip(" ");
    if (!read_offset() || !rest_.empty()) return std::nullopt;
    return parts_;
  }

 private:
  bool take(std::string_view word) {
    if (!same_word(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  bool take_informal(std::string_view word) {
    const bool taken = take(word);
    parts_.is_informal |= taken;
    return taken;
  }

  void skip(std::string_view characters) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(characters), rest_.size()));
  }

  bool at_digit() const { return !rest_.empty() && is_digit(rest_[0]); }

  written_number take_number(int most_digits = 9) {
    written_number read;
    for (; at_digit() && read.digits < most_digits; rest_.remove_prefix(1)) {
      read = {read.amount * 10 + (rest_[0] - '0'), read.digits + 1};
    }
    return read;
  }

  bool take_month_name() {
    std::size_t size = 0;
    while (size < rest_.size() && is_ascii_letter(rest_[size])) ++size;
    parts_.named_month = month_number(rest_.substr(0, size));
    if (parts_.named_month == 0) return false;
    parts_.is_informal |= size != 3 && size != month_name(parts_.named_month).size();
    rest_.remove_prefix(size);
    return true;
  }

  bool at_time() {
    const std::string_view start = rest_;
    const bool has_hour = take_number(2).digits > 0;
    skip(" ");
    const bool found = has_hour && (take(":") || take("AM") || take("PM"));
    rest_ = start;
    return found;
  }

  void read_date() {
    const std::string_view start = rest_;
    while (parts_.count + (parts_.named_month != 0 ? 1 : 0) < 3) {
      const std::string_view before = rest_;
      if (parts_.has_date()) skip(" ,./-");
      if (parts_.named_month == 0 && take_month_name()) continue;
      if (at_time() || !at_digit()) {
        rest_ = before;
        break;
      }
      const written_number next = take_number();
      parts_.numbers.at(parts_.count++) = next;
      if (next.digits > 4) break;
    }
    parts_.date = start.substr(0, start.size() - rest_.size());
  }

  bool read_time() {
    parts_.has_time = true;
    int hour = take_number(2).amount;
    written_number minute{0, 1};
    written_number second{0, 1};
    const bool has_minutes = take(":");
    if (has_minutes) minute = take_number(2);
    parts_.has_seconds = has_minutes && take(":");
    if (parts_.has_seconds) {
      second = take_number(2);
      read_fraction();
    }
    parts_.zone = rest_;
    skip(" ");
    if (const bool morning = take("AM"); morning || take("PM")) {
      if (morning ? hour > 12 : hour == 0) return false;
      if (hour <= 12) hour = hour % 12 + (morning ? 0 : 12);
      parts_.zone = rest_;
    } else if (!has_minutes) {
      return false;
    }
    parts_.time_of_day += ((hour * 60 + minute.amount) * 60 + second.amount) * ticks_per_second;
    parts_.is_time_possible = hour < 24 && minute.amount < 60 && second.amount < 60;
    return minute.digits > 0 && second.digits > 0;
  }

  void read_fraction() {
    written_number fraction;
    if (take(":")) {
      fraction = {take_number(3).amount, 3};  // Thousandths, however many digits.
    } else if (take(".") || take_informal(",")) {
      skip(" ");
      fraction = take_number();
    }
    const decimal seconds{fraction.amount, fraction.digits};
    parts_.time_of_day = static_cast<std::int64_t>(rescale(seconds, 7, rounding::toward_zero).value_or(0));
    parts_.rounds_up = rescale(seconds, 7) != parts_.time_of_day;
    parts_.fraction_digits = fraction.digits;
  }

  bool read_offset() {
    if (rest_.empty() || take("Z") || take_informal("UTC")) return true;
    const bool behind = take("-");
    if (!behind && !take("+")) return false;
    const written_number hours = take_number(2);
    parts_.is_informal |= !take(":");
    const int minutes = take_number(2).amount;
    parts_.offset_minutes = (hours.amount * 60 + minutes) * (behind ? -1 : 1);
    return hours.digits > 0 && minutes < 60 && std::abs(parts_.offset_minutes) <= 14 * 60;
  }

  std::string_view rest_;
  moment_parts parts_;
};

}  // namespace

std::optional<moment_parts> split_moment(std::string_view text) { return moment_splitter(text).split(); }

}  // namespace sixty::values
