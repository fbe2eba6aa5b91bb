#pragma once

#include <deque>

#include "actors/host/actor.hpp"
#include "actors/lib/schema/locks.hpp"
#include "messages/catalog/workload.hpp"
#include "messages/protocol/history.hpp"
#include "messages/protocol/session.hpp"

namespace sixty {

/// Keeps the history actor up to date on one session and its requests. Changes are gathered until
/// `send_news`, so that a turn costs one message.
class activity_recorder {
 public:
  /// It tells nothing of a session whose id is 0.
  activity_recorder(actor& sender, session_record session);

  void send_news();
  /// Whether control should give an id with the next snapshot, for the next request to begin.
  bool lacks_request_id() const { return is_recorded() && spare_id_ == 0 && !request_; }
  void keep_request_id(std::uint64_t id) { spare_id_ = id; }

  void begin_job(job_id job);
  void end_job(const std::optional<error>& fault);
  void end_session(bool was_killed);
  void note_isolation(std::uint8_t level) { session_.isolation_level = level; }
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
  step_share& share_of(node_id node) { return step().share_of(node); }
  /// The current step's.
  std::vector<operator_record>& operators() { return step().operators; }
  void end_step();

  /// The next news is to have the running request.
  void publish() { has_request_changed_ = true; }

 private:
  step_record& step() { return request().steps.at(step_); }
  void finish(request_record ended, const std::optional<error>& fault);
  void publish_session() { has_session_changed_ = true; }
  bool is_recorded() const { return session_.id != 0; }
  void add_to_news(request_record request);

  actor& sender_;
  session_record session_;
  job_id job_ = 0;
  /// For the next request, or 0. A job's first request has the job's id.
  std::uint64_t spare_id_ = 0;
  std::vector<request_ptr> unsent_;
  bool has_session_changed_ = true;
  bool has_request_changed_ = false;
  std::optional<request_record> request_;
  bool has_whole_command_ = false;
  std::size_t step_ = 0;
  /// Each with the depth of the call that it waits for.
  std::deque<std::pair<std::size_t, request_record>> callers_;
};

}  // namespace sixty
