#include "actors/lib/vectors/column_store.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "actors/lib/vectors/reshape.hpp"

namespace sixty::vectors {
namespace {

constexpr value_range no_values{std::numeric_limits<std::int64_t>::max(),
                                std::numeric_limits<std::int64_t>::min()};
/// Remembering which entries have been copied takes a pass over the whole dictionary.
constexpr std::size_t most_entries_for_each_row = 8;

}  // namespace

column_store::column_store(layout held) : held_(held) { clear(); }

void column_store::clear() {
  rows_ = count_ = 0;
  has_nulls_ = false;
  stored_.values.resize(0);
  texts_.clear();
  dictionary_.reset();
  last_dictionary_ = 0;
  if (!holds_integers(held_)) return;
  held_ = layout::u8;
  range_ = no_values;
}

void column_store::append(const column& from, std::size_t rows) {
  if (rows == 0) return;
  if (held_ != layout::bytes) {
    append_numbers(flatten(from, rows, scratch_), rows);
  } else if (from.coded != nullptr &&
             (from.coded->id == last_dictionary_ || from.coded->size <= rows * most_entries_for_each_row)) {
    append_coded_texts(from, rows);
  } else {
    if (dictionary_) append_own_codes(count_, rows);
    append_texts(flatten(from, rows, scratch_), rows);
  }
  rows_ += rows;
  if (dictionary_) *dictionary_ = {new_dictionary_id(), count_, stored_values()};
}

void column_store::append_nulls(const std::uint8_t* nulls, std::size_t count) {
  if (!has_nulls_ && (nulls == nullptr || std::memchr(nulls, 1, count) == nullptr)) return;
  if (!std::exchange(has_nulls_, true)) std::fill_n(array_in<std::uint8_t>(stored_.nulls, count_), count_, 0);
  char* added = stored_.nulls.extend(count);
  if (nulls != nullptr) {
    std::memcpy(added, nulls, count);
  } else {
    std::memset(added, 0, count);
  }
}

void column_store::append_numbers(const column& flat, std::size_t rows) {
  column added = flat;
  byte_buffer converted;
  if (holds_integers(held_)) {
    const auto range = range_ ? measure_range(flat, rows) : std::nullopt;
    if (!range) {
      range_.reset();
    } else if (range->least <= range->greatest) {
      range_ = {std::min(range_->least, range->least), std::max(range_->greatest, range->greatest)};
    }
    const layout needed = !range_                            ? layout::i128
                          : range_->least > range_->greatest ? held_
                                                             : narrowest_layout(*range_);
    if (needed != held_) {
      byte_buffer wider;
      with_layout(stored_values(), count_, needed, wider);
      stored_.values = std::move(wider);
      held_ = needed;
    }
    added = with_layout(flat, rows, held_, converted);
  }
  append_nulls(added.nulls, rows);
  stored_.values.append({added.as<char>(), rows * element_size(held_)});
  count_ += rows;
}

void column_store::append_texts(const column& flat, std::size_t count) {
  append_nulls(flat.nulls, count);
  auto* kept = reinterpret_cast<std::string_view*>(stored_.values.extend(count * sizeof(std::string_view)));
  const auto* texts = flat.as<std::string_view>();
  for (std::size_t i = 0; i < count; ++i) {
    const bool is_null = flat.nulls != nullptr && flat.nulls[i] != 0;
    // A join repeats a value, which may be long, for each of its partners.
    const bool is_repeat =
        i > 0 && texts[i].data() == texts[i - 1].data() && texts[i].size() == kept[i - 1].size();
    kept[i] = is_repeat ? kept[i - 1] : texts_.keep({texts[i].data(), is_null ? 0 : texts[i].size()});
  }
  count_ += count;
}

void column_store::append_own_codes(std::size_t first, std::size_t count) {
  auto* codes = reinterpret_cast<std::int32_t*>(codes_.extend(count * sizeof(std::int32_t)));
  std::iota(codes, codes + count, static_cast<std::int32_t>(first));
}

void column_store::append_coded_texts(const column& coded, std::size_t rows) {
  if (!dictionary_) {
    dictionary_ = std::make_unique<dictionary>();
    codes_.resize(0);
    append_own_codes(0, count_);
  }
  if (std::exchange(last_dictionary_, coded.coded->id) != coded.coded->id)
    own_codes_.assign(coded.coded->size, -1);
  auto* added = reinterpret_cast<std::int32_t*>(codes_.extend(rows * sizeof(std::int32_t)));
  std::vector<std::uint32_t> unseen;
  with_codes(coded, [&, own_codes = own_codes_.data()](const auto* codes) {
    for (std::size_t row = 0; row < rows; ++row) {
      std::int32_t& own = own_codes[codes[row]];
      if (own < 0) {
        own = static_cast<std::int32_t>(count_ + unseen.size());
        unseen.push_back(codes[row]);
      }
      added[row] = own;
    }
  });
  append_texts(gather(coded.coded->entries, unseen, scratch_), unseen.size());
}

column column_store::stored_values() const {
  column stored{.held = held_, .values = stored_.values.data(), .range = range_};
  if (has_nulls_) stored.nulls = reinterpret_cast<const std::uint8_t*>(stored_.nulls.data());
  if (range_ && range_->least > range_->greatest) stored.range = value_range();
  return stored;
}

column column_store::view() const {
  if (!dictionary_) return stored_values();
  return {.held = layout::i32, .values = codes_.data(), .coded = dictionary_.get()};
}

std::size_t column_store::memory() const {
  // A buffer that doubles is three quarters full on average.
  const std::size_t arrays =
      stored_.values.size() + (has_nulls_ ? count_ : 0) + (dictionary_ ? codes_.size() : 0);
  return arrays + arrays / 3 + texts_.memory() + own_codes_.size() * sizeof(std::int32_t);
}

}  // namespace sixty::vectors
