#pragma once

#include <vector>

#include "actors/lib/segment/decoders.hpp"
#include "actors/lib/segment/page_reader.hpp"

namespace sixty::parquet {

/// The most values that are decoded at a time.
inline constexpr std::size_t piece_size = 1024;

/// Reads a column chunk's values from any encoding. Each is given as its plain bytes, with no size before
/// them and with slack after them. A boolean is a byte.
class value_decoder {
 public:
  explicit value_decoder(const schema_element& leaf);

  void start(const data_page& page, const page_reader& source);
  /// Fills at least one of up to `piece_size` views, and says how many. They are valid until the next call.
  std::size_t read(std::span<std::string_view> to);

 private:
  void read_dictionary(const page_reader& source);
  void read_plain(std::span<std::string_view> to);
  void look_up(std::span<std::string_view> to);
  void read_deltas(std::span<std::string_view> to);
  void read_streams(std::span<std::string_view> to);
  void read_after_lengths(std::span<std::string_view> to);
  std::size_t read_prefixed(std::span<std::string_view> to);

  physical_type stored_;
  std::size_t size_;
  /// Where each entry starts in the dictionary page, if their sizes vary.
  std::vector<std::uint32_t> entry_starts_;
  std::string_view dictionary_;
  std::size_t dictionary_size_ = 0;

  encoding encoded_as_ = encoding::plain;
  byte_cursor in_;
  hybrid_decoder codes_;
  /// Numbers, or the lengths of what follows.
  delta_decoder deltas_;
  delta_decoder prefixes_;
  std::string previous_;
  std::size_t streamed_ = 0;
  byte_buffer made_;
};

}  // namespace sixty::parquet
