#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "actors/host/node.hpp"
#include "actors/lib/store/import_rules.hpp"
#include "messages/catalog/schema.hpp"
#include "messages/plan/flow.hpp"

namespace sixty {

struct host_port {
  std::string host;
  std::uint16_t port = 0;

  /// HOST:PORT, with an IPv6 address in brackets.
  static std::optional<host_port> parse(std::string_view text);
};

/// What a topology file says. The defaults are those of config/single.toml.
struct topology {
  cluster_shape shape;
  table_defaults defaults;
  node_placement placement = node_placement::threads;
  host_port control{"127.0.0.1", 6060};
  host_port console{"127.0.0.1", 8060};
  host_port tds{"127.0.0.1", 1433};
  /// For TDS. Empty for one that sixty makes, and for a key that is in the certificate's file.
  fs::path certificate;
  fs::path key;
  /// Of the compute nodes, if they are on hosts.
  std::vector<host_port> hosts;
  /// Zero where the file is silent.
  node_limits limits;
  storage::import_rules imports;
  /// Empty for the data folder.
  std::string store_url;
  /// How far back the store can be restored.
  std::chrono::seconds retention = std::chrono::days(7);
  bool is_strict = false;
  /// Zero for never.
  std::chrono::seconds pause_after{};
  /// Zero for none.
  std::chrono::seconds disk_timeout{30};
  /// Where each key that was given was given, for messages: "single.toml, line 3".
  std::map<std::string, std::string> origins;
  /// All that was given, as KEY=VALUE, for processes that must not depend on the file still being there.
  std::vector<std::string> settings;

  /// Takes a data folder's fixed settings where the file is silent, and throws where it disagrees.
  void adopt(std::uint32_t distributions, const table_defaults& fixed);
  /// With those that were not given worked out for this machine.
  node_limits effective_limits() const;
  /// By node id: control, compute1, compute2 and so on.
  std::vector<std::string> node_names() const;
  /// What all processes have to agree on.
  std::string summary(bool has_store) const;
};

/// Reads a file, if there is one, and then settings of the form KEY=VALUE. An error names the line or
/// setting.
topology read_topology(const std::optional<fs::path>& file, const std::vector<std::string>& settings);

}  // namespace sixty
