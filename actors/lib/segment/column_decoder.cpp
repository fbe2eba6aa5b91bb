#include "actors/lib/segment/column_decoder.hpp"

#include "actors/lib/segment/column_arrays.hpp"
#include "actors/lib/segment/page_reader.hpp"
#include "actors/lib/segment/plain_values.hpp"
#include "actors/lib/vectors/buffers.hpp"
#include "actors/lib/vectors/vectorized.hpp"

namespace sixty::parquet {
namespace {

using piece = number_piece;

std::optional<std::int64_t> bound_in(std::string_view plain) {
  if (plain.size() == sizeof(std::int32_t)) return load<std::int32_t>(plain.data());
  if (plain.size() == sizeof(std::int64_t)) return load<std::int64_t>(plain.data());
  if (plain.size() != sizeof(int128)) return std::nullopt;
  const int128 bound = big_endian_at(plain.data());
  if (bound != static_cast<std::int64_t>(bound)) return std::nullopt;
  return static_cast<std::int64_t>(bound);
}

class column_decoder {
 public:
  column_decoder(const os::readable& source, const segment_chunk& chunk, const column_allocator& allocate)
      : chunk_(chunk),
        allocate_(allocate),
        pages_(source, chunk.location, {.definition = 1}, chunk.location.size),
        page_(pages_.next()),
        rows_(page_.value_count) {
    require(!pages_.has_next(), "a column has several pages");
    read_nulls();
  }

  void decode(decoded_column& out) {
    if (chunk_.stored != physical_type::byte_array) {
      out.view = numbers();
    } else if (is_coded() || present_ == 0) {
      out.entries = {vectors::new_dictionary_id(), pages_.dictionary_size() + (has_nulls() ? 1 : 0)};
      out.view = coded_texts(out.entries);
    } else {
      out.view = packed_texts();
    }
  }

 private:
  bool is_coded() const { return page_.encoded_as == encoding::rle_dictionary; }
  bool has_nulls() const { return present_ < rows_; }

  void read_nulls() {
    present_ = rows_;
    hybrid_decoder levels(page_.definitions, 1);
    if (levels.skip_run_of(1, rows_)) return;
    present_ -= parquet::read_nulls(levels, rows_, vectors::array_in<std::uint8_t>(nulls_, rows_));
  }

  template <class T>
  void spread(T* values, T for_null) const {
    spread_values(values, reinterpret_cast<const std::uint8_t*>(nulls_.data()), rows_, present_, for_null);
  }

  const std::uint8_t* keep_nulls(char* room) const {
    if (!has_nulls()) return nullptr;
    return static_cast<const std::uint8_t*>(std::memcpy(room, nulls_.data(), rows_));
  }

  /// Floats are decoded as the integers that have their bits.
  layout integer_layout() const {
    if (chunk_.range) return vectors::narrowest_layout(*chunk_.range);
    if (chunk_.stored == physical_type::fixed) return layout::i128;
    return is_one_of(chunk_.stored, physical_type::int32, physical_type::float32) ? layout::i32 : layout::i64;
  }

  vectors::column numbers() {
    vectors::column read{.held = integer_layout(), .range = chunk_.range};
    const auto [values, nulls] =
        allocate_arrays(allocate_, rows_ * width_of(read.held), has_nulls() ? rows_ : 0);
    vectors::with_integer_type(read.held, [&, room = values]<class T>(T) {
      T* array = reinterpret_cast<T*>(room);
      if (present_ > 0) decode_numbers(array + (rows_ - present_));
      spread(array, static_cast<T>(chunk_.range ? chunk_.range->least : 0));
    });
    if (chunk_.stored == physical_type::float32) read.held = layout::f32;
    if (chunk_.stored == physical_type::float64) read.held = layout::f64;
    read.values = values;
    read.nulls = keep_nulls(nulls);
    return read;
  }

  template <class T>
  void decode_numbers(T* to) const {
    if (is_coded()) return decode_coded_numbers(to);
    if (page_.encoded_as == encoding::delta_binary_packed && sizeof(T) <= sizeof(std::int64_t)) {
      return delta_decoder(page_.values).read(to, present_);
    }
    require(page_.encoded_as == encoding::plain, "a column has an unexpected encoding");
    if (chunk_.stored != physical_type::boolean) return decode_plain(page_.values, present_, to);
    hybrid_decoder::of_bits(page_.values).read(present_, [&](piece bits, std::size_t place) {
      put_offset<T>(bits, 0, to + place);
    });
  }

  template <class T>
  void decode_plain(std::string_view plain, std::size_t count, T* to) const {
    const auto convert = [&](std::size_t size, auto element_at) {
      const char* from = byte_cursor(plain).take(count * size).data();
      for (std::size_t i = 0; i < count; ++i) to[i] = static_cast<T>(element_at(from, i));
    };
    if (chunk_.stored == physical_type::fixed) {
      convert(16, [](const char* from, std::size_t i) { return big_endian_at(from + 16 * i); });
    } else if (is_one_of(chunk_.stored, physical_type::int32, physical_type::float32)) {
      convert(4, [](const char* from, std::size_t i) { return load<std::int32_t>(from, i); });
    } else {
      convert(8, [](const char* from, std::size_t i) { return load<std::int64_t>(from, i); });
    }
  }

  template <class T>
  void decode_coded_numbers(T* to) const {
    const std::size_t size = pages_.dictionary_size();
    byte_buffer room;
    T* entries = vectors::array_in<T>(room, size);
    decode_plain(pages_.dictionary(), size, entries);
    // Dates, quantities and small keys mostly have every value of their range, and so need no looking up.
    const auto is_gap = [](T left, T right) { return left >= right || left + 1 != right; };
    const bool is_run =
        sizeof(T) < sizeof(int128) && std::adjacent_find(entries, entries + size, is_gap) == entries + size;
    hybrid_decoder::of_codes(page_.values).read(present_, [&](piece codes, std::size_t place) {
      require_below(codes, size);
      if (is_run) {
        put_offset(codes, entries[0], to + place);
      } else {
        look_up(codes, entries, to + place);
      }
    });
  }

  vectors::column coded_texts(vectors::dictionary& known) const {
    const std::size_t stored = pages_.dictionary_size();
    const layout held = vectors::narrowest_layout({0, static_cast<std::int64_t>(known.size) - 1});
    const auto [codes, views, nulls, text] =
        allocate_arrays(allocate_, rows_ * width_of(held), known.size * sizeof(std::string_view),
                        has_nulls() ? known.size : 0, pages_.dictionary().size());
    byte_cursor plain({text, pages_.dictionary().copy(text, std::string_view::npos)});
    auto* entries = reinterpret_cast<std::string_view*>(views);
    for (std::size_t i = 0; i < stored; ++i) entries[i] = plain.take_sized();
    known.entries = {.held = layout::bytes, .values = entries};
    if (has_nulls()) {
      entries[stored] = {text, 0};
      std::fill_n(nulls, stored, 0);
      nulls[stored] = 1;
      known.entries.nulls = reinterpret_cast<const std::uint8_t*>(nulls);
    }
    vectors::with_integer_type(held, [&, room = codes]<class T>(T) {
      T* array = reinterpret_cast<T*>(room);
      hybrid_decoder::of_codes(page_.values).read(present_, [&](piece next, std::size_t place) {
        require_below(next, stored);
        put_offset<T>(next, 0, array + (rows_ - present_) + place);
      });
      spread(array, static_cast<T>(stored));
    });
    return {.held = held, .values = codes, .coded = &known};
  }

  vectors::column packed_texts() const {
    require(page_.encoded_as == encoding::delta_length_byte_array, "a column has an unexpected encoding");
    delta_decoder lengths(page_.values);
    const std::string_view stored = lengths.following();
    const auto [ends, nulls, text] = allocate_arrays(allocate_, (rows_ + 1) * sizeof(std::uint32_t),
                                                     has_nulls() ? rows_ : 0, stored.size());
    auto* offsets = reinterpret_cast<std::uint32_t*>(ends);
    offsets[0] = 0;
    lengths.read(offsets + 1 + (rows_ - present_), present_);
    spread(offsets + 1, std::uint32_t{0});
    std::uint64_t end = 0;
    for (std::size_t row = 1, rows = rows_; row <= rows; ++row) {
      end += offsets[row];
      offsets[row] = end;
    }
    require(end == stored.size(), "texts do not match their lengths");
    stored.copy(text, stored.size());
    return {.held = layout::bytes, .values = offsets, .nulls = keep_nulls(nulls), .packed_text = text};
  }

  const segment_chunk& chunk_;
  const column_allocator& allocate_;
  page_reader pages_;
  data_page page_;
  std::size_t rows_;
  std::size_t present_ = 0;
  byte_buffer nulls_;
};

}  // namespace

segment_chunk describe_chunk(const schema_element& leaf, const chunk_metadata& chunk) {
  using enum physical_type;
  segment_chunk described{chunk.location, leaf.stored.value_or(int96)};
  require(described.stored != int96, "a column has an unexpected type");
  const auto least = bound_in(chunk.least);
  const auto greatest = bound_in(chunk.greatest);
  if (described.stored == boolean) described.range = {0, 1};
  if (least && greatest && is_one_of(described.stored, int32, int64, fixed))
    described.range = {*least, *greatest};
  return described;
}

void decode_column(const os::readable& source, const segment_chunk& chunk, const column_allocator& allocate,
                   decoded_column& out) {
  column_decoder(source, chunk, allocate).decode(out);
}

}  // namespace sixty::parquet
