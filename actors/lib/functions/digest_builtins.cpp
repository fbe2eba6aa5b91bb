// MD4 is left only under its old name, outside the provider that is loaded by default.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/evp.h>
#include <openssl/md4.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <map>

#include "actors/lib/functions/builtin.hpp"
#include "actors/lib/functions/checksums.hpp"
#include "actors/lib/functions/gzip.hpp"
#include "actors/lib/functions/random_numbers.hpp"
#include "actors/lib/values/hash.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"

namespace sixty::functions {
namespace {

using call = const invocation&;

void hash_bytes(call c) {
  static const std::map<std::string, const EVP_MD*> algorithms{{"MD5", EVP_md5()},
                                                               {"SHA", EVP_sha1()},
                                                               {"SHA1", EVP_sha1()},
                                                               {"SHA2_256", EVP_sha256()},
                                                               {"SHA2_512", EVP_sha512()}};
  const std::string name = ascii_upper(trim_end(c.text(0)));
  if (name == "MD2") fail(errc::unsupported, "sixty does not support MD2. Use SHA2_256.");
  if (name != "MD4" && !algorithms.contains(name)) return c.give_null();
  const std::string input = stored_bytes(c.text(1), c.types[1]);
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned int size = MD4_DIGEST_LENGTH;
  if (name == "MD4") {
    MD4(reinterpret_cast<const unsigned char*>(input.data()), input.size(), digest.data());
  } else if (EVP_Digest(input.data(), input.size(), digest.data(), &size, algorithms.at(name), nullptr) !=
             1) {
    fail(errc::unsupported, "This machine's OpenSSL does not allow {}.", name);
  }
  c.give({reinterpret_cast<const char*>(digest.data()), size});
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
