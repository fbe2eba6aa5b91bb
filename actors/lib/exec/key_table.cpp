#include "actors/lib/exec/key_table.hpp"

#include <algorithm>
#include <bit>

namespace sixty::exec {
namespace {

using vectors::array_in;
using vectors::column;
using vectors::row_list;
using vectors::value_range;

constexpr std::size_t high_part = 1;
constexpr std::size_t null_part = 2;
constexpr std::size_t parts_of_number = 3;
constexpr column always_zero{.held = layout::u8, .is_constant = true, .range = value_range()};

template <class Bits, class Float>
const Bits* bits_of(const Float* numbers, std::size_t rows, byte_buffer& into) {
  Bits* bits = array_in<Bits>(into, rows);
  // Adding 0 turns -0 into 0.
  vectors::vectorized([=] {
    for (std::size_t row = 0; row < rows; ++row) bits[row] = std::bit_cast<Bits>(numbers[row] + Float{0});
  });
  return bits;
}

/// The low half has a sign, so the high half is 0 for all that fit 64 bits.
void split_wide(const column& wide, std::size_t rows, std::int64_t* low, std::int64_t* high) {
  for (std::size_t row = 0; row < rows; ++row) {
    const bool is_null = wide.nulls != nullptr && wide.nulls[row] != 0;
    const uint128 number = is_null ? 0 : wide.as<int128>()[row];
    low[row] = static_cast<std::int64_t>(number);
    high[row] = static_cast<std::int64_t>((number - low[row]) >> 64);
  }
}

void reduce_number(const column& flat, std::size_t rows, byte_buffer& low, byte_buffer& high, column* parts) {
  parts[0] = flat;
  parts[high_part] = parts[null_part] = always_zero;
  if (flat.nulls != nullptr)
    parts[null_part] = {.held = layout::u8, .values = flat.nulls, .range = value_range{0, 1}};
  if (flat.held == layout::f32) {
    parts[0] = {.held = layout::i32,
                .values = bits_of<std::int32_t>(flat.as<float>(), rows, low),
                .nulls = flat.nulls};
  } else if (flat.held == layout::f64) {
    parts[0] = {.held = layout::i64,
                .values = bits_of<std::int64_t>(flat.as<double>(), rows, low),
                .nulls = flat.nulls};
  } else if (flat.held == layout::i128) {
    split_wide(flat, rows, array_in<std::int64_t>(low, rows), array_in<std::int64_t>(high, rows));
    parts[0].held = layout::i64;
    parts[0].values = low.data();
    parts[high_part] = {.held = layout::i64, .values = high.data()};
  }
}

template <class IsDropped>
void drop_where(std::uint32_t* ids, std::size_t rows, IsDropped is_dropped) {
  vectors::vectorized([=] {
    for (std::size_t row = 0; row < rows; ++row) ids[row] |= -static_cast<std::uint32_t>(is_dropped(row));
  });
}

}  // namespace

void key_table::workspace::forget() {
  key_ids_.forget();
  for (column_space& each : columns_) each.text_ids.forget();
}

std::span<const column> key_table::workspace::pick(std::span<const column> keys, row_list rows) {
  columns_.resize(keys.size());
  picked_.clear();
  for (std::size_t i = 0; i < keys.size(); ++i) {
    picked_.push_back(flatten(gather(keys[i], rows, columns_[i].picked), rows.size(), columns_[i].flat));
  }
  return picked_;
}

key_table::key_table(const std::vector<key_column>& columns, const query_memory& memory)
    : columns_(lay_out(columns)), packing_(part_count()), words_(std::min(mebibyte, memory.floor() / 4)) {}

std::vector<key_table::own_column> key_table::lay_out(const std::vector<key_column>& columns) {
  std::vector<own_column> laid;
  for (std::size_t parts = 0; const key_column& each : columns) {
    const bool is_text = each.held == layout::bytes;
    laid.push_back({each, parts, is_text ? std::make_unique<text_interner>() : nullptr});
    parts += is_text ? 1 : parts_of_number;
  }
  return laid;
}

std::size_t key_table::part_count() const {
  return columns_.empty() ? 0 : columns_.back().first_part + (columns_.back().texts ? 1 : parts_of_number);
}

void key_table::clear() {
  words_.clear();
  own_space_.forget();
  for (const own_column& each : columns_) {
    if (each.texts) each.texts->clear();
  }
}

void key_table::trust_ranges() {
  trusts_ranges_ = true;
  const key_packing earlier = std::exchange(packing_, key_packing(part_count()));
  words_.repack(part_count(), earlier, packing_);
}

template <class Intern>
void key_table::reduce(std::span<const column> keys, std::size_t rows, workspace& space,
                       const Intern& intern) const {
  space.columns_.resize(keys.size());
  space.parts_.resize(part_count());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    auto& own = space.columns_[i];
    column* parts = &space.parts_[columns_[i].first_part];
    if (!columns_[i].texts) {
      reduce_number(flatten(keys[i], rows, own.flat), rows, own.low, own.high, parts);
      continue;
    }
    text_interner& texts = *columns_[i].texts;
    auto* ids = array_in<std::uint32_t>(own.low, rows);
    if (keys[i].is_constant) {
      intern(texts, keys[i], 1, ids);
      std::fill_n(ids, rows, ids[0]);
    } else if (own.text_ids.covers(keys.subspan(i, 1), rows)) {
      own.text_ids.translate(keys.subspan(i, 1), rows, ids, [&](row_list asked, std::uint32_t* answers) {
        intern(texts, flatten(gather(keys[i], asked, own.picked), asked.size(), own.flat), asked.size(),
               answers);
      });
    } else {
      intern(texts, flatten(keys[i], rows, own.flat), rows, ids);
    }
    parts[0] = {.held = layout::i32, .values = ids, .range = value_range{0, std::ssize(texts) - 1}};
  }
}

const std::uint64_t* key_table::pack(std::size_t rows, workspace& space) const {
  auto* packed = array_in<std::uint64_t>(space.packed_, (packing_.words() - 1) * vectors::chunk_rows + rows);
  packing_.pack(space.parts_, rows, packed);
  return packed;
}

row_list key_table::insert(std::span<const column> keys, std::size_t rows, std::uint32_t* ids) {
  auto* fresh = array_in<std::uint32_t>(fresh_, rows);
  if (!own_space_.key_ids_.covers(keys, rows)) return insert_each(keys, rows, ids);
  std::size_t count = 0;
  own_space_.key_ids_.translate(keys, rows, ids, [&](row_list asked, std::uint32_t* answers) {
    for (const std::uint32_t place : insert_each(own_space_.pick(keys, asked), asked.size(), answers)) {
      fresh[count++] = asked[place];
    }
  });
  return {fresh, count};
}

row_list key_table::insert_each(std::span<const column> keys, std::size_t rows, std::uint32_t* ids) {
  reduce(keys, rows, own_space_, [](text_interner& texts, auto... given) { texts.insert(given...); });
  if (const auto earlier = packing_.make_room(own_space_.parts_, rows, trusts_ranges_)) {
    words_.repack(part_count(), *earlier, packing_);
  }
  return words_.insert(pack(rows, own_space_), rows, ids, reinterpret_cast<std::uint32_t*>(fresh_.data()));
}

void key_table::find(std::span<const column> keys, std::size_t rows, std::uint32_t* ids,
                     workspace& space) const {
  if (!space.key_ids_.covers(keys, rows)) return find_each(keys, rows, ids, space);
  space.key_ids_.translate(keys, rows, ids, [&](row_list asked, std::uint32_t* answers) {
    find_each(space.pick(keys, asked), asked.size(), answers, space);
  });
}

void key_table::find_each(std::span<const column> keys, std::size_t rows, std::uint32_t* ids,
                          workspace& space) const {
  reduce(keys, rows, space, [](const text_interner& texts, auto... given) { texts.find(given...); });
  words_.find(pack(rows, space), rows, ids);
  packing_.drop_outsiders(space.parts_, rows, ids);
  for (const own_column& each : columns_) {
    const column& part = space.parts_[each.first_part];
    if (each.texts) {
      // An unknown text is -1, and NULL is 0.
      drop_where(ids, rows,
                 [numbers = part.as<std::int32_t>(), least = each.finds_null ? 0 : 1](std::size_t row) {
                   return numbers[row] < least;
                 });
    } else if (!each.finds_null && part.nulls != nullptr) {
      drop_where(ids, rows, [nulls = part.nulls](std::size_t row) { return nulls[row]; });
    }
  }
}

std::size_t key_table::memory() const {
  std::size_t bytes = words_.memory();
  for (const own_column& each : columns_) bytes += each.texts ? each.texts->memory() : 0;
  return bytes;
}

column key_table::show_part(std::size_t part, std::size_t first, std::size_t count, layout held,
                            byte_buffer& into) const {
  per_row<std::int64_t> numbers;
  std::int64_t* unpacked = held == layout::i64 ? array_in<std::int64_t>(into, count) : numbers.data();
  packing_.unpack(part, words_.words(packing_.word_of(part)) + first, count, unpacked);
  return vectors::with_layout({.held = layout::i64, .values = unpacked}, count, held, into);
}

column key_table::show(std::size_t position, std::size_t first, std::size_t count,
                       vectors::column_buffer& into) {
  const own_column& own = columns_[position];
  const std::size_t part = own.first_part;
  byte_buffer& spare = own_space_.columns_[position].low;
  if (own.texts) {
    const bool has_repeats = 2 * own.texts->size() <= size();
    column codes = show_part(part, first, count, layout::i32, has_repeats ? into.values : spare);
    codes.coded = &own.texts->entries();
    return has_repeats ? codes : flatten(codes, count, into);
  }
  column shown;
  if (!vectors::holds_integers(own.held)) {
    shown = show_part(part, first, count, own.held == layout::f32 ? layout::i32 : layout::i64, into.values);
    shown.held = own.held;
  } else if (const auto highs = packing_.range(part + high_part); highs.least == 0 && highs.greatest == 0) {
    shown = show_part(part, first, count, narrowest_layout(packing_.range(part)), into.values);
    shown.range = packing_.range(part);
  } else {
    shown = show_part(part, first, count, layout::i128, into.values);
    shown.range.reset();
    const auto* high = show_part(part + high_part, first, count, layout::i64, spare).as<std::uint64_t>();
    auto* wide = reinterpret_cast<uint128*>(into.values.data());
    for (std::size_t i = 0; i < count; ++i) wide[i] += uint128{high[i]} << 64;
  }
  if (packing_.range(part + null_part).greatest > 0) {
    shown.nulls = show_part(part + null_part, first, count, layout::u8, into.nulls).as<std::uint8_t>();
  }
  return shown;
}

}  // namespace sixty::exec
