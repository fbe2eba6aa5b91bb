#include <openssl/evp.h>
#include <xxhash.h>

#include <bit>
#include <map>

#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/functions/builtin.hpp"
#include "messages/values/binary_forms.hpp"
#include "messages/values/hash.hpp"

namespace sixty {
namespace {

using call = const invocation&;

/// Text as SQL Server stores it: code page 1252, or UTF-16.
std::string stored_bytes(std::string_view bytes, const sql_type& type) {
  value encoded;
  to_binary(value::of_bytes(std::string(bytes)), type,
            sql_type::sized(type_id::varbinary, sql_type::max_length), {}, encoded);
  return encoded.bytes;
}

void hash_bytes(call c) {
  static const std::map<std::string, const EVP_MD*> algorithms{{"MD5", EVP_md5()},
                                                               {"SHA", EVP_sha1()},
                                                               {"SHA1", EVP_sha1()},
                                                               {"SHA2_256", EVP_sha256()},
                                                               {"SHA2_512", EVP_sha512()}};
  const std::string name = ascii_upper(trim_end(c.text(0)));
  if (name == "MD2" || name == "MD4") {
    fail(errc::unsupported, "sixty does not support {}. Use SHA2_256.", name);
  }
  if (!algorithms.contains(name)) return c.give_null();
  const std::string input = stored_bytes(c.text(1), c.types[1]);
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned int size = 0;
  if (EVP_Digest(input.data(), input.size(), digest.data(), &size, algorithms.at(name), nullptr) != 1) {
    fail(errc::unsupported, "This machine's OpenSSL does not allow {}.", name);
  }
  c.give({reinterpret_cast<const char*>(digest.data()), size});
}

std::uint32_t folded(std::uint64_t bits) { return static_cast<std::uint32_t>(bits ^ bits >> 32); }

std::uint32_t binary_checksum(const value& given, const sql_type& type) {
  if (type.id == type_id::bigint) return folded(static_cast<std::uint64_t>(given.exact));
  if (type.is_exact() && type.id < type_id::bigint) return static_cast<std::uint32_t>(given.exact);
  if (!type.is_text()) return folded(hash_value(given, type));
  const std::string bytes = stored_bytes(trim_end(given.bytes), type);
  std::uint32_t sum = 0;
  for (std::size_t i = 0; i < bytes.size() / (type.is_national() ? 2 : 1); ++i) {
    sum = std::rotl(sum, 4) ^
          (type.is_national() ? load<std::uint16_t>(bytes.data(), i) : load<std::int8_t>(bytes.data(), i));
  }
  return sum;
}

std::uint32_t checksum(const value& given, const sql_type& type) {
  if (!type.is_text()) return binary_checksum(given, type);
  std::string key;
  append_comparison_key(key, given.bytes, type.rules);
  return key.empty() ? 0 : folded(XXH3_64bits(key.data(), key.size()));
}

/// One argument's share of a checksum, rotated by the bits in the second.
builtin checksum_part(std::string_view name, std::uint32_t (*sum)(const value&, const sql_type&)) {
  return {name, "AI", always(type_id::int_), [=](call c) {
            c.give(static_cast<std::int32_t>(
                std::rotl(sum(c.given[0], c.types[0]), static_cast<int>(c.integer(1)))));
          }};
}

sql_type digest_type(std::span<const argument_facts> arguments) {
  if (!arguments[1].type.is_text() && !arguments[1].type.is_binary() &&
      (arguments[1].constant == nullptr || !arguments[1].constant->null)) {
    fail(errc::bad_argument, "HASHBYTES takes text or binary, not {}. Use CAST.",
         name_of(arguments[1].type.id));
  }
  return sql_type::sized(type_id::varbinary, 8000);
}

/// The first number of L'Ecuyer's combined generator, which is SQL Server's: a seed gives the same in both.
void random_share(const invocation& c) {
  constexpr std::int64_t modulus = 2'147'483'563;
  const std::int64_t size = std::abs(c.integer(0));
  const std::int64_t difference = 40'014 * (size == 0 || size >= modulus ? 12'345 : size) % modulus -
                                  std::int64_t{40'692} * 67'890 % 2'147'483'399;
  c.give_real(static_cast<double>(difference < 1 ? difference + modulus - 1 : difference) * 4.656613e-10);
}

}  // namespace

std::vector<builtin> digest_builtins() {
  const auto hash = [](const invocation& c) {
    c.give(static_cast<std::int64_t>(hash_value(c.given[0], c.types[0])));
  };
  const auto combine = [](const invocation& c) {
    c.give(static_cast<std::int64_t>(combine_hashes(c.integer(0), c.integer(1))));
  };
  const auto place = [](const invocation& c) { c.give(distribution_of(c.integer(0), c.integer(1))); };
  return {{"HASHBYTES", "TA", digest_type, hash_bytes},
          {"key_hash", "A", always(type_id::bigint), hash},
          {"combined_hash", "LL", always(type_id::bigint), combine},
          {"distribution_of", "LI", always(type_id::int_), place},
          {"rand", "I", always(type_id::float_), random_share},
          checksum_part("checksum", checksum),
          checksum_part("binary_checksum", binary_checksum)};
}

}  // namespace sixty
