#pragma once

#include <cstdint>
#include <string>

#include "actors/host/services.hpp"
#include "actors/lib/os/thread_pool.hpp"
#include "messages/catalog/access.hpp"
#include "messages/plan/node_limits.hpp"

namespace sixty {

class result_cache;

struct session_settings {
  std::string login;
  std::string database;
  cluster_shape shape;
  node_limits limits;
  /// For work that is too long for a turn.
  os::lane* background = nullptr;
  warehouse_host* host = nullptr;
  std::shared_ptr<result_cache> results;
  std::uint32_t configured_nodes = 1;
  bool has_local_store = true;
  bool is_strict_by_default = false;
  principal_id login_id = owner_id;
  bool owns_folder = false;
  std::string application;
  /// What SESSION_ID() gives, or 0 for a session that is left out of the history.
  std::uint64_t id = 0;
  std::string peer;
  std::string workstation;
  bool reports_statements = false;

  bool is_recorded() const { return id != 0; }
};

}  // namespace sixty
