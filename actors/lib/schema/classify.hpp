#pragma once

#include "actors/lib/schema/rights.hpp"
#include "messages/catalog/workload.hpp"

namespace sixty::schema {

/// What a classifier can match, besides who sent the request.
struct request_traits {
  std::string label;
  std::string context;
  /// HH:MM, in UTC.
  std::string time;
};

/// A resource class as the group that it is at this level.
workload_group built_in_group(const std::string& resource_class, const service_level& level);
/// Whatever all databases' groups hold back for themselves, as shares, by their ids.
std::map<object_id, double> reservations(const snapshot& view, const service_level& level);
resource_grant grant_of(const workload_group& group, const snapshot& view, const service_level& level);
/// By the database's best classifier, or else the user's resource class, or else the login's.
resource_grant classify(const snapshot& view, const database_entry& database, const rights& sender,
                        const request_traits& traits, const service_level& level);

}  // namespace sixty::schema
