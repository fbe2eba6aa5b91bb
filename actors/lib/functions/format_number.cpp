#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "actors/lib/functions/format.hpp"
#include "actors/lib/values/decimal.hpp"
#include "messages/base/words.hpp"

namespace sixty::functions {
namespace {

/// A number as 0.digits times ten to the power of `point`. Zero has no digits.
struct spelt_number {
  /// A float is taken to `float_digits` digits.
  spelt_number(const value& number, const sql_type& type, int float_digits)
      : is_negative(number.exact < 0 || number.real < 0) {
    if (type.is_float()) {
      std::array<char, 32> text{};
      char* const end = std::to_chars(text.begin(), text.end(), std::abs(number.real),
                                      std::chars_format::scientific, float_digits - 1)
                            .ptr;
      text[1] = text[0];
      digits.assign(text.data() + 1, float_digits);
      const char* const sign = text.data() + float_digits + 2;
      std::from_chars(sign + (*sign == '+' ? 1 : 0), end, point);
      ++point;
    } else {
      digits = values::to_string(values::decimal{is_negative ? -number.exact : number.exact});
      point = static_cast<int>(digits.size()) - type.scale;
    }
    digits.resize(trim_end(digits, '0').size());
  }

  void round_to(int places) {
    const int kept = point + places;
    if (std::cmp_less_equal(digits.size(), kept)) return;
    const bool goes_up = kept >= 0 && digits[kept] >= '5';
    digits.resize(
        trim_end(std::string_view(digits).substr(0, std::max(kept, 0)), goes_up ? '9' : '0').size());
    if (goes_up && digits.empty()) {
      digits = "0";
      ++point;
    }
    if (goes_up) ++digits.back();
  }

  /// Rounds, moves the point to follow `whole` digits, and gives the power of ten that makes up for that.
  int scale_to(int whole, int places) {
    round_to(whole + places - point);
    return digits.empty() ? 0 : std::exchange(point, whole) - whole;
  }

  /// Zero where there is none.
  char digit_at(int place) const {
    return place >= 0 && std::cmp_less(place, digits.size()) ? digits[place] : '0';
  }

  bool is_negative;
  std::string digits;
  int point = 0;
};

/// One section of a custom format, such as #,##0.00.
class picture {
 public:
  /// Removes the section from `format`.
  explicit picture(std::string_view& format) {
    int commas = 0;
    while (!format.empty() && format[0] != ';') {
      const char next = format[0];
      if (take_exponent(format)) continue;
      if (format.starts_with("‰")) shift_ += 3;
      const std::string_view text = take_format_literal(format);
      if (next == '0' || next == '#') {
        is_grouped_ |= !has_point_ && std::exchange(commas, 0) > 0;
        add_placeholder(next == '0');
      } else if (next == ',') {
        commas += has_point_ || whole_ == 0 ? 0 : 1;
      } else if (next == '.') {
        if (!std::exchange(has_point_, true)) parts_.push_back({'.'});
      } else {
        shift_ += next == '%' ? 2 : 0;
        parts_.push_back({0, text});
      }
    }
    shift_ -= 3 * commas;
    format.remove_prefix(format.empty() ? 0 : 1);
  }

  bool empty() const { return parts_.empty(); }

  spelt_number rounded(spelt_number number) const {
    number.point += shift_;
    number.round_to(has_exponent_ ? whole_ + places_ - number.point : places_);
    return number;
  }

  /// Appends a number that it has `rounded`, without its sign.
  void fill(spelt_number& number, const culture& local, std::string& text) const {
    const int exponent = has_exponent_ ? number.scale_to(whole_, places_) : 0;
    const int whole_digits = std::max(number.digits.empty() ? 0 : number.point, least_whole_);
    int places = places_;
    while (places > least_places_ && number.digit_at(number.point + places - 1) == '0') --places;
    int digits_left = whole_digits;
    // The first placeholder takes all the digits for which there is no other.
    const auto write_whole_down_to = [&](int rest) {
      for (; digits_left > rest; --digits_left) {
        text += number.digit_at(number.point - digits_left);
        if (is_grouped_ && digits_left > 3 && (digits_left - 4) % local.group_size == 0)
          text += local.group_mark;
      }
    };
    int placeholders = 0;
    for (const auto& [kind, literal] : parts_) {
      if (kind == 'e') text += exponent_text(literal, exponent);
      if (kind == 0) text += literal;
      if (kind == '.') write_whole_down_to(0);
      if (kind == '.' && places > 0) text += local.decimal_mark;
      if (kind != '#') continue;
      if (const int place = placeholders++ - whole_; place < 0) {
        write_whole_down_to(-place - 1);
      } else if (place < places) {
        text += number.digit_at(number.point + place);
      }
    }
  }

 private:
  /// E or e, a sign if any, and zeros.
  bool take_exponent(std::string_view& format) {
    if (has_exponent_ || ascii_lower(format[0]) != 'e') return false;
    const std::size_t zeros = format.substr(1).starts_with('+') || format.substr(1).starts_with('-') ? 2 : 1;
    const std::size_t end = std::min(format.find_first_not_of('0', zeros), format.size());
    if (end == zeros) return false;
    parts_.push_back({'e', format.substr(0, end)});
    format.remove_prefix(end);
    has_exponent_ = true;
    return true;
  }

  static std::string exponent_text(std::string_view form, int exponent) {
    const std::string_view plus = form[1] == '+' ? "+" : "";
    return fmt::format("{}{}{:0{}}", form[0], exponent < 0 ? "-" : plus, std::abs(exponent),
                       std::ranges::count(form, '0'));
  }

  void add_placeholder(bool is_zero) {
    parts_.push_back({'#'});
    ++(has_point_ ? places_ : whole_);
    if (has_point_ && is_zero) least_places_ = places_;
    if (!has_point_ && (is_zero || least_whole_ > 0)) ++least_whole_;
  }

  struct part {
    char kind = 0;
    std::string_view literal;
  };

  std::vector<part> parts_;
  int whole_ = 0;
  int least_whole_ = 0;
  int places_ = 0;
  int least_places_ = 0;
  int shift_ = 0;
  bool has_point_ = false;
  bool is_grouped_ = false;
  bool has_exponent_ = false;
};

/// A custom format. It points into the text that it was read from.
class sections {
 public:
  explicit sections(std::string_view format) : positive_(format), negative_(format), zero_(format) {}

  void append(const spelt_number& number, const culture& local, std::string& text) const {
    const bool has_own_sign = number.is_negative && !negative_.empty();
    const picture& chosen = has_own_sign ? negative_ : positive_;
    spelt_number rounded = chosen.rounded(number);
    if (rounded.digits.empty()) return (zero_.empty() ? positive_ : zero_).fill(rounded, local, text);
    if (number.is_negative && !has_own_sign) text += '-';
    chosen.fill(rounded, local, text);
  }

 private:
  picture positive_;
  picture negative_;
  picture zero_;
};

std::string custom(const spelt_number& number, std::string_view format, const culture& local) {
  std::string text;
  sections(format).append(number, local, text);
  return text;
}

/// The digits that .NET shows of a float unless it is asked for more, and the most that it has.
int usual_digits(const sql_type& type) { return type.id == type_id::real ? 7 : 15; }
int most_digits(const sql_type& type) { return usual_digits(type) + 2; }

spelt_number spelt_for(const value& number, const sql_type& type, int wanted_digits) {
  return {number, type, wanted_digits > usual_digits(type) ? most_digits(type) : usual_digits(type)};
}

/// The format G: at most `size` digits, with an exponent only if they need one.
std::string general(const value& number, const sql_type& type, char letter, int size, const culture& local) {
  if (size == 0 && type.is_exact()) {
    return replace_all(values::to_string(values::decimal{number.exact, type.scale}), ".", local.decimal_mark);
  }
  if (size == 0) size = usual_digits(type);
  spelt_number spelt = spelt_for(number, type, size);
  spelt.round_to(size - spelt.point);
  std::string format = "0." + std::string(size + 4, '#');
  if (!spelt.digits.empty() && (spelt.point > size || spelt.point < -3))
    format += letter == 'g' ? "e+00" : "E+00";
  return custom(spelt, format, local);
}

/// The format R: the usual digits if they give the float back.
std::string round_trip(const value& number, const sql_type& type, const culture& local) {
  const std::string text = fmt::format("{:.{}e}", number.real, usual_digits(type) - 1);
  double read = 0;
  std::from_chars(text.data(), text.data() + text.size(), read);
  const bool is_enough = (type.id == type_id::real ? static_cast<float>(read) : read) == number.real;
  return general(number, type, 'G', is_enough ? usual_digits(type) : most_digits(type), local);
}

class number_format final : public value_format {
 public:
  number_format(const sql_type& type, std::string_view format, const culture& local)
      : type_(type), local_(local) {
    if (format.empty()) format = "G";
    if (is_ascii_letter(format[0]) && format.size() <= 3 && std::ranges::all_of(format.substr(1), is_digit)) {
      letter_ = format[0];
      const char lower = ascii_lower(letter_);
      if (lower == 'c') size_ = local.currency_places;
      if (lower == 'e') size_ = 6;
      if (lower == 'f' || lower == 'n' || lower == 'p') size_ = 2;
      std::from_chars(format.data() + 1, format.data() + format.size(), size_);
    }
    custom_ = letter_ == 0 ? std::string(format) : as_custom();
    if (!custom_.empty()) sections_.emplace(custom_);
  }
  number_format(const number_format&) = delete;
  number_format& operator=(const number_format&) = delete;

  bool append(const value& number, std::string& text) const override {
    const char lower = ascii_lower(letter_);
    if (sections_) {
      sections_->append(spelt_for(number, type_, lower == 'e' ? size_ + 1 : 0), local_, text);
    } else if (lower == 'g') {
      text += general(number, type_, letter_, size_, local_);
    } else if (lower == 'r' && type_.is_float()) {
      text += round_trip(number, type_, local_);
    } else if (lower == 'x' && type_.is_integer()) {
      const auto bits =
          static_cast<std::uint64_t>(number.exact & ((int128{1} << 8 * width_of(type_.held_as())) - 1));
      text += letter_ == 'x' ? fmt::format("{:0{}x}", bits, size_) : fmt::format("{:0{}X}", bits, size_);
    } else {
      return false;
    }
    return true;
  }

 private:
  /// Empty if no custom format does what the standard one does.
  std::string as_custom() const {
    const std::string zeros(size_, '0');
    const auto in_form = [&](std::string_view form) {
      return replace_all(replace_all(form, "n", "#,0." + zeros), "$", local_.currency);
    };
    switch (ascii_lower(letter_)) {
      case 'c': return in_form(local_.currency_form);
      case 'd': return type_.is_integer() ? std::string(std::max(size_, 1), '0') : "";
      case 'e': return fmt::format("0.{}{}+000", zeros, letter_);
      case 'f': return "0." + zeros;
      case 'n': return in_form("n");
      case 'p': return in_form(local_.percent_form);
      default: return "";
    }
  }

  sql_type type_;
  const culture& local_;
  /// Of a standard format.
  char letter_ = 0;
  int size_ = 0;
  std::string custom_;
  std::optional<sections> sections_;
};

}  // namespace

std::unique_ptr<value_format> make_number_format(const sql_type& type, std::string_view format,
                                                 const culture& local) {
  return std::make_unique<number_format>(type, format, local);
}

}  // namespace sixty::functions
