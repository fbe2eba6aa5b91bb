#include "messages/functions/like.hpp"

#include <algorithm>

#include "messages/values/unicode.hpp"

namespace sixty {

like_pattern::like_pattern(std::string_view pattern, std::optional<char32_t> escape, collation rules)
    : rules_(rules) {
  const auto literal = [&](char32_t c) { return element{.ranges = {{key_of(c), key_of(c)}}}; };
  while (!pattern.empty()) {
    const char32_t next = take_character(pattern);
    if (next == escape) {
      elements_.push_back(pattern.empty() ? element{} : literal(take_character(pattern)));
    } else if (next == '%') {
      elements_.push_back({.any_run = true});
    } else if (next == '_') {
      elements_.push_back({.negated = true});
    } else {
      elements_.push_back(next == '[' ? read_class(pattern) : literal(next));
    }
  }
}

like_pattern::element like_pattern::read_class(std::string_view& pattern) const {
  const auto end = pattern.find(']');
  if (end == std::string_view::npos) return {};  // An unclosed class matches nothing.
  std::string_view members = pattern.substr(0, end);
  pattern.remove_prefix(end + 1);
  element choice{.negated = members.starts_with('^')};
  if (choice.negated) members.remove_prefix(1);
  while (!members.empty()) {
    const char32_t first = take_character(members);
    const bool is_range = members.size() > 1 && members.starts_with('-');
    if (is_range) members.remove_prefix(1);
    choice.ranges.emplace_back(key_of(first), key_of(is_range ? take_character(members) : first));
  }
  return choice;
}

std::string like_pattern::key_of(char32_t character) const {
  std::string text;
  std::string key;
  append_character(text, character);
  append_comparison_key(key, text, rules_);
  return key;
}

bool like_pattern::takes(const element& wanted, char32_t character) const {
  const std::string key = key_of(character);
  return wanted.negated != std::ranges::any_of(wanted.ranges, [&](const auto& range) {
           return range.first <= key && key <= range.second;
         });
}

inline bool like_pattern::takes_next(const element& wanted, std::string_view& text) const {
  const auto first = static_cast<unsigned char>(text[0]);
  if (first >= 0x80) return takes(wanted, take_character(text));
  text.remove_prefix(1);
  if (wanted.takes_ascii[first] == 0) wanted.takes_ascii[first] = takes(wanted, first) ? 1 : -1;
  return wanted.takes_ascii[first] > 0;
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

bool like_pattern::matches(std::string_view text) const {
  // Only the latest % is ever retried, which keeps the work within text times pattern.
  std::size_t next = 0;
  std::size_t after_run = 0;
  std::string_view run_end;
  while (!text.empty()) {
    if (next < elements_.size() && elements_[next].any_run) {
      after_run = ++next;
      if (next == elements_.size()) return true;
    } else if (next < elements_.size() && takes_next(elements_[next], text)) {
      ++next;
      if (next == after_run + 1) run_end = text;
    } else if (after_run == 0) {
      return false;
    } else {
      // The run takes in all up to the next character with which the rest could start.
      if (next > after_run) text = run_end;
      skip_to_possible(next = after_run, text);
    }
  }
  while (next < elements_.size() && elements_[next].any_run) ++next;
  return next == elements_.size();
}

}  // namespace sixty
