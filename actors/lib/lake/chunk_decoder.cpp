#include "actors/lib/lake/chunk_decoder.hpp"

#include <limits>
#include <numeric>

#include "actors/lib/lake/unit_change.hpp"
#include "actors/lib/segment/column_arrays.hpp"
#include "actors/lib/segment/plain_values.hpp"
#include "actors/lib/text/column_converter.hpp"
#include "actors/lib/vectors/buffers.hpp"
#include "actors/lib/vectors/reshape.hpp"
#include "messages/base/words.hpp"

namespace sixty::lake {
namespace {

using parquet::encoding;
using parquet::number_piece;
using parquet::physical_type;
using parquet::require;

/// Kept between chunks, so that decoding touches no fresh memory but the column's own.
struct workspace {
  byte_buffer nulls;
  byte_buffer present;
  byte_buffer entries;
};

bool is_coded(const parquet::data_page& page) {
  return is_one_of(page.encoded_as, encoding::rle_dictionary, encoding::plain_dictionary);
}

/// Nothing if it does not fit.
std::optional<std::int64_t> integer_in(std::string_view plain, physical_type stored) {
  if (stored != physical_type::fixed)
    return plain.size() == 4 || plain.size() == 8 ? std::optional(parquet::signed_in(plain)) : std::nullopt;
  const auto wide = parquet::big_endian_in(plain);
  return wide && *wide == static_cast<std::int64_t>(*wide) ? std::optional<std::int64_t>(*wide)
                                                           : std::nullopt;
}

template <class T>
vectors::value_range measure(const T* values, std::size_t count) {
  return vectors::vectorized([=] {
    // Several at once, since each comparison would otherwise wait for the last.
    std::array<T, 128 / sizeof(T)> least{};
    least.fill(count > 0 ? values[0] : 0);
    auto greatest = least;
    const auto take = [&](std::size_t lane, T next) {
      least[lane] = std::min(least[lane], next);
      greatest[lane] = std::max(greatest[lane], next);
    };
    std::size_t i = 0;
    for (; i + least.size() <= count; i += least.size()) {
      for (std::size_t lane = 0; lane < least.size(); ++lane) take(lane, values[i + lane]);
    }
    for (; i < count; ++i) take(0, values[i]);
    return vectors::value_range{std::ranges::min(least), std::ranges::max(greatest)};
  });
}

/// The values that are not NULL are decoded page by page into one array, and then moved to their rows.
class chunk_decoder {
 public:
  chunk_decoder(const chunk_reading& chunk, workspace& space, const parquet::column_allocator& allocate,
                parquet::decoded_column& out)
      : chunk_(chunk),
        leaf_(*chunk.node.element),
        rows_(chunk.group.rows),
        space_(space),
        allocate_(allocate),
        out_(out),
        pages_(chunk.source, location(), chunk.node.levels, mebibyte) {
    require(location().value_count == rows_, "a column has the wrong number of rows");
  }

  bool decode() {
    const sql_type& type = chunk_.column.type;
    if (leaf_.stored == physical_type::byte_array)
      return type.is_text() && chunk_.node.type.is_verbatim_for(type) && decode_texts();
    if (leaf_.stored == physical_type::float32)
      return type.id == type_id::real && decode_floats<std::int32_t, float>();
    if (leaf_.stored == physical_type::float64)
      return type.id == type_id::float_ && decode_floats<std::int64_t, double>();
    const auto change = unit_change::between(chunk_.node.type, type);
    if (!change) return false;
    return is_one_of(*leaf_.stored, physical_type::int32, physical_type::boolean)
               ? decode_integers<std::int32_t>(*change)
               : decode_integers<std::int64_t>(*change);
  }

 private:
  const parquet::chunk_location& location() const {
    return chunk_.group.chunks[chunk_.node.first_leaf].location;
  }
  std::uint8_t* nulls() const { return reinterpret_cast<std::uint8_t*>(space_.nulls.data()); }
  bool has_nulls() const { return present_ < rows_; }

  /// `take` is given each page and how many values it has, which go after the `present_` so far.
  bool for_each_page(const auto& take) {
    vectors::array_in<std::uint8_t>(space_.nulls, rows_);
    for (std::size_t row = 0; pages_.has_next();) {
      const parquet::data_page page = pages_.next();
      std::size_t count = page.value_count;
      if (parquet::hybrid_decoder levels(page.definitions, 1);
          chunk_.node.levels.definition == 0 || levels.skip_run_of(1, count)) {
        std::memset(nulls() + row, 0, count);
      } else {
        count -= parquet::read_nulls(levels, count, nulls() + row);
      }
      if (count > 0 && !take(page, count)) return false;
      row += page.value_count;
      present_ += count;
    }
    return chunk_.column.nullable || !has_nulls();
  }

  void for_each_code(const parquet::data_page& page, std::size_t count, const auto& take) const {
    parquet::hybrid_decoder::of_codes(page.values).read(count, [&](number_piece codes, std::size_t place) {
      parquet::require_below(codes, pages_.dictionary_size());
      take(codes, place);
    });
  }

  template <class T>
  bool read_plain(std::string_view plain, std::size_t count, T* to) const {
    // A damaged file can lack its dictionary, which is then at no address.
    if (count == 0) return true;
    if (leaf_.stored == physical_type::boolean) {
      parquet::hybrid_decoder::of_bits(plain).read(
          count, [&](number_piece bits, std::size_t place) { parquet::put_offset<T>(bits, 0, to + place); });
      return true;
    }
    const std::size_t size = leaf_.value_size();
    const char* from = parquet::byte_cursor(plain).take(count * size).data();
    if (leaf_.stored != physical_type::fixed) {
      std::memcpy(to, from, count * size);
    } else if (size <= sizeof(std::int64_t)) {
      for (std::size_t i = 0; i < count; ++i)
        to[i] = static_cast<T>(
            static_cast<std::int64_t>(__builtin_bswap64(load<std::uint64_t>(from + i * size))) >>
            (64 - 8 * size));
    } else {
      for (std::size_t i = 0; i < count; ++i) {
        const auto number = integer_in({from + i * size, size}, physical_type::fixed);
        if (!number) return false;
        to[i] = static_cast<T>(*number);
      }
    }
    return true;
  }

  /// Null if they cannot be. Floats are read as the integers that have their bits.
  template <class T>
  T* read_numbers() {
    T* values = vectors::array_in<T>(space_.present, rows_);
    T* entries = nullptr;
    const bool is_read = for_each_page([&](const parquet::data_page& page, std::size_t count) {
      T* to = values + present_;
      if (page.encoded_as == encoding::plain) return read_plain(page.values, count, to);
      if (page.encoded_as == encoding::delta_binary_packed &&
          is_one_of(*leaf_.stored, physical_type::int32, physical_type::int64)) {
        parquet::delta_decoder(page.values).read(to, count);
        return true;
      }
      if (!is_coded(page)) return false;
      if (entries == nullptr) {
        entries = vectors::array_in<T>(space_.entries, pages_.dictionary_size());
        if (!read_plain(pages_.dictionary(), pages_.dictionary_size(), entries)) return false;
      }
      for_each_code(page, count, [&](number_piece codes, std::size_t place) {
        parquet::look_up(codes, entries, to + place);
      });
      return true;
    });
    return is_read ? values : nullptr;
  }

  /// Gives the column what `convert` makes of each present value, in that layout of integers.
  template <class T>
  void give(const T* present, layout held, std::int64_t for_null, const auto& convert) {
    const auto [values, null_bytes] =
        parquet::allocate_arrays(allocate_, rows_ * width_of(held), has_nulls() ? rows_ : 0);
    place(present, held, values, for_null, convert);
    out_.view.held = held;
    out_.view.values = values;
    if (has_nulls())
      out_.view.nulls = static_cast<const std::uint8_t*>(std::memcpy(null_bytes, nulls(), rows_));
  }

  template <class T>
  void place(const T* present, layout held, char* room, std::int64_t for_null, const auto& convert) const {
    vectors::with_integer_type(held, [&]<class Held>(Held) {
      auto* array = reinterpret_cast<Held*>(room);
      vectors::vectorized([=, count = present_, to = array + (rows_ - present_)] {
        for (std::size_t i = 0; i < count; ++i) to[i] = static_cast<Held>(convert(present[i]));
      });
      parquet::spread_values(array, nulls(), rows_, present_, static_cast<Held>(for_null));
    });
  }

  template <class T>
  bool decode_integers(const unit_change& change) {
    T* values = read_numbers<T>();
    const auto range = values != nullptr ? change.apply(measure(values, present_)) : std::nullopt;
    if (!range) return false;
    for (std::size_t i = 0; change.step() > 1 && i < present_; ++i) {
      if (values[i] % change.step() != 0) return false;
      values[i] = static_cast<T>(values[i] / change.step());
    }
    const layout held = vectors::narrowest_layout(*range);
    change.is_none() ? give(values, held, range->least, std::identity())
                     : give(values, held, range->least, change);
    out_.view.range = range;
    return true;
  }

  template <class Bits, class Float>
  bool decode_floats() {
    const Bits* values = read_numbers<Bits>();
    if (values == nullptr) return false;
    const bool are_finite = vectors::vectorized([=, count = present_] {
      constexpr auto exponent = std::bit_cast<Bits>(std::numeric_limits<Float>::infinity());
      Bits others = 0;
      for (std::size_t i = 0; i < count; ++i) others |= (values[i] & exponent) == exponent ? 1 : 0;
      return others == 0;
    });
    if (!are_finite) return false;
    give(values, sizeof(Bits) == 4 ? layout::i32 : layout::i64, 0, std::identity());
    out_.view.held = chunk_.column.type.held_as();
    return true;
  }

  static void add_plain_texts(std::string_view plain, std::size_t count, column_builder& to) {
    parquet::byte_cursor in(plain);
    std::size_t end = to.text.size();
    check_column_size(end + plain.size());
    to.text.resize(end + plain.size());
    char* text = to.text.data();
    char* ends = to.values.extend(count * sizeof(std::uint32_t));
    for (std::size_t i = 0; i < count; ++i) {
      const std::string_view next = in.take_sized();
      copy_with_slack(text + end, next.data(), next.size());
      store(ends, i, static_cast<std::uint32_t>(end += next.size()));
    }
    to.text.resize(end);
  }

  /// As the loader's converter makes them. Nothing if it would reject any.
  std::optional<batch> converted(column_builder texts) const {
    const std::size_t count = texts.rows();
    const column_source source{0};
    text::column_converter converter(chunk_.column, source, chunk_.format);
    converter.append_spelt({layout::bytes, {}, texts.values.view(), texts.text.view()}, count, false);
    if (!converter.take_bad_rows().empty()) return std::nullopt;
    std::vector<column_builder> made;
    made.push_back(std::move(converter.built()));
    return finish_batch(std::move(made));
  }

  /// Where a writer has given up its dictionary part of the way, the later texts become entries too.
  bool decode_texts() {
    column_builder texts(layout::bytes);
    auto* codes = vectors::array_in<std::uint32_t>(space_.present, rows_);
    const bool is_read = for_each_page([&](const parquet::data_page& page, std::size_t count) {
      if (present_ == 0) add_plain_texts(pages_.dictionary(), pages_.dictionary_size(), texts);
      if (is_coded(page)) {
        for_each_code(page, count, [&](number_piece next, std::size_t place) {
          std::ranges::copy(next, codes + present_ + place);
        });
      } else if (page.encoded_as == encoding::plain) {
        std::iota(codes + present_, codes + present_ + count, texts.rows());
        add_plain_texts(page.values, count, texts);
      }
      return is_coded(page) || page.encoded_as == encoding::plain;
    });
    const auto entries = is_read ? converted(std::move(texts)) : std::nullopt;
    if (!entries) return false;
    pages_.dictionary_size() == 0 && present_ > 0 ? give_packed(entries->columns[0])
                                                  : give_coded(codes, entries->columns[0], entries->rows);
    return true;
  }

  void give_packed(const column_view& present) {
    const auto [ends, null_bytes, text] = parquet::allocate_arrays(
        allocate_, (rows_ + 1) * sizeof(std::uint32_t), has_nulls() ? rows_ : 0, present.text.size());
    present.text.copy(text, present.text.size());
    out_.view = {.held = layout::bytes, .values = ends, .packed_text = text};
    if (!has_nulls()) return void(present.values.copy(ends, present.values.size()));
    out_.view.nulls = static_cast<const std::uint8_t*>(std::memcpy(null_bytes, nulls(), rows_));
    store(ends, 0, std::uint32_t{0});
    for (std::size_t row = 0, next = 0; row < rows_; ++row)
      store(ends, row + 1, load<std::uint32_t>(present.values.data(), next += 1 - nulls()[row]));
  }

  void give_coded(const std::uint32_t* codes, const column_view& stored, std::size_t count) {
    vectors::dictionary& known = out_.entries = {vectors::new_dictionary_id(), count + (has_nulls() ? 1 : 0)};
    const layout held = vectors::narrowest_layout({0, static_cast<std::int64_t>(known.size) - 1});
    const auto [values, views, null_bytes, text] =
        parquet::allocate_arrays(allocate_, rows_ * width_of(held), known.size * sizeof(std::string_view),
                                 has_nulls() ? known.size : 0, stored.text.size());
    const column_view kept{
        layout::bytes, {}, stored.values, {text, stored.text.copy(text, stored.text.size())}};
    auto* entries = reinterpret_cast<std::string_view*>(views);
    for (std::size_t i = 0; i < count; ++i) entries[i] = kept.bytes_at(i);
    known.entries = {.held = layout::bytes, .values = entries};
    if (has_nulls()) {
      entries[count] = {text, 0};
      std::fill_n(null_bytes, count, 0);
      null_bytes[count] = 1;
      known.entries.nulls = reinterpret_cast<const std::uint8_t*>(null_bytes);
    }
    place(codes, held, values, static_cast<std::int64_t>(count), std::identity());
    out_.view = {.held = held, .values = values, .coded = &known};
  }

  const chunk_reading& chunk_;
  const parquet::schema_element& leaf_;
  std::size_t rows_;
  workspace& space_;
  const parquet::column_allocator& allocate_;
  parquet::decoded_column& out_;
  parquet::page_reader pages_;
  std::size_t present_ = 0;
};

}  // namespace

void check_column_size(std::uint64_t bytes) {
  if (bytes <= 2 * gibibyte) return;
  fail(errc::past_limit, "One column of a row group takes over {}. Write the file with smaller row groups.",
       readable_size(2 * gibibyte));
}

bool decode_chunk(const chunk_reading& chunk, const parquet::column_allocator& allocate,
                  parquet::decoded_column& out) {
  constexpr std::size_t most_kept = 16 * mebibyte;
  thread_local workspace space;
  const bool is_decoded = chunk_decoder(chunk, space, allocate, out).decode();
  if (space.present.size() > most_kept) space = {};
  return is_decoded;
}

void keep_column(const batch& rows, const parquet::column_allocator& allocate, parquet::decoded_column& out) {
  const column_view& stored = rows.columns.at(0);
  const auto [values, nulls, text] =
      parquet::allocate_arrays(allocate, stored.values.size(), stored.nulls.size(), stored.text.size());
  out.view = vectors::view_of({stored.held,
                               {nulls, stored.nulls.copy(nulls, stored.nulls.size())},
                               {values, stored.values.copy(values, stored.values.size())},
                               {text, stored.text.copy(text, stored.text.size())}},
                              rows.rows);
}

std::optional<vectors::value_range> range_of_chunk(const parquet::schema_node& node,
                                                   const parquet::row_group_metadata& group,
                                                   const sql_type& type) {
  const auto change = node.is_nested() ? std::nullopt : unit_change::between(node.type, type);
  const parquet::chunk_metadata& chunk = group.chunks[node.first_leaf];
  const std::size_t size = node.element->value_size();
  if (!change || size == 0 || chunk.least.size() != size || chunk.greatest.size() != size)
    return std::nullopt;
  const auto least = integer_in(chunk.least, *node.element->stored);
  const auto greatest = integer_in(chunk.greatest, *node.element->stored);
  return least && greatest ? change->apply({*least, *greatest}) : std::nullopt;
}

}  // namespace sixty::lake
