#pragma once

#include <optional>
#include <string>

#include "actors/lib/values/text_measures.hpp"
#include "actors/lib/values/weight_table.hpp"

// Comparison keys, and comparisons that do without them. Every text here has to have slack.
namespace sixty::values {

/// A key has levels: base letters, accents, case, and then the tie breakers with their positions.
class key_writer {
 public:
  explicit key_writer(collation rules) : table_(weight_table::of(rules)) {}

  const weight_table& table() const { return table_; }
  /// No key of a text is longer.
  static constexpr std::size_t most_bytes(std::size_t text_size) { return 6 * text_size + 8; }

  /// Gives the key's end. `to` needs slack after `most_bytes`.
  template <class Blocks>
  char* write(std::string_view text, char* to) {
    text = vectors::without_end_blanks<Blocks>(text);
    const weight_table& table = table_;
    const char* at = text.data();
    const char* const end = at + text.size();
    // The bases so far are those bytes from here, since it moves on by what a wide base has over one byte.
    const char* origin = to;
    const auto add = [&](char32_t character) {
      const weight_table::entry known = table[character];
      const std::size_t bases = to - origin;
      if (known.detail != 0) [[unlikely]] {
        if (text.size() > longest_text_) make_room(text.size());
        has_levels_ = true;
        if (known.extra == 0 || bases - last_tie_ >= longest_step) {
          const auto [next, now] = add_details(character, known, to, bases);
          to = next;
          origin = to - now;
          return;
        }
        if (known.size == 0) return add_near_tie_breaker(known.extra, bases);
        add_accent(known.extra, bases + 1);
      }
      store(to, 0, known.base);
      to += known.size;
      origin += known.size - 1;
    };
    while (at < end) {
      const auto left = static_cast<std::size_t>(end - at);
      const std::size_t plain = std::countr_zero(Blocks::translate(at, table.plain_ascii(), to));
      if (plain >= left) {
        to += left;
        break;
      }
      at += plain;
      to += plain;
      if (plain < vectors::block_size) visit_characters<Blocks>(at, end, add);
    }
    *to = static_cast<char>(table.padding());
    to += table.padding() != 0 ? 1 : 0;
    return has_levels_ ? finish_levels(to) : to;
  }

 private:
  static constexpr char no_difference = 1;
  static constexpr std::size_t longest_step = 254;

  /// Accents and forms have a byte for each base. Past `used`, theirs are all `no_difference`.
  struct level {
    char* bytes = nullptr;
    std::size_t used = 0;
  };

  void make_room(std::size_t text_size);
  /// Gives the new `to` and `bases`.
  std::pair<char*, std::size_t> add_details(char32_t character, weight_table::entry known, char* to,
                                            std::size_t bases);
  void add_tie_breaker(char32_t character, std::size_t bases);

  void add_accent(std::uint8_t rank, std::size_t bases) {
    accents_.used = bases + ++accent_count_;
    accents_.bytes[accents_.used - 1] = static_cast<char>(rank);
  }
  /// Of its first byte.
  void add_near_tie_breaker(std::uint8_t byte, std::size_t bases) {
    char* const to = tie_breakers_.bytes + tie_breakers_.used;
    tie_breakers_.used += 2;
    store(to, 0, static_cast<std::uint16_t>((bases - std::exchange(last_tie_, bases) + 1) | byte << 8));
  }

  /// A level that is left out sorts before any that is there, because the weightier has the greater number.
  static char* finish_level(level& own, int number, char* to) {
    const std::size_t size = std::exchange(own.used, 0);
    if (size == 0) return to;
    char* const bytes = own.bytes;
    store(to, 0, static_cast<std::uint16_t>(number << 8));
    for (std::size_t at = 0; at < size; at += vectors::block_size) {
      std::memcpy(to + 2 + at, bytes + at, vectors::block_size);
      std::memset(bytes + at, no_difference, vectors::block_size);
    }
    return to + 2 + size;
  }
  char* finish_levels(char* to) {
    accent_count_ = last_tie_ = 0;
    has_levels_ = false;
    return finish_level(tie_breakers_, 1, finish_level(forms_, 2, finish_level(accents_, 3, to)));
  }

  const weight_table& table_;
  /// The levels lie in it, and have room for those of a text this long.
  byte_buffer room_;
  std::size_t longest_text_ = 0;
  bool has_levels_ = false;
  level accents_;
  level forms_;
  level tie_breakers_;
  std::size_t accent_count_ = 0;
  std::size_t last_tie_ = 0;
};

inline bool has_one_base(weight_table::entry known, const weight_table& table) {
  return known.detail == 0 || table.details(known).count == 1 ||
         (table.details(known).count == 2 && table.details(known).all[1].what != sort_weight::kind::base);
}

/// Less than 0, 0 or more, as the keys of two texts with no trailing blanks compare. Nothing if it takes the
/// keys to tell.
template <class Blocks>
std::optional<int> compare_by_bases(std::string_view left, std::string_view right,
                                    const weight_table& table) {
  const char* first = left.data();
  const char* second = right.data();
  const char* const first_end = first + left.size();
  const char* const second_end = second + right.size();
  bool differ_in_detail = false;
  while (true) {
    std::size_t same = vectors::common_start<Blocks>({first, first_end}, {second, second_end});
    while (same > 0 && first + same < first_end && continues_character(first[same])) --same;
    first += same;
    second += same;
    if (first == first_end && second == second_end) return differ_in_detail ? std::nullopt : std::optional(0);
    // With no padding, what follows the bases is nothing or a zero, and either is less than a base.
    const weight_table::entry ending{table.padding(), 1};
    const bool one_ended = first == first_end || second == second_end;
    const auto one = first == first_end ? ending : table[next_character(first, first_end)];
    const auto other = second == second_end ? ending : table[next_character(second, second_end)];
    if (one.size == 0 || other.size == 0) return std::nullopt;
    if (one.base != other.base) return __builtin_bswap32(one.base) < __builtin_bswap32(other.base) ? -1 : 1;
    if (one_ended) return std::nullopt;
    if (one.detail == other.detail) continue;
    if (!has_one_base(one, table) || !has_one_base(other, table)) return std::nullopt;
    differ_in_detail = true;
  }
}

}  // namespace sixty::values
