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

bool like_pattern::matches(std::string_view text) const {
  const auto takes = [&](const element& wanted, std::string_view& rest) {
    const std::string key = key_of(take_character(rest));
    return wanted.negated != std::ranges::any_of(wanted.ranges, [&](const auto& range) {
             return range.first <= key && key <= range.second;
           });
  };
  // Only the latest % is ever retried, which keeps the work within text times pattern.
  std::size_t next = 0;
  std::size_t after_run = 0;
  std::string_view run_end;
  while (!text.empty()) {
    if (next < elements_.size() && elements_[next].any_run) {
      after_run = ++next;
      run_end = text;
    } else if (next < elements_.size() && takes(elements_[next], text)) {
      ++next;
    } else if (after_run > 0) {
      take_character(run_end);
      text = run_end;
      next = after_run;
    } else {
      return false;
    }
  }
  while (next < elements_.size() && elements_[next].any_run) ++next;
  return next == elements_.size();
}

}  // namespace sixty
