#include "actors/lib/exec/partitioned_rows.hpp"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "actors/lib/exec/text_size.hpp"

namespace sixty::exec {
namespace {

using vectors::chunk_rows;

constexpr std::size_t rows_for_each_part = 512;

std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93;
  return (bits ^ bits >> 32) * 0xD6E8FEB86659FD93;
}

template <class T>
std::uint64_t bits_of(T element) {
  if constexpr (std::is_same_v<T, std::string_view>) {
    return XXH3_64bits(element.data(), element.size());
  } else if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<std::uint64_t>(static_cast<double>(element) + 0.0);
  } else if constexpr (std::is_same_v<T, int128>) {
    // The second term is 0 for a number that a narrower layout could hold.
    const auto low = static_cast<std::int64_t>(element);
    return static_cast<std::uint64_t>(low) + mix(static_cast<std::uint64_t>(element >> 64) - (low >> 63));
  } else {
    return static_cast<std::int64_t>(element);
  }
}

void add_to_hashes(const vectors::column& flat, std::span<std::uint64_t> hashes) {
  const auto add = [&]<class T>(T) {
    const T* elements = flat.as<T>();
    const std::uint8_t* nulls = flat.nulls;
    for (std::size_t row = 0; row < hashes.size(); ++row) {
      hashes[row] =
          mix(hashes[row] + (nulls != nullptr && nulls[row] != 0 ? 0x6E756C6C : bits_of(elements[row])));
    }
  };
  if (flat.held == layout::bytes) return add(std::string_view());
  with_element_type(flat.held, add);
}

}  // namespace

partitioned_rows::partitioned_rows(query_context& query, std::span<const sql_type> types,
                                   physical::positions keys, std::size_t count, std::uint64_t seed,
                                   row_buffer::keeping where)
    : keys_(std::move(keys)),
      seed_(mix(seed + 1)),
      waiting_(types),
      most_waiting_bytes_(std::min(query.memory.floor(), mebibyte)) {
  const std::size_t block_size = std::clamp(query.memory.floor() / count, 4 * kibibyte, 256 * kibibyte);
  parts_.reserve(count);
  for (std::size_t i = 0; i < count; ++i) parts_.emplace_back(query, types, where, block_size);
}

void partitioned_rows::append(vectors::chunk& added) {
  in_pieces(added, mebibyte, [&](vectors::chunk& piece, std::size_t /*text_bytes*/) {
    std::array<std::uint64_t, chunk_rows> room;
    const auto hashes = std::span(room).first(piece.rows());
    std::ranges::fill(hashes, seed_);
    for (const std::uint32_t key : keys_) add_to_hashes(piece.flat(key), hashes);
    const std::size_t first = part_of_waiting_.size();
    part_of_waiting_.resize(first + hashes.size());
    std::ranges::transform(
        hashes, part_of_waiting_.data() + first,
        [count = parts_.size()](std::uint64_t hash) { return (hash >> 32) * count >> 32; });
    waiting_.append(piece);
    if (waiting_.rows >= parts_.size() * rows_for_each_part || waiting_.memory() >= most_waiting_bytes_)
      deal();
  });
}

void partitioned_rows::deal() {
  std::vector<std::uint32_t> ends(parts_.size());
  for (const std::uint16_t part : part_of_waiting_) ++ends[part];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
  byte_buffer room;
  auto* rows = vectors::array_in<std::uint32_t>(room, waiting_.rows);
  for (std::uint32_t row = 0; row < waiting_.rows; ++row) rows[ends[part_of_waiting_[row]]++] = row;
  vectors::chunk shown;
  for (std::size_t part = 0, next = 0; part < parts_.size(); ++part) {
    for (; next < ends[part]; next += shown.rows()) {
      waiting_.show({rows + next, std::min(chunk_rows, ends[part] - next)}, shown);
      parts_[part].append(shown);
    }
  }
  waiting_.clear();
  part_of_waiting_.clear();
}

std::vector<row_buffer> partitioned_rows::finish() {
  deal();
  for (auto& part : parts_) part.finish();
  return std::move(parts_);
}

}  // namespace sixty::exec
