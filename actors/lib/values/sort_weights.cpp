#include "actors/lib/values/sort_weights.hpp"

#include <algorithm>
#include <string_view>

#include "messages/types/letters.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::values {
namespace {

using namespace std::string_view_literals;
using kind = sort_weight::kind;

/// These stand in an order for all the signs, and all the letters, that it does not list.
constexpr char32_t other_signs = 0xFFFE;
constexpr char32_t other_letters = 0xFFFF;
constexpr char32_t overlay_mark = 0x335;
constexpr std::uint8_t least_accent = 2;

struct sort_order {
  std::u32string_view bases;
  /// The marks that come first.
  std::u32string_view accents;
  std::array<std::uint8_t, 128> ascii{};

  constexpr sort_order(std::u32string_view bases_in_order, std::u32string_view accents_in_order)
      : bases(bases_in_order), accents(accents_in_order) {
    for (char32_t c = 0; c < ascii.size(); ++c) ascii[c] = search(c >= 'A' && c <= 'Z' ? c + 32 : c);
  }

  /// 0 if it is not listed.
  constexpr std::uint8_t search(char32_t base) const {
    return static_cast<std::uint8_t>(bases.find(base) + 1);
  }
  std::uint8_t rank_of(char32_t base) const { return base < ascii.size() ? ascii[base] : search(base); }
};

constexpr sort_order word_sort(
    U" \u00A0\t\n\v\f\r!\"#$%&()*,./:;?@[\\]^_`{|}~¡¦¨¯´¸¿˜‘’‚“”„‹›+<=>±«»×÷¢£¤¥§©¬®°µ¶·†‡•…‰\uFFFE€"
    U"0¼½¾123456789abcdefghijklmnopqrst™uvwxyz\uFFFF"sv,
    U"\u0301\u0300\u0307\u0302\u0308\u030C\u0306\u0304\u0303\u030A\u0328\u0327\u030B"sv);

// The code page's signs, among which SQL Server counts Š, Œ, Ž and Ÿ, keep their own order.
constexpr sort_order string_sort(
    U"\0\1\2\3\4\5\6\7\10\11\12\13\14\15\16\17\20\21\22\23\24\25\26\27\30\31\32\33\34\35\36\37"
    U" !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~\x7F€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8DŽ\x8F\x90‘’“”•–—˜™š›œ\x9DžŸ"
    U"\u00A0¡¢£¤¥¦§¨©ª«¬\u00AD®¯°±²³´µ¶·¸¹º»¼½¾¿×÷\uFFFE0123456789abcdefghijklmnopqrstuvwxyzðþ\uFFFF"sv,
    U"\u0300\u0301\u0302\u0303\u0308\u030A\u0327\u0338"sv);

/// Characters that Windows weighs as others, in order of code point.
struct look_alike {
  char32_t character;
  std::u32string_view bases;
  bool has_accent = false;
};

constexpr std::array<look_alike, 16> look_alikes{{
    {U'ª', U"a", true},
    {U'²', U"2"},
    {U'³', U"3"},
    {U'¹', U"1"},
    {U'º', U"o", true},
    {U'ĳ', U"ij"},
    {U'ƒ', U"f", true},
    {U'ǉ', U"lj"},
    {U'ǌ', U"nj"},
    {U'ǳ', U"dz"},
    {U'ˆ', U"^", true},
    {U'ﬀ', U"ff"},
    {U'ﬁ', U"fi"},
    {U'ﬂ', U"fl"},
    {U'ﬃ', U"ffi"},
    {U'ﬄ', U"ffl"},
}};

constexpr bool is_between(char32_t character, char32_t first, char32_t last) {
  return character >= first && character <= last;
}

/// Controls, apostrophes, hyphens, dashes, and what only steers how text is shown.
bool only_breaks_ties(char32_t c) {
  if (c < 0x80) return word_sort.ascii[c] == 0;
  return c < 0xA0 || c == 0xAD || is_between(c, 0x200B, 0x2015) || is_between(c, 0x202A, 0x202E) ||
         is_between(c, 0x2060, 0x206F) || is_between(c, 0xFE00, 0xFE0F) || c == 0xFEFF;
}

bool is_other_sign(char32_t c) {
  return is_between(c, 0x2B0, 0x2FF) || is_between(c, 0x2000, 0x2BFF) || is_between(c, 0x3000, 0x3020);
}

class weigher {
 public:
  weigher(const letter_parts& letter, collation rules)
      : rules_(rules), order_(rules.tells(collation::word_sort) ? word_sort : string_sort) {
    // Lower case comes first in the word sort, and upper case in the string sort.
    const bool is_later_case = letter.is_upper == rules.tells(collation::word_sort);
    if (letter.is_wide && rules.tells(collation::width)) form_ |= 1;
    if (is_later_case && rules.tells(collation::letter_case)) form_ |= 2;
    if (letter.is_katakana && rules.tells(collation::kana)) form_ |= 4;
  }

  void add_base(char32_t base) {
    // No order lists anything between these, and the search for a rank is slow.
    const bool may_be_listed = base < 0x2DD || is_between(base, 0x2013, 0x2122);
    if (const std::uint8_t rank = may_be_listed ? order_.rank_of(base) : 0)
      return add({kind::base, rank, form_});
    const std::uint8_t rank =
        is_other_sign(base) ? order_.search(other_signs) : static_cast<std::uint8_t>(order_.bases.size());
    add({kind::base, rank, form_, base});
  }

  void add_accent(std::uint8_t rank) {
    if (rules_.tells(collation::accents)) add({kind::accent, rank});
  }

  void add_part(char32_t part) {
    if (!is_mark(part)) return add_base(part);
    const std::size_t listed = order_.accents.find(part);
    const std::size_t place =
        listed < order_.accents.size() ? listed : order_.accents.size() + part - first_mark;
    add_accent(static_cast<std::uint8_t>(least_accent + 1 + place));
  }

  void add_tie_breaker(char32_t character) { add({.what = kind::tie_breaker, .character = character}); }

  character_weights made;

 private:
  void add(sort_weight next) { made.all.at(made.count++) = next; }

  collation rules_;
  const sort_order& order_;
  std::uint8_t form_ = 0;
};

/// As æ and ß are.
bool is_ligature(const letter_parts& letter) {
  return letter.parts[2] == overlay_mark && !is_mark(letter.parts[1]);
}

character_weights word_sort_weights(char32_t character, const letter_parts& letter, collation rules) {
  weigher weights(letter, rules);
  const char32_t first = letter.parts[0];
  if (only_breaks_ties(first)) {
    weights.add_tie_breaker(rules.tells(collation::width) ? character : first);
    return weights.made;
  }
  if (const auto* alike =
          first < 0x80 ? look_alikes.end() : std::ranges::find(look_alikes, first, &look_alike::character);
      alike != look_alikes.end()) {
    for (const char32_t base : alike->bases) weights.add_base(base);
    if (alike->has_accent) weights.add_accent(least_accent);
    weights.add_tie_breaker(first);
    return weights.made;
  }
  weights.add_part(first);
  if (letter.parts[1] != 0) weights.add_part(letter.parts[1]);
  if (letter.parts[2] != 0 && !is_ligature(letter)) weights.add_part(letter.parts[2]);
  return weights.made;
}

character_weights string_sort_weights(char32_t character, letter_parts letter, collation rules) {
  if (character == U'Ð' || character == U'ð') {
    letter.parts = {U'ð'};
  } else if (character == U'Þ' || character == U'þ') {
    letter.parts = {U'þ'};
  } else if (character > 0xFF && is_in_code_page(character)) {
    letter = {{character}};
  }
  weigher weights(letter, rules);
  weights.add_part(letter.parts[0]);
  if (is_ligature(letter)) weights.add_accent(least_accent);
  if (letter.parts[1] != 0) weights.add_part(letter.parts[1]);
  if (is_ligature(letter)) {
    weights.add_accent(least_accent);
  } else if (letter.parts[2] != 0) {
    weights.add_part(letter.parts[2]);
  }
  return weights.made;
}

}  // namespace

character_weights weights_of(char32_t character, collation rules) {
  return rules.tells(collation::word_sort) ? word_sort_weights(character, parts_of(character), rules)
                                           : string_sort_weights(character, parts_of(character), rules);
}

const std::array<std::uint8_t, 128>& ascii_ranks(collation rules) {
  return rules.tells(collation::word_sort) ? word_sort.ascii : string_sort.ascii;
}

std::uint8_t string_sort_number(const sort_weight& base) {
  constexpr std::uint8_t unlisted_rank = string_sort.search(other_signs);
  return base.rank - (base.rank > unlisted_rank ? 2 : 1);
}

std::uint8_t string_sort_number(const sort_weight& base, const sort_weight& accent) {
  const std::size_t place = accent.rank - least_accent;
  if (place == 0 || place > string_sort.accents.size() || base.rank == 0) return place + 1;
  // It counts only the accents that the code page has on that letter.
  std::u32string_view marks = U"\u0300\u0301\u0302\u0308";
  const char32_t letter = string_sort.bases[base.rank - 1];
  if (letter == 'a') marks = U"\u0300\u0301\u0302\u0303\u0308\u030A";
  if (letter == 'c') marks = U"\u0327";
  if (letter == 'n') marks = U"\u0303";
  if (letter == 'o') marks = U"\u0300\u0301\u0302\u0303\u0308\u0338";
  if (letter == 'y') marks = U"\u0301\u0308";
  const std::size_t number = marks.find(string_sort.accents[place - 1]);
  if (number == std::u32string_view::npos) return accent.rank + marks.size();
  return number + (letter == 'a' || letter == 'e' ? 2 : 1);
}

static_assert(word_sort.bases.back() == other_letters && string_sort.bases.back() == other_letters);

}  // namespace sixty::values
