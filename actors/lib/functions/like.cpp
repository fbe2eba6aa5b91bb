#include "actors/lib/functions/like.hpp"

#include <algorithm>

#include "actors/lib/values/compare_text.hpp"
#include "actors/lib/values/text_measures.hpp"
#include "actors/lib/vectors/column.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::functions {
namespace {

using outline = values::sought_text::outline;
using vectors::block_size;

/// Each takes some hundreds of bytes.
constexpr std::size_t most_elements = 50'000;

/// Keeps the last pattern, which is nearly always the next row's too.
class like_kernel {
 public:
  explicit like_kernel(const signature& call)
      : rules_(call.arguments[0].rules),
        is_national_(std::ranges::any_of(call.arguments, &sql_type::is_national)) {}

  void operator()(std::span<const value> given, value& out) {
    const std::string_view escape = given.size() > 2 ? std::string_view(given[2].bytes) : "";
    if (!pattern_ || given[1].bytes != pattern_text_ || escape != escape_) {
      pattern_.emplace(given[1].bytes,
                       given.size() > 2 ? std::optional(escape_character(escape)) : std::nullopt, rules_,
                       is_national_);
      pattern_text_ = given[1].bytes;
      escape_ = escape;
    }
    out.exact = pattern_->matches(given[0].bytes) ? 1 : 0;
  }

 private:
  collation rules_;
  bool is_national_;
  std::string pattern_text_;
  std::string escape_;
  std::optional<like_pattern> pattern_;
};

/// Removes `wanted` if `text` starts with it.
bool accept(std::string_view& text, std::optional<char32_t> wanted) {
  std::string_view rest = text;
  if (rest.empty() || take_character(rest) != wanted) return false;
  text = rest;
  return true;
}

/// Removes a character, and gives it and its bytes.
std::pair<char32_t, std::string_view> take_spelled(std::string_view& text) {
  const char* after = text.data();
  const char32_t character = values::next_character(after, text.data() + text.size());
  const std::string_view spelled(text.data(), after);
  text.remove_prefix(spelled.size());
  return {character, spelled};
}

const char* end_of(std::string_view text) { return text.data() + text.size(); }

/// The first block from `at` in which the sieve finds something, and what it finds. While `is_ascii`, it uses
/// the quicker test.
template <class Blocks>
std::uint32_t sift_on(const char*& at, const char* end, const vectors::byte_sieve& sieve, bool& is_ascii) {
  constexpr std::size_t overlap = vectors::byte_sieve::length - 1;
  for (; is_ascii && at < end; at += block_size) {
    if ((Blocks::high(at) | Blocks::high(at + overlap)) != 0) break;
    if (const std::uint32_t found = Blocks::template sift<true>(at, sieve)) return found;
  }
  is_ascii = is_ascii && at >= end;
  for (; at < end; at += block_size) {
    if (const std::uint32_t found = Blocks::template sift<false>(at, sieve)) return found;
  }
  return 0;
}

/// The rows in which the sieve finds something. One search spans the texts that follow each other in memory.
template <class Blocks>
std::size_t sift_rows(std::span<const std::string_view> texts, const vectors::byte_sieve sieve,
                      std::uint32_t* rows) {
  constexpr std::uintptr_t widest_gap = 16;
  const auto address = [](const char* at) { return reinterpret_cast<std::uintptr_t>(at); };
  std::size_t count = 0;
  bool is_ascii = true;
  for (std::size_t row = 0, after = 0; row < texts.size(); row = after) {
    const char* end = end_of(texts[after++]);
    while (after < texts.size() && address(texts[after].data()) - address(end) <= widest_gap)
      end = end_of(texts[after++]);
    const char* at = texts[row].data();
    while (const std::uint32_t found = sift_on<Blocks>(at, end, sieve, is_ascii)) {
      at += std::countr_zero(found);
      if (at >= end) break;
      while (end_of(texts[row]) <= at) ++row;
      rows[count++] = row;
      at = end_of(texts[row]);
    }
  }
  return count;
}

template <class Test>
std::size_t rows_passing(std::span<const std::string_view> texts, std::uint32_t* rows, Test test) {
  std::size_t count = 0;
  for (std::size_t row = 0; row < texts.size(); ++row) {
    rows[count] = row;
    count += test(texts[row]) ? 1 : 0;
  }
  return count;
}

}  // namespace

/// A % never has to take more than up to the first match of the part that follows, unless that is the last.
template <class Blocks>
class like_pattern::matcher {
 public:
  explicit matcher(const like_pattern& pattern) : pattern_(pattern), parts_(pattern.parts_) {}

  bool matches(std::string_view text) {
    text = as_matched(text);
    return holds_with_some_blanks(text, [&](const char* end) {
      const char* const after = end_of_part(parts_[0], text.data(), end);
      return after != nullptr && rest_matches(1, after, end);
    });
  }

  std::size_t position_in(std::string_view text) {
    if (!parts_[0].empty() || parts_.size() == 1 || parts_[1].empty()) return matches(text) ? 1 : 0;
    text = as_matched(text);
    const char* const end = end_of(text);
    for (const char* at = text.data(); (at = find_part(parts_[1], at, end).start) != nullptr;
         at = next_letter(at, end)) {
      const bool holds = holds_with_some_blanks({at, end}, [&](const char* cut) {
        const char* const after = end_of_part(parts_[1], at, cut);
        return after != nullptr && rest_matches(2, after, cut);
      });
      if (holds) return values::length_of<Blocks>({text.data(), at}) + 1;
    }
    return 0;
  }

 private:
  using match = values::sought_text::match;

  const char* next_letter(const char* at, const char* end) const {
    return values::after_letter(at, end, *pattern_.table_);
  }

  std::string_view as_matched(std::string_view text) {
    return pattern_.splits_pairs_ && values::has_pairs<Blocks>(text) ? split_pairs(text) : text;
  }
  [[gnu::noinline]] std::string_view split_pairs(std::string_view text) {
    halves_.resize(0);
    halves_.append(in_halves(text));
    return halves_.view();
  }

  /// Tries the text's own end, and then those that leave out some trailing blanks, if they may be.
  template <class Test>
  bool holds_with_some_blanks(std::string_view text, Test holds_until) const {
    const char* end = end_of(text);
    const bool may_drop =
        !pattern_.counts_blanks_ && (parts_.size() == 1 || !parts_.back().empty()) && text.ends_with(' ');
    const char* next = may_drop ? end_of(vectors::without_end_blanks<Blocks>(text)) : end;
    const char* const stop = next + std::min<std::size_t>(end - next, pattern_.length_ + 1);
    for (; !holds_until(end); end = next++) {
      if (next == stop) return false;
    }
    return true;
  }

  /// Null unless it matches at `at`.
  const char* end_of_part(const part& wanted, const char* at, const char* end) const {
    for (const element& each : wanted) {
      if (at == end) return nullptr;
      at = each.literal ? each.literal->template end_of_match<Blocks>(at, end) : end_of_letter(each, at, end);
      if (at == nullptr) return nullptr;
    }
    return at;
  }

  const char* end_of_letter(const element& wanted, const char* at, const char* end) const {
    const char* after = at;
    const char32_t character = values::next_character(after, end);
    if (values::is_at_mark(after, end)) {
      after = next_letter(at, end);
    } else if (character < wanted.takes_character.size() && wanted.takes_character[character] != 0) {
      return wanted.takes_character[character] > 0 ? after : nullptr;
    }
    return (wanted.ranges.empty() ? wanted.negated : pattern_.takes(wanted, {at, after})) ? after : nullptr;
  }

  match find_part(const part& wanted, const char* at, const char* end) const {
    const element& first = wanted[0];
    for (; at < end; at = next_letter(at, end)) {
      if (first.literal) {
        const match found = first.literal->template find<Blocks>(at, end);
        if (found.start == nullptr || wanted.size() == 1) return found;
        at = found.start;
      } else if (at = skip_refused(first, at, end); at == end) {
        break;
      }
      if (const char* const after = end_of_part(wanted, at, end)) return {at, after};
    }
    return {};
  }

  /// Passes the letters that it is known not to take.
  static const char* skip_refused(const element& wanted, const char* at, const char* end) {
    std::array<char, block_size> unused;  // NOLINT(*-member-init): it is only written.
    const std::size_t skipped = vectors::first_where({at, end}, [&](const char* block) {
      return Blocks::translate(block, wanted.refuses, unused.data());
    });
    // With its accent, the last of them is another letter.
    at += skipped - (skipped > 0 && values::is_at_mark(at + skipped, end) ? 1 : 0);
    const std::span<const std::int8_t> known = wanted.takes_character;
    for (const char* after = at; at < end; at = after) {
      const char32_t character = values::next_character(after, end);
      if (character >= known.size() || known[character] >= 0 || values::is_at_mark(after, end)) break;
    }
    return at;
  }

  /// Whether the parts from `next`, if there are any, match from a % at `at`.
  bool rest_matches(std::size_t next, const char* at, const char* end) const {
    if (next == parts_.size()) return at == end;
    for (;; ++next) {
      if (parts_[next].empty()) return true;
      match found;
      // The last part is looked for again until it is found at the end.
      for (;; at = next_letter(found.start, end)) {
        found = find_part(parts_[next], at, end);
        if (found.start == nullptr) return false;
        if (next + 1 < parts_.size()) break;
        if (found.end == end) return true;
      }
      at = found.end;
    }
  }

  const like_pattern& pattern_;
  std::span<const part> parts_;
  byte_buffer halves_;
};

like_pattern::like_pattern(std::string_view pattern, std::optional<char32_t> escape, collation rules,
                           bool is_national)
    : table_(&values::weight_table::of(rules.for_text(is_national))), counts_blanks_(is_national) {
  read(pattern, escape);
}

void like_pattern::read(std::string_view pattern, std::optional<char32_t> escape) {
  splits_pairs_ = has_surrogates(pattern);
  is_prepared_ = false;
  length_ = 0;
  for (part& each : parts_) each.clear();
  if (parts_.empty()) parts_.emplace_back();
  const std::string halves = splits_pairs_ ? in_halves(pattern) : std::string();
  std::string literal;
  std::size_t last = 0;
  std::size_t elements = 0;
  const auto add = [&]() -> element& {
    if (++elements > most_elements) {
      fail(errc::truncated, "A pattern can have up to {} wildcards and runs of other characters.",
           with_commas(most_elements));
    }
    return parts_[last].emplace_back();
  };
  const auto end_literal = [&] {
    if (!literal.empty()) add().literal.emplace(literal, *table_);
    literal.clear();
  };
  const auto add_letter = [&](element letter) {
    end_literal();
    add() = std::move(letter);
    splits_pairs_ = true;
  };
  for (std::string_view rest = splits_pairs_ ? halves : pattern; !rest.empty(); ++length_) {
    auto [next, spelled] = take_spelled(rest);
    if (next == escape && rest.empty()) {
      add_letter({});
    } else if (next == escape) {
      literal += take_spelled(rest).second;
    } else if (next == '%') {
      end_literal();
      if (last == 0 || !parts_[last].empty()) ++last;
      if (last == parts_.size()) parts_.emplace_back();
    } else if (next == '_') {
      add_letter({.negated = true});
    } else if (next == '[') {
      add_letter(read_class(rest, escape));
    } else {
      const auto* const wildcard =
          escape ? rest.begin()
                 : std::ranges::find_if(rest, [](char c) { return is_one_of(c, '%', '_', '['); });
      literal.append(spelled.data(), wildcard - spelled.data());
      length_ += wildcard - rest.begin();
      rest = {wildcard, rest.end()};
    }
  }
  end_literal();
  parts_.resize(last + 1);
}

like_pattern::element like_pattern::read_class(std::string_view& pattern,
                                               std::optional<char32_t> escape) const {
  const auto take_member = [&] {
    accept(pattern, escape);
    return pattern.empty() ? std::string() : key_of(values::take_letter(pattern, table_->rules()));
  };
  element choice{.negated = escape != '^' && accept(pattern, '^')};
  while (!accept(pattern, ']')) {
    if (pattern.empty()) return {};  // An unclosed class matches nothing.
    const std::string first = take_member();
    const bool is_range = !pattern.starts_with("-]") && escape != '-' && accept(pattern, '-');
    choice.ranges.emplace_back(first, is_range ? take_member() : first);
  }
  return choice;
}

[[gnu::noinline]] std::string like_pattern::key_of(std::string_view letter) const {
  std::string key;
  values::append_comparison_key(key, letter, table_->rules());
  return key;
}

[[gnu::noinline]] bool like_pattern::takes(const element& wanted, std::string_view letter) const {
  const std::string key = key_of(letter);
  const bool is_taken = wanted.negated != std::ranges::any_of(wanted.ranges, [&](const auto& range) {
                          return range.first <= key && key <= range.second;
                        });
  const char32_t character = take_character(letter);
  if (letter.empty() && character <= 0xFFFF) {
    if (character >= wanted.takes_character.size()) wanted.takes_character.resize((character | 0xFF) + 1);
    wanted.takes_character[character] = is_taken ? 1 : -1;
  }
  return is_taken;
}

void like_pattern::prepare() {
  if (std::exchange(is_prepared_, true)) return;
  for (part& each : parts_) {
    for (element& wanted : each) {
      if (wanted.literal) wanted.literal->prepare();
      for (char c = ' '; !wanted.literal && &wanted == each.data() && c < '\x7F'; ++c) {
        wanted.refuses[c] = takes(wanted, {&c, 1}) ? 0 : 1;
      }
    }
  }
}

std::size_t like_pattern::find_candidates(std::span<const std::string_view> texts,
                                          std::uint32_t* rows) const {
  const auto outline_of = [](const element& wanted) {
    return wanted.literal ? wanted.literal->known_outline() : nullptr;
  };
  if (const outline* first = parts_[0].empty() ? nullptr : outline_of(parts_[0][0])) {
    return rows_passing(texts, rows, [=](std::string_view text) { return first->may_start_at(text.data()); });
  }
  const element* longest = nullptr;
  const auto worth = [](const element* wanted) {
    return wanted == nullptr ? 0 : std::min(wanted->literal->text().size(), vectors::byte_sieve::length);
  };
  for (const part& each : parts_) {
    for (const element& wanted : each) {
      if (outline_of(wanted) != nullptr && worth(&wanted) > worth(longest)) longest = &wanted;
    }
  }
  if (const outline* last = parts_.back().empty() ? nullptr : outline_of(parts_.back().back())) {
    return vectors::with_blocks([&]<class Blocks>(Blocks) {
      return rows_passing(texts, rows, [&](std::string_view text) {
        if (text.empty()) return false;
        if (text.back() == ' ' && last->may_end_with[' '] == 0)
          text = vectors::without_end_blanks<Blocks>(text);
        return !text.empty() && (last->may_end_with[static_cast<std::uint8_t>(text.back())] != 0);
      });
    });
  }
  if (longest == nullptr) return rows_passing(texts, rows, [](std::string_view /*text*/) { return true; });
  return vectors::with_blocks(
      [&]<class Blocks>(Blocks) { return sift_rows<Blocks>(texts, outline_of(*longest)->sieve, rows); });
}

void like_pattern::match_all(std::span<const std::string_view> texts, std::uint8_t* matched) const {
  std::array<std::uint32_t, vectors::chunk_rows> rows;  // NOLINT(*-member-init): only what is set is read.
  const std::span candidates(rows.data(), find_candidates(texts, rows.data()));
  std::fill_n(matched, texts.size(), 0);
  vectors::with_blocks([=, this]<class Blocks>(Blocks) {
    matcher<Blocks> test(*this);
    for (const std::uint32_t row : candidates) matched[row] = test.matches(texts[row]) ? 1 : 0;
  });
}

void like_pattern::find_in_all(std::span<const std::string_view> texts, std::int32_t* positions) const {
  std::array<std::uint32_t, vectors::chunk_rows> rows;  // NOLINT(*-member-init): only what is set is read.
  const std::span candidates(rows.data(), find_candidates(texts, rows.data()));
  std::fill_n(positions, texts.size(), 0);
  vectors::with_blocks([=, this]<class Blocks>(Blocks) {
    matcher<Blocks> test(*this);
    for (const std::uint32_t row : candidates)
      positions[row] = static_cast<std::int32_t>(test.position_in(texts[row]));
  });
}

bool like_pattern::matches(std::string_view text) const {
  const values::padded_text padded(text);
  std::uint8_t matched = 0;
  match_all(std::array{padded.view()}, &matched);
  return matched != 0;
}

std::size_t like_pattern::position_in(std::string_view text) const {
  const values::padded_text padded(text);
  std::int32_t position = 0;
  find_in_all(std::array{padded.view()}, &position);
  return position;
}

char32_t escape_character(std::string_view clause) {
  if (text_length(clause) != 1) fail(errc::bad_escape, "The ESCAPE of a LIKE has to be one character.");
  return take_character(clause);
}

kernel make_like(const signature& call) { return like_kernel(call); }

}  // namespace sixty::functions
