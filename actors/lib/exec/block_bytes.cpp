#include "actors/lib/exec/block_bytes.hpp"

namespace sixty::exec {
namespace {

using vectors::column;

/// Its alignment keeps the array after it aligned.
struct alignas(sizeof(int128)) array_header {
  std::uint64_t size = 0;
  layout held = layout::u8;
};

void put_array(byte_buffer& out, const void* array, std::size_t size, layout held = layout::u8) {
  out.push(array_header{size, held});
  out.append({static_cast<const char*>(array), size});
  const std::size_t padding = -size % sizeof(array_header);
  std::memset(out.extend(padding), 0, padding);
}

void put_flat(byte_buffer& out, const column& flat, std::size_t count) {
  put_array(out, flat.nulls, flat.nulls != nullptr ? count : 0);
  if (flat.held != layout::bytes) return put_array(out, flat.values, count * width_of(flat.held), flat.held);
  std::vector<std::uint32_t> lengths;
  lengths.reserve(count);
  byte_buffer text;
  for (const std::string_view each : std::span(flat.as<std::string_view>(), count)) {
    lengths.push_back(each.size());
    text.append(each);
  }
  put_array(out, lengths.data(), count * sizeof(std::uint32_t), layout::bytes);
  put_array(out, text.data(), text.size());
}

class array_reader {
 public:
  explicit array_reader(const char* start) : next_(start) {}

  std::pair<std::string_view, layout> take_array() {
    const auto [size, held] = load<array_header>(next_);
    const std::string_view array(next_ + sizeof(array_header), size);
    next_ += sizeof(array_header) + size + -size % sizeof(array_header);
    return {array, held};
  }

  /// With its length.
  std::pair<column, std::size_t> take_flat() {
    const std::string_view nulls = take_array().first;
    const auto [values, held] = take_array();
    const std::size_t count = values.size() / width_of(held);
    column flat{.held = held, .values = values.data()};
    if (!nulls.empty()) flat.nulls = reinterpret_cast<const std::uint8_t*>(nulls.data());
    if (held != layout::bytes) return {flat, count};
    auto* texts = vectors::array_in<std::string_view>(texts_, count);
    const char* text = take_array().first.data();
    for (std::size_t i = 0; i < count; ++i) {
      texts[i] = {text, load<std::uint32_t>(values.data(), i)};
      text += texts[i].size();
    }
    flat.values = texts;
    return {flat, count};
  }

 private:
  const char* next_;
  byte_buffer texts_;
};

}  // namespace

byte_buffer block_to_bytes(const row_block& block) {
  byte_buffer out(block.memory());
  put_array(out, &block.rows, sizeof block.rows);
  for (const auto& stored : block.columns) {
    const column view = stored.view();
    put_array(out, view.values, view.coded != nullptr ? block.rows * width_of(view.held) : 0, view.held);
    if (view.coded != nullptr) {
      put_flat(out, view.coded->entries, view.coded->size);
    } else {
      put_flat(out, view, block.rows);
    }
  }
  return out;
}

row_block block_from_bytes(const byte_buffer& bytes, std::span<const sql_type> types) {
  row_block block(types);
  array_reader reader(bytes.data());
  block.rows = load<std::size_t>(reader.take_array().first.data());
  for (auto& stored : block.columns) {
    const auto [codes, held] = reader.take_array();
    const auto [flat, count] = reader.take_flat();
    if (codes.empty()) {
      stored.append(flat, block.rows);
    } else {
      const vectors::dictionary entries{vectors::new_dictionary_id(), count, flat};
      stored.append({.held = held, .values = codes.data(), .coded = &entries}, block.rows);
    }
  }
  return block;
}

}  // namespace sixty::exec
