#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace sixty::os {

/// Letters and digits from the system's random source, about 5.8 bits each.
std::string random_token(std::size_t length);
/// Takes as long wherever the two differ.
bool same_secret(std::string_view left, std::string_view right);

/// Argon2id. Both take tens of milliseconds and 64 MiB, so they belong on a pool.
std::string hash_password(std::string_view password);
bool password_matches(const std::string& hash, std::string_view password);

/// Encrypts and authenticates, with XSalsa20 and Poly1305, and gives Base64. The key is a random token.
std::string seal(std::string_view secret, std::string_view key);
/// Nothing unless that key sealed it.
std::optional<std::string> unseal(std::string_view sealed, std::string_view key);
/// The same with a password, which Argon2id makes a key of.
std::string seal_with_password(std::string_view secret, std::string_view password);
std::optional<std::string> unseal_with_password(std::string_view sealed, std::string_view password);

std::string to_base64(std::string_view bytes_given);
/// Nothing unless it is Base64.
std::optional<std::string> from_base64(std::string_view text);

/// Remembers each right password as a keyed digest, so that a pool of connections pays for Argon2id once. For
/// one thread.
class password_checker {
 public:
  bool matches(const std::string& hash, std::string_view password);

 private:
  std::string key_ = random_token(32);
  /// By hash.
  std::map<std::string, std::string> digests_;
};

}  // namespace sixty::os
