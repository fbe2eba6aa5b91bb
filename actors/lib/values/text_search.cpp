#include "actors/lib/values/text_search.hpp"

#include <map>

#include "messages/base/words.hpp"

namespace sixty::values {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t outline_length = vectors::byte_sieve::length;

class weight_reader {
 public:
  weight_reader(const char* from, const char* to, const weight_table& table)
      : at(from), end_(to), table_(table) {}

  std::optional<sort_weight> next() {
    while (!is_within_character()) {
      if (at == end_) return std::nullopt;
      pending_ = table_.weights(next_character(at, end_));
      used_ = 0;
    }
    return pending_.all.at(used_++);
  }
  bool is_within_character() const { return used_ < pending_.count; }

  const char* at;

 private:
  const char* end_;
  const weight_table& table_;
  character_weights pending_;
  std::size_t used_ = 0;
};

std::string spelling_of(char32_t character) {
  std::string spelled;
  append_character(spelled, character);
  return spelled;
}

/// Follows every spelling of a text for a few bytes. Those whose characters are as long as the text's own are
/// one group, and the others are grouped by where they first are not, so that rare ones spoil the sieve
/// little.
class outliner {
 public:
  outliner(std::string_view text, const weight_table& table, sought_text::outline& made)
      : table_(table), made_(made) {
    if (table.is_binary()) {
      allow_bytes(text, 0, 1);
      allow_anything(text.size(), 1);
      made.may_end_with[static_cast<std::uint8_t>(text.back())] = 1;
      return;
    }
    for (const char *at = text.data(), *end = at + text.size(); at < end;) {
      const char* const start = at;
      const character_weights own = table.weights(next_character(at, end));
      if (own.count > 0) own_shapes_[weights_.size()] = {own.count, at - start};
      weights_.insert(weights_.end(), own.begin(), own.end());
    }
    follow(0, 0, 1);
    for (std::size_t first = weights_.size() - std::min<std::size_t>(weights_.size(), 4);
         first < weights_.size(); ++first) {
      for (const auto& [bytes, count] : spellings_from(first)) {
        if (count == 0 || first + count == weights_.size())
          made.may_end_with[static_cast<std::uint8_t>(bytes.back())] = 1;
      }
    }
  }

 private:
  /// A character's bytes, and its number of weights.
  using spelling = std::pair<std::string, std::size_t>;

  const std::vector<spelling>& spellings_from(std::size_t weight) {
    const auto [place, is_new] = spellings_.try_emplace(weight);
    if (is_new) {
      for (const char32_t each : table_.characters_starting(std::span(weights_).subspan(weight))) {
        place->second.emplace_back(spelling_of(each), table_.weights(each).count);
      }
    }
    return place->second;
  }

  void allow(std::size_t offset, std::uint8_t byte, std::uint8_t group) {
    made_.sieve.groups[offset][vectors::byte_sieve::place_of(byte)] |= group;
    if (offset < made_.first_bytes.size()) made_.first_bytes[offset][byte] |= group;
  }
  void allow_bytes(std::string_view bytes, std::size_t offset, std::uint8_t group) {
    for (std::size_t i = 0; i < bytes.size() && offset + i < outline_length; ++i)
      allow(offset + i, bytes[i], group);
  }
  void allow_anything(std::size_t offset, std::uint8_t group) {
    for (; offset < outline_length; ++offset) {
      for (int byte = 0; byte <= 0xFF; ++byte) allow(offset, byte, group);
    }
  }

  /// Group 1 is that of the usual spellings.
  void follow(std::size_t offset, std::size_t weight, std::uint8_t group) {
    if (offset >= outline_length || (followed_[{offset, weight}] & group) != 0) return;
    followed_[{offset, weight}] |= group;
    if (weight == weights_.size()) return allow_anything(offset, group);
    for (const auto& [bytes, count] : spellings_from(weight)) {
      const bool parts_ways = group == 1 && own_shapes_[weight] != std::pair(count, bytes.size());
      const std::uint8_t next = parts_ways ? 2 << offset : group;
      // A group that parts ways later has come the usual way until then.
      allow_bytes(bytes, offset, next == 1 ? 1 | 0xFF << (offset + bytes.size() + 1) : next);
      follow(offset + bytes.size(), weight + count, next);
    }
  }

  const weight_table& table_;
  sought_text::outline& made_;
  std::vector<sort_weight> weights_;
  /// By its first weight, the number of weights and of bytes of each of the text's characters.
  std::map<std::size_t, std::pair<std::size_t, std::size_t>> own_shapes_;
  std::map<std::size_t, std::vector<spelling>> spellings_;
  std::map<std::pair<std::size_t, std::size_t>, std::uint8_t> followed_;
};

}  // namespace

std::size_t match_at_start(std::string_view text, std::string_view sought, const weight_table& table) {
  if (sought.empty()) return npos;
  if (table.is_binary()) return text.starts_with(sought) ? sought.size() : npos;
  const char* at = text.data();
  const char* wanted_at = sought.data();
  const char* const end = at + text.size();
  const char* const wanted_end = wanted_at + sought.size();
  while (at < end && wanted_at < wanted_end) {
    const char* after = at;
    const char* wanted_after = wanted_at;
    const weight_table::entry one = table[next_character(after, end)];
    const weight_table::entry other = table[next_character(wanted_after, wanted_end)];
    if (one.size == 0 || other.size == 0) break;
    if (one.base != other.base) return npos;
    if (one.detail != other.detail) break;
    at = after;
    wanted_at = wanted_after;
  }
  if (wanted_at < wanted_end) {
    weight_reader found(at, end, table);
    weight_reader wanted(wanted_at, wanted_end, table);
    while (const auto next = wanted.next()) {
      if (found.next() != next) return npos;
    }
    if (found.is_within_character() || found.at == text.data()) return npos;
    at = found.at;
  }
  for (; is_at_mark(at, end); at += 2) {
    if (table.rules().tells(collation::accents)) return npos;
  }
  return at - text.data();
}

sought_text::sought_text(std::string_view text, const weight_table& table) : text_(text), table_(&table) {
  // A mark may weigh nothing, and then equal bytes prove no match and unequal ones no mismatch.
  is_short_ = !text.empty() && text.size() <= folded_.size() &&
              std::ranges::none_of(text, [](char c) { return c == '\xCC' || c == '\xCD'; });
  const bool ignores_case = !table.is_binary() && !table.rules().tells(collation::letter_case);
  for (std::size_t i = 0; i < std::min(text.size(), folded_.size()); ++i) {
    case_bits_[i] = ignores_case && is_ascii_letter(text[i]) ? 'a' - 'A' : 0;
    folded_[i] = static_cast<char>(text[i] | case_bits_[i]);
  }
}

void sought_text::prepare() {
  if (outline_ || text_.empty() || has_surrogates(text_)) return;
  auto made = std::make_shared<outline>();
  const outliner filled(text_, *table_, *made);
  outline_ = std::move(made);
}

}  // namespace sixty::values
