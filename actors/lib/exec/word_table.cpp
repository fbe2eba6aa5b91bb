#include "actors/lib/exec/word_table.hpp"

#include <algorithm>

#include "actors/lib/exec/huge_pages.hpp"

namespace sixty::exec {
namespace {

using vectors::chunk_rows;
using vectors::row_list;

/// The runs of equal neighbours among a chunk's one-word keys. Only the first of each need be looked up.
class key_runs {
 public:
  key_runs(const std::uint64_t* keys, std::size_t rows) : rows_(rows) {
    starts_run_[0] = 1;
    vectors::vectorized([=, starts = starts_run_.data()] {
      for (std::size_t row = 1; row < rows; ++row) starts[row] = keys[row] != keys[row - 1];
    });
    firsts = vectors::rows_where(starts_run_.data(), rows, first_rows_.data());
    look_up(keys, firsts.data(), firsts.size(), first_keys.data());
  }

  /// Judges by a chunk's start, so that one without runs pays next to nothing.
  static bool are_likely(const std::uint64_t* keys, std::size_t rows) {
    constexpr std::size_t sample = 64;
    std::size_t repeats = 0;
    for (std::size_t row = 1; row < std::min(rows, sample); ++row) repeats += keys[row] == keys[row - 1];
    return repeats >= sample * 3 / 8;
  }

  void spread_ids(std::uint32_t* __restrict ids) const {
    std::size_t begun = 0;
#pragma GCC unroll 4
    for (std::size_t row = 0; row < rows_; ++row) {
      begun += starts_run_[row];
      ids[row] = first_ids[begun - 1];
    }
  }

  row_list firsts;
  per_row<std::uint64_t> first_keys;
  per_row<std::uint32_t> first_ids;

 private:
  std::size_t rows_;
  per_row<std::uint8_t> starts_run_;
  per_row<std::uint32_t> first_rows_;
};

/// One word for each key: the key itself if it has just one. `word_at(w)` points to the keys' word `w`.
template <class WordAt>
const std::uint64_t* digests(std::size_t words, std::size_t rows, per_row<std::uint64_t>& into,
                             const WordAt& word_at) {
  into[0] = 0;  // The compiler cannot tell that there is a row.
  const std::uint64_t* so_far = word_at(0);
  for (std::size_t word = 1; word < words; ++word) {
    const std::uint64_t* next = word_at(word);
    for (std::size_t row = 0; row < rows; ++row) into[row] = fold_words(so_far[row], next[row]);
    so_far = into.data();
  }
  return so_far;
}

}  // namespace

void word_table::clear() {
  if (size_ > 0) expected_ = size_;
  size_ = rows_seen_ = 0;
  is_rising_ = true;
  kind_ = index_kind::none;
}

void word_table::repack(std::size_t parts, const key_packing& earlier, const key_packing& now) {
  bits_ = now.bits();
  kind_ = index_kind::none;
  const std::size_t earlier_words = words_.size();
  words_.resize(std::max(earlier_words, now.words()));
  for (byte_buffer& word : words_) word.resize(size_ * sizeof(std::uint64_t));
  std::vector<std::uint64_t> moved(size_ == 0 ? 0 : earlier_words * chunk_rows);
  for (std::size_t first = 0; first < size_; first += chunk_rows) {
    const std::size_t count = std::min(chunk_rows, size_ - first);
    for (std::size_t word = 0; word < words_.size(); ++word) {
      if (word < earlier_words) std::copy_n(words(word) + first, count, &moved[word * chunk_rows]);
      std::fill_n(words_to_write(word) + first, count, 0);
    }
    for (std::size_t part = 0; part < parts; ++part) {
      now.repack(part, earlier, &moved[earlier.word_of(part) * chunk_rows], count,
                 words_to_write(now.word_of(part)) + first);
    }
  }
  words_.resize(now.words());
  if (size_ > 0 && earlier_words > 1) is_rising_ = false;
}

bool word_table::suits_array(std::size_t keys) const {
  constexpr std::size_t entries_for_each_key = 12;
  constexpr std::size_t entries_for_each_row = 8;
  const std::size_t sparse =
      std::min(rows_seen_ * entries_for_each_row, spare_bytes_ / sizeof(std::uint32_t));
  return bits_ < 32 &&
         std::size_t{1} << bits_ <= std::max({std::size_t{256}, keys * entries_for_each_key, sparse});
}

void word_table::update_index(std::size_t more_keys) {
  const std::size_t wanted = std::max(size_ + more_keys, expected_);
  if (kind_ != index_kind::array && suits_array(std::max(size_, expected_))) {
    refill_table(array_, std::size_t{1} << bits_, no_id);
    hashed_ = {};
    kind_ = index_kind::array;
    indexed_ = 0;
  } else if (kind_ == index_kind::none || (kind_ == index_kind::hash && !hashed_.has_room_for(wanted))) {
    hashed_.reset(wanted);
    kind_ = index_kind::hash;
    indexed_ = 0;
  }
  if (kind_ == index_kind::array) {
    for (std::size_t id = std::exchange(indexed_, size_); id < size_; ++id) array_[words(0)[id]] = id;
  }
  while (indexed_ < size_) {
    const std::size_t count = std::min(chunk_rows, size_ - indexed_);
    per_row<std::uint64_t> folded;
    const auto word_at = [&](std::size_t word) { return words(word) + indexed_; };
    hashed_.add_new(digests(words_.size(), count, folded, word_at), count, indexed_);
    indexed_ += count;
  }
}

void word_table::prepare_to_find(std::size_t expected_rows) {
  rows_seen_ += expected_rows;
  expected_ = 0;
  update_index(0);
}

bool word_table::is_same(const std::uint64_t* packed, std::uint32_t row, std::uint32_t id) const {
  std::uint64_t difference = 0;
  for (std::size_t word = 0; word < words_.size(); ++word)
    difference |= words(word)[id] ^ packed[word * chunk_rows + row];
  return difference == 0;
}

row_list word_table::insert(const std::uint64_t* packed, std::size_t rows, std::uint32_t* ids,
                            std::uint32_t* fresh) {
  const std::size_t before = size_;
  rows_seen_ += rows;
  for (byte_buffer& word : words_) word.resize((size_ + rows) * sizeof(std::uint64_t));
  const bool is_one_word = words_.size() == 1;
  is_rising_ = is_rising_ && is_one_word && (size_ == 0 || words(0)[size_ - 1] <= packed[0]) &&
               std::is_sorted(packed, packed + rows);
  if (is_rising_) {
    append_rising(packed, rows, ids, fresh);
    return {fresh, size_ - before};
  }
  update_index(rows);
  if (kind_ == index_kind::hash && is_one_word && key_runs::are_likely(packed, rows)) {
    key_runs runs(packed, rows);
    insert_indexed(runs.first_keys.data(), runs.firsts.size(), runs.first_ids.data(), fresh);
    runs.spread_ids(ids);
    for (std::size_t i = 0; i < size_ - before; ++i) fresh[i] = runs.firsts[fresh[i]];
  } else {
    insert_indexed(packed, rows, ids, fresh);
  }
  return {fresh, size_ - before};
}

void word_table::append_rising(const std::uint64_t* packed, std::size_t rows, std::uint32_t* ids,
                               std::uint32_t* fresh) {
  std::uint64_t* kept = words_to_write(0);
  const std::size_t before = size_;
  std::size_t count = before;
  std::uint64_t last = count == 0 ? ~packed[0] : kept[count - 1];
  for (std::uint32_t row = 0; row < rows; ++row) {
    const std::uint64_t key = packed[row];
    kept[count] = key;
    fresh[count - before] = row;
    count += key != std::exchange(last, key);
    ids[row] = count - 1;
  }
  size_ = count;
}

void word_table::insert_indexed(const std::uint64_t* packed, std::size_t rows, std::uint32_t* ids,
                                std::uint32_t* fresh) {
  std::uint32_t* next_fresh = fresh;
  const auto add = [&, before = size_, width = words_.size()](std::uint32_t row) -> std::uint32_t {
    const std::size_t id = before + (next_fresh - fresh);
    *next_fresh++ = row;
    for (std::size_t word = 0; word < width; ++word)
      words_to_write(word)[id] = packed[word * chunk_rows + row];
    return id;
  };
  if (kind_ == index_kind::array) {
    look_up(array_.data(), packed, rows, ids);
    per_row<std::uint32_t> missed;
    for (const std::uint32_t row : rows_with_id(ids, rows, no_id, missed)) {
      std::uint32_t& id = array_[packed[row]];
      if (id == no_id) id = add(row);
      ids[row] = id;
    }
  } else if (hashed_.holds_whole(bits_)) {
    hashed_.insert(packed, rows, ids, hash_index::whole_keys(), add);
  } else {
    per_row<std::uint64_t> folded;
    const auto word_at = [&](std::size_t word) { return packed + word * chunk_rows; };
    const auto same = [&](std::uint32_t row, std::uint32_t id) { return is_same(packed, row, id); };
    hashed_.insert(digests(words_.size(), rows, folded, word_at), rows, ids, same, add);
  }
  size_ += next_fresh - fresh;
  indexed_ = size_;
}

void word_table::find(const std::uint64_t* packed, std::size_t rows, std::uint32_t* ids) const {
  if (kind_ == index_kind::array) return look_up(array_.data(), packed, rows, ids);
  if (words_.size() > 1 || !key_runs::are_likely(packed, rows)) return find_hashed(packed, rows, ids);
  key_runs runs(packed, rows);
  find_hashed(runs.first_keys.data(), runs.firsts.size(), runs.first_ids.data());
  runs.spread_ids(ids);
}

void word_table::find_hashed(const std::uint64_t* packed, std::size_t rows, std::uint32_t* ids) const {
  if (hashed_.holds_whole(bits_)) return hashed_.find(packed, rows, ids, hash_index::whole_keys());
  per_row<std::uint64_t> folded;
  const auto word_at = [&](std::size_t word) { return packed + word * chunk_rows; };
  const auto same = [&](std::uint32_t row, std::uint32_t id) { return is_same(packed, row, id); };
  hashed_.find(digests(words_.size(), rows, folded, word_at), rows, ids, same);
}

std::size_t word_table::memory() const {
  const std::size_t kept = size_ * words_.size() * sizeof(std::uint64_t);
  // A hash table is counted as doubled a little before it is, so that a refusal comes in time.
  const std::size_t index = kind_ == index_kind::array ? array_.size() * sizeof(std::uint32_t)
                                                       : hash_index::memory_for(size_ + size_ / 8);
  return kept + kept / 2 + index;
}

}  // namespace sixty::exec
