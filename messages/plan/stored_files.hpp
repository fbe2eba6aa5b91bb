#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "messages/base/fields.hpp"

// Object stores and their files, as one node describes them to another.
namespace sixty {

/// As a statement writes it.
struct written_credential {
  std::string identity;
  std::string secret;
};

enum class store_kind : std::uint8_t { folder, azure, s3 };
enum class sign_in : std::uint8_t {
  none,
  signature,
  account_key,
  service_principal,
  managed_identity,
  s3_key
};

struct store_credential {
  sign_in how = sign_in::none;
  /// An application's or an identity's client id, or an S3 key's id.
  std::string user;
  std::string secret;
  /// S3's session token, or the URL at which a service principal gets its tokens.
  std::string token;
  SIXTY_FIELDS(how, user, secret, token)
};

/// A folder, a container or a bucket, and how to get in. It holds secrets, so only `shown` is ever shown.
struct store_address {
  store_kind kind = store_kind::folder;
  /// What comes before the container in a request's URL. Empty for a folder, and for Amazon's own S3.
  std::string endpoint;
  std::string container;
  /// Azure's account, or S3's region.
  std::string realm;
  /// Goes before every key. For a folder, it is the path.
  std::string prefix;
  /// Goes before a key in messages, so that they have the URL that the user wrote.
  std::string shown;
  store_credential credential;
  /// How long a request may go without progress.
  std::uint32_t patience_ms = 15'000;
  /// Only their owner can read the files that are made in a folder.
  bool is_private = false;
  SIXTY_FIELDS(kind, endpoint, container, realm, prefix, shown, credential, patience_ms, is_private)
};
using store_ptr = std::shared_ptr<const store_address>;

/// A file, a folder or a pattern in a store.
struct store_path {
  store_ptr store;
  std::string key;

  std::string name() const { return store->shown + key; }
  bool is_local() const { return store->kind == store_kind::folder; }
  SIXTY_FIELDS(store, key)
};

struct stored_object {
  std::string key;
  std::uint64_t size = 0;
  /// It changes whenever the object does.
  std::string version;
  SIXTY_FIELDS(key, size, version)
};

/// The rows of a file that start within a range of its bytes.
struct file_piece {
  store_ptr store;
  stored_object object;
  std::uint64_t first = 0;
  std::uint64_t end = object.size;

  std::string name() const { return store->shown + object.key; }
  bool is_whole() const { return first == 0 && end == object.size; }
  SIXTY_FIELDS(store, object, first, end)
};

/// An object whose bytes are all in the store, but which no one can see until it is published.
struct finished_upload {
  std::string key;
  /// The store's name for the upload, and for each of its parts.
  std::string id;
  std::vector<std::string> parts;
  SIXTY_FIELDS(key, id, parts)
};

}  // namespace sixty
