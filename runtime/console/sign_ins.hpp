#pragma once

#include <map>
#include <mutex>

#include "runtime/client/protocol.hpp"

namespace sixty {

/// Who has given the console a password, by the token that each got for it. No password is kept. Any thread
/// may use it.
class sign_ins {
 public:
  std::string add(const std::string& login, std::int64_t time);
  void remove(const std::string& token);
  /// With the login and its time, unless the token is unknown or has expired.
  std::optional<protocol::hello> find(const std::string& token);

 private:
  std::mutex mutex_;
  std::map<std::string, protocol::hello> logins_;
};

}  // namespace sixty
