#pragma once

#include <memory>

#include "runtime/client/connection.hpp"
#include "runtime/topology/data_folder.hpp"
#include "tests/support/process.hpp"

namespace sixty::test {

inline const std::string sa_password = "correct horse";
/// Without this setting even a small table is in files on the nodes, so that its queries really move rows.
inline const std::string with_deltas = "control.delta_limit=1MiB";

struct answer {
  /// Of the last result, with cells joined by |.
  words rows;
  std::optional<error> fault;
  words messages;
};

answer ask(connection& session, const std::string& batch);

/// A data folder, the real program, and a session with it once it has been started.
class warehouse {
 public:
  warehouse() = default;
  /// Starts a topology of config/, with settings over it.
  explicit warehouse(const std::string& topology, const words& settings = {}) { start(topology, settings); }

  void start(const std::string& topology, const words& settings = {});
  void wait_until_ready();
  process& server() { return *server_; }
  connection& session() { return *session_; }
  std::unique_ptr<connection> connect();

  /// Runs sixty on this folder.
  std::unique_ptr<process> launch(words arguments, const words& environment = {}) const;
  outcome run(words arguments, const words& environment = {}) const {
    return launch(std::move(arguments), environment)->finish();
  }
  /// The same, over TCP.
  outcome run_as(const std::string& login, const std::string& password, words arguments);
  outcome load(const std::string& table, std::string_view text, words flags = {}) const;
  /// Throws if the load fails.
  void fill(const std::string& table, std::string_view text, words flags = {}) const;

  answer ask(const std::string& batch) { return test::ask(*session_, batch); }
  /// Throws if the batch fails.
  words rows(const std::string& batch);
  status_report status() { return session_->ask<status_report>(protocol::status()); }
  std::vector<actor_metrics> metrics(std::string_view role);
  std::vector<fs::path> segment_files() const;

  scratch_folder scratch;
  fs::path data = scratch.path() / "data";

 private:
  std::unique_ptr<process> server_;
  std::unique_ptr<data_folder> folder_;
  socket_context context_;
  std::unique_ptr<connection> session_;
};

/// The lines that `line_of` makes for 0 to count - 1.
std::string lines(int count, const std::function<std::string(int)>& line_of);

}  // namespace sixty::test
