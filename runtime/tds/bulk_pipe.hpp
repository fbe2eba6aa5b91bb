#pragma once

#include <functional>

#include "actors/lib/os/file.hpp"

namespace sixty::tds {

/// Carries bulk rows to their loader, which opens it by its path. No other pipe will ever have that path, so
/// a loader that is late cannot take another client's rows.
class bulk_pipe {
 public:
  bulk_pipe();
  bulk_pipe(const bulk_pipe&) = delete;
  ~bulk_pipe();

  const fs::path& path() const { return file_.path(); }
  /// Waits for room, but gives up and drops all that follows once `is_unread` says that no one will read it.
  /// Throws if the client's socket closes meanwhile.
  void write(std::string_view bytes, int socket, const std::function<bool()>& is_unread);

 private:
  os::file file_;
  bool has_given_up_ = false;
};

}  // namespace sixty::tds
