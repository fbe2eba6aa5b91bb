#include "actors/lib/values/hash.hpp"

#include <xxhash.h>

#include <cmath>

#include "actors/lib/values/calendar.hpp"
#include "actors/lib/values/decimal.hpp"
#include "actors/lib/values/text_hash.hpp"
#include "actors/lib/values/utf8.hpp"
#include "actors/lib/values/variant.hpp"
#include "messages/base/words.hpp"

namespace sixty::values {
namespace {

std::uint64_t hash_bytes(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::uint64_t hash_exact(decimal number) {
  for (; number.scale > 0 && number.units % 10 == 0; --number.scale) number.units /= 10;
  const auto low = static_cast<std::int64_t>(number.units);
  if (number.scale == 0 && low == number.units) return hash_integer(low);
  const std::uint64_t high = hash_integer(static_cast<std::int64_t>(number.units >> 64));
  return combine_hashes(combine_hashes(hash_integer(low), high), hash_integer(number.scale));
}

std::uint64_t hash_float(double number) {
  const bool whole = std::abs(number) < 9e18 && std::trunc(number) == number;
  return hash_integer(whole ? static_cast<std::int64_t>(number) : std::bit_cast<std::int64_t>(number));
}

}  // namespace

std::uint64_t hash_value(const value& given, const sql_type& type) {
  if (given.null) return null_hash;
  if (type.is_exact()) return hash_exact({given.exact, type.scale});
  if (type.is_float()) return hash_float(given.real);
  if (type.is_temporal()) return hash_integer(utc_ticks(given.exact, type));
  if (type.is_variant()) {
    const auto [base, held] = open_variant(given);
    return hash_value(held, base);
  }
  if (!type.is_text()) return hash_bytes(trim_end(given.bytes, '\0'));
  const padded_text padded(given.bytes);
  std::uint64_t hash = 0;
  hash_texts(std::array{padded.view()}, &hash);
  return hash;
}

}  // namespace sixty::values
