#include "actors/lib/values/text_hash.hpp"

#include <xxhash.h>

#include <vector>

#include "actors/lib/values/text_measures.hpp"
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

  /// These are listed after the others.
  static constexpr char32_t wide_forms = 0xFF00;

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
      made.reserve(first_unlisted + 0x10000 - wide_forms);
      for (char32_t c = 0; c < first_unlisted; ++c) made.push_back(key_of(c));
      for (char32_t c = wide_forms; c <= 0xFFFF; ++c) made.push_back(key_of(c));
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
  bool has_halves = false;
  while (at < end) {
    const std::size_t plain =
        std::min<std::size_t>(std::countr_zero(Blocks::translate(at, ascii, to)), end - at);
    at += plain;
    to += plain;
    if (at == end || plain == vectors::block_size) continue;
    visit_characters<Blocks>(at, end, [&, listed = letter_keys::listed()](char32_t next) {
      letter_keys::key own;
      if (next < letter_keys::first_unlisted) {
        own = listed[next];
      } else if (next < letter_keys::first_uncertain || (next >= 0xAC00 && next < 0xD800)) {
        own = {{static_cast<char>(0xE0 | next >> 12), static_cast<char>(0x80 | (next >> 6 & 0x3F)),
                static_cast<char>(0x80 | (next & 0x3F))},
               3};
      } else if (next >= letter_keys::wide_forms && next <= 0xFFFF) {
        own = listed[letter_keys::first_unlisted + next - letter_keys::wide_forms];
      } else {
        has_halves |= next >= 0xD800 && next <= 0xDFFF;
        own = rare_key(next);
      }
      store(to, 0, own);
      to += own.size;
    });
  }
  // Two halves that meet are joined.
  return has_halves ? hash_slowly(text) : XXH3_64bits(key, to - key);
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
      hashes[row] =
          hash_text<Blocks>(text, ascii, room > short_key.size() ? long_key.data() : short_key.data());
    }
  });
}

}  // namespace sixty::values
