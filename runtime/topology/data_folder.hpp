#pragma once

#include <optional>
#include <string>
#include <vector>

#include "actors/lib/os/file.hpp"
#include "messages/plan/flow.hpp"
#include "runtime/bus/socket.hpp"

namespace sixty {

/// Where a warehouse, or one host's share of it, keeps everything. docs/storage.md shows the layout.
class data_folder {
 public:
  /// Makes the folder if it is missing.
  explicit data_folder(const fs::path& root);
  static bool has_warehouse(const fs::path& root) {
    return fs::exists(root / "catalog.db") || fs::exists(root / "store.url");
  }
  static bool exists(const fs::path& root) { return fs::is_directory(root / "run"); }

  const fs::path& root() const { return root_; }
  /// Where the warehouse is kept, if not here. The folder remembers it for commands, which read no topology.
  std::string store_url() const;
  void remember_store(const std::string& url) const { os::replace_file(root_ / "store.url", url + "\n"); }
  /// With a store, it is only a copy.
  fs::path catalog() const { return root_ / (store_url().empty() ? "catalog.db" : "run/catalog.db"); }
  fs::path history() const { return root_ / "history.db"; }
  // Each is made when first asked for.
  std::string console_token() const;
  std::string metrics_token() const;
  std::string service_key() const;
  /// It may be a link to a folder that several hosts share.
  fs::path store() const { return fs::weakly_canonical(root_ / "store"); }
  fs::path cluster_key() const { return root_ / "cluster.key"; }
  /// Empties a node's folder for spills and copies.
  fs::path fresh_scratch(const std::string& node) const;

  /// An endpoint, less the socket's name. It is valid in this process, while this object lives.
  std::string socket_prefix() const;
  bool is_listening(std::string_view socket_name) const;
  /// Only one process at a time runs a node here. It holds the lock for as long as it keeps the file.
  std::optional<os::file> try_lock(const std::string& node) const;

  void mark_as_one_host_of_many() const { os::replace_file(root_ / "clustered", ""); }
  bool is_one_host_of_many() const { return fs::exists(root_ / "clustered"); }

  /// The warehouse that the store belongs to, or empty.
  std::string store_owner() const;
  std::vector<distribution_id> absent_among(const std::vector<distribution_id>& distributions) const;
  void claim_store(const std::string& warehouse, const std::vector<distribution_id>& distributions) const;

  /// Shows any host that shares the store that this run of the node uses it.
  void mark_store(node_id node, std::uint64_t incarnation) const;
  /// By node id, up to that one. 0 for a node that has left none.
  std::vector<std::uint64_t> store_marks(node_id last) const;

 private:
  fs::path root_;
  os::file run_;
};

/// Throws if others can read the file.
key_pair read_keys(const fs::path& path);
key_pair read_or_make_keys(const fs::path& path);

}  // namespace sixty
