#pragma once

#include <optional>
#include <string>

#include "actors/lib/values/utf8.hpp"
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
    const char* at = text.data();
    const char* const end = at + text.size();
    // The bases so far are those bytes from here, since it moves on by what a wide base has over one byte.
    const char* origin = to;
    while (true) {
      const auto left = static_cast<std::size_t>(end - at);
      const std::size_t plain = std::countr_zero(Blocks::translate(at, table_.plain_ascii(), to));
      if (plain >= left) {
        to += left;
        break;
      }
      at += plain;
      to += plain;
      if (plain == vectors::block_size) continue;
      // A lone blank between words of another script is not worth going back to blocks for.
      do {
        const char32_t character = next_character(at, end);
        const weight_table::entry known = table_[character];
        if (known.detail == 0) [[likely]] {
          store(to, 0, known.base);
          to += known.size;
          origin += known.size - 1;
        } else {
          const auto [next, bases] = add_details(character, known, to, to - origin, text.size());
          to = next;
          origin = to - bases;
        }
      } while (at < end && is_high(static_cast<char>(at[0] | at[1])));
    }
    *to = static_cast<char>(table_.padding());
    to += table_.padding() != 0 ? 1 : 0;
    return has_levels_ ? finish_levels(to) : to;
  }

 private:
  /// A byte for each base, nearly all of which are `no_difference`, as all are between two keys.
  struct sparse_level {
    byte_buffer bytes;
    std::size_t used = 0;
  };

  /// Gives the new `to` and `bases`.
  std::pair<char*, std::size_t> add_details(char32_t character, weight_table::entry known, char* to,
                                            std::size_t bases, std::size_t text_size);
  void add_tie_breaker(char32_t character, std::size_t bases);
  char* finish_levels(char* to);

  const weight_table& table_;
  bool has_levels_ = false;
  sparse_level accents_;
  sparse_level forms_;
  std::size_t accent_count_ = 0;
  byte_buffer tie_breakers_;
  std::size_t last_tie_ = 0;
};

/// Less than 0, 0 or more, as the keys of two texts with no trailing blanks compare. Nothing if it takes the keys to tell.
template <class Blocks>
std::optional<int> compare_by_bases(std::string_view left, std::string_view right, const weight_table& table) {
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
    const auto has_one_base = [&](weight_table::entry known) {
      return known.detail == 0 || table.details(known).count == 1 ||
             (table.details(known).count == 2 && table.details(known).all[1].what != sort_weight::kind::base);
    };
    if (!has_one_base(one) || !has_one_base(other)) return std::nullopt;
    differ_in_detail = true;
  }
}

}  // namespace sixty::values
