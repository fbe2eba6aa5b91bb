#include "actors/lib/values/compare_text.hpp"

#include <algorithm>
#include <array>

#include "actors/lib/values/sort_weights.hpp"
#include "messages/base/words.hpp"
#include "messages/types/letters.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::values {
namespace {

constexpr auto npos = std::string_view::npos;

void append_wide(std::string& key, char32_t number) {
  key.append({static_cast<char>(number >> 16), static_cast<char>(number >> 8), static_cast<char>(number)});
}

/// Gathers a key's levels: base letters, accents, case, and then the tie breakers with their positions.
class key_builder {
 public:
  key_builder(std::string& key, collation rules) : key_(key), rules_(rules) {}

  /// For a collation that ignores case, under which ASCII has only bases and tie breakers.
  void add_ascii(std::string_view text) {
    const auto& ranks = ascii_ranks(rules_);
    const std::size_t start = key_.size();
    key_.resize(start + text.size());
    char* const first = key_.data() + start;
    char* next = first;
    for (const unsigned char character : text) {
      if (const std::uint8_t rank = ranks[character]) {
        *next++ = static_cast<char>(rank);
      } else {
        bases_ = next - first;
        add_tie_breaker(character);
      }
    }
    key_.resize(next - key_.data());
  }

  void add(char32_t character) {
    for (const sort_weight& weight : weights_of(character, rules_)) {
      switch (weight.what) {
        case sort_weight::kind::base: add_base(weight); break;
        case sort_weight::kind::accent: accents_ += static_cast<char>(weight.rank); break;
        case sort_weight::kind::tie_breaker: add_tie_breaker(weight.character); break;
      }
    }
  }

  void finish() {
    // It stands for the padding, which the string sort puts after a tab or a line break.
    if (!rules_.tells(collation::word_sort)) key_ += static_cast<char>(ascii_ranks(rules_)[' ']);
    if (!accents_.empty()) append_level(3, trim_end(accents_, no_difference));
    if (!forms_.empty()) append_level(2, trim_end(forms_, no_difference));
    append_level(1, tie_breakers_);
  }

 private:
  static constexpr char no_difference = 1;

  void add_base(const sort_weight& weight) {
    key_ += static_cast<char>(weight.rank);
    if (weight.character != 0) append_wide(key_, weight.character);
    accents_ += no_difference;
    forms_ += static_cast<char>(no_difference + weight.form);
    ++bases_;
  }

  void add_tie_breaker(char32_t character) {
    constexpr std::size_t longest_step = 254;
    std::size_t step = bases_ - last_tie_;
    last_tie_ = bases_;
    for (; step >= longest_step; step -= longest_step) tie_breakers_ += '\xFF';
    tie_breakers_ += static_cast<char>(step + 1);
    append_character(tie_breakers_, character);
  }

  /// A level that is left out sorts before any that is there, because the weightier has the greater number.
  void append_level(char number, std::string_view level) {
    if (!level.empty()) key_.append({'\0', number}).append(level);
  }

  std::string& key_;
  collation rules_;
  std::string accents_;
  std::string forms_;
  std::string tie_breakers_;
  std::size_t bases_ = 0;
  std::size_t last_tie_ = 0;
};

/// By UTF-16 units, or by the bytes of the code page with what it lacks after them.
void append_binary_key(std::string& key, std::string_view text, bool is_national) {
  if (is_ascii(text)) {
    key += text;
  } else {
    const std::string units = is_national ? in_halves(text) : std::string(text);
    for (std::string_view rest = units; !rest.empty();) {
      char32_t next = take_character(rest);
      if (next < 0x80) {
        key += static_cast<char>(next);
        continue;
      }
      if (!is_national) next = is_in_code_page(next) ? to_code_page(next) : next + 0x100;
      append_wide(key, next | 0x800000);
    }
  }
  key += ' ';  // It stands for the padding, which sorts after a tab or a line break.
}

class weight_reader {
 public:
  weight_reader(std::string_view text, collation rules) : rest(text), rules_(rules) {}

  std::optional<sort_weight> next() {
    while (!is_within_character()) {
      if (rest.empty()) return std::nullopt;
      pending_ = weights_of(take_character(rest), rules_);
      used_ = 0;
    }
    return pending_.all.at(used_++);
  }
  bool is_within_character() const { return used_ < pending_.count; }

  std::string_view rest;

 private:
  collation rules_;
  character_weights pending_;
  std::size_t used_ = 0;
};

bool starts_with_mark(std::string_view text) {
  return !text.empty() && (text[0] & 0x80) != 0 && is_mark(take_character(text));
}

bool same_ascii(char left, char right, collation rules) {
  return rules.tells(collation::letter_case) ? left == right : ascii_lower(left) == ascii_lower(right);
}

}  // namespace

void append_comparison_key(std::string& key, std::string_view text, collation rules) {
  text = trim_end(text);
  if (rules.tells(collation::code_points))
    return append_binary_key(key, text, rules.tells(collation::word_sort));
  key_builder builder(key, rules);
  if (!rules.tells(collation::letter_case) && is_ascii(text)) {
    builder.add_ascii(text);
  } else {
    while (!text.empty()) builder.add(take_character(text));
  }
  builder.finish();
}

bool same_character(char32_t left, char32_t right, collation rules) {
  if (left == right || rules.tells(collation::code_points)) return left == right;
  if ((left | right) < 0x80) return same_ascii(static_cast<char>(left), static_cast<char>(right), rules);
  const character_weights weights = weights_of(left, rules);
  return weights.count > 0 && std::ranges::equal(weights, weights_of(right, rules));
}

std::size_t match_at_start(std::string_view text, std::string_view sought, collation rules) {
  if (sought.empty()) return npos;
  if (rules.tells(collation::code_points)) return text.starts_with(sought) ? sought.size() : npos;
  std::size_t plain = 0;
  for (; plain < std::min(text.size(), sought.size()) && ((text[plain] | sought[plain]) & 0x80) == 0;
       ++plain) {
    if (!same_ascii(text[plain], sought[plain], rules)) return npos;
  }
  weight_reader found(text.substr(plain), rules);
  weight_reader wanted(sought.substr(plain), rules);
  while (const auto next = wanted.next()) {
    if (found.next() != next) return npos;
  }
  if (found.is_within_character() || found.rest.size() == text.size()) return npos;
  while (starts_with_mark(found.rest)) {
    if (rules.tells(collation::accents)) return npos;
    take_character(found.rest);
  }
  return text.size() - found.rest.size();
}

std::string_view take_letter(std::string_view& text, collation rules) {
  const std::string_view before = text;
  take_character(text);
  while (starts_with_mark(text) && !rules.tells(collation::code_points)) take_character(text);
  return before.substr(0, before.size() - text.size());
}

}  // namespace sixty::values
