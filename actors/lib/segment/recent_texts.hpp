#pragma once

#include <array>

#include "actors/lib/segment/dictionary.hpp"
#include "messages/base/bytes.hpp"

namespace sixty::parquet {

/// Remembers the codes that a dictionary gave to short texts. A dictionary hashes and compares a text in a
/// way that depends on its length, and in a column of a few words the processor often guesses that wrongly.
class recent_texts {
 public:
  static constexpr std::size_t longest = 24;

  /// Like `dictionary::encode`. `longest` bytes have to be readable at the text's start.
  bool encode(std::string_view text, dictionary<std::string_view>& known, std::uint32_t& code) {
    if (text.size() > longest) return known.encode(text, code);
    const auto word = [&, mask = &masks[longest - text.size()]](std::size_t index) {
      return load<std::uint64_t>(text.data(), index) & load<std::uint64_t>(mask, index);
    };
    const std::array words{word(0), word(1), word(2)};
    const std::uint64_t mixed = words[0] + std::rotl(words[1], 21) + std::rotl(words[2], 42);
    entry& found = entries_[(mixed ^ mixed >> 32) * 0x9E3779B97F4A7C15ULL >> 54];
    if (((found.words[0] ^ words[0]) | (found.words[1] ^ words[1]) | (found.words[2] ^ words[2]) |
         (found.size ^ text.size())) == 0) {
      known.count_repeat();
      code = found.code;
      return true;
    }
    if (!known.encode(text, code)) return false;
    found = {words, static_cast<std::uint32_t>(text.size()), code};
    return true;
  }

 private:
  struct entry {
    std::array<std::uint64_t, 3> words{};
    std::uint32_t size = longest + 1;
    std::uint32_t code = 0;
  };

  static constexpr auto masks = [] {
    std::array<std::uint8_t, 2 * longest> made{};
    std::fill_n(made.begin(), longest, 0xFF);
    return made;
  }();

  std::array<entry, 1024> entries_;
};

}  // namespace sixty::parquet
