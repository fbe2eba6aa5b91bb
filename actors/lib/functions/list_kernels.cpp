#include <xxhash.h>

#include <algorithm>

#include "actors/lib/functions/number_kernels.hpp"
#include "actors/lib/vectors/column_store.hpp"
#include "actors/lib/vectors/reshape.hpp"

namespace sixty::functions {
namespace {

std::uint64_t hash_of(std::string_view key) { return XXH3_64bits(key.data(), key.size()); }
std::uint64_t hash_of(int128 key) {
  const auto folded = static_cast<std::uint64_t>(key ^ key >> 64);
  return (folded ^ folded >> 32) * 0x9E3779B97F4A7C15;
}

/// Finds the place of a key among constants.
template <class Key>
class constant_index {
 public:
  constant_index() = default;
  explicit constant_index(std::vector<Key> keys) : keys_(std::move(keys)) {
    // It is mostly empty, so that a key that is absent seldom meets another.
    slots_.assign(std::bit_ceil(8 * keys_.size() + 2), size());
    shift_ = 64 - std::countr_zero(slots_.size());
    for (std::uint32_t place = size(); place-- > 0;) slots_[slot_of(keys_[place])] = place;
  }

  std::uint32_t size() const { return keys_.size(); }
  /// The first that is equal, or else `size()`.
  std::uint32_t find(Key key) const { return slots_[slot_of(key)]; }

 private:
  std::size_t slot_of(Key key) const {
    std::size_t slot = hash_of(key) >> shift_;
    while (slots_[slot] != size() && keys_[slots_[slot]] != key) slot = (slot + 1) & (slots_.size() - 1);
    return slot;
  }

  std::vector<Key> keys_;
  std::vector<std::uint32_t> slots_;
  int shift_ = 0;
};

/// Equal floats have equal keys, though zero has two signs.
template <class T>
int128 key_of(T number) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<std::int64_t>(number + 0.0);
  } else {
    return number;
  }
}

class list_kernel final : public vector_kernel {
 public:
  explicit list_kernel(const scalar& in_list) {
    const layout held = in_list.operands[0].type.held_as();
    std::vector<std::string_view> texts;
    std::vector<int128> numbers;
    for (const scalar& member : std::span(in_list.operands).subspan(1)) {
      const value& given = member.constant;
      has_null_ |= given.null;
      if (given.null) continue;
      if (held == layout::bytes) {
        texts.emplace_back(given.bytes);
      } else {
        numbers.push_back(vectors::holds_integers(held) ? given.exact : key_of(given.real));
      }
    }
    if (vectors::holds_integers(held)) find_runs(numbers);
    texts_ = constant_index(std::move(texts));
    numbers_ = constant_index(std::move(numbers));
  }

  column run(const kernel_input& input) override {
    mask_byte* found = copy_mask(uniform_mask(false), input.rows, buffer_.values);
    search(vectors::flatten(input.operands[0], input.rows, flat_), input.rows, found);
    if (!has_null_) return truth_of(found, input.nulls);
    mask_byte* nulls = copy_mask(uniform_mask(true), input.rows, buffer_.nulls);
    clear_where(nulls, found, input.rows);
    if (input.nulls != nullptr) set_where(nulls, input.nulls, input.rows);
    return truth_of(found, nulls);
  }

 private:
  /// Testing for this many bytes of a column costs about as much as looking a row up.
  static constexpr std::size_t most_bytes_tested = 32;
  static constexpr uint128 largest_table = 256 * kibibyte;

  void find_runs(std::vector<int128>& members) {
    std::ranges::sort(members);
    for (const int128 member : members) {
      if (runs_.empty() || member > runs_.back().within.greatest + 1) runs_.push_back({{member, member}});
      runs_.back().within.greatest = member;
    }
    if (members.empty()) return;
    const uint128 span = static_cast<uint128>(members.back()) - static_cast<uint128>(members.front());
    if (span >= largest_table || members.front() != static_cast<std::int64_t>(members.front()) ||
        members.back() != static_cast<std::int64_t>(members.back())) {
      return;
    }
    // The last place stands for all that lie outside.
    table_.resize(span + 2);
    for (const int128 member : members) table_[member - members.front()] = 1;
  }

  void search(const column& tested, std::size_t rows, mask_byte* found) {
    if (tested.held == layout::bytes) {
      for (std::size_t row = 0; row < rows; ++row) {
        found[row] = texts_.find(tested.as<std::string_view>()[row]) != texts_.size() ? 1 : 0;
      }
    } else if (vectors::holds_integers(tested.held) &&
               runs_.size() * width_of(tested.held) <= most_bytes_tested) {
      for (const range_test& run : runs_) set_where(found, run.apply(tested, rows, in_run_), rows);
    } else {
      with_element_type(tested.held, [&]<class T>(T) { search_numbers(tested.as<T>(), rows, found); });
    }
  }

  template <class T>
  void search_numbers(const T* tested, std::size_t rows, mask_byte* __restrict found) const {
    if (table_.empty() || sizeof(T) > sizeof(std::uint64_t)) {
      for (std::size_t row = 0; row < rows; ++row)
        found[row] = numbers_.find(key_of(tested[row])) != numbers_.size();
      return;
    }
    const auto first = static_cast<std::uint64_t>(runs_[0].within.least);
    const std::uint64_t outside = table_.size() - 1;
    for (std::size_t row = 0; row < rows; ++row) {
      found[row] = table_[std::min(static_cast<std::uint64_t>(key_of(tested[row])) - first, outside)];
    }
  }

  bool has_null_ = false;
  constant_index<std::string_view> texts_;
  constant_index<int128> numbers_;
  std::vector<range_test> runs_;
  std::vector<mask_byte> table_;
  byte_buffer in_run_;
  vectors::column_buffer flat_;
  vectors::column_buffer buffer_;
};

class lookup_kernel final : public vector_kernel {
 public:
  explicit lookup_kernel(const scalar& lookup) : found_(lookup.type.held_as()) {
    const layout held = lookup.type.held_as();
    std::vector<std::string_view> keys;
    for (std::size_t i = 1; i < lookup.operands.size(); i += 2) {
      if (lookup.operands[i].constant.null) continue;
      keys.emplace_back(lookup.operands[i].constant.bytes);
      found_.append(vectors::constant_column(lookup.operands[i + 1].constant, held).view(), 1);
    }
    found_.append(vectors::null_column(held), 1);
    keys_ = constant_index(std::move(keys));
  }

  column run(const kernel_input& input) override {
    const auto* keys = vectors::flatten(input.operands[0], input.rows, buffer_).as<std::string_view>();
    auto* places = vectors::array_in<std::uint32_t>(places_, input.rows);
    for (std::size_t row = 0; row < input.rows; ++row) {
      places[row] = input.nulls != nullptr && input.nulls[row] != 0 ? keys_.size() : keys_.find(keys[row]);
    }
    return vectors::gather(found_.view(), {places, input.rows}, buffer_);
  }

 private:
  constant_index<std::string_view> keys_;
  /// For each key, and then a NULL.
  vectors::column_store found_;
  byte_buffer places_;
  vectors::column_buffer buffer_;
};

}  // namespace

std::unique_ptr<vector_kernel> make_list_kernel(const scalar& in_list) {
  return std::make_unique<list_kernel>(in_list);
}

std::unique_ptr<vector_kernel> make_lookup_kernel(const scalar& lookup) {
  return std::make_unique<lookup_kernel>(lookup);
}

}  // namespace sixty::functions
