// What the _SC and _UTF8 collations change about functions of text.
#include <algorithm>
#include <bitset>
#include <ranges>

#include "actors/lib/functions/builtin.hpp"
#include "actors/lib/functions/operations.hpp"
#include "messages/base/error.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::functions {
namespace {

/// Puts a character of the private use area, which is one unit long, in the place of each that is a pair.
class stand_ins {
 public:
  void avoid_those_in(std::string_view text) {
    while (!text.empty()) {
      if (const char32_t each = take_character(text); each >= first && each - first < is_taken_.size())
        is_taken_[each - first] = true;
    }
  }

  std::string put_in(std::string_view text) {
    std::string made;
    while (!text.empty()) {
      const char32_t each = take_character(text);
      append_character(made, each > 0xFFFF ? stand_in_for(each) : each);
    }
    return made;
  }

  char32_t original_of(char32_t character) const {
    const auto found = std::ranges::find(pairs_, character, &std::pair<char32_t, char32_t>::second);
    return found != pairs_.end() ? found->first : character;
  }

 private:
  static constexpr char32_t first = 0xE000;

  char32_t stand_in_for(char32_t character) {
    const auto found = std::ranges::find(pairs_, character, &std::pair<char32_t, char32_t>::first);
    if (found != pairs_.end()) return found->second;
    while (next_ < is_taken_.size() && is_taken_[next_]) ++next_;
    if (next_ == is_taken_.size())
      fail(errc::past_limit, "A function of text takes {} different supplementary characters at most.",
           is_taken_.size());
    return pairs_.emplace_back(character, first + next_++).second;
  }

  std::bitset<6400> is_taken_;
  std::size_t next_ = 0;
  std::vector<std::pair<char32_t, char32_t>> pairs_;
};

/// The first argument is a function's name, or empty for LIKE, and the others are that's.
void by_characters(const invocation& call) {
  thread_local signature last;
  thread_local kernel compute;
  signature wanted{call.text(0).empty() ? operation::like : operation::builtin,
                   std::string(call.text(0)),
                   {call.types.begin() + 1, call.types.end()},
                   call.result};
  if (!compute || std::tie(last.function, last.arguments, last.result) !=
                      std::tie(wanted.function, wanted.arguments, wanted.result))
    compute = make_kernel(last = std::move(wanted));
  const auto has_pairs = [&](std::size_t i) {
    return call.types[i].is_text() && has_surrogates(call.text(i));
  };
  if (std::ranges::none_of(std::views::iota(std::size_t{1}, call.given.size()), has_pairs))
    return compute(call.given.subspan(1), call.out);
  std::vector<value> given(call.given.begin() + 1, call.given.end());
  stand_ins replaced;
  for (const value& each : given) replaced.avoid_those_in(each.bytes);
  for (value& each : given) each.bytes = replaced.put_in(each.bytes);
  value out = value::of_exact(0);
  compute(given, out);
  if (out.null) return call.give_null();
  if (!call.result.is_text())
    return call.give(last.function == "UNICODE"
                         ? int128{replaced.original_of(static_cast<char32_t>(out.exact))}
                         : out.exact);
  std::string text;
  for (std::string_view rest = out.bytes; !rest.empty();)
    append_character(text, replaced.original_of(take_character(rest)));
  call.give(text);
}

/// From text to its UTF-8, or back.
void same_bytes(const invocation& call) {
  if (call.result.is_binary()) return call.give(call.text(0));
  std::string text;
  for (std::string_view rest = call.text(0); !rest.empty();) append_character(text, take_character(rest));
  call.give(text);
}

}  // namespace

std::vector<builtin> unicode_builtins() {
  return {{"by_characters", "TA", first_argument_type, by_characters},
          {"same_bytes", "A", first_argument_type, same_bytes}};
}

}  // namespace sixty::functions
