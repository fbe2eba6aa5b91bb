#include "runtime/bus/wire.hpp"

#include <msgpack.hpp>

#include <algorithm>
#include <array>
#include <bit>

#include "messages/types/unicode.hpp"

namespace sixty::wire {
namespace {

constexpr std::size_t largest_map = 64;

std::span<const msgpack::object_kv> map_of(const msgpack::object& object) {
  if (object.type != msgpack::type::MAP) fail_shape("a map");
  return {object.via.map.ptr, object.via.map.size};
}

}  // namespace

struct input::parsed {
  msgpack::object_handle handle;
};

input::input(shared_bytes frame, input_limits most, bool refuses_unknown_fields)
    : frame_(std::move(frame)),
      refuses_unknown_fields_(refuses_unknown_fields),
      parsed_(std::make_unique<parsed>()) {
  const std::size_t size = frame_.view.size();
  const msgpack::unpack_limit limits(std::min(most.array, size), largest_map, size, size, 0, most.depth);
  const auto in_place = [](msgpack::type::object_type, std::size_t, void*) { return true; };
  std::size_t used = 0;
  try {
    parsed_->handle = msgpack::unpack(frame_.view.data(), size, used, in_place, nullptr, limits);
  } catch (const msgpack::unpack_error& malformed) {
    fail(errc::bad_message, "A message is not MessagePack within the limits: {}.", malformed.what());
  }
  if (used != size) fail(errc::bad_message, "A message has bytes after its end.");
}

input::~input() = default;

const msgpack::object& input::root() const { return parsed_->handle.get(); }

void write_text(packer& out, std::string_view text) {
  out.pack_str(text.size()).pack_str_body(text.data(), text.size());
}

void write_bytes(packer& out, std::string_view bytes) {
  out.pack_bin(bytes.size()).pack_bin_body(bytes.data(), bytes.size());
}

// The number of rows, and then for each column its layout, whether it has NULLs, and one bin.
void write_batch(packer& out, const batch& rows) {
  out.pack_array(1 + 3 * rows.columns.size());
  write(out, rows.rows);
  for (const auto& column : rows.columns) {
    write(out, column.held);
    write(out, !column.nulls.empty());
    out.pack_bin(column.size());
    for (const auto part : {column.nulls, column.values, column.text}) {
      out.pack_bin_body(part.data(), part.size());
    }
  }
}

batch read_batch(const input& in, const msgpack::object& object) {
  const auto parts = array_of(object);
  if (parts.size() % 3 != 1) fail_shape("a batch");
  batch rows{.owner = in.owner()};
  read(in, parts[0], rows.rows);
  rows.columns.reserve(parts.size() / 3);
  for (std::size_t i = 1; i < parts.size(); i += 3) {
    layout held{};
    bool has_nulls = false;
    read(in, parts[i], held);
    read(in, parts[i + 1], has_nulls);
    rows.columns.push_back(column_view::over(bytes_of(parts[i + 2]), held, has_nulls, rows.rows));
  }
  return rows;
}

// The library's pack_double makes an integer of a whole number.
void write_real(packer& out, double real) {
  std::array<char, 9> float64{'\xCB'};
  store(&float64[1], 0, __builtin_bswap64(std::bit_cast<std::uint64_t>(real)));
  out.pack_bin_body(float64.data(), float64.size());
}

void write_cell(packer& out, const cell& value) {
  if (const auto* text = std::get_if<std::string>(&value)) {
    write_text(out, *text);
  } else if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    out.pack_int64(*integer);
  } else if (const auto* real = std::get_if<double>(&value)) {
    write_real(out, *real + 0.0);  // Adding zero takes the sign off -0.
  } else {
    out.pack_nil();
  }
}

cell read_cell(const msgpack::object& object) {
  switch (object.type) {
    case msgpack::type::NIL: return {};
    case msgpack::type::STR: return std::string(text_of(object));
    case msgpack::type::FLOAT64: return object.via.f64;
    default: return static_cast<std::int64_t>(integer_of(object));
  }
}

void fail_shape(std::string_view expected) {
  fail(errc::bad_message, "A message has something else where {} belongs.", expected);
}

std::string_view text_of(const msgpack::object& object) {
  if (object.type != msgpack::type::STR) fail_shape("a string");
  return {object.via.str.ptr, object.via.str.size};
}

std::string_view bytes_of(const msgpack::object& object) {
  if (object.type != msgpack::type::BIN) fail_shape("a bin");
  return {object.via.bin.ptr, object.via.bin.size};
}

int128 integer_of(const msgpack::object& object) {
  if (object.type == msgpack::type::POSITIVE_INTEGER) return object.via.u64;
  if (object.type != msgpack::type::NEGATIVE_INTEGER) fail_shape("an integer");
  return object.via.i64;
}

std::span<const msgpack::object> array_of(const msgpack::object& object) {
  if (object.type != msgpack::type::ARRAY) fail_shape("an array");
  return {object.via.array.ptr, object.via.array.size};
}

std::span<const msgpack::object> array_of(const msgpack::object& object, std::size_t size) {
  const auto elements = array_of(object);
  if (elements.size() != size) fail_shape(fmt::format("an array of {}", size));
  return elements;
}

double real_of(const msgpack::object& object) {
  if (object.type != msgpack::type::FLOAT64) fail_shape("a float");
  return object.via.f64;
}

const msgpack::object* field_of(const msgpack::object& map, std::string_view name) {
  for (const auto& [key, value] : map_of(map)) {
    if (text_of(key) == name) return &value;
  }
  return nullptr;
}

void check_known_fields(const msgpack::object& map, std::span<const std::string_view> names) {
  for (const auto& [key, value] : map_of(map)) {
    if (text_of(key) != "type" && std::ranges::find(names, text_of(key)) == names.end()) {
      fail(errc::bad_message, "A message has the unknown field {}.", quoted_excerpt(text_of(key)));
    }
  }
}

std::size_t alternative_of(const msgpack::object& message, std::span<const std::string_view> tags,
                           std::size_t count) {
  const msgpack::object* tag = field_of(message, "type");
  if (tag == nullptr) fail(errc::bad_message, "A message lacks its field 'type'.");
  const int128 index =
      tags.empty() ? integer_of(*tag) : std::ranges::find(tags, text_of(*tag)) - tags.begin();
  if (index < 0 || index >= count) fail(errc::bad_message, "A message has an unknown type.");
  return static_cast<std::size_t>(index);
}

}  // namespace sixty::wire
