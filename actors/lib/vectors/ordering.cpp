#include "actors/lib/vectors/ordering.hpp"

#include <algorithm>
#include <list>
#include <numeric>

#include "actors/lib/vectors/ordered_bits.hpp"
#include "actors/lib/vectors/radix_sort.hpp"
#include "actors/lib/vectors/reshape.hpp"
#include "actors/lib/vectors/vectorized.hpp"

namespace sixty::vectors {

using word = std::uint64_t;

/// Up to 64 bits of a key, which compare as an unsigned number.
struct ordering::field {
  column values;
  bool descending = false;
  bool is_of_group = false;
  bool is_null_flag = false;
  bool is_upper_half = false;
  word least = 0;
  /// Its lowest bits, which have not been sorted by yet.
  int bits = 0;
};

struct ordering::ranked_entries {
  byte_buffer ranks;
  dictionary entries;
};

namespace {

constexpr word sign_bit = word{1} << 63;

int bits_for(word greatest) { return static_cast<int>(std::bit_width(greatest)); }
word lowest_bits(int count) { return (word{1} << count) - 1; }

/// `rows` has the row of each place, unless the places are the rows.
void read_places(std::span<const word> words, int place_bits, const std::uint32_t* rows,
                 std::uint32_t* sorted) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto place = static_cast<std::uint32_t>(words[i] & lowest_bits(place_bits));
    sorted[i] = rows != nullptr ? rows[place] : place;
  }
}

void mark_changes(std::span<const word> words, int place_bits, int below_group, std::uint8_t* marks) {
  vectorized([=] {
    for (std::size_t i = 1; i < words.size(); ++i) {
      const word change = words[i] ^ words[i - 1];
      marks[i] = (change >> place_bits != 0 ? 1 : 0) + (change >> below_group != 0 ? 1 : 0);
    }
  });
}

/// Up to `most`.
std::size_t common_length(const char* left, const char* right, std::size_t most) {
  for (std::size_t at = 0; at < most; at += sizeof(word)) {
    const word different = load<word>(left + at) ^ load<word>(right + at);
    if (different != 0) return std::min(most, at + std::countr_zero(different) / 8);
  }
  return most;
}

/// Asks early for the texts of the rows after `at`, which lie all over memory, as their views do.
[[gnu::always_inline]] inline void prefetch_after(const std::string_view* views, row_list rows,
                                                  std::size_t at, std::size_t agreed) {
  constexpr std::size_t distance = 16;
  if (at + 2 * distance < rows.size()) __builtin_prefetch(views + rows[at + 2 * distance]);
  if (at + distance < rows.size()) __builtin_prefetch(views[rows[at + distance]].data() + agreed);
}

/// How many bytes all those texts start with, or nothing if they are all the same.
std::optional<std::size_t> common_start(const column& texts, row_list rows, std::size_t agreed) {
  const auto* views = texts.as<std::string_view>();
  const std::string_view first = views[rows[0]];
  std::size_t common = first.size() - agreed;
  bool sizes_agree = true;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    prefetch_after(views, rows, i, agreed);
    const std::uint32_t row = rows[i];
    if (agreed == 0 && texts.nulls != nullptr && texts.nulls[row] != 0) return 0;
    const std::string_view other = views[row];
    sizes_agree &= other.size() == first.size();
    common =
        common_length(first.data() + agreed, other.data() + agreed, std::min(common, other.size() - agreed));
    if (common == 0 && first.size() > agreed) return agreed;
  }
  if (sizes_agree && agreed + common == first.size()) return std::nullopt;
  return agreed + common;
}

}  // namespace

void ordering::sort(std::span<const key> keys, std::size_t count, std::size_t group_keys) {
  count_ = count;
  is_untouched_ = true;
  auto* unmoved = array_in<std::uint32_t>(rows_, count);
  std::iota(unmoved, unmoved + count, 0);
  std::fill_n(array_in<std::uint8_t>(marks_, count), count, same_keys);
  if (count > 0) marks()[0] = new_group;
  if (count < 2) return;

  std::vector<field> fields;
  std::list<ranked_entries> ranked;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    column values = keys[i].values;
    if (values.is_constant) continue;
    const bool is_text = (values.coded != nullptr ? values.coded->entries : values).held == layout::bytes;
    if (values.coded != nullptr && is_text && values.coded->size <= count / 2) {
      values = rank_entries(values, ranked.emplace_back());
    } else if (is_text) {
      sort_by_fields(fields);
      if (!find_ties()) return;
      column_buffer views;
      sort_by_text({flatten(values, count, views), keys[i].descending},
                   i < group_keys ? new_group : new_keys);
      continue;
    }
    add_fields(values, count, {.descending = keys[i].descending, .is_of_group = i < group_keys}, fields);
  }
  sort_by_fields(fields);
}

column ordering::rank_entries(const column& coded, ranked_entries& into) const {
  const std::size_t size = coded.coded->size;
  ordering entries(check_);
  const key only{coded.coded->entries};
  entries.sort({&only, 1}, size);
  auto* ranks = array_in<std::int32_t>(into.ranks, size);
  std::int32_t rank = -1;
  for (std::size_t i = 0; i < size; ++i) {
    rank += entries.marks()[i] != same_keys ? 1 : 0;
    ranks[entries.rows()[i]] = rank;
  }
  into.entries = {.size = size, .entries = {.held = layout::i32, .values = ranks, .range = {{0, rank}}}};
  return {.held = coded.held, .values = coded.values, .coded = &into.entries};
}

void ordering::add_fields(column numbers, std::size_t count, field common, std::vector<field>& fields) {
  common.values = numbers;
  if (numbers.coded != nullptr) {
    count = numbers.coded->size;
    numbers = numbers.coded->entries;
  }
  const auto add = [&](int bits) -> field& {
    common.bits = bits;
    return fields.emplace_back(common);
  };
  if (numbers.nulls != nullptr) add(1).is_null_flag = true;
  if (!holds_integers(numbers.held)) {
    add(static_cast<int>(8 * width_of(numbers.held)));
  } else if (const auto range = numbers.range ? numbers.range : measure_range(numbers, count); !range) {
    add(64).is_upper_half = true;
    add(64);
  } else if (range->least < range->greatest) {
    common.least = range->least;
    add(bits_for(range->greatest - common.least));
  }
}

bool ordering::find_ties() {
  ties_.clear();
  if (is_untouched_) {
    ties_.push_back({0, static_cast<std::uint32_t>(count_)});
    return true;
  }
  const std::uint8_t* marked = marks().data();
  for (std::size_t end = 1; end < count_;) {
    const auto* second = static_cast<const std::uint8_t*>(std::memchr(marked + end, same_keys, count_ - end));
    if (second == nullptr) break;
    const std::size_t begin = second - marked - 1;
    end = std::find_if(second, marked + count_, [](std::uint8_t mark) { return mark != same_keys; }) - marked;
    ties_.push_back({static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end - begin)});
  }
  return !ties_.empty();
}

void ordering::pack(const field& source, int bits, word* words, std::size_t first, std::size_t count) {
  const auto* tied = reinterpret_cast<const std::uint32_t*>(tied_rows_.data());
  const column part = flatten(is_untouched_ ? from_row(source.values, first)
                                            : gather(source.values, {tied + first, count}, gathered_),
                              count, flattened_);
  const auto add = [&](auto code_of) {
    vectorized([=, nulls = part.nulls, shift = source.bits - bits, mask = lowest_bits(bits),
                flip = source.descending ? ~word{0} : 0] {
      for (std::size_t i = 0; i < count; ++i) {
        const word code = code_of(i) & (nulls != nullptr ? word{nulls[i]} - 1 : ~word{0});
        words[i] = words[i] << bits | ((code ^ flip) >> shift & mask);
      }
    });
  };
  if (source.is_null_flag) return add([](std::size_t) { return word{1}; });
  if (source.is_upper_half) {
    return add(
        [halves = part.as<char>()](std::size_t i) { return load<word>(halves, 2 * i + 1) ^ sign_bit; });
  }
  with_element_type(part.held, [&]<class T>(T) {
    if constexpr (std::is_floating_point_v<T>) {
      add([values = part.as<T>()](std::size_t i) { return ordered_bits(values[i]); });
    } else {
      add([values = part.as<T>(), least = source.least](std::size_t i) {
        return static_cast<word>(values[i]) - least;
      });
    }
  });
}

int ordering::pack_words(std::span<field>& fields, int room) {
  tied_rows_.resize(0);
  if (!is_untouched_) {
    for (const tie& each : ties_) {
      tied_rows_.append(
          {rows_.data() + each.begin * sizeof(std::uint32_t), each.count * sizeof(std::uint32_t)});
    }
  }
  const std::size_t total = is_untouched_ ? count_ : tied_rows_.size() / sizeof(std::uint32_t);

  // The bits that each of the first fields gives.
  std::vector<int> taken;
  int bits_after_group = 0;
  while (room > 0 && taken.size() < fields.size()) {
    const field& source = fields[taken.size()];
    room -= taken.emplace_back(std::min(room, source.bits));
    if (!source.is_of_group) bits_after_group += taken.back();
  }
  word* words = array_in<word>(words_, total);
  for (std::size_t first = 0; first < total; first += chunk_rows) {
    check_();
    const std::size_t count = std::min(chunk_rows, total - first);
    std::fill_n(words + first, count, 0);
    for (std::size_t i = 0; i < taken.size(); ++i) pack(fields[i], taken[i], words + first, first, count);
  }
  for (const int bits : taken) {
    fields[0].bits -= bits;
    if (fields[0].bits == 0) fields = fields.subspan(1);
  }
  return bits_after_group;
}

void ordering::sort_by_fields(std::vector<field>& fields) {
  for (std::span left = fields; !left.empty() && find_ties(); is_untouched_ = false) {
    const std::uint32_t longest = std::ranges::max(ties_, {}, &tie::count).count;
    const int place_bits = bits_for(longest - 1);
    const int below_group = place_bits + pack_words(left, sort_word_bits - place_bits);
    auto* words = reinterpret_cast<word*>(words_.data());
    word* spare = array_in<word>(spare_, longest);
    const auto* tied = is_untouched_ ? nullptr : reinterpret_cast<const std::uint32_t*>(tied_rows_.data());
    for (const tie each : ties_) {
      for (std::size_t i = 0; i < each.count; ++i) words[i] = words[i] << place_bits | i;
      radix_sort(check_, {words, each.count}, spare, place_bits);
      read_places({words, each.count}, place_bits, tied, rows().data() + each.begin);
      mark_changes({words, each.count}, place_bits, below_group, marks().data() + each.begin);
      words += each.count;
      if (tied != nullptr) tied += each.count;
    }
  }
  fields.clear();
}

void ordering::sort_by_text(const key& texts, row_mark mark) {
  is_untouched_ = false;
  const auto* views = texts.values.as<std::string_view>();
  // Small ties would each wait for memory twice, once for the views and once for the bytes.
  constexpr std::size_t lookahead = 4;
  const auto first_rows_of = [&](std::size_t from_top) {
    const tie later = ties_.size() > from_top ? ties_[ties_.size() - from_top] : tie();
    return rows().subspan(later.begin, std::min<std::size_t>(later.count, lookahead));
  };
  while (!ties_.empty()) {
    check_();
    for (const std::uint32_t row : first_rows_of(2 * lookahead)) __builtin_prefetch(views + row);
    for (const std::uint32_t row : first_rows_of(lookahead)) __builtin_prefetch(views[row].data());
    const tie tied = ties_.back();
    ties_.pop_back();
    sort_tie_by_text(texts, mark, tied);
  }
}

void ordering::sort_tie_by_text(const key& texts, row_mark mark, tie tied) {
  const std::span sorted = rows().subspan(tied.begin, tied.count);
  const auto common = common_start(texts.values, sorted, tied.agreed);
  if (!common) return;

  // A word has some bytes, then a tag, and then its place. The tag is 0 for NULL, and otherwise tells how
  // many of the bytes are the text's own, or that it goes on.
  constexpr int tag_bits = 4;
  const std::size_t agreed = *common;
  const std::size_t count = tied.count;
  const int place_bits = bits_for(count - 1);
  const int bytes = (sort_word_bits - tag_bits - place_bits) / 8;
  const word goes_on = bytes + 2;
  const word flip = texts.descending ? lowest_bits(8 * bytes + tag_bits) : 0;
  const auto* views = texts.values.as<std::string_view>();
  const std::uint8_t* nulls = agreed == 0 ? texts.values.nulls : nullptr;
  word* words = array_in<word>(words_, count);
  auto* before = array_in<std::uint32_t>(tied_rows_, count);
  for (std::size_t i = 0; i < count; ++i) {
    prefetch_after(views, sorted, i, agreed);
    const std::uint32_t row = before[i] = sorted[i];
    const std::string_view rest(views[row].data() + agreed, views[row].size() - agreed);
    word code = text_prefix(rest) >> (64 - 8 * bytes) << tag_bits | std::min<word>(rest.size() + 1, goes_on);
    if (nulls != nullptr) code &= word{nulls[row]} - 1;
    words[i] = (code ^ flip) << place_bits | i;
  }
  radix_sort(check_, {words, count}, array_in<word>(spare_, count), place_bits);

  std::uint8_t* marked = marks().data() + tied.begin;
  read_places({words, count}, place_bits, before, sorted.data());
  for (std::uint32_t begin = 0, end = 1; begin < count; begin = end++) {
    const word code = words[begin] >> place_bits;
    while (end < count && words[end] >> place_bits == code) ++end;
    if (begin > 0) marked[begin] = mark;
    if (end - begin > 1 && ((code ^ flip) & lowest_bits(tag_bits)) == goes_on) {
      ties_.push_back({tied.begin + begin, end - begin, static_cast<std::uint32_t>(agreed + bytes)});
    }
  }
}

}  // namespace sixty::vectors
