#pragma once

#include <string_view>

#include "messages/plan/stored_files.hpp"

namespace sixty::storage {

bool is_url(std::string_view location);
/// A URL's query can be a key, so this is all that is ever shown of one.
std::string without_query(const std::string& location);
/// The https form of a URL of Azure's, and the s3 form of one of S3's. Any other stays as it is. It may be
/// only the start of one.
std::string usual_form(const std::string& url);

/// A URL of a container or a bucket, or of something in one.
struct store_url {
  /// `if_unclear` is for an http or https URL whose host is neither Azure's nor Amazon's: its path then has
  /// an account and a container, or else a bucket. Throws unless it has one of the forms in docs/lake.md.
  store_url(const std::string& written, store_kind if_unclear);

  /// The scheme and the host. Empty for a bucket that is given by its name alone.
  std::string origin;
  /// The host is one of Azure's or Amazon's for storage, or there is none.
  bool is_cloud = false;
  /// It has the credential that is in the URL's query, if there is one.
  store_address address;
  std::string key;
  /// How many of the URL's last characters the key was read from.
  std::size_t key_size = 0;
};

/// Whether the URL is on one of Microsoft's hosts that give out tokens.
bool is_token_service(const std::string& url);
/// The scheme and the host, in lower case. Throws unless the host is a plain name or address.
std::string origin_of(const std::string& url);

}  // namespace sixty::storage
