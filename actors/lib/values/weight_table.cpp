#include "actors/lib/values/weight_table.hpp"

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "messages/types/unicode.hpp"

namespace sixty::values {
namespace {

/// The pages of 256 characters that are listed come first in Unicode, but for a few that have letters with a
/// case, ligatures, wide forms or tie breakers.
constexpr char32_t first_run = 0x3100;
constexpr std::array<char32_t, 5> later_pages{0xA6, 0xA7, 0xFB, 0xFE, 0xFF};
constexpr std::uint32_t listed_count = first_run + (later_pages.size() << 8);
constexpr std::uint32_t beyond_ascii = 0x800000;
constexpr std::uint32_t beyond_the_code_page = 0x100;

using weights_key = std::array<std::uint64_t, 4>;

weights_key key_of(const character_weights& weights) {
  weights_key key{};
  std::ranges::transform(weights, key.begin(), [](const sort_weight& each) {
    return std::uint64_t{each.character} << 32 | each.rank << 16 | each.form << 8 |
           (static_cast<int>(each.what) + 1);
  });
  return key;
}

using detail_numbers = std::map<weights_key, std::uint16_t>;

/// Adds the weights to `details`, if they are more than a base and are new.
weight_table::entry listed_entry(const character_weights& all, detail_numbers& known,
                                 std::vector<character_weights>& details) {
  const sort_weight& first = all.all[0];
  const bool starts_with_base = all.count > 0 && first.what == sort_weight::kind::base;
  weight_table::entry made = starts_with_base ? weight_table::entry_of(first) : weight_table::entry();
  if (starts_with_base && all.count == 1 && first.form == 0) return made;
  const auto [place, is_new] = known.emplace(key_of(all), details.size());
  if (is_new) details.push_back(all);
  made.detail = place->second;
  if (all.count == 2 && starts_with_base && first.form == 0 && all.all[1].what == sort_weight::kind::accent) {
    made.extra = all.all[1].rank;
  }
  if (all.count == 1 && first.what == sort_weight::kind::tie_breaker && first.character < 0x80)
    made.extra = first.character;
  return made;
}

}  // namespace

const weight_table& weight_table::of(collation rules) {
  struct slot {
    std::once_flag once;
    std::atomic<const weight_table*> made = nullptr;
  };
  static std::array<slot, std::size_t{2} * collation::word_sort> slots;
  rules = rules.for_text(false);
  slot& own = slots.at(rules.counts);
  if (own.made == nullptr) std::call_once(own.once, [&] { own.made = new weight_table(rules); });
  return *own.made;
}

weight_table::weight_table(collation rules) : rules_(rules), details_(1) {
  bool has_plain = true;
  if (is_binary()) {
    // By UTF-16 units, or by the bytes of the code page with what it lacks after them.
    const bool is_national = rules.tells(collation::word_sort);
    plain_shift_ = 8;
    plain_size_ = 3;
    plain_origin_ = (beyond_ascii + (is_national ? 0 : beyond_the_code_page)) << plain_shift_;
    first_plain_astral_ = is_national ? 0x110000 : 0;
    padding_ = ' ';
  } else {
    const sort_weight ideograph = weights_of(U'一', rules).all[0];
    plain_origin_ = std::uint32_t{ideograph.rank} << 24;
    // Where upper case comes first, a character with no case has the form of lower case.
    has_plain = ideograph.form == 0;
    if (!has_plain) first_plain_astral_ = 0x110000;
    if (!rules.tells(collation::word_sort)) padding_ = ascii_ranks(rules)[' '];
  }
  detail_numbers known;
  const auto add = [&](char32_t character) {
    entries_.push_back(is_binary() ? binary_entry(character)
                                   : listed_entry(weights_of(character, rules), known, details_));
  };
  entries_.reserve(listed_count + 256);
  for (char32_t high = 0; high <= 0xFF; ++high) {
    const bool is_listed = high << 8 < first_run || std::ranges::count(later_pages, high) > 0;
    pages_[high] = is_listed ? page{static_cast<std::uint32_t>(entries_.size())}
                             : page{listed_count, plain(high << 8).base};
    for (char32_t low = 0; is_listed && low <= 0xFF; ++low) add(high << 8 | low);
  }
  for (char32_t low = 0; low <= 0xFF; ++low) {
    entries_.push_back(has_plain ? entry{__builtin_bswap32(low << plain_shift_), plain_size_}
                                 : entry{.detail = entry::unlisted});
  }
  for (std::size_t c = 0; c < plain_ascii_.size(); ++c)
    plain_ascii_[c] = entries_[c].detail == 0 ? entries_[c].base : 0;
}

weight_table::entry weight_table::binary_entry(char32_t character) const {
  if (character < 0x80) return {character, 1};
  if (rules_.tells(collation::word_sort) || !is_in_code_page(character)) return plain(character);
  return {__builtin_bswap32((beyond_ascii | to_code_page(character)) << plain_shift_), plain_size_};
}

weight_table::entry weight_table::entry_of(const sort_weight& base) {
  return {base.rank | __builtin_bswap32(base.character),
          static_cast<std::uint8_t>(base.character == 0 ? 1 : 4)};
}

character_weights weight_table::weights(char32_t character) const {
  const entry known = (*this)[character];
  if (known.detail == entry::unlisted) return weights_of(character, rules_);
  if (known.detail != 0) return details(known);
  const sort_weight base{.rank = static_cast<std::uint8_t>(known.base),
                         .character = __builtin_bswap32(known.base) & 0xFFFFFF};
  return {{base}, 1};
}

std::vector<char32_t> weight_table::characters_starting(std::span<const sort_weight> wanted) const {
  std::vector<char32_t> found;
  const std::uint32_t base = wanted[0].what == sort_weight::kind::base ? entry_of(wanted[0]).base : 0;
  const auto consider = [&](char32_t character) {
    const character_weights own = weights(character);
    if (own.count <= wanted.size() && std::equal(own.begin(), own.end(), wanted.begin()))
      found.push_back(character);
  };
  for (std::size_t i = 0; i < listed_count; ++i) {
    if (entries_[i].base != base && entries_[i].size != 0) continue;
    consider(i < first_run ? i : later_pages[(i - first_run) >> 8] << 8 | (i & 0xFF));
  }
  const char32_t own = wanted[0].character;
  if (own <= 0xFFFF && pages_[own >> 8].start == listed_count) consider(own);
  return found;
}

}  // namespace sixty::values
