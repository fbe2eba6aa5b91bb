#include "actors/lib/segment/column_encoder.hpp"

#include <lz4.h>
#include <snappy.h>
#include <zstd.h>

#include <algorithm>
#include <limits>

#include "actors/lib/functions/gzip.hpp"
#include "actors/lib/segment/commonest.hpp"
#include "actors/lib/segment/dictionary.hpp"
#include "actors/lib/segment/encodings.hpp"
#include "actors/lib/segment/recent_texts.hpp"
#include "actors/lib/segment/text_traits.hpp"
#include "actors/lib/vectors/vectorized.hpp"

namespace sixty::parquet {
namespace {

/// Kept between row groups, so that encoding touches no fresh memory.
struct workspace {
  byte_buffer values;
  byte_buffer codes;
  byte_buffer dictionary_page;
  byte_buffer data_page;
  byte_buffer compressed_dictionary;
  byte_buffer compressed_data;
};

template <class T>
std::span<T> array_in(byte_buffer& buffer, std::size_t count) {
  buffer.resize(0);
  return {reinterpret_cast<T*>(buffer.extend(count * sizeof(T))), count};
}

template <class T>
void put_plain(byte_buffer& out, T element) {
  if constexpr (std::is_same_v<T, int128>) {
    out.push(__builtin_bswap64(static_cast<std::uint64_t>(element >> 64)));
    out.push(__builtin_bswap64(static_cast<std::uint64_t>(element)));
  } else if constexpr (std::is_same_v<T, std::string_view>) {
    out.push(static_cast<std::uint32_t>(element.size()));
    out.append(element);
  } else {
    out.push(element);
  }
}

template <class T>
std::string plain(T element) {
  byte_buffer bytes;
  put_plain(bytes, element);
  return std::string(bytes.view());
}

template <class T>
std::vector<std::uint8_t> as_bytes(T element) {
  std::vector<std::uint8_t> bytes(sizeof(T));
  store(bytes.data(), 0, element);
  return bytes;
}

/// zstd finds repeats only among whole bytes, which tightly packed codes do not make.
enum class manner : std::uint8_t {
  fast,
  plain,
  plain_gzip,
  archive_packed,
  archive_whole_bytes,
  archive_without_dictionary
};

bool is_plain(manner how) { return how == manner::plain || how == manner::plain_gzip; }

codec codec_of(manner how) {
  if (how == manner::plain_gzip) return codec::gzip;
  return how == manner::fast ? codec::lz4_raw : how == manner::plain ? codec::snappy : codec::zstd;
}

std::string_view compress(std::string_view page, byte_buffer& out, manner how) {
  constexpr int archive_level = 9;
  const int size = static_cast<int>(page.size());
  out.resize(0);
  if (codec_of(how) == codec::gzip) {
    out.append(functions::gzip(page));
    return out.view();
  }
  if (codec_of(how) == codec::snappy) {
    std::size_t written = 0;
    snappy::RawCompress(page.data(), size, out.extend(snappy::MaxCompressedLength(size)), &written);
    out.resize(written);
    return out.view();
  }
  if (codec_of(how) == codec::zstd) {
    const std::size_t written = ZSTD_compress(out.extend(ZSTD_compressBound(size)), ZSTD_compressBound(size),
                                              page.data(), size, archive_level);
    if (ZSTD_isError(written) != 0) throw std::bad_alloc();
    out.resize(written);
    return out.view();
  }
  out.resize(
      LZ4_compress_default(page.data(), out.extend(LZ4_compressBound(size)), size, LZ4_compressBound(size)));
  return out.view();
}

class column_encoder {
 public:
  column_encoder(const column_definition& column, std::span<const batch> batches, std::size_t position,
                 workspace& space, manner how)
      : type_(column.type), batches_(batches), position_(position), space_(space), manner_(how) {
    statistics_.column_id = column.id;
    for (const batch& each : batches) {
      rows_ += each.rows;
      statistics_.nulls += std::ranges::count(each.columns[position].nulls, 1);
      statistics_.bytes += each.columns[position].size();
    }
    present_ = rows_ - statistics_.nulls;
    space_.dictionary_page.resize(0);
    space_.data_page.resize(0);
  }

  void encode(encoded_row_group& group) {
    put_definition_levels();
    if (present_ > 0) put_values();
    put_pages(group.bytes);
    chunk_.nulls = statistics_.nulls;
    group.layout.rows = rows_;
    group.layout.columns.push_back(std::move(chunk_));
    group.statistics.push_back(std::move(statistics_));
  }

 private:
  void put_definition_levels() {
    byte_buffer& page = space_.data_page;
    page.push(std::uint32_t{0});
    if (present_ == 0 || present_ == rows_) {
      put_repeated_run(page, rows_, present_ > 0 ? 1 : 0);
    } else {
      const auto levels = array_in<std::uint32_t>(space_.codes, rows_);
      std::size_t next = 0;
      for (const batch& each : batches_) {
        for (std::size_t row = 0; row < each.rows; ++row) {
          levels[next++] = each.columns[position_].is_null(row) ? 0 : 1;
        }
      }
      put_packed_run(page, levels, 1);
    }
    store(page.data(), 0, static_cast<std::uint32_t>(page.size() - sizeof(std::uint32_t)));
  }

  void put_values() {
    switch (type_.held_as()) {
      case layout::u8:
        return type_.id == type_id::bit ? put_bits() : put_integers<std::uint8_t, std::int32_t>();
      case layout::i16: return put_integers<std::int16_t, std::int32_t>();
      case layout::i32: return put_integers<std::int32_t, std::int32_t>();
      case layout::i64: return put_integers<std::int64_t, std::int64_t>();
      case layout::i128: return put_integers<int128, int128>();
      case layout::f32: return put_floats<float, std::int32_t>();
      case layout::f64: return put_floats<double, std::int64_t>();
      case layout::bytes: return put_text();
    }
  }

  /// The values that are not NULL, in one array.
  template <class Held, class Stored>
  std::span<const Stored> present_values() {
    const auto values = array_in<Stored>(space_.values, present_);
    Stored* next = values.data();
    for (const batch& each : batches_) {
      const column_view column = each.columns[position_];
      if (std::is_same_v<Held, Stored> && column.nulls.empty()) {
        std::memcpy(next, column.values.data(), column.values.size());
        next += each.rows;
        continue;
      }
      // A NULL is written and then overwritten. The last may land in the buffer's slack.
      for (std::size_t row = 0; row < each.rows; ++row) {
        *next = load<Held>(column.values.data(), row);
        next += column.is_null(row) ? 0 : 1;
      }
    }
    return values;
  }

  template <class Held, class Stored>
  std::pair<Stored, Stored> note_bounds(std::span<const Stored> values) {
    const auto [least, greatest] = vectors::vectorized([=] {
      Stored low = values[0];
      Stored high = values[0];
      for (const Stored next : values) {
        low = next < low ? next : low;
        high = next > high ? next : high;
      }
      return std::pair(low, high);
    });
    statistics_.least = as_bytes(static_cast<Held>(least));
    statistics_.greatest = as_bytes(static_cast<Held>(greatest));
    return {least, greatest};
  }

  void put_bits() {
    const auto values = present_values<std::uint8_t, std::uint32_t>();
    const auto [least, greatest] = note_bounds<std::uint8_t>(values);
    for (const std::int64_t bit : {least, greatest}) statistics_.sketch.add(stored_hash(bit));
    put_bit_packed(space_.data_page, values, 1);
  }

  template <class Held, class Stored>
  void put_integers() {
    const auto values = present_values<Held, Stored>();
    const auto [least, greatest] = note_bounds<Held>(values);
    chunk_.least = plain(least);
    chunk_.greatest = plain(greatest);
    const uint128 range = static_cast<uint128>(greatest) - static_cast<uint128>(least);
    if (range < std::min<std::size_t>(present_ / 2, 65536) && manner_ != manner::archive_without_dictionary) {
      put_dense(values, least, static_cast<std::size_t>(range) + 1);
    } else if (!put_dictionary(values)) {
      if (!is_plain(manner_)) {
        for (const Stored next : values) statistics_.sketch.add(stored_hash(next));
      }
      if constexpr (std::is_same_v<Stored, int128>) {
        for (const Stored next : values) put_plain(space_.data_page, next);
      } else if (is_plain(manner_)) {
        space_.data_page.append(space_.values.view());
      } else {
        chunk_.values = encoding::delta_binary_packed;
        put_deltas(space_.data_page, values);
      }
    }
  }

  /// Floats are encoded by their bits, which keeps -0.0 apart from 0.0.
  template <class Float, class Bits>
  void put_floats() {
    note_bounds<Float>(present_values<Float, Float>());
    const auto values = present_values<Bits, Bits>();
    if (put_dictionary(values)) return;
    for (const Bits next : values) statistics_.sketch.add(stored_hash(next));
    space_.data_page.append(space_.values.view());
  }

  /// A dictionary of integers in a small range needs no hashing.
  template <class Stored>
  void put_dense(std::span<const Stored> values, Stored least, std::size_t range) {
    std::vector<std::uint16_t> code_of(range);
    for (const Stored next : values) code_of[static_cast<std::size_t>(next - least)] = 1;
    std::vector<Stored> entries;
    for (std::size_t i = 0; i < range; ++i) {
      if (std::exchange(code_of[i], entries.size()) != 0) entries.push_back(least + static_cast<Stored>(i));
    }
    const auto codes = array_in<std::uint32_t>(space_.codes, present_);
    for (std::size_t i = 0; i < values.size(); ++i) {
      codes[i] = code_of[static_cast<std::size_t>(values[i] - least)];
    }
    put_coded(entries, codes);
  }

  template <class Stored>
  bool put_dictionary(std::span<const Stored> values) {
    if (manner_ == manner::archive_without_dictionary) return false;
    dictionary<Stored> known(present_);
    const auto codes = array_in<std::uint32_t>(space_.codes, present_);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!known.encode(values[i], codes[i])) return false;
    }
    put_coded(known.entries(), codes);
    return true;
  }

  template <class Stored>
  void put_coded(const std::vector<Stored>& entries, std::span<const std::uint32_t> codes) {
    chunk_.values = encoding::rle_dictionary;
    dictionary_size_ = entries.size();
    for (const Stored& entry : entries) {
      put_plain(space_.dictionary_page, entry);
      statistics_.sketch.add(stored_hash(entry));
    }
    auto width = static_cast<std::uint8_t>(std::max<std::size_t>(std::bit_width(entries.size() - 1), 1));
    if (manner_ == manner::archive_whole_bytes) width = (width + 7) / 8 * 8;
    space_.data_page.push(width);
    if (entries.size() == 1) {
      put_repeated_run(space_.data_page, codes.size(), 0);
    } else {
      put_packed_run(space_.data_page, codes, width);
    }
  }

  /// Calls `visit` with each text that is not NULL, its place among them, and the bytes from its start to its
  /// batch's end, until that returns false.
  template <class Visitor>
  bool for_each_text(const Visitor& visit) const {
    std::size_t place = 0;
    for (const batch& each : batches_) {
      const column_view column = each.columns[position_];
      for (std::size_t row = 0, rows = each.rows; row < rows; ++row) {
        const std::string_view text = column.bytes_at(row);
        if (!column.is_null(row) && !visit(text, place++, column.text.end() - text.begin())) return false;
      }
    }
    return true;
  }

  bool put_text_dictionary() {
    if (manner_ == manner::archive_without_dictionary) return false;
    dictionary<std::string_view> known(present_);
    recent_texts recent;
    const auto codes = array_in<std::uint32_t>(space_.codes, present_);
    const bool fits = for_each_text([&](std::string_view text, std::size_t place, std::size_t readable) {
      return readable >= recent_texts::longest ? recent.encode(text, known, codes[place])
                                               : known.encode(text, codes[place]);
    });
    if (fits) put_coded(known.entries(), codes);
    return fits;
  }

  void put_text() {
    if (put_text_dictionary()) return;
    if (is_plain(manner_)) {
      for_each_text([&](std::string_view text, std::size_t /*place*/, std::size_t /*readable*/) {
        put_plain(space_.data_page, text);
        return true;
      });
      return;
    }
    const auto lengths = array_in<std::int32_t>(space_.values, present_);
    for_each_text([&](std::string_view text, std::size_t place, std::size_t /*readable*/) {
      lengths[place] = static_cast<std::int32_t>(text.size());
      statistics_.sketch.add(stored_hash(text));
      return true;
    });
    chunk_.values = encoding::delta_length_byte_array;
    put_deltas<std::int32_t>(space_.data_page, lengths);
    for (const batch& each : batches_) space_.data_page.append(each.columns[position_].text);
  }

  void put_pages(byte_buffer& out) {
    std::string_view entries = space_.dictionary_page.view();
    std::string_view data = space_.data_page.view();
    const std::string_view small_entries = compress(entries, space_.compressed_dictionary, manner_);
    const std::string_view small_data = compress(data, space_.compressed_data, manner_);
    const std::size_t size = entries.size() + data.size();
    if (small_entries.size() + small_data.size() < (codec_of(manner_) == codec::zstd ? size : size / 8 * 7)) {
      chunk_.compression = codec_of(manner_);
    }

    const auto put_page = [&](page_header header, std::string_view whole, std::string_view small) {
      const std::string_view stored = chunk_.compression != codec::none ? small : whole;
      header.uncompressed_size = whole.size();
      header.stored_size = stored.size();
      const std::size_t start = out.size();
      put_page_header(out, header);
      chunk_.uncompressed_size += out.size() - start + whole.size();
      out.append(stored);
    };
    chunk_.offset = out.size();
    if (dictionary_size_ > 0) put_page({true, encoding::plain, dictionary_size_}, entries, small_entries);
    chunk_.data_page_offset = out.size();
    put_page({false, chunk_.values, rows_}, data, small_data);
    chunk_.stored_size = out.size() - chunk_.offset;
  }

  const sql_type& type_;
  std::span<const batch> batches_;
  std::size_t position_;
  workspace& space_;
  manner manner_;
  std::size_t rows_ = 0;
  std::size_t present_ = 0;
  std::size_t dictionary_size_ = 0;
  column_chunk chunk_;
  column_statistics statistics_;
};

}  // namespace

encoded_row_group encode_row_group(const std::vector<column_definition>& columns,
                                   std::span<const batch> batches, file_purpose purpose) {
  thread_local workspace space;
  std::size_t size = 0;
  for (const batch& each : batches) size += each.size();
  encoded_row_group group{byte_buffer(size / 3)};
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (purpose >= file_purpose::sharing) {
      column_encoder(columns[i], batches, i, space,
                     purpose == file_purpose::sharing ? manner::plain : manner::plain_gzip)
          .encode(group);
      continue;
    }
    const auto size_as = [&](manner how) {
      encoded_row_group trial;
      column_encoder(columns[i], batches, i, space, how).encode(trial);
      return std::pair(trial.bytes.size(), how);
    };
    const manner best = purpose == file_purpose::segment
                            ? manner::fast
                            : std::min({size_as(manner::archive_packed), size_as(manner::archive_whole_bytes),
                                        size_as(manner::archive_without_dictionary)})
                                  .second;
    column_encoder(columns[i], batches, i, space, best).encode(group);
    find_commonest(group.statistics.back(), batches, i);
    for (const batch& rows : columns[i].type.is_text() ? batches : std::span<const batch>()) {
      group.statistics.back().text_traits |=
          vectors::vectorized([&] { return traits_of(rows.columns[i], rows.rows, columns[i].type); });
    }
  }
  if (size > 32 * mebibyte) space = {};  // One huge row is no reason to hold on to its memory.
  return group;
}

}  // namespace sixty::parquet
