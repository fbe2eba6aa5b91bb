#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "actors/host/actor.hpp"
#include "actors/lib/system_views/small_result.hpp"
#include "messages/protocol/client.hpp"

namespace sixty {

/// All that a session says to its client, and the credit that holds its results to the client's pace.
class result_stream {
 public:
  result_stream(actor& session, std::uint64_t client) : session_(session), client_(client) {}

  /// From then on, a detached job tells its client nothing.
  void begin_job(job_id job, bool is_detached);
  void tell(client_interface::message message);

  /// Of the result that the statement is about to give.
  void describe(result_facts facts) { facts_ = std::move(facts); }
  /// Of that result too.
  void show_rows_to(std::function<void(const batch&)> watcher) { watcher_ = std::move(watcher); }
  void send_columns(const std::vector<std::string>& names, const std::vector<sql_type>& types, bool is_empty);
  void send_rows(std::vector<sql_type> types, batch rows);
  void send(const system_views::small_result& whole);
  /// Unless it has nothing new to say.
  void send_done(const statement_done& done);
  /// The batch is running its own statements, so any EXEC of it has returned.
  void end_call();
  /// The client knows that a reset has rolled its transaction back.
  void forget_transaction() { last_done_.is_in_transaction = false; }
  /// Whether the client has been sent a part of a result that has not ended.
  bool is_amid_result() const { return is_amid_result_; }
  void end_result();

  bool has_room() const { return unacknowledged_ < window; }
  void acknowledge() { unacknowledged_ -= unacknowledged_ > 0 ? 1 : 0; }

 private:
  static constexpr std::size_t window = 4;

  actor& session_;
  std::uint64_t client_;
  bool is_detached_ = false;
  std::size_t unacknowledged_ = 0;
  bool has_open_result_ = false;
  bool is_amid_result_ = false;
  result_facts facts_;
  std::function<void(const batch&)> watcher_;
  statement_done last_done_;
};

}  // namespace sixty
