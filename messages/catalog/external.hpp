#pragma once

#include <string>
#include <vector>

#include "messages/base/fields.hpp"
#include "messages/catalog/schema.hpp"
#include "messages/types/spelling.hpp"

// What a database's external tables are defined with. The fields' names are a stored format: one can be
// added, and none changed. Times are in UTC ticks.
namespace sixty {

/// The key that a database's secrets are sealed with. It is itself kept only sealed.
struct master_key {
  object_id id = 0;
  /// Once with each of its passwords.
  std::vector<std::string> by_passwords;
  /// With the service key, which is in neither the catalog nor a backup. Empty if that may not open it.
  std::string by_service;
  std::int64_t created = 0;
  std::int64_t modified = 0;

  bool operator==(const master_key&) const = default;
  SIXTY_FIELDS(id, by_passwords, by_service, created, modified)
};

struct scoped_credential {
  object_id id = 0;
  std::string name;
  std::string identity;
  /// Empty if it has no secret.
  std::string sealed_secret;
  std::int64_t created = 0;
  std::int64_t modified = 0;

  bool operator==(const scoped_credential&) const = default;
  SIXTY_FIELDS(id, name, identity, sealed_secret, created, modified)
};

struct data_source {
  object_id id = 0;
  std::string name;
  std::string location;
  /// Or 0 for none.
  object_id credential = 0;
  bool is_hadoop = false;
  /// The data folder's owner gave the location, so it may be any folder of the server.
  bool is_owners = false;

  bool operator==(const data_source&) const = default;
  SIXTY_FIELDS(id, name, location, credential, is_hadoop, is_owners)
};

struct external_format {
  object_id id = 0;
  std::string name;
  bool is_parquet = false;
  /// As DATA_COMPRESSION gave it, or empty.
  std::string compression;
  // The rest are for delimited text.
  std::string field_terminator = "|";
  std::string string_delimiter;
  std::string date_format;
  bool uses_type_defaults = false;
  bool is_utf16 = false;
  std::uint64_t first_row = 1;

  /// That of DATE_FORMAT's parts. Nothing for a pattern that sixty cannot read.
  std::optional<date_order> dates() const;
  bool is_gzip() const { return compression.ends_with("GzipCodec"); }
  bool operator==(const external_format&) const = default;
  SIXTY_FIELDS(id, name, is_parquet, compression, field_terminator, string_delimiter, date_format,
               uses_type_defaults, is_utf16, first_row)
};

}  // namespace sixty
