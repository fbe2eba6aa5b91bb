#pragma once

#include <memory>

#include "runtime/cli/options.hpp"
#include "runtime/client/connection.hpp"
#include "runtime/topology/warehouse_process.hpp"

namespace sixty::cli {

fs::path data_path(const target_options& target);

/// Takes a node's lock, waiting while another command has it. Nothing if a started warehouse has it and
/// answers.
std::optional<os::file> lock_unless_running(const data_folder& folder, const std::string& node);

/// The password for a new folder's sa: SIXTY_SA_PASSWORD, or else a random one, which is shown.
std::string first_password(const data_folder& folder);

enum class if_not_running : bool { fail, embed };

/// A session with the warehouse that the options name, which may be one that runs inside this process.
class warehouse {
 public:
  warehouse(const target_options& target, if_not_running otherwise);
  ~warehouse();

  connection& session() { return *session_; }
  /// Null over TCP.
  const data_folder* folder() const { return folder_.get(); }

 private:
  std::unique_ptr<data_folder> folder_;
  std::optional<os::file> lock_;
  std::unique_ptr<warehouse_process> embedded_;
  socket_context context_;
  std::unique_ptr<connection> session_;
};

/// Throws for a data folder that has none, since a mistyped one must not become a new warehouse.
void require_warehouse(const target_options& target);

}  // namespace sixty::cli
