#include "actors/lib/functions/soundex.hpp"

#include <utility>

#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::functions {
namespace {

constexpr char silent = '0';

/// One for each letter of Latin-1, among which the accented count as vowels. 0 for any other character.
char code_of(char32_t character) {
  constexpr std::string_view codes = "01230120022455012623010202";
  if (character >= 0xC0 && character <= 0xFF) return character == U'×' || character == U'÷' ? '\0' : silent;
  const char letter = character < 0x80 ? ascii_lower(static_cast<char>(character)) : '\0';
  return is_ascii_letter(letter) ? codes[letter - 'a'] : '\0';
}

struct sound {
  std::string letter;
  std::string digits;
};

sound sound_of(std::string_view text, bool merges_with_first) {
  const char32_t first = text.empty() ? 0 : take_character(text);
  if (code_of(first) == 0) return {"0", "000"};
  sound made;
  append_character(made.letter, first);
  made.letter = to_upper(made.letter);
  char last = merges_with_first ? code_of(first) : silent;
  while (!text.empty() && made.digits.size() < 3) {
    const char32_t next = take_character(text);
    const char code = code_of(next);
    if (code == 0) break;
    // Only in upper case do these two not part equal codes.
    if (next == 'H' || next == 'W') continue;
    if (std::exchange(last, code) != code && code != silent) made.digits += code;
  }
  made.digits.resize(3, silent);
  return made;
}

}  // namespace

std::string soundex(std::string_view text) {
  const sound made = sound_of(text, true);
  return made.letter + made.digits;
}

int sounds_alike(std::string_view left, std::string_view right) {
  const sound first = sound_of(left, false);
  const sound second = sound_of(right, false);
  // One for the same letter, and one for each of the first's digits that the second has, in a row if
  // possible.
  int alike = first.letter == second.letter ? 1 : 0;
  const auto second_has = [&](std::size_t at, std::size_t size) {
    return second.digits.find(first.digits.substr(at, size)) != std::string::npos;
  };
  if (second_has(0, 3)) return alike + 3;
  if (second_has(0, 2) || second_has(1, 2)) return alike + 2;
  for (std::size_t at = 0; at < first.digits.size(); ++at) alike += second_has(at, 1) ? 1 : 0;
  return alike;
}

}  // namespace sixty::functions
