#pragma once

#include <deque>

#include "actors/lib/schema/locks.hpp"
#include "actors/lib/system_views/activity_log.hpp"
#include "messages/catalog/workload.hpp"
#include "messages/protocol/session.hpp"

namespace sixty {

/// Keeps one session, and its requests, up to date in the activity log.
class activity_recorder {
 public:
  /// Given no log, it records nothing.
  activity_recorder(system_views::activity_log* log, system_views::session_record session);

  std::uint64_t session_id() const { return session_.id; }
  void begin_job(job_id job);
  void end_job(const std::optional<error>& fault);
  void end_session(bool was_killed);
  /// What the session has between statements.
  void note_state(const snapshot& view, const std::string& database, std::uint32_t transaction_depth,
                  const cluster_shape& shape);

  bool has_request() const { return request_.has_value(); }
  request_record& request() { return request_.value(); }
  void begin_request(std::string_view command, const std::string& database, const std::string& login);
  /// Whether the request's command is all of its text.
  bool has_whole_command() const { return has_whole_command_; }
  void end_request(std::optional<std::uint64_t> rows, const std::optional<error>& fault);
  /// The request lasts until the calls that are this deep have ended.
  void extend_request(std::size_t depth);
  bool has_call_deeper_than(std::size_t depth) const {
    return !callers_.empty() && callers_.back().first > depth;
  }
  void end_calls_deeper_than(std::size_t depth, const std::optional<error>& fault);

  /// A password may have been one of their arguments.
  void hide_callers_texts();

  void wait_for_locks(const lock_set& locks, const snapshot& view);
  void wait_for_turn(const resource_grant& grant);
  void stop_waiting();
  /// Its turn goes with each statement, and its locks unless it keeps them.
  void release(bool keeps_locks);

  void start_step(std::size_t index, const std::vector<node_id>& nodes);
  // These are for the step that started last.
  void note_sent(const flow_closed& closed, const cluster_shape& shape);
  void note_returned(node_id node, const batch& rows);
  void end_share(node_id node);
  void end_step();

  /// Shows the request as it now is.
  void publish();

 private:
  step_record& step() { return request().steps.at(step_); }
  void finish(request_record ended, const std::optional<error>& fault);
  void publish_session();

  system_views::activity_log* log_;
  system_views::session_record session_;
  job_id job_ = 0;
  bool has_used_job_id_ = false;
  std::optional<request_record> request_;
  bool has_whole_command_ = false;
  std::size_t step_ = 0;
  /// Each with the depth of the call that it waits for.
  std::deque<std::pair<std::size_t, request_record>> callers_;
};

}  // namespace sixty
