#include "runtime/cli/target.hpp"

#include <unistd.h>

#include <thread>

#include "actors/host/mailbox.hpp"
#include "actors/lib/os/secrets.hpp"
#include "messages/base/words.hpp"
#include "runtime/cli/terminal.hpp"

namespace sixty::cli {
namespace {

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string password_for(const std::string& user) {
  if (std::string given = environment("SIXTY_PASSWORD"); !given.empty()) return given;
  if (!is_terminal(STDERR_FILENO)) {
    fail(errc::login_failed, "Set SIXTY_PASSWORD to the password of {}.", user);
  }
  return ask_password(fmt::format("Password for {}: ", user));
}

void check_is_no_standby(const data_folder& folder) {
  if (folder.store_url().empty() || folder.try_lock("standby")) return;
  fail(errc::not_connected, "The control node in {} is standing by. Reach the one that leads with --server.",
       folder.root().string());
}

void end_as_replaced() {
  print_error(error{errc::commit_in_doubt,
                    "The store cannot be reached, or a control node has taken it over. The last statement "
                    "may or may not have been committed."});
  std::_Exit(failed);
}

/// The first of them that answers.
std::unique_ptr<connection> connect_to_any(socket_context& context, const target_options& target,
                                           const protocol::hello& login) {
  std::unique_ptr<connection> session;
  std::optional<error> fault;
  for (const std::string_view each : split(target.server, ',')) {
    const host_port server = host_port::parse(trim(each)).value();
    fault = attempt([&] {
      session = std::make_unique<connection>(
          context, warehouse_route{"", server.host, server.port, target.server_key}, login);
    });
    if (!fault) return session;
    if (fault->number != errc::not_connected) break;
  }
  throw failure(fault.value());
}

}  // namespace

fs::path data_path(const target_options& target) {
  if (!target.data.empty()) return target.data;
  if (const fs::path shared = environment("XDG_DATA_HOME"); shared.is_absolute()) return shared / "sixty";
  if (environment("HOME").empty()) {
    fail(errc::bad_data_folder, "There is no home folder to keep the data in. Name a folder with --data.");
  }
  return fs::path(environment("HOME")) / ".local/share/sixty";
}

std::optional<os::file> lock_unless_running(const data_folder& folder, const std::string& node) {
  constexpr int quiet_tries = 10;  // A warehouse that is starting or stopping is not worth a message.
  for (int tries = 0;; ++tries) {
    if (auto lock = folder.try_lock(node)) return lock;
    if (folder.is_listening(node == "control" ? std::string(client_socket_name) : node + "-loads.sock")) {
      return std::nullopt;
    }
    if (node == "control") check_is_no_standby(folder);
    if (tries == quiet_tries) {
      print_error(
          fmt::format("Waiting for another sixty command to finish with {}.\n", folder.root().string()));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

std::string first_password(const data_folder& folder) {
  if (std::string given = environment("SIXTY_SA_PASSWORD"); !given.empty()) return given;
  std::string made = os::random_token(20);
  print_error(fmt::format(
      "Making a new warehouse in {}. The password of its login sa, needed only over TCP and shown "
      "only now, is {}\n",
      folder.root().string(), made));
  return made;
}

warehouse::warehouse(const target_options& target, if_not_running otherwise) {
  protocol::hello login{.database = target.database, .application = "sixty"};
  if (!target.server.empty()) {
    login.user = target.user;
    login.password = target.password ? *target.password : password_for(target.user);
    session_ = connect_to_any(context_, target, login);
    return;
  }
  if (!same_name(target.user, administrator)) {
    fail(errc::login_failed, "Through a data folder the login is always sa. --user goes with --server.");
  }
  const fs::path path = data_path(target);
  if (otherwise == if_not_running::embed || data_folder::exists(path)) {
    folder_ = std::make_unique<data_folder>(path);
  }
  if (otherwise == if_not_running::fail && (!folder_ || !folder_->is_listening(client_socket_name))) {
    if (folder_) check_is_no_standby(*folder_);
    fail(errc::not_connected, "No warehouse is running in {}. Start one with `sixty start`.", path.string());
  }
  if (auto lock =
          otherwise == if_not_running::embed ? lock_unless_running(*folder_, "control") : std::nullopt) {
    lock_.emplace(std::move(*lock));
    embedded_ = std::make_unique<warehouse_process>(
        *folder_, process_options{.is_embedded = true,
                                  .first_password = [this] { return first_password(*folder_); },
                                  .on_replaced = end_as_replaced});
    session_ = std::make_unique<connection>(embedded_->context(), embedded_->route(), login);
    return;
  }
  session_ = std::make_unique<connection>(context_, warehouse_route{folder_->socket_prefix()}, login);
}

warehouse::~warehouse() {
  if (embedded_) embedded_->settle();  // So that a dropped table's files are gone when the command ends.
}

void require_warehouse(const target_options& target) {
  if (target.server.empty() && !data_folder::has_warehouse(data_path(target))) {
    fail(errc::bad_data_folder, "There is no warehouse in {}.", data_path(target).string());
  }
}

}  // namespace sixty::cli
