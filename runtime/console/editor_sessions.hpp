#pragma once

#include <chrono>
#include <map>
#include <mutex>

#include "runtime/client/connection.hpp"
#include "runtime/console/kept_results.hpp"

namespace sixty {

/// The session that each browser tab's editor keeps from run to run. One whose page is not heard from is
/// ended, which rolls its transaction back. Any thread may use it.
class editor_sessions {
 public:
  /// A session is known only to the token that started it.
  struct name {
    std::string token;
    std::string id;
    auto operator<=>(const name&) const = default;
  };
  struct state {
    std::string database;
    /// As XACT_STATE gives it.
    std::int32_t transaction = 0;
  };
  /// A session while a run has it.
  struct loan {
    /// Null until it has connected.
    std::unique_ptr<connection> link;
    state now;
    std::shared_ptr<kept_results> results;
  };

  /// The session is given back when the last copy of the loan goes. If the page `resumes` one that has ended,
  /// that is refused, since its script may count on a transaction.
  std::shared_ptr<loan> borrow(const name& called, const std::string& login, bool resumes);
  /// Keeps it alive. Nothing if it has ended.
  std::optional<state> hear_from(const name& called);
  /// Its page is closing, or being reloaded.
  void expect_end(const name& called);
  /// With no id, all of the token's.
  void end(const name& called);
  void end_unheard();
  /// With the token of its session. Null if there are none.
  std::pair<std::shared_ptr<const kept_results>, std::string> results_with(const std::string& key);

 private:
  struct entry {
    std::string login;
    loan held;
    bool is_lent = false;
    std::chrono::steady_clock::time_point heard;
    bool is_leaving = false;
  };

  /// Under the lock. Null if there is none, or the warehouse has ended it.
  entry* living(const name& called);

  std::mutex mutex_;
  std::map<name, std::shared_ptr<entry>> entries_;
};

}  // namespace sixty
