#include "messages/values/collation.hpp"

#include <algorithm>
#include <array>

#include "messages/base/words.hpp"
#include "messages/values/unicode.hpp"

namespace sixty {
namespace {

/// A character as lower-case base letters and combining marks.
struct letter {
  char32_t character;
  std::array<char32_t, 3> parts;
  bool upper;
};

// Fixed here rather than asked of ICU, whose answers change between versions.
constexpr letter letters[] = {
#include "messages/values/letters.inc"
};

constexpr char32_t first_mark = 0x300;
constexpr char32_t last_mark = 0x36F;
constexpr char no_difference = 1;
constexpr char kana_difference = 0x78;
constexpr char width_difference = 0x79;

/// The blank weighs least, so that dropping trailing blanks orders texts as padding them would.
constexpr auto ascii_weights = [] {
  std::array<char, 128> weights{};
  char next = 1;
  weights[' '] = next++;
  for (int c = 0; c < 128; ++c) {
    const auto character = static_cast<char>(c);
    if (c != ' ' && !is_digit(character) && !is_ascii_letter(character)) weights[c] = next++;
  }
  for (int c = '0'; c <= '9'; ++c) weights[c] = next++;
  for (int c = 'a'; c <= 'z'; ++c) weights[c] = weights[c - 32] = next++;
  return weights;
}();

/// Gathers a key's three levels: base letters, then accents, then case.
class key_builder {
 public:
  key_builder(std::string& key, collation rules) : key_(key), rules_(rules) {}

  void add(char32_t character) {
    const bool wide = character >= 0xFF01 && character <= 0xFF5E;
    const bool katakana = character >= 0x30A1 && character <= 0x30F6;
    character -= wide ? 0xFEE0 : katakana ? 0x60 : 0;
    const auto* known = std::ranges::lower_bound(letters, character, {}, &letter::character);
    if (known != std::end(letters) && known->character == character) {
      for (const char32_t part : known->parts) {
        if (part != 0) add_part(part, known->upper);
      }
    } else {
      add_part(character, character >= 'A' && character <= 'Z');
    }
    if (katakana && rules_.tells(collation::kana)) accents_ += kana_difference;
    if (wide && rules_.tells(collation::width)) accents_ += width_difference;
  }

  void finish() {
    if (const auto level = trim_end(accents_, no_difference); !level.empty()) key_.append(1, 0).append(level);
    if (const auto level = trim_end(cases_, no_difference); !level.empty()) key_.append(2, 0).append(level);
  }

 private:
  void add_part(char32_t part, bool upper) {
    if (part >= first_mark && part <= last_mark) {
      if (rules_.tells(collation::accents)) accents_ += static_cast<char>(part - first_mark + 2);
      return;
    }
    if (part < ascii_weights.size()) {
      key_ += ascii_weights[part];
    } else {
      append_character(key_, part);
    }
    accents_ += no_difference;
    if (rules_.tells(collation::letter_case)) cases_ += upper ? '\2' : no_difference;
  }

  std::string& key_;
  collation rules_;
  std::string accents_;
  std::string cases_;
};

}  // namespace

std::optional<collation> find_collation(std::string_view name) {
  const std::string upper = ascii_upper(name);
  for (const std::string_view family :
       {"SQL_LATIN1_GENERAL_CP1_", "LATIN1_GENERAL_100_", "LATIN1_GENERAL_"}) {
    if (!upper.starts_with(family)) continue;
    const auto flags = split(std::string_view(upper).substr(family.size()), '_');
    if (flags.size() == 1 && (flags[0] == "BIN" || flags[0] == "BIN2")) {
      return collation{collation::code_points};
    }
    if (flags.size() < 2 || (flags[0] != "CI" && flags[0] != "CS") ||
        (flags[1] != "AI" && flags[1] != "AS")) {
      break;
    }
    collation rules{0};
    for (const auto flag : flags) {
      if (flag == "CS") {
        rules.counts |= collation::letter_case;
      } else if (flag == "AS") {
        rules.counts |= collation::accents;
      } else if (flag == "KS") {
        rules.counts |= collation::kana;
      } else if (flag == "WS") {
        rules.counts |= collation::width;
      } else if (flag != "CI" && flag != "AI") {
        return std::nullopt;
      }
    }
    return rules;
  }
  return std::nullopt;
}

std::string name_of(collation rules) {
  if (rules.tells(collation::code_points)) return "Latin1_General_100_BIN2";
  return std::string("Latin1_General_100") + (rules.tells(collation::letter_case) ? "_CS" : "_CI") +
         (rules.tells(collation::accents) ? "_AS" : "_AI") + (rules.tells(collation::kana) ? "_KS" : "") +
         (rules.tells(collation::width) ? "_WS" : "");
}

void append_comparison_key(std::string& key, std::string_view text, collation rules) {
  text = trim_end(text);
  if (rules.tells(collation::code_points)) {
    key.append(text).append(" ");  // The blank stands for padding, which sorts after a tab or line break.
  } else if (!rules.tells(collation::letter_case) && is_ascii(text)) {
    const std::size_t start = key.size();
    key.resize(start + text.size());
    std::ranges::transform(text, key.data() + start, [](unsigned char c) { return ascii_weights[c]; });
  } else {
    key_builder builder(key, rules);
    while (!text.empty()) builder.add(take_character(text));
    builder.finish();
  }
}

bool same_character(char32_t left, char32_t right, collation rules) {
  if (left == right || rules.tells(collation::code_points)) return left == right;
  if ((left | right) < ascii_weights.size()) {
    return !rules.tells(collation::letter_case) && ascii_weights[left] == ascii_weights[right];
  }
  std::array<std::string, 2> keys;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    key_builder builder(keys[i], rules);
    builder.add(i == 0 ? left : right);
    builder.finish();
  }
  return keys[0] == keys[1];
}

std::string name_key(std::string_view name) {
  std::string key;
  append_comparison_key(key, name, collation{});
  return key;
}

bool same_name(std::string_view left, std::string_view right) { return name_key(left) == name_key(right); }

std::optional<std::string> ascii_with_key(std::string_view key) {
  std::string text;
  for (const char weight : key) {
    const auto* found = std::ranges::find(ascii_weights, weight);
    if (found == ascii_weights.end()) return std::nullopt;
    text += static_cast<char>(found - ascii_weights.begin());
  }
  return text;
}

}  // namespace sixty
