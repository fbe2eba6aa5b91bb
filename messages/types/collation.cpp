#include "messages/types/collation.hpp"

#include "messages/base/words.hpp"

namespace sixty {

std::optional<collation> find_collation(std::string_view name) {
  const std::string upper = ascii_upper(name);
  for (const std::string_view family :
       {"SQL_LATIN1_GENERAL_CP1_", "LATIN1_GENERAL_100_", "LATIN1_GENERAL_"}) {
    if (!upper.starts_with(family)) continue;
    auto flags = split(std::string_view(upper).substr(family.size()), '_');
    const auto take_last = [&](std::string_view flag, std::uint8_t meaning) -> std::uint8_t {
      if (!family.ends_with("100_") || flags.size() < 2 || flags.back() != flag) return 0;
      flags.pop_back();
      return meaning;
    };
    std::uint8_t encoding = take_last("UTF8", collation::utf8);
    encoding |= take_last("SC", collation::whole_pairs);
    if (flags.size() == 1 && (flags[0] == "BIN" || flags[0] == "BIN2")) {
      return collation{static_cast<std::uint8_t>(collation::code_points | encoding)};
    }
    if (flags.size() < 2 || (flags[0] != "CI" && flags[0] != "CS") ||
        (flags[1] != "AI" && flags[1] != "AS")) {
      break;
    }
    collation rules = collation{0}.for_text(!family.starts_with("SQL"));
    rules.counts |= encoding;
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
  const std::string encoding = std::string(rules.tells(collation::whole_pairs) ? "_SC" : "") +
                               (rules.tells(collation::utf8) ? "_UTF8" : "");
  if (rules.tells(collation::code_points)) return "Latin1_General_100_BIN2" + encoding;
  return std::string(rules.tells(collation::word_sort) ? "Latin1_General_100" : "SQL_Latin1_General_CP1") +
         (rules.tells(collation::letter_case) ? "_CS" : "_CI") +
         (rules.tells(collation::accents) ? "_AS" : "_AI") + (rules.tells(collation::kana) ? "_KS" : "") +
         (rules.tells(collation::width) ? "_WS" : "") + encoding;
}

}  // namespace sixty
