#pragma once

#include "messages/base/fields.hpp"
#include "messages/catalog/access.hpp"

namespace sixty {

/// One of Synapse's.
struct service_level {
  std::uint32_t units = 0;
  std::uint32_t most_queries = 0;
  /// The smallest percentage that a request gets.
  double least_percent = 0;

  /// "DW500c"
  std::string name() const;
  std::uint32_t nodes() const { return std::max(units / 500, 1U); }
  std::uint32_t slots() const { return units / 25; }
};

/// From the smallest to the largest.
const std::vector<service_level>& service_levels();

/// How many compute nodes the warehouse is to have, and how much it runs at once.
struct warehouse_scale {
  std::uint32_t nodes = 1;
  service_level level;

  /// With the largest level that has no more nodes.
  static warehouse_scale of_nodes(std::uint32_t nodes);
  /// What was last set, unless the topology's number of nodes has changed since.
  static warehouse_scale in_force(const stored_settings& stored, std::uint32_t configured_nodes);
};

/// What a request may use. The shares are of the whole warehouse, from 0 to 1.
struct resource_grant {
  std::string group;
  /// A resource class's is the same in every database, and negative.
  object_id group_id = 0;
  std::string classifier;
  importance rank = importance::normal;
  double share = 0;
  double group_cap = 1;
  std::uint32_t slots = 1;
  std::int64_t timeout_seconds = 0;
  SIXTY_FIELDS(group, group_id, classifier, rank, share, group_cap, slots, timeout_seconds)
};

}  // namespace sixty
