#pragma once

#include <msgpack/object.hpp>
#include <msgpack/pack.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "messages/base/error.hpp"
#include "messages/batch/batch.hpp"

// MessagePack for every struct that has SIXTY_FIELDS: a map from its field names to their values.
// Reading checks what msgpack-cxx's own adaptors let pass: missing fields, enums out of range and trailing
// bytes. Whatever cannot be packed fails to compile, as does a record whose lists leave a member out.
namespace sixty::wire {

struct output {
  byte_buffer bytes;
  void write(const char* data, std::size_t size) { bytes.append({data, size}); }
};

/// Only the bus carries a record's SIXTY_BUS_FIELDS, as an array under one more key.
enum class audience : std::uint8_t { clients, bus };
inline constexpr std::string_view bus_fields_key = "bus";

struct packer : msgpack::packer<output> {
  explicit packer(output& packed, audience to = audience::clients)
      : msgpack::packer<output>(packed), to(to) {}

  audience to;
};

/// One value of a result row, as clients get it.
using cell = std::variant<std::monostate, std::int64_t, double, std::string>;

struct input_limits {
  std::size_t array = 0;   ///< In elements: arrays are allocated before they are read.
  std::size_t depth = 16;  ///< Nested values are read by recursion.
};

/// A parsed frame. Batches and bytes that are read from it point into the frame, and keep it alive.
class input {
 public:
  input(shared_bytes frame, input_limits most, bool refuses_unknown_fields);
  input(const input&) = delete;
  ~input();

  const msgpack::object& root() const;
  const std::shared_ptr<const void>& owner() const { return frame_.owner; }
  bool refuses_unknown_fields() const { return refuses_unknown_fields_; }

 private:
  struct parsed;
  shared_bytes frame_;
  bool refuses_unknown_fields_;
  std::unique_ptr<parsed> parsed_;
};

void write_text(packer& out, std::string_view text);
void write_bytes(packer& out, std::string_view bytes);
void write_batch(packer& out, const batch& rows);
void write_cell(packer& out, const cell& value);
void write_real(packer& out, double real);

[[noreturn]] void fail_shape(std::string_view expected);
std::string_view text_of(const msgpack::object& object);
std::string_view bytes_of(const msgpack::object& object);
int128 integer_of(const msgpack::object& object);
double real_of(const msgpack::object& object);
std::span<const msgpack::object> array_of(const msgpack::object& object);
/// Fails unless it has that many elements.
std::span<const msgpack::object> array_of(const msgpack::object& object, std::size_t size);
/// Null if the map lacks the key.
const msgpack::object* field_of(const msgpack::object& map, std::string_view name);
void check_known_fields(const msgpack::object& map, std::span<const std::string_view> names);
batch read_batch(const input& in, const msgpack::object& object);
cell read_cell(const msgpack::object& object);

template <class T>
concept has_fields = requires(T record) { record.fields(); };
template <class T>
concept has_bus_fields = requires(T record) { record.bus_fields(); };
template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

template <class T>
constexpr auto field_names_of() {
  if constexpr (has_fields<T>) {
    std::array<std::string_view, std::tuple_size_v<decltype(std::declval<T>().fields())>> names;
    std::string_view rest = T::field_names;
    for (auto& name : names) {
      name = rest.substr(0, rest.find(','));
      rest.remove_prefix(std::min(rest.size(), name.size() + 2));
    }
    return names;
  } else {
    return std::array<std::string_view, 0>();
  }
}
template <class T>
inline constexpr auto field_names = field_names_of<T>();

/// Stands for a member of any type, where an initializer is only tried.
template <std::size_t>
struct any_member {
  template <class T>
  operator T() const;
};

template <class T, std::size_t... Each>
constexpr bool takes_initializers(std::index_sequence<Each...> /*count*/) {
  return requires { T{any_member<Each>()...}; };
}

template <class T>
constexpr bool lists_every_member() {
  constexpr std::size_t listed = field_names<T>.size();
  if constexpr (!has_fields<T>) {
    return std::is_empty_v<T>;
  } else if constexpr (!std::is_aggregate_v<T>) {
    return true;  // Its members cannot be counted.
  } else if constexpr (has_bus_fields<T>) {
    constexpr std::size_t more = std::tuple_size_v<decltype(std::declval<T>().bus_fields())>;
    return !takes_initializers<T>(std::make_index_sequence<listed + more + 1>());
  } else {
    return !takes_initializers<T>(std::make_index_sequence<listed + 1>());
  }
}

template <class T>
void write(packer& out, const T& value);
template <class T>
void read(const input& in, const msgpack::object& object, T& value);

/// The keys of a record's map.
template <class T>
std::size_t key_count(const packer& out) {
  return field_names<T>.size() + (has_bus_fields<T> && out.to == audience::bus ? 1 : 0);
}

/// Without the map's header.
template <class T>
void write_fields(packer& out, const T& record) {
  static_assert(lists_every_member<T>(), "Name each of the record's members in its SIXTY_FIELDS.");
  if constexpr (has_fields<T>) {
    auto name = field_names<T>.begin();
    std::apply([&](const auto&... field) { ((write_text(out, *name++), write(out, field)), ...); },
               record.fields());
  }
  if constexpr (has_bus_fields<T>) {
    if (out.to != audience::bus) return;
    write_text(out, bus_fields_key);
    write(out, record.bus_fields());
  }
}

template <class T>
void read_field(const input& in, const msgpack::object& map, std::string_view name, T& field) {
  if (const msgpack::object* found = field_of(map, name)) {
    read(in, *found, field);
  } else if (!is_a<T, std::optional>) {
    fail(errc::bad_message, "A message lacks its field '{}'.", name);
  }
}

template <class T>
void read_fields(const input& in, const msgpack::object& map, T& record) {
  if (in.refuses_unknown_fields()) check_known_fields(map, field_names<T>);
  if constexpr (has_fields<T>) {
    auto name = field_names<T>.begin();
    std::apply([&](auto&... field) { (read_field(in, map, *name++, field), ...); }, record.fields());
  }
  if constexpr (has_bus_fields<T>) {
    auto members = record.bus_fields();
    if (const msgpack::object* found = field_of(map, bus_fields_key)) read(in, *found, members);
  }
}

/// Makes the alternative with that index, and has `fill` read it.
/// Both ends of the bus are one release, so there a record within a message is just its members. A plan has
/// thousands, and their names would be most of its bytes.
template <class T>
void write_record(packer& out, const T& record) {
  if constexpr (has_fields<T> && !has_bus_fields<T>) {
    if (out.to == audience::bus) return write(out, record.fields());
  }
  out.pack_map(key_count<T>(out));
  write_fields(out, record);
}

template <class T>
void read_record(const input& in, const msgpack::object& object, T& record) {
  if constexpr (has_fields<T> && !has_bus_fields<T>) {
    if (object.type == msgpack::type::ARRAY && !in.refuses_unknown_fields()) {
      auto members = record.fields();
      return read(in, object, members);
    }
  }
  read_fields(in, object, record);
}

template <class Variant>
void fill_alternative(Variant& value, std::size_t index, const auto& fill) {
  if (index >= std::variant_size_v<Variant>) fail_shape("a known alternative");
  [&]<std::size_t... Each>(std::index_sequence<Each...>) {
    ((Each == index ? fill(value.template emplace<Each>()) : void()), ...);
  }(std::make_index_sequence<std::variant_size_v<Variant>>());
}

/// A list, a set or a map. A map's elements are pairs.
template <class T>
void write_elements(packer& out, const T& elements) {
  std::size_t count = 0;
  if constexpr (requires { elements.size(); }) {
    count = elements.size();
  } else {
    for ([[maybe_unused]] const auto& element : elements) ++count;
  }
  out.pack_array(count);
  for (const auto& element : elements) write(out, element);
}

template <class T>
void read_elements(const input& in, std::span<const msgpack::object> given, T& elements) {
  if constexpr (is_a<T, std::vector>) {
    elements.reserve(given.size());
    for (const auto& element : given) read(in, element, elements.emplace_back());
  } else if constexpr (requires { typename T::mapped_type; }) {
    for (const auto& element : given) {
      std::pair<typename T::key_type, typename T::mapped_type> entry;
      read(in, element, entry);
      if constexpr (requires { elements.set(entry.first, entry.second); }) {
        elements.set(entry.first, std::move(entry.second));
      } else {
        elements.insert(std::move(entry));
      }
    }
  } else {
    for (const auto& element : given) {
      typename T::key_type key{};
      read(in, element, key);
      elements.insert(std::move(key));
    }
  }
}

template <class T>
void write(packer& out, const T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    value ? out.pack_true() : out.pack_false();
  } else if constexpr (std::is_same_v<T, int128>) {
    write(out, std::pair(static_cast<std::int64_t>(value >> 64), static_cast<std::uint64_t>(value)));
  } else if constexpr (std::is_same_v<T, double>) {
    write_real(out, value);
  } else if constexpr (std::is_unsigned_v<T>) {
    out.pack_uint64(value);
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    out.pack_int64(static_cast<std::int64_t>(value));
  } else if constexpr (std::is_same_v<T, std::string>) {
    write_text(out, value);
  } else if constexpr (std::is_same_v<T, std::vector<std::uint8_t>>) {
    write_bytes(out, {reinterpret_cast<const char*>(value.data()), value.size()});
  } else if constexpr (std::is_same_v<T, shared_bytes>) {
    write_bytes(out, value.view);
  } else if constexpr (std::is_same_v<T, batch>) {
    write_batch(out, value);
  } else if constexpr (std::is_same_v<T, cell>) {
    write_cell(out, value);
  } else if constexpr (is_a<T, std::optional> || is_a<T, std::shared_ptr>) {
    value ? write(out, *value) : void(out.pack_nil());
  } else if constexpr (is_a<T, std::atomic>) {
    write(out, value.load());
  } else if constexpr (is_a<T, std::chrono::duration>) {
    write(out, value.count());
  } else if constexpr (is_a<T, std::pair> || is_a<T, std::tuple>) {
    out.pack_array(std::tuple_size_v<T>);
    std::apply([&](const auto&... part) { (write(out, part), ...); }, value);
  } else if constexpr (is_a<T, std::variant>) {
    out.pack_array(2).pack_uint64(value.index());
    std::visit([&](const auto& chosen) { write(out, chosen); }, value);
  } else if constexpr (requires { value.begin(); } && !has_fields<T>) {
    write_elements(out, value);
  } else {
    write_record(out, value);
  }
}

/// Or an enum.
template <class T>
void read_integer(const msgpack::object& object, T& value) {
  const int128 number = integer_of(object);
  value = static_cast<T>(number);
  if (static_cast<int128>(value) != number) fail_shape("a number in range");
  if constexpr (requires { last_value(value); }) {
    if (value > last_value(value)) fail_shape("a known code");
  }
}

template <class T>
void read(const input& in, const msgpack::object& object, T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    if (object.type != msgpack::type::BOOLEAN) fail_shape("true or false");
    value = object.via.boolean;
  } else if constexpr (std::is_same_v<T, int128>) {
    std::pair<std::int64_t, std::uint64_t> halves;
    read(in, object, halves);
    value = int128{halves.first} << 64 | halves.second;
  } else if constexpr (std::is_same_v<T, double>) {
    value = real_of(object);
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    read_integer(object, value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = text_of(object);
  } else if constexpr (std::is_same_v<T, std::vector<std::uint8_t>>) {
    value.assign(bytes_of(object).begin(), bytes_of(object).end());
  } else if constexpr (std::is_same_v<T, shared_bytes>) {
    value = {bytes_of(object), in.owner()};
  } else if constexpr (std::is_same_v<T, batch>) {
    value = read_batch(in, object);
  } else if constexpr (std::is_same_v<T, cell>) {
    value = read_cell(object);
  } else if constexpr (is_a<T, std::optional>) {
    value.reset();
    if (object.type != msgpack::type::NIL) read(in, object, value.emplace());
  } else if constexpr (is_a<T, std::shared_ptr>) {
    value.reset();
    if (object.type == msgpack::type::NIL) return;
    const auto made = std::make_shared<std::remove_const_t<typename T::element_type>>();
    read(in, object, *made);
    value = made;
  } else if constexpr (is_a<T, std::atomic>) {
    typename T::value_type number{};
    read(in, object, number);
    value = number;
  } else if constexpr (is_a<T, std::chrono::duration>) {
    typename T::rep count{};
    read(in, object, count);
    value = T(count);
  } else if constexpr (is_a<T, std::pair> || is_a<T, std::tuple>) {
    auto next = array_of(object, std::tuple_size_v<T>).begin();
    std::apply([&](auto&... part) { (read(in, *next++, part), ...); }, value);
  } else if constexpr (is_a<T, std::variant>) {
    const auto parts = array_of(object, 2);
    std::size_t index = 0;
    read(in, parts[0], index);
    fill_alternative(value, index, [&](auto& chosen) { read(in, parts[1], chosen); });
  } else if constexpr (requires { value.begin(); } && !has_fields<T>) {
    read_elements(in, array_of(object), value);
  } else {
    read_record(in, object, value);
  }
}

/// A message is its fields and one more, "type". `tags` has a name for each alternative; if empty, its index
/// is used.
template <class Variant>
void write_message(packer& out, const Variant& message, std::span<const std::string_view> tags = {}) {
  std::visit(
      [&]<class T>(const T& body) {
        static_assert(std::ranges::count(field_names<T>, std::string_view("type")) == 0,
                      "That key names the message.");
        out.pack_map(key_count<T>(out) + 1);
        write_text(out, "type");
        tags.empty() ? write(out, message.index()) : write_text(out, tags[message.index()]);
        write_fields(out, body);
      },
      message);
}

std::size_t alternative_of(const msgpack::object& message, std::span<const std::string_view> tags,
                           std::size_t count);

template <class Variant>
Variant read_message(const input& in, const msgpack::object& object,
                     std::span<const std::string_view> tags = {}) {
  const std::size_t index = alternative_of(object, tags, std::variant_size_v<Variant>);
  Variant message;
  fill_alternative(message, index, [&](auto& body) { read_fields(in, object, body); });
  return message;
}

}  // namespace sixty::wire
