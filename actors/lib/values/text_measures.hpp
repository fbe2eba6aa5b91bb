#pragma once

#include "actors/lib/values/utf8.hpp"
#include "actors/lib/vectors/byte_blocks.hpp"

// Lengths of texts that have slack, a block at a time.
namespace sixty::values {

template <class Blocks>
bool has_pairs(std::string_view text) {
  return vectors::first_where(text, [](const char* at) { return Blocks::between(at, 0xF0, 0xFF); }) <
         text.size();
}

/// A bit for each byte that starts a character.
template <class Blocks>
std::uint32_t character_starts(const char* at) {
  return ~Blocks::between(at, 0x80, 0xBF);
}

/// Calls `visit` with one or more characters from `at`, and moves past them. Where ASCII is mixed with much
/// else, it takes a block's worth, with no branch on a character's size.
template <class Blocks, class Visitor>
void visit_characters(const char*& at, const char* end, Visitor visit) {
  constexpr int fewest_high_bytes = 6;
  const auto left = static_cast<std::size_t>(end - at);
  const std::uint32_t high = Blocks::high(at) & vectors::first_bits(left);
  if (std::popcount(high) >= fewest_high_bytes) {
    std::uint32_t starts = character_starts<Blocks>(at);
    const std::size_t size = left <= vectors::block_size ? left : std::bit_width(starts | 1) - 1;
    const std::uint32_t within = vectors::first_bits(size);
    const std::uint64_t leads = high & starts & within;
    const std::uint64_t long_leads = Blocks::between(at, 0xE0, 0xFF) & within;
    const bool is_sound = (leads << 1 | long_leads << 2) == (~starts & within);
    if (size > 0 && is_sound) {
      for (starts &= within; starts != 0; starts &= starts - 1)
        visit(short_character(at + std::countr_zero(starts)));
      at += size;
      return;
    }
  }
  visit(next_character(at, end));
}

/// What `text_length` gives.
template <class Blocks>
std::size_t length_of(std::string_view text) {
  std::size_t length = 0;
  std::uint32_t pairs = 0;
  std::size_t at = 0;
  do {
    const std::uint32_t within = vectors::first_bits(text.size() - at);
    length += std::popcount(character_starts<Blocks>(text.data() + at) & within);
    pairs |= Blocks::between(text.data() + at, 0xF0, 0xFF) & within;
    at += vectors::block_size;
  } while (at < text.size());
  return pairs == 0 ? length : text_length(text);
}

/// The bytes of the first `count` characters, or of all that there are. npos if a surrogate is among them.
template <class Blocks>
std::size_t bytes_of_first(std::string_view text, std::size_t count) {
  for (std::size_t at = 0;; at += vectors::block_size) {
    const char* const block = text.data() + at;
    const std::size_t left = text.size() - at;
    if (const std::size_t size = std::min(count, left);
        size <= vectors::block_size && (Blocks::high(block) & vectors::first_bits(size)) == 0) {
      return at + size;
    }
    const std::uint32_t within = vectors::first_bits(left);
    if ((Blocks::between(block, 0xF0, 0xFF) & within) != 0) return std::string_view::npos;
    const std::uint32_t starts = character_starts<Blocks>(block) & within;
    const std::size_t here = std::popcount(starts);
    if (count < here) return at + Blocks::place_of_bit(starts, count);
    if (left <= vectors::block_size) return text.size();
    count -= here;
    // What is left of the last character would pass for no characters of ASCII.
    if (count == 0)
      return at + vectors::block_size +
             vectors::first_where(text.substr(at + vectors::block_size), character_starts<Blocks>);
  }
}

}  // namespace sixty::values
