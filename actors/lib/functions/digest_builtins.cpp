#include <algorithm>
#include <array>
#include <iterator>

#include "actors/lib/functions/builtin.hpp"
#include "actors/lib/functions/checksums.hpp"
#include "actors/lib/functions/digests.hpp"
#include "actors/lib/functions/gzip.hpp"
#include "actors/lib/functions/random_numbers.hpp"
#include "actors/lib/values/hash.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"

namespace sixty::functions {
namespace {

using call = const invocation&;

void hash_bytes(call c) {
  const auto chosen = find_digest(c.text(0));
  if (!chosen) return c.give_null();
  std::array<char, digest::most_size> made{};
  chosen->write(stored_bytes(c.text(1), c.types[1]), made.data());
  c.give({made.data(), chosen->size});
}

/// For a function whose last argument is text or binary, and is not converted.
result_rule bytes_from_bytes(std::string_view name, std::int32_t length) {
  return [=](std::span<const argument_facts> arguments) {
    const auto& [type, constant] = arguments.back();
    if (!type.has_length() && (constant == nullptr || !constant->null)) {
      fail(errc::bad_argument, "{} takes text or binary, not {}. Use CAST.", name, name_of(type.id));
    }
    return sql_type::sized(type_id::varbinary, length);
  };
}

void compress(call c) { c.give(gzip(stored_bytes(c.text(0), c.types[0]))); }

void decompress(call c) {
  if (!c.types[0].is_binary()) fail(errc::bad_argument, "DECOMPRESS takes binary, not text. Use CAST.");
  c.give(gunzip(c.text(0)));
}

void random_share(const invocation& c) { c.give_real(random_numbers::seeded(c.integer(0)).next()); }

}  // namespace

std::vector<builtin> digest_builtins() {
  const auto hash = [](const invocation& c) {
    c.give(static_cast<std::int64_t>(values::hash_value(c.given[0], c.types[0])));
  };
  const auto combine = [](const invocation& c) {
    c.give(static_cast<std::int64_t>(values::combine_hashes(c.integer(0), c.integer(1))));
  };
  const auto place = [](const invocation& c) { c.give(values::distribution_of(c.integer(0), c.integer(1))); };
  std::vector<builtin> all{
      {"COMPRESS", "A", bytes_from_bytes("COMPRESS", sql_type::max_length), compress},
      {"DECOMPRESS", "A", bytes_from_bytes("DECOMPRESS", sql_type::max_length), decompress},
      {"HASHBYTES", "TA", bytes_from_bytes("HASHBYTES", 8000), hash_bytes},
      {"key_hash", "A", always(type_id::bigint), hash},
      {"combined_hash", "LL", always(type_id::bigint), combine},
      {"distribution_of", "LI", always(type_id::int_), place},
      {"rand", "I", always(type_id::float_), random_share}};
  std::ranges::move(checksum_builtins(), std::back_inserter(all));
  return all;
}

}  // namespace sixty::functions
