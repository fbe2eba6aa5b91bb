#include "actors/lib/segment/page_reader.hpp"

#include <isa-l/crc.h>

#include <algorithm>

#include "actors/lib/segment/codecs.hpp"
#include "actors/lib/segment/encodings.hpp"
#include "actors/lib/segment/thrift_reader.hpp"

namespace sixty::parquet {

struct page_reader::header {
  page_type type = page_type::index;
  std::uint32_t size = 0;
  std::uint32_t stored_size = 0;
  std::optional<std::uint32_t> checksum;
  std::optional<std::uint32_t> value_count;
  encoding values = encoding::plain;
  // The first version's.
  encoding definitions = encoding::rle;
  encoding repetitions = encoding::rle;
  // The second version's.
  std::uint32_t definitions_size = 0;
  std::uint32_t repetitions_size = 0;
  bool is_compressed = true;

  void read(thrift_reader& in) {
    in.fields([&](int id) {
      if (id == 1) type = in.choice<page_type>();
      if (id == 2) size = in.size32();
      if (id == 3) stored_size = in.size32();
      if (id == 4) checksum = static_cast<std::uint32_t>(in.integer());
      if (id == 5 || id == 7) in.fields([&](int inner) { read_first_version(in, inner, id == 5); });
      if (id == 8) in.fields([&](int inner) { read_second_version(in, inner); });
    });
  }
  void read_first_version(thrift_reader& in, int id, bool has_levels) {
    if (id == 1) value_count = in.size32();
    if (id == 2) values = in.choice<encoding>();
    if (id == 3 && has_levels) definitions = in.choice<encoding>();
    if (id == 4 && has_levels) repetitions = in.choice<encoding>();
  }
  void read_second_version(thrift_reader& in, int id) {
    if (id == 1) value_count = in.size32();
    if (id == 4) values = in.choice<encoding>();
    if (id == 5) definitions_size = in.size32();
    if (id == 6) repetitions_size = in.size32();
    if (id == 7) is_compressed = in.boolean();
  }
};

namespace {

constexpr std::size_t most_page_size = 512 * mebibyte;
constexpr std::size_t most_header_size = 64 * mebibyte;

/// The oldest files pack levels from the high bit down. Those are packed again, as one run of the hybrid.
std::string_view take_levels(byte_cursor& in, encoding encoded_as, std::uint32_t limit, std::size_t count,
                             byte_buffer& repacked) {
  if (limit == 0) return {};
  if (encoded_as == encoding::rle) return in.take_sized();
  require(encoded_as == encoding::bit_packed, "levels have an unknown encoding");
  const std::size_t width = std::bit_width(limit);
  const std::string_view packed = in.take((count * width + 7) / 8);
  repacked.resize(0);
  put_packed_run_header(repacked, count);
  char* to = repacked.extend(packed.size());
  std::fill_n(to, packed.size(), 0);
  for (std::size_t bit = 0; bit < count * width; ++bit) {
    const std::size_t place = bit / width * width + width - 1 - bit % width;
    to[place / 8] = static_cast<char>(to[place / 8] | (packed[bit / 8] >> (7 - bit % 8) & 1) << place % 8);
  }
  return repacked.view();
}

}  // namespace

page_reader::page_reader(const os::readable& source, const chunk_location& location, level_limits levels,
                         std::size_t read_ahead)
    : source_(&source),
      compression_(location.compression),
      levels_(levels),
      read_ahead_(read_ahead),
      position_(location.offset),
      end_(location.offset + location.size),
      values_left_(location.value_count) {}

/// All that it has from its position on, which is less than `least` only at the file's end. Some writers
/// understate a chunk's size, so that only says how far to read ahead.
std::string_view page_reader::ahead(std::size_t least) {
  if (position_ + least > window_start_ + window_.size()) {
    std::size_t wanted = std::max(least, std::min(read_ahead_, end_ - std::min(end_, position_)));
    if (wanted > mebibyte) wanted = std::min(wanted, source_->size());
    require(position_ < std::uint64_t{1} << 62, "a page lies beyond its end");
    window_.resize(0);
    window_.resize(source_->read_at(position_, window_.extend(wanted), wanted));
    window_start_ = position_;
  }
  return window_.view().substr(position_ - window_start_);
}

page_reader::header page_reader::take_header() {
  // Nothing gives a header's size, and its statistics can be of any length.
  for (std::size_t least = 1;;) {
    const std::string_view bytes = ahead(least);
    try {
      thrift_reader in(bytes);
      header page;
      page.read(in);
      position_ += bytes.size() - in.rest().size();
      return page;
    } catch (const failure&) {
      if (bytes.size() < least || bytes.size() >= most_header_size) throw;
      least = std::min(bytes.size() * 4 + kibibyte, most_header_size);
    }
  }
}

std::string_view page_reader::take_body(const header& page) {
  if (std::max(page.size, page.stored_size) > most_page_size) {
    fail(errc::bad_file,
         "It has a page of {} MiB, and sixty reads none over {}. Write it with smaller pages.",
         std::max(page.size, page.stored_size) / mebibyte, most_page_size / mebibyte);
  }
  const std::string_view stored = byte_cursor(ahead(page.stored_size)).take(page.stored_size);
  position_ += stored.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(stored.data());
  require(!page.checksum || *page.checksum == crc32_gzip_refl(0, bytes, stored.size()),
          "a page does not match its checksum");
  return stored;
}

std::string_view page_reader::expand(std::string_view stored, std::size_t size) {
  if (compression_ == codec::none) return stored;
  expanded_.resize(0);
  decompress(compression_, stored, size, expanded_);
  return expanded_.view();
}

data_page page_reader::split_first_version(const header& page, std::string_view stored) {
  byte_cursor in(expand(stored, page.size));
  const std::size_t count = page.value_count.value_or(0);
  return {count, take_levels(in, page.repetitions, levels_.repetition, count, repacked_repetitions_),
          take_levels(in, page.definitions, levels_.definition, count, repacked_definitions_), page.values,
          in.rest()};
}

data_page page_reader::split_second_version(const header& page, std::string_view stored) {
  byte_cursor in(stored);
  data_page split{page.value_count.value_or(0), in.take(page.repetitions_size),
                  in.take(page.definitions_size), page.values, in.rest()};
  const std::size_t levels_size = stored.size() - split.values.size();
  require(levels_size <= page.size, "a page is smaller than its levels");
  if (page.is_compressed) split.values = expand(split.values, page.size - levels_size);
  return split;
}

data_page page_reader::next() {
  require(has_next(), "a column has too few values");
  while (true) {
    const header page = take_header();
    const std::string_view stored = take_body(page);
    if (page.type == page_type::index) continue;
    require(page.type <= page_type::data_v2 && page.value_count, "a page is of no known kind");
    const std::size_t count = page.value_count.value_or(0);
    const bool is_first = std::exchange(is_first_page_, false);
    if (page.type == page_type::dictionary) {
      require(is_first && is_one_of(page.values, encoding::plain, encoding::plain_dictionary),
              "a dictionary is out of place");
      decompress(compression_, stored, page.size, dictionary_);
      dictionary_size_ = count;
      require(count <= dictionary_.size() * 8, "a dictionary has too few entries");
    } else if (count > 0) {
      require(count <= values_left_, "a column has too many values");
      values_left_ -= count;
      return page.type == page_type::data ? split_first_version(page, stored)
                                          : split_second_version(page, stored);
    }
  }
}

}  // namespace sixty::parquet
