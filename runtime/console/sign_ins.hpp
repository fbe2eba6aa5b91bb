#pragma once

#include <map>
#include <mutex>

#include "runtime/client/connection.hpp"

namespace sixty {

/// Who may use the console, by the token that each has, and their ways into the warehouse. No password is
/// kept. Any thread may use it.
class sign_ins {
 public:
  sign_ins(socket_context& context, warehouse_route route, std::string administrators_token)
      : context_(context), route_(std::move(route)), administrators_token_(std::move(administrators_token)) {}

  /// Gives a new token. Throws unless the password is right.
  std::string add(const std::string& login, const std::string& password);
  void remove(const std::string& token);
  bool is_administrators(const std::string& token) const;

  // These throw `login_failed`, with the reason, unless the token holds.

  std::string login_of(const std::string& token);
  /// What a watcher runs stays out of the history. Only this finds that the login has changed since it signed
  /// in.
  std::unique_ptr<connection> connect(const std::string& token, bool is_watcher,
                                      const std::string& database = {});

 private:
  protocol::hello find(const std::string& token);
  std::unique_ptr<connection> open(protocol::hello login, bool is_watcher, const std::string& database);

  socket_context& context_;
  warehouse_route route_;
  std::string administrators_token_;
  std::mutex mutex_;
  std::map<std::string, protocol::hello> logins_;
};

}  // namespace sixty
