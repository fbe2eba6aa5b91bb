#include "actors/lib/values/variant.hpp"

namespace sixty::values {

// The bytes are the base type's id, precision, scale, collation and length, and then the value in its layout.
constexpr std::size_t length_offset = 4;
constexpr std::size_t header_size = length_offset + sizeof(std::int32_t);

variant_family family_of(const sql_type& base) {
  if (base.is_temporal()) return variant_family::temporal;
  if (base.is_float()) return variant_family::approximate;
  if (base.is_exact()) return variant_family::exact;
  if (base.is_text()) return variant_family::text;
  return base.is_binary() ? variant_family::binary : variant_family::guid;
}

std::string variant_header(const sql_type& base) {
  std::string bytes{static_cast<char>(base.id), static_cast<char>(base.precision),
                    static_cast<char>(base.scale), static_cast<char>(base.rules.counts)};
  bytes.resize(header_size);
  store(&bytes[length_offset], 0, base.length);
  return bytes;
}

value make_variant(const value& given, const sql_type& base) {
  if (given.null || base.is_variant()) return given;
  std::string bytes = variant_header(base);
  if (base.held_as() == layout::bytes) return value::of_bytes(std::move(bytes) + given.bytes);
  bytes.resize(header_size + width_of(base.held_as()));
  store_value(base.held_as(), &bytes[header_size], 0, given);
  return value::of_bytes(std::move(bytes));
}

typed_value open_variant(const value& variant) {
  const auto byte = [&](std::size_t i) { return static_cast<std::uint8_t>(variant.bytes.at(i)); };
  typed_value opened{{static_cast<type_id>(byte(0)),
                      byte(1),
                      byte(2),
                      load<std::int32_t>(&variant.bytes[length_offset]),
                      {byte(3)}},
                     {.null = false}};
  if (opened.type.held_as() == layout::bytes) {
    opened.held.bytes = variant.bytes.substr(header_size);
  } else {
    load_value(opened.type.held_as(), &variant.bytes[header_size], 0, opened.held);
  }
  return opened;
}

}  // namespace sixty::values
