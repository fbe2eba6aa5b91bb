#include <algorithm>
#include <charconv>

#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/functions/format.hpp"
#include "messages/values/decimal.hpp"
#include "messages/values/to_text.hpp"

namespace sixty {
namespace {

/// A number as 0.digits times ten to the power of `point`. Zero has no digits.
struct spelt_number {
  spelt_number(const value& number, const sql_type& type) : is_negative(number.exact < 0 || number.real < 0) {
    if (type.is_float()) {
      const std::string text =
          fmt::format("{:.{}e}", std::abs(number.real), type.id == type_id::real ? 6 : 14);
      digits = text[0] + text.substr(2, text.find('e') - 2);
      point = std::stoi(text.substr(text.find('e') + 1)) + 1;
    } else {
      digits = to_string(decimal{is_negative ? -number.exact : number.exact});
      point = static_cast<int>(digits.size()) - type.scale;
    }
    digits = trim_end(digits, '0');
  }

  void round_to(int places) {
    const int kept = point + places;
    if (std::cmp_less_equal(digits.size(), kept)) return;
    const bool goes_up = kept >= 0 && digits[kept] >= '5';
    digits = trim_end(digits.substr(0, std::max(kept, 0)), goes_up ? '9' : '0');
    if (goes_up && digits.empty()) std::tie(digits, point) = std::pair("0", point + 1);
    if (goes_up) ++digits.back();
  }

  /// `count` digits from the one at `first`, with zeros where there are none.
  std::string span(int first, int count) const {
    std::string text;
    for (int i = first; i < first + count; ++i) {
      text += i >= 0 && std::cmp_less(i, digits.size()) ? digits[i] : '0';
    }
    return text;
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
      if (same_word(format.substr(0, 2), "e+") || same_word(format.substr(0, 2), "e0")) {
        fail(errc::unsupported, "sixty does not support exponents in a custom format. Use the format 'E'.");
      }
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
    number.round_to(places_);
    return number;
  }

  /// Without its sign.
  std::string fill(const spelt_number& given) const {
    const spelt_number number = rounded(given);
    const int whole_digits = std::max(number.digits.empty() ? 0 : number.point, least_whole_);
    std::string fraction = number.span(number.point, places_);
    fraction.resize(std::max<std::size_t>(trim_end(fraction, '0').size(), least_places_));
    std::string text;
    int digits_left = whole_digits;
    // The first placeholder takes all the digits for which there is no other.
    const auto write_whole_down_to = [&](int rest) {
      for (; digits_left > rest; --digits_left) {
        text += number.span(number.point - digits_left, 1);
        if (is_grouped_ && digits_left > 1 && digits_left % 3 == 1) text += ',';
      }
    };
    int placeholders = 0;
    for (const auto& [kind, literal] : parts_) {
      text += literal;
      if (kind == '.') write_whole_down_to(0);
      if (kind == '.' && !fraction.empty()) text += '.';
      if (kind != '#') continue;
      if (const int place = placeholders++ - whole_; place < 0) {
        write_whole_down_to(-place - 1);
      } else if (std::cmp_less(place, fraction.size())) {
        text += fraction[place];
      }
    }
    return text;
  }

 private:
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
};

std::string custom(const spelt_number& number, std::string_view format) {
  const picture positive(format);
  const picture negative(format);
  const picture zero(format);
  const bool has_own_sign = number.is_negative && !negative.empty();
  const picture& chosen = has_own_sign ? negative : positive;
  if (chosen.rounded(number).digits.empty()) {
    return (zero.empty() ? positive : zero).fill(chosen.rounded(number));
  }
  return (number.is_negative && !has_own_sign ? "-" : "") + chosen.fill(number);
}

std::string scientific(spelt_number number, char letter, int places) {
  number.round_to(places + 1 - number.point);
  return fmt::format("{}{}{}{}{}{:+04}", number.is_negative ? "-" : "", number.span(0, 1),
                     places > 0 ? "." : "", number.span(1, places), letter,
                     number.digits.empty() ? 0 : number.point - 1);
}

}  // namespace

std::optional<std::string> formatted_number(const value& number, const sql_type& type,
                                            std::string_view format) {
  spelt_number spelt(number, type);
  if (format.empty() || same_word(format, "g")) return to_text(number, type);
  if (!is_ascii_letter(format[0]) || format.size() > 3 || !std::ranges::all_of(format.substr(1), is_digit)) {
    return custom(spelt, format);
  }
  int size = same_word(format, "e") ? 6 : same_word(format, "d") || same_word(format, "x") ? 1 : 2;
  std::from_chars(format.data() + 1, format.data() + format.size(), size);
  const std::string zeros(size, '0');
  switch (ascii_lower(format[0])) {
    case 'c': return custom(spelt, fmt::format("$#,0.{0};($#,0.{0})", zeros));
    case 'd':
      return type.is_integer() ? std::optional(custom(spelt, zeros + (size == 0 ? "0" : ""))) : std::nullopt;
    case 'e': return scientific(spelt, format[0], size);
    case 'f': return custom(spelt, "0." + zeros);
    case 'g':
      spelt.round_to(size - spelt.point);
      return custom(spelt, "0." + std::string(sql_type::max_precision, '#'));
    case 'n': return custom(spelt, "#,0." + zeros);
    case 'p': return custom(spelt, "#,0." + zeros + "%");
    case 'x': {
      if (!type.is_integer()) return std::nullopt;
      const auto bits =
          static_cast<std::uint64_t>(number.exact & ((int128{1} << 8 * width_of(type.held_as())) - 1));
      return format[0] == 'x' ? fmt::format("{:0{}x}", bits, size) : fmt::format("{:0{}X}", bits, size);
    }
    default: return std::nullopt;
  }
}

}  // namespace sixty
