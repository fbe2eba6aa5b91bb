#include "actors/lib/segment/value_decoder.hpp"

#include "actors/lib/vectors/buffers.hpp"

namespace sixty::parquet {
namespace {

using piece = std::span<const std::uint32_t>;

std::string_view byte_for(bool bit) {
  static constexpr std::array<char, 2 + byte_buffer::slack> bytes{0, 1};
  return {&bytes[bit ? 1 : 0], 1};
}

void view_array(const char* array, std::size_t size, std::span<std::string_view> to) {
  for (std::size_t i = 0; i < to.size(); ++i) to[i] = {array + i * size, size};
}

}  // namespace

value_decoder::value_decoder(const schema_element& leaf)
    : stored_(leaf.stored.value_or(physical_type::boolean)), size_(leaf.value_size()) {}

void value_decoder::start(const data_page& page, const page_reader& source) {
  using enum physical_type;
  const auto suits = [](bool holds) { require(holds, "a column's encoding does not suit its type"); };
  encoded_as_ = page.encoded_as == encoding::plain_dictionary ? encoding::rle_dictionary : page.encoded_as;
  in_ = byte_cursor(page.values);
  switch (encoded_as_) {
    case encoding::plain:
      if (stored_ == boolean) codes_ = hybrid_decoder::of_bits(page.values);
      return;
    case encoding::rle:
      suits(stored_ == boolean);
      codes_ = hybrid_decoder(page.values.empty() ? page.values : in_.take_sized(), 1);
      return;
    case encoding::rle_dictionary:
      if (dictionary_size_ == 0) read_dictionary(source);
      codes_ = hybrid_decoder::of_codes(page.values);
      return;
    case encoding::delta_binary_packed:
      suits(stored_ == int32 || stored_ == int64);
      deltas_ = delta_decoder(page.values);
      return;
    case encoding::delta_byte_array:
      prefixes_ = delta_decoder(page.values);
      in_ = byte_cursor(prefixes_.following());
      [[fallthrough]];
    case encoding::delta_length_byte_array:
      suits(stored_ == byte_array || stored_ == fixed);
      deltas_ = delta_decoder(in_.rest());
      in_ = byte_cursor(deltas_.following());
      return;
    case encoding::byte_stream_split:
      suits(size_ > 0 && page.values.size() % size_ == 0);
      streamed_ = 0;
      return;
    default:
      fail(errc::bad_file, "It has values in encoding {}, which sixty cannot read. Write it with another.",
           static_cast<int>(encoded_as_));
  }
}

void value_decoder::read_dictionary(const page_reader& source) {
  dictionary_ = source.dictionary();
  dictionary_size_ = source.dictionary_size();
  byte_cursor in(dictionary_);
  if (stored_ != physical_type::byte_array) {
    in.take(dictionary_size_ * size_);
    return;
  }
  for (std::size_t i = 0; i < dictionary_size_; ++i) {
    entry_starts_.push_back(in.take_sized().data() - dictionary_.data());
  }
}

std::size_t value_decoder::read(std::span<std::string_view> to) {
  switch (encoded_as_) {
    case encoding::rle_dictionary: look_up(to); break;
    case encoding::delta_binary_packed: read_deltas(to); break;
    case encoding::delta_length_byte_array: read_after_lengths(to); break;
    case encoding::delta_byte_array: return read_prefixed(to);
    case encoding::byte_stream_split: read_streams(to); break;
    default: read_plain(to);
  }
  return to.size();
}

void value_decoder::read_plain(std::span<std::string_view> to) {
  if (stored_ == physical_type::boolean) {
    codes_.read(to.size(), [&](piece bits, std::size_t place) {
      for (const std::uint32_t bit : bits) to[place++] = byte_for(bit != 0);
    });
  } else if (stored_ == physical_type::byte_array) {
    for (std::string_view& each : to) each = in_.take_sized();
  } else {
    view_array(in_.take(to.size() * size_).data(), size_, to);
  }
}

void value_decoder::look_up(std::span<std::string_view> to) {
  codes_.read(to.size(), [&](piece codes, std::size_t place) {
    require_below(codes, dictionary_size_);
    const char* entries = dictionary_.data();
    if (stored_ == physical_type::boolean) {
      for (const std::uint32_t code : codes) to[place++] = byte_for((entries[code / 8] >> code % 8 & 1) != 0);
    } else if (stored_ == physical_type::byte_array) {
      for (const std::uint32_t code : codes) {
        const char* entry = entries + entry_starts_[code];
        to[place++] = {entry, load<std::uint32_t>(entry - sizeof(std::uint32_t))};
      }
    } else {
      for (const std::size_t size = size_; const std::uint32_t code : codes)
        to[place++] = {entries + code * size, size};
    }
  });
}

void value_decoder::read_deltas(std::span<std::string_view> to) {
  if (stored_ == physical_type::int32) {
    deltas_.read(vectors::array_in<std::int32_t>(made_, to.size()), to.size());
  } else {
    deltas_.read(vectors::array_in<std::int64_t>(made_, to.size()), to.size());
  }
  view_array(made_.data(), size_, to);
}

void value_decoder::read_streams(std::span<std::string_view> to) {
  const std::size_t stream_size = in_.rest().size() / size_;
  require(to.size() <= stream_size - streamed_, "a page has too few values");
  char* made = vectors::array_in<char>(made_, to.size() * size_);
  for (std::size_t byte = 0, size = size_; byte < size; ++byte) {
    const char* stream = in_.rest().data() + byte * stream_size + streamed_;
    for (std::size_t i = 0; i < to.size(); ++i) made[i * size + byte] = stream[i];
  }
  streamed_ += to.size();
  view_array(made, size_, to);
}

void value_decoder::read_after_lengths(std::span<std::string_view> to) {
  auto* lengths = vectors::array_in<std::uint32_t>(made_, to.size());
  deltas_.read(lengths, to.size());
  for (std::size_t i = 0; i < to.size(); ++i) {
    require(size_ == 0 || lengths[i] == size_, "a value has the wrong size");
    to[i] = in_.take(lengths[i]);
  }
}

/// Each value may repeat most of the one before, so a small page can hold any number of bytes.
std::size_t value_decoder::read_prefixed(std::span<std::string_view> to) {
  std::array<std::size_t, piece_size + 1> ends{};
  std::size_t count = 0;
  made_.resize(0);
  while (count < to.size() && made_.size() < 256 * kibibyte) {
    std::uint32_t prefix = 0;
    std::uint32_t suffix = 0;
    prefixes_.read(&prefix, 1);
    deltas_.read(&suffix, 1);
    require(prefix <= previous_.size(), "a value shares too much with the one before");
    previous_.resize(prefix);
    previous_ += in_.take(suffix);
    require(size_ == 0 || previous_.size() == size_, "a value has the wrong size");
    made_.append(previous_);
    ends[++count] = made_.size();
  }
  for (std::size_t i = 0; i < count; ++i) to[i] = {made_.data() + ends[i], ends[i + 1] - ends[i]};
  return count;
}

}  // namespace sixty::parquet
