#include "actors/lib/functions/checksums.hpp"

#include <xxhash.h>

#include <bit>

#include "actors/lib/values/binary_forms.hpp"
#include "actors/lib/values/calendar.hpp"
#include "actors/lib/values/convert.hpp"
#include "actors/lib/values/hash.hpp"
#include "actors/lib/values/utf8.hpp"
#include "actors/lib/values/weight_table.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::functions {
namespace {

std::uint32_t folded(std::uint64_t bits) { return static_cast<std::uint32_t>(bits ^ bits >> 32); }
std::uint32_t followed_by(std::uint32_t sum, std::uint32_t next) { return std::rotl(sum, 4) ^ next; }

template <class Unit>
std::uint32_t sum_of_units(std::string_view bytes) {
  std::uint32_t sum = 0;
  for (std::size_t i = 0; i < bytes.size() / sizeof(Unit); ++i) {
    sum = followed_by(sum, static_cast<std::uint32_t>(load<Unit>(bytes.data(), i)));
  }
  return sum;
}

std::uint32_t sum_of_moment(int128 stored, const sql_type& type) {
  const std::int64_t ticks = values::utc_ticks(stored, type);
  const auto time = static_cast<std::uint64_t>(ticks % values::ticks_per_day);
  const auto days = static_cast<std::uint32_t>(ticks / values::ticks_per_day -
                                               values::base_date_ticks / values::ticks_per_day);
  if (type.id == type_id::smalldatetime) return days << 16 | folded(time / values::ticks_per_minute);
  if (type.id == type_id::datetime)
    return days ^ folded((time * 300 + values::ticks_per_second / 2) / values::ticks_per_second);
  return days ^ folded(time);
}

std::uint32_t binary_checksum(const value& given, const sql_type& type) {
  if (type.is_temporal()) return sum_of_moment(given.exact, type);
  if (type.is_binary()) return sum_of_units<std::uint8_t>(trim_end(given.bytes, '\0'));
  if (type.is_national()) return sum_of_units<std::uint16_t>(stored_bytes(trim_end(given.bytes), type));
  if (type.is_text()) return sum_of_units<std::int8_t>(stored_bytes(trim_end(given.bytes), type));
  if (type.is_float() && given.real == 0) return 0;
  switch (type.id) {
    case type_id::uniqueidentifier: return sum_of_units<std::uint8_t>(stored_bytes(given.bytes, type));
    case type_id::smallint: return static_cast<std::uint16_t>(given.exact);
    case type_id::bigint:
    case type_id::money: return folded(static_cast<std::uint64_t>(given.exact));
    case type_id::decimal: return folded(values::hash_value(given, type));
    case type_id::real: return std::bit_cast<std::uint32_t>(static_cast<float>(given.real));
    case type_id::float_: return folded(std::bit_cast<std::uint64_t>(given.real));
    default: return static_cast<std::uint32_t>(given.exact);
  }
}

/// Each base letter's number, with its accent's as the high byte.
std::uint32_t sum_of_weights(std::string_view text) {
  std::uint32_t sum = 0;
  values::sort_weight base;
  const auto& table = values::weight_table::of({});
  for (const char *at = text.data(), *end = at + text.size(); at < end;) {
    if (const std::uint8_t rank = values::is_high(*at) ? 0 : table.plain_ascii()[*at]) {
      base = {.rank = rank};
      sum = followed_by(sum, values::string_sort_number(base));
      ++at;
      continue;
    }
    for (const values::sort_weight& weight : table.weights(values::next_character(at, end))) {
      if (weight.what == values::sort_weight::kind::accent) {
        sum ^= std::uint32_t{values::string_sort_number(base, weight)} << 8;
        continue;
      }
      base = weight;
      sum = followed_by(sum, base.character != 0 ? base.character : values::string_sort_number(base));
    }
  }
  return sum;
}

/// Equal for equal texts. As in SQL Server, what only breaks ties does not count, so N'-1' has the sum of
/// N'1'.
std::uint32_t sum_of_bases(std::string_view text, collation rules) {
  std::string weights;
  weights.reserve(3 * text.size());
  const auto& table = values::weight_table::of(rules);
  for (const char *at = text.data(), *end = at + text.size(); at < end;) {
    for (const values::sort_weight& weight : table.weights(values::next_character(at, end))) {
      if (weight.what == values::sort_weight::kind::tie_breaker) continue;
      weights += static_cast<char>(weight.what);
      weights += static_cast<char>(weight.rank);
      weights += static_cast<char>(weight.form);
      if (weight.character != 0) append_character(weights, weight.character);
    }
  }
  return weights.empty() ? 0 : folded(XXH3_64bits(weights.data(), weights.size()));
}

std::uint32_t checksum(const value& given, const sql_type& type) {
  if (!type.is_text() || type.rules.tells(collation::code_points)) return binary_checksum(given, type);
  const std::string_view text = trim_end(given.bytes);
  if (has_sql_server_checksum(type, false)) return sum_of_weights(text);
  return sum_of_bases(text, type.rules.for_text(type.is_national()));
}

builtin checksum_part(std::string_view name, std::uint32_t (*sum)(const value&, const sql_type&)) {
  return {name, "AI", always(type_id::int_), [=](const invocation& c) {
            c.give(static_cast<std::int32_t>(
                std::rotl(sum(c.given[0], c.types[0]), static_cast<int>(c.integer(1)))));
          }};
}

}  // namespace

std::vector<builtin> checksum_builtins() {
  return {checksum_part("checksum", checksum), checksum_part("binary_checksum", binary_checksum)};
}

bool has_sql_server_checksum(const sql_type& type, bool is_binary_checksum) {
  if (!type.is_text()) return type.id != type_id::decimal && !type.is_variant();
  return is_binary_checksum || type.rules.tells(collation::code_points) ||
         type.rules.for_text(type.is_national()) == collation{};
}

std::string stored_bytes(std::string_view bytes, const sql_type& type) {
  if (std::string scratch; type.is_text())
    return std::string(values::encoded_text(bytes, type.is_national(), scratch));
  value encoded;
  values::convert(value::of_bytes(std::string(bytes)), type,
                  sql_type::sized(type_id::varbinary, sql_type::max_length), encoded);
  return std::move(encoded.bytes);
}

}  // namespace sixty::functions
