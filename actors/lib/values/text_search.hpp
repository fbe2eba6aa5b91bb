#pragma once

#include <memory>
#include <string>

#include "actors/lib/values/utf8.hpp"
#include "actors/lib/values/weight_table.hpp"

namespace sixty::values {

/// What `match_at_start` gives.
std::size_t match_at_start(std::string_view text, std::string_view sought, const weight_table& table);

/// The end of the letter at `at`, as `take_letter` has it.
inline const char* after_letter(const char* at, const char* end, const weight_table& table) {
  next_character(at, end);
  while (is_at_mark(at, end) && !table.is_binary()) at += 2;
  return at;
}

/// A text to look for in others, under a collation. Those others have to have slack.
class sought_text {
 public:
  /// Every way in which a match can start and end.
  struct outline {
    vectors::byte_sieve sieve;
    /// As in the sieve, for the first bytes, but told apart exactly.
    std::array<std::array<std::uint8_t, 256>, 3> first_bytes{};
    std::array<std::uint8_t, 256> may_end_with{};

    bool may_start_at(const char* at) const {
      const auto groups = [&](std::size_t i) { return first_bytes[i][static_cast<std::uint8_t>(at[i])]; };
      return (groups(0) & groups(1) & groups(2)) != 0;
    }
  };
  struct match {
    /// Null if there is none.
    const char* start = nullptr;
    const char* end = nullptr;
  };

  sought_text(std::string_view text, const weight_table& table);

  std::string_view text() const { return text_; }
  /// Takes some tens of microseconds, to make each search many times faster.
  void prepare();
  /// Null until it is prepared, and for a text with surrogates.
  const outline* known_outline() const { return outline_.get(); }

  /// The end of a match that starts at `at`, or null.
  template <class Blocks>
  const char* end_of_match(const char* at, const char* end) const {
    const auto left = static_cast<std::size_t>(end - at);
    if (is_short_) {
      const std::size_t same = std::countr_zero(Blocks::differing(at, case_bits_.data(), folded_.data()));
      const std::size_t size = text_.size();
      if (std::min(same, left) >= size) {
        if (!is_at_mark(at + size, end)) return at + size;
      } else if (same >= left || !is_high(static_cast<char>(at[same] | folded_[same]))) {
        return nullptr;
      }
    }
    const std::size_t size = match_at_start({at, left}, text_, *table_);
    return size == std::string_view::npos ? nullptr : at + size;
  }

  /// A quick test that finds most of the texts that do not equal this one, which has no trailing blanks.
  template <class Blocks>
  bool plainly_differs_from(std::string_view other) const {
    const std::size_t same =
        std::countr_zero(Blocks::differing(other.data(), case_bits_.data(), folded_.data()) | 1U << 31);
    const bool is_within = same < std::min({other.size(), text_.size(), vectors::block_size - 1});
    return is_within & !is_high(static_cast<char>(other.data()[same] |
                                                  folded_[same]));  // NOLINT(*-bool-conversion): no branch.
  }

  /// The first match that starts with a letter, taking letters from `from`.
  template <class Blocks>
  match find(const char* from, const char* end) const {
    if (!outline_) return find_unprepared<Blocks>(from, end);
    for (const char* block = from; block < end; block += vectors::block_size) {
      std::uint32_t possible =
          Blocks::template sift<false>(block, outline_->sieve) & vectors::first_bits(end - block);
      for (; possible != 0; possible &= possible - 1) {
        const char* const at = block + std::countr_zero(possible);
        if (is_high(*at) && !starts_letter(at, from, end)) continue;
        if (const char* after = end_of_match<Blocks>(at, end)) return {at, after};
      }
    }
    return {};
  }

 private:
  template <class Blocks>
  match find_unprepared(const char* from, const char* end) const {
    if (text_.empty()) return {};
    const char* second = text_.data();
    const weight_table::entry wanted = (*table_)[next_character(second, second + text_.size())];
    for (const char* block = from; block < end; block += vectors::block_size) {
      std::uint32_t possible = ~Blocks::between(block, 0x80, 0xBF) & vectors::first_bits(end - block);
      if (is_short_ && !is_high(folded_[0])) {
        possible &= Blocks::high(block) | Blocks::equal(block, folded_[0]) |
                    Blocks::equal(block, static_cast<char>(folded_[0] ^ case_bits_[0]));
      }
      for (; possible != 0; possible &= possible - 1) {
        const char* const at = block + std::countr_zero(possible);
        const char* next = at;
        const weight_table::entry found = (*table_)[next_character(next, end)];
        if (found.base != wanted.base && found.size != 0 && wanted.size != 0) continue;
        if (at != from && !table_->is_binary() && is_at_mark(at, end)) continue;
        if (const char* after = end_of_match<Blocks>(at, end)) return {at, after};
      }
    }
    return {};
  }

  bool starts_letter(const char* at, const char* from, const char* end) const {
    return outline_->may_start_at(at) && (at == from || table_->is_binary() || !is_at_mark(at, end));
  }

  std::string text_;
  const weight_table* table_;
  /// It fits a block, and has no marks.
  bool is_short_ = false;
  /// Its first block, with `case_bits_` set.
  std::array<char, vectors::block_size> folded_{};
  std::array<char, vectors::block_size> case_bits_{};
  std::shared_ptr<const outline> outline_;
};

}  // namespace sixty::values
