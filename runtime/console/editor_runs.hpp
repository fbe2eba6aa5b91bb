#pragma once

#include <list>
#include <mutex>
#include <optional>
#include <string>

#include "runtime/console/transcript.hpp"

namespace sixty {

/// The editor's latest runs, so that a page can stop one, and learn how it ended though its answer was lost.
/// Any thread may use it.
class editor_runs {
 public:
  /// A run is known only to the token that started it.
  struct name {
    std::string token;
    std::string id;
    bool operator==(const name&) const = default;
  };
  struct run {
    name called;
    bool is_stopped = false;
    /// Unset while it runs.
    std::optional<run_outcome> outcome;
    std::string login;
  };
  enum class start : std::uint8_t { begun, repeated, too_many };

  /// Refused if the login has `most` going.
  start begin(const name& called, const std::string& login, std::size_t most);
  void end(const name& called, run_outcome outcome);
  /// One that has yet to arrive will not begin.
  void stop(const name& called);
  bool is_stopped(const name& called);
  std::optional<run> find(const name& called);

 private:
  run* lookup(const name& called);
  void add(run added);

  std::mutex mutex_;
  /// Oldest first.
  std::list<run> runs_;
};

}  // namespace sixty
