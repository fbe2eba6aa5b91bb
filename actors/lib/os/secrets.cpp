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

}  // namespace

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
  const auto bytes = [](std::string_view text) {
    return reinterpret_cast<const unsigned char*>(text.data());
  };
  std::string digest(crypto_generichash_BYTES, '\0');
  crypto_generichash(reinterpret_cast<unsigned char*>(digest.data()), digest.size(), bytes(password),
                     password.size(), bytes(key_), key_.size());
  if (digests_.contains(hash) && same_secret(digests_.at(hash), digest)) return true;
  if (!password_matches(hash, password)) return false;
  digests_[hash] = digest;
  return true;
}

}  // namespace sixty::os
