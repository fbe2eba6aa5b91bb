#include "actors/lib/os/secrets.hpp"

#include <sodium.h>

#include <array>
#include <new>

#include "messages/base/error.hpp"

namespace sixty::os {
namespace {

void start_sodium() {
  if (sodium_init() < 0) fail(errc::internal, "libsodium could not start.");
}

const unsigned char* bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}
unsigned char* room(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

std::string digest_of(std::string_view text, std::string_view key = {}) {
  start_sodium();
  std::string digest(crypto_generichash_BYTES, '\0');
  crypto_generichash(room(digest), digest.size(), bytes(text), text.size(), bytes(key), key.size());
  return digest;
}

/// Its limits are a stored format, and so are not libsodium's names for them.
std::string key_from(std::string_view password, std::string_view salt) {
  constexpr std::size_t passes = 3;
  constexpr std::size_t memory = std::size_t{64} << 20;
  start_sodium();
  std::string key(crypto_secretbox_KEYBYTES, '\0');
  if (crypto_pwhash(room(key), key.size(), password.data(), password.size(), bytes(salt), passes, memory,
                    crypto_pwhash_ALG_ARGON2ID13) != 0) {
    throw std::bad_alloc();
  }
  return key;
}

}  // namespace

std::string seal(std::string_view secret, std::string_view key) {
  const std::string exact_key = digest_of(key);
  std::string sealed(crypto_secretbox_NONCEBYTES + crypto_secretbox_MACBYTES + secret.size(), '\0');
  randombytes_buf(sealed.data(), crypto_secretbox_NONCEBYTES);
  crypto_secretbox_easy(room(sealed) + crypto_secretbox_NONCEBYTES, bytes(secret), secret.size(),
                        bytes(sealed), bytes(exact_key));
  return to_base64(sealed);
}

std::optional<std::string> unseal(std::string_view sealed, std::string_view key) {
  constexpr std::size_t added = crypto_secretbox_NONCEBYTES + crypto_secretbox_MACBYTES;
  const std::string whole = from_base64(sealed).value_or("");
  if (whole.size() < added) return std::nullopt;
  std::string secret(whole.size() - added, '\0');
  const std::string_view box = std::string_view(whole).substr(crypto_secretbox_NONCEBYTES);
  if (crypto_secretbox_open_easy(room(secret), bytes(box), box.size(), bytes(whole), bytes(digest_of(key))) !=
      0) {
    return std::nullopt;
  }
  return secret;
}

std::string seal_with_password(std::string_view secret, std::string_view password) {
  const std::string salt = random_token(crypto_pwhash_SALTBYTES);
  return salt + seal(secret, key_from(password, salt));
}

std::optional<std::string> unseal_with_password(std::string_view sealed, std::string_view password) {
  if (sealed.size() < crypto_pwhash_SALTBYTES) return std::nullopt;
  return unseal(sealed.substr(crypto_pwhash_SALTBYTES), key_from(password, sealed));
}

std::string to_base64(std::string_view bytes_given) {
  std::string text(sodium_base64_ENCODED_LEN(bytes_given.size(), sodium_base64_VARIANT_ORIGINAL), '\0');
  sodium_bin2base64(text.data(), text.size(), bytes(bytes_given), bytes_given.size(),
                    sodium_base64_VARIANT_ORIGINAL);
  text.pop_back();
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  std::string decoded(text.size(), '\0');
  std::size_t size = 0;
  if (sodium_base642bin(room(decoded), decoded.size(), text.data(), text.size(), " \r\n", &size, nullptr,
                        sodium_base64_VARIANT_ORIGINAL) != 0) {
    return std::nullopt;
  }
  decoded.resize(size);
  return decoded;
}

std::string random_token(std::size_t length) {
  // No 0, O, 1, I or l, which are misread when copied by eye.
  constexpr std::string_view alphabet = "23456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
  start_sodium();
  std::string token(length, ' ');
  for (char& c : token) c = alphabet[randombytes_uniform(alphabet.size())];
  return token;
}

bool same_secret(std::string_view left, std::string_view right) {
  return left.size() == right.size() && sodium_memcmp(left.data(), right.data(), left.size()) == 0;
}

std::string hash_password(std::string_view password) {
  start_sodium();
  std::array<char, crypto_pwhash_STRBYTES> hash{};
  if (crypto_pwhash_str(hash.data(), password.data(), password.size(), crypto_pwhash_OPSLIMIT_INTERACTIVE,
                        crypto_pwhash_MEMLIMIT_INTERACTIVE) != 0) {
    throw std::bad_alloc();
  }
  return hash.data();
}

bool password_matches(const std::string& hash, std::string_view password) {
  start_sodium();
  return crypto_pwhash_str_verify(hash.c_str(), password.data(), password.size()) == 0;
}

bool password_checker::matches(const std::string& hash, std::string_view password) {
  const std::string digest = digest_of(password, key_);
  if (digests_.contains(hash) && same_secret(digests_.at(hash), digest)) return true;
  if (!password_matches(hash, password)) return false;
  digests_[hash] = digest;
  return true;
}

}  // namespace sixty::os
