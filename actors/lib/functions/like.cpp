#include "actors/lib/functions/like.hpp"

#include <algorithm>

#include "actors/lib/values/compare_text.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::functions {
namespace {

/// Keeps the last pattern, which is nearly always the next row's too.
class like_kernel {
 public:
  explicit like_kernel(const signature& call)
      : rules_(call.arguments[0].rules),
        is_national_(std::ranges::any_of(call.arguments, &sql_type::is_national)) {}

  void operator()(std::span<const value> given, value& out) {
    std::string_view escape = given.size() > 2 ? std::string_view(given[2].bytes) : "";
    if (!pattern_ || given[1].bytes != pattern_text_ || escape != escape_) {
      if (given.size() > 2 && text_length(escape) != 1) {
        fail(errc::bad_escape, "The ESCAPE of a LIKE has to be one character.");
      }
      pattern_text_ = given[1].bytes;
      escape_ = escape;
      pattern_.emplace(pattern_text_, escape.empty() ? std::nullopt : std::optional(take_character(escape)),
                       rules_, is_national_);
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

}  // namespace

like_pattern::like_pattern(std::string_view pattern, std::optional<char32_t> escape, collation rules,
                           bool is_national)
    : rules_(rules.for_text(is_national)), counts_blanks_(is_national), is_ascii_(is_ascii(pattern)) {
  const std::string halves = in_halves(pattern);
  for (std::string_view rest = halves; !rest.empty();) {
    const char32_t next = take_character(rest);
    if (next == escape && rest.empty()) {
      elements_.emplace_back();
    } else if (next == escape) {
      add_literal(take_character(rest));
    } else if (next == '%') {
      elements_.push_back({.any_run = true});
    } else if (next == '_') {
      elements_.push_back({.negated = true});
    } else if (next == '[') {
      elements_.push_back(read_class(rest, escape));
    } else {
      add_literal(next);
    }
  }
}

void like_pattern::add_literal(char32_t character) {
  std::string letter;
  append_character(letter, character);
  const bool goes_on =
      !elements_.empty() && last_literal_ + elements_[last_literal_].literal_elements == elements_.size();
  if (!goes_on) last_literal_ = elements_.size();
  const std::string key = key_of(letter);
  elements_.push_back({.ranges = {{key, key}}});
  elements_[last_literal_].literal += letter;
  ++elements_[last_literal_].literal_elements;
}

like_pattern::element like_pattern::read_class(std::string_view& pattern,
                                               std::optional<char32_t> escape) const {
  const auto take_member = [&] {
    accept(pattern, escape);
    return pattern.empty() ? std::string() : key_of(values::take_letter(pattern, rules_));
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

std::string like_pattern::key_of(std::string_view letter) const {
  std::string key;
  values::append_comparison_key(key, letter, rules_);
  return key;
}

bool like_pattern::takes(const element& wanted, std::string_view letter) const {
  if (wanted.ranges.empty()) return wanted.negated;
  const std::string key = key_of(letter);
  return wanted.negated != std::ranges::any_of(wanted.ranges, [&](const auto& range) {
           return range.first <= key && key <= range.second;
         });
}

template <bool IsAscii>
std::size_t like_pattern::take_next(std::size_t next, std::string_view& text) const {
  const element& wanted = elements_[next];
  if (!IsAscii && wanted.literal_elements > 0) {
    const std::size_t size = values::match_at_start(text, wanted.literal, rules_);
    if (size == std::string_view::npos) return 0;
    text.remove_prefix(size);
    return wanted.literal_elements;
  }
  std::string_view letter = text.substr(0, 1);
  if constexpr (IsAscii) {
    text.remove_prefix(1);
  } else {
    letter = values::take_letter(text, rules_);
    if (letter.size() > 1) return takes(wanted, letter) ? 1 : 0;
  }
  std::int8_t& known = wanted.takes_ascii[static_cast<unsigned char>(letter[0])];
  if (known == 0) known = takes(wanted, letter) ? 1 : -1;
  return known > 0 ? 1 : 0;
}

/// Testing two characters at once makes for far fewer false starts.
void like_pattern::skip_to_possible(std::size_t first, std::string_view& text) const {
  static const element anything;
  const auto& leads = elements_[first].takes_ascii;
  const auto& follows = (first + 1 < elements_.size() ? elements_[first + 1] : anything).takes_ascii;
  const auto* bytes = reinterpret_cast<const unsigned char*>(text.data());
  std::size_t at = 0;
  while (at + 1 < text.size() && (leads[bytes[at]] | follows[bytes[at + 1]]) < 0) ++at;
  text.remove_prefix(at);
}

template <bool IsAscii>
bool like_pattern::matches_all(std::size_t next, std::string_view text) const {
  // Only the latest % is ever retried, which keeps the work within text times pattern.
  std::size_t after_run = 0;
  std::string_view run_end;
  while (!text.empty()) {
    if (next < elements_.size() && elements_[next].any_run) {
      after_run = ++next;
      if (next == elements_.size()) return true;
      run_end = text;
    } else if (const std::size_t taken = next < elements_.size() ? take_next<IsAscii>(next, text) : 0) {
      next += taken;
    } else if (after_run == 0) {
      return false;
    } else {
      // The run takes in all up to the next character with which the rest could start.
      next = after_run;
      if constexpr (IsAscii) {
        run_end.remove_prefix(1);
        skip_to_possible(next, run_end);
      } else {
        values::take_letter(run_end, rules_);
      }
      text = run_end;
    }
  }
  while (next < elements_.size() && elements_[next].any_run) ++next;
  return next == elements_.size();
}

bool like_pattern::matches_from(std::size_t next, std::string_view text, bool is_plain) const {
  const auto matches_start = [&](std::size_t size) {
    return is_plain ? matches_all<true>(next, text.substr(0, size))
                    : matches_all<false>(next, text.substr(0, size));
  };
  if (matches_start(text.size())) return true;
  if (counts_blanks_ || !text.ends_with(' ')) return false;
  const std::size_t least = trim_end(text).size();
  for (std::size_t blanks = 0; least + blanks < text.size() && blanks <= elements_.size(); ++blanks) {
    if (matches_start(least + blanks)) return true;
  }
  return false;
}

bool like_pattern::matches(std::string_view text) const {
  if (is_ascii(text)) return matches_from(0, text, is_ascii_);
  return has_surrogates(text) ? matches_from(0, in_halves(text), false) : matches_from(0, text, false);
}

std::size_t like_pattern::position_in(std::string_view text) const {
  const bool is_plain = is_ascii_ && is_ascii(text);
  const std::string halves = has_surrogates(text) ? in_halves(text) : std::string();
  if (!halves.empty()) text = halves;
  const auto first =
      static_cast<std::size_t>(std::ranges::find(elements_, false, &element::any_run) - elements_.begin());
  if (first == 0 || first == elements_.size()) return matches_from(0, text, is_plain) ? 1 : 0;
  for (std::string_view rest = text; !rest.empty(); values::take_letter(rest, rules_)) {
    if (matches_from(first, rest, is_plain))
      return text_length(text.substr(0, text.size() - rest.size())) + 1;
  }
  return 0;
}

kernel make_like(const signature& call) { return like_kernel(call); }

}  // namespace sixty::functions
