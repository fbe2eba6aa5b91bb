#include "actors/lib/values/text_hash.hpp"

#include <xxhash.h>

#include <vector>

#include "actors/lib/values/utf8.hpp"
#include "actors/lib/vectors/byte_blocks.hpp"
#include "messages/types/letters.hpp"

namespace sixty::values {
namespace {

/// What `append_letter_key` makes of single characters.
class letter_keys {
 public:
  /// From here to `first_uncertain`, a character is its own key. So are the Hangul syllables.
  static constexpr char32_t first_unlisted = 0x3100;
  static constexpr char32_t first_uncertain = 0xA600;

  struct key {
    std::array<char, 7> bytes{};
    std::uint8_t size = 0;
  };

  static key key_of(char32_t character) {
    std::string spelled;
    append_character(spelled, character);
    // A blank counts unless it is last.
    std::string bytes;
    append_letter_key(bytes, spelled + '.', false);
    key made{.size = static_cast<std::uint8_t>(bytes.size() - 1)};
    bytes.copy(made.bytes.data(), made.size);
    return made;
  }

  static const vectors::ascii_map& ascii() {
    static const auto map = [] {
      vectors::ascii_map made{};
      for (char32_t c = 0; c < made.size(); ++c) made[c] = key_of(c).bytes[0];
      return made;
    }();
    return map;
  }

  [[gnu::noinline]] static const key* listed() {
    static const auto keys = [] {
      std::vector<key> made;
      for (char32_t c = 0; c < first_unlisted; ++c) made.push_back(key_of(c));
      return made;
    }();
    return keys.data();
  }
};

[[gnu::noinline]] letter_keys::key rare_key(char32_t character) { return letter_keys::key_of(character); }

[[gnu::noinline]] std::uint64_t hash_slowly(std::string_view text) {
  std::string key;
  append_letter_key(key, text, false);
  return XXH3_64bits(key.data(), key.size());
}

template <class Blocks>
std::uint64_t hash_text(std::string_view text, const vectors::ascii_map& ascii, char* key) {
  const char* at = text.data();
  const char* const end = at + text.size();
  char* to = key;
  while (true) {
    const std::size_t plain = std::countr_zero(Blocks::translate(at, ascii, to));
    if (plain >= static_cast<std::size_t>(end - at)) return XXH3_64bits(key, to + (end - at) - key);
    at += plain;
    to += plain;
    if (plain == vectors::block_size) continue;
    const letter_keys::key* const listed = letter_keys::listed();
    do {
      const char* const start = at;
      const char32_t next = next_character(at, end);
      if (next < letter_keys::first_unlisted) {
        store(to, 0, listed[next]);
        to += listed[next].size;
      } else if (next < letter_keys::first_uncertain || (next >= 0xAC00 && next < 0xD800)) {
        std::memcpy(to, start, 4);
        to += 3;
      } else if (next >= 0xD800 && next <= 0xDFFF) {
        return hash_slowly(text);  // Two halves may meet.
      } else {
        const letter_keys::key own = rare_key(next);
        store(to, 0, own);
        to += own.size;
      }
    } while (at < end && is_high(static_cast<char>(at[0] | at[1])));
  }
}

}  // namespace

void hash_texts(std::span<const std::string_view> texts, std::uint64_t* hashes) {
  vectors::with_blocks([=, &ascii = letter_keys::ascii()]<class Blocks>(Blocks) {
    constexpr std::size_t most_growth = 3;
    std::array<char, 2 * kibibyte> short_key;  // NOLINT(*-member-init): only what is set is read.
    byte_buffer long_key;
    for (std::size_t row = 0; row < texts.size(); ++row) {
      const std::string_view text = vectors::without_end_blanks<Blocks>(texts[row]);
      const std::size_t room = most_growth * text.size() + byte_buffer::slack;
      if (room > short_key.size()) long_key.resize(room);
      hashes[row] = hash_text<Blocks>(text, ascii, room > short_key.size() ? long_key.data() : short_key.data());
    }
  });
}

}  // namespace sixty::values
