#include "messages/types/sql_type.hpp"

#include <fmt/core.h>

#include <array>

#include "messages/base/words.hpp"

namespace sixty {
namespace {

struct type_facts {
  std::string_view name;
  layout held;
  std::uint8_t precision = 0;
  std::uint8_t scale = 0;
};

constexpr std::array<type_facts, 24> facts{{
    {"binary", layout::bytes},
    {"varbinary", layout::bytes},
    {"char", layout::bytes},
    {"varchar", layout::bytes},
    {"nchar", layout::bytes},
    {"nvarchar", layout::bytes},
    {"uniqueidentifier", layout::bytes},
    {"bit", layout::u8, 1},
    {"tinyint", layout::u8, 3},
    {"smallint", layout::i16, 5},
    {"int", layout::i32, 10},
    {"bigint", layout::i64, 19},
    {"smallmoney", layout::i64, 10, 4},
    {"money", layout::i128, 19, 4},
    {"decimal", layout::i64, 18},
    {"real", layout::f32},
    {"float", layout::f64},
    {"time", layout::i64, 0, 7},
    {"date", layout::i32},
    {"smalldatetime", layout::i64},
    {"datetime", layout::i64, 0, 3},
    {"datetime2", layout::i64, 0, 7},
    {"datetimeoffset", layout::i128, 0, 7},
    {"sql_variant", layout::bytes},
}};

const type_facts& facts_of(type_id id) { return facts.at(static_cast<std::size_t>(id)); }

}  // namespace

sql_type sql_type::of(type_id id) {
  sql_type made{id, facts_of(id).precision, facts_of(id).scale};
  if (made.has_length()) made.length = 1;
  return made;
}

sql_type sql_type::decimal(int precision, int scale) {
  return {type_id::decimal, static_cast<std::uint8_t>(precision), static_cast<std::uint8_t>(scale)};
}

sql_type sql_type::sized(type_id id, std::int32_t length, collation rules) {
  return {id, 0, 0, length, rules};
}

layout sql_type::held_as() const {
  if (id != type_id::decimal) return facts_of(id).held;
  return precision <= 4    ? layout::i16
         : precision <= 9  ? layout::i32
         : precision <= 18 ? layout::i64
                           : layout::i128;
}

std::int32_t sql_type::declared_size() const {
  if (has_length()) return is_national() && !is_max() ? 2 * length : length;
  const std::int32_t time_size = scale <= 2 ? 3 : scale <= 4 ? 4 : 5;
  switch (id) {
    case type_id::uniqueidentifier: return 16;
    case type_id::decimal: return precision <= 9 ? 5 : precision <= 19 ? 9 : precision <= 28 ? 13 : 17;
    case type_id::sql_variant: return 8016;
    case type_id::money: return 8;
    case type_id::smallmoney:
    case type_id::smalldatetime: return 4;
    case type_id::date: return 3;
    case type_id::time: return time_size;
    case type_id::datetime2: return time_size + 3;
    case type_id::datetimeoffset: return time_size + 5;
    default: return static_cast<std::int32_t>(width_of(held_as()));
  }
}

std::string sql_type::name() const {
  if (is_max()) return fmt::format("{}(max)", name_of(id));
  if (has_length()) return fmt::format("{}({})", name_of(id), length);
  if (id == type_id::decimal) return fmt::format("decimal({},{})", precision, scale);
  if (has_fraction_parameter()) return fmt::format("{}({})", name_of(id), scale);
  return std::string(name_of(id));
}

int precision_of(const sql_type& type) {
  constexpr std::array from_time{8, 10, 16, 19, 19, 26};
  if (type.is_float()) return type.id == type_id::real ? 24 : 53;
  if (!type.is_temporal()) return type.precision;
  return from_time.at(static_cast<int>(type.id) - static_cast<int>(type_id::time)) +
         (type.scale > 0 ? type.scale + 1 : 0);
}

std::string_view name_of(type_id id) { return facts_of(id).name; }

std::optional<type_id> find_type(std::string_view name) {
  for (std::size_t i = 0; i < facts.size(); ++i) {
    if (same_word(name, facts[i].name)) return static_cast<type_id>(i);
  }
  if (same_word(name, "integer")) return type_id::int_;
  if (same_word(name, "numeric") || same_word(name, "dec")) return type_id::decimal;
  return std::nullopt;
}

}  // namespace sixty
