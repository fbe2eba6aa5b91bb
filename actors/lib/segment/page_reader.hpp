#pragma once

#include "actors/lib/segment/footer.hpp"

namespace sixty::parquet {

/// How deeply a leaf's values can be defined and repeated.
struct level_limits {
  std::uint32_t definition = 0;
  std::uint32_t repetition = 0;
};

/// Either version of a data page, decompressed. Its parts have slack after them.
struct data_page {
  /// NULLs included.
  std::size_t value_count = 0;
  /// Both in the hybrid encoding.
  std::string_view repetitions;
  std::string_view definitions;
  encoding encoded_as = encoding::plain;
  std::string_view values;
};

/// Reads one column chunk, a page at a time, and checks the checksums that pages have.
class page_reader {
 public:
  /// It reads up to `read_ahead` bytes at once, or a page if that is more.
  page_reader(const os::readable& source, const chunk_location& location, level_limits levels,
              std::size_t read_ahead);

  bool has_next() const { return values_left_ > 0; }
  /// It is valid until the next call.
  data_page next();

  /// Of the dictionary page that `next` has passed, if any. The entries are plainly encoded.
  std::size_t dictionary_size() const { return dictionary_size_; }
  std::string_view dictionary() const { return dictionary_.view(); }

 private:
  struct header;

  std::string_view ahead(std::size_t least);
  header take_header();
  std::string_view take_body(const header& page);
  std::string_view expand(std::string_view stored, std::size_t size);
  data_page split_first_version(const header& page, std::string_view stored);
  data_page split_second_version(const header& page, std::string_view stored);

  const os::readable* source_;
  codec compression_;
  level_limits levels_;
  std::size_t read_ahead_;
  std::uint64_t position_;
  std::uint64_t end_;
  std::uint64_t values_left_;

  byte_buffer window_;
  std::uint64_t window_start_ = 0;
  byte_buffer expanded_;
  byte_buffer repacked_repetitions_;
  byte_buffer repacked_definitions_;
  byte_buffer dictionary_;
  std::size_t dictionary_size_ = 0;
  bool is_first_page_ = true;
};

}  // namespace sixty::parquet
