// The part of control_actor that gives statements their locks and snapshots.
#include "actors/control/control.hpp"
#include "messages/protocol/session.hpp"

namespace sixty {

void control_actor::on(open_statement&& request) {
  if (request.locks.empty()) return open(request);
  const std::uint64_t session = jobs_.running().at(request.job).session;
  readers_.erase(request.job);
  if (request.keeps_only) locks_.keep_only(session, *request.keeps_only);
  locks_.request(session, request.locks);
  waiting_for_locks_[session] = request;
  grant_locks();
  if (!waiting_for_locks_.contains(session)) return;
  if (request.lock_timeout == 0) return time_out(session, request.ticket);
  if (locks_.is_deadlocked(session)) {
    locks_.withdraw(session);
    return abort(
        request.job,
        {errc::deadlock,
         "The transaction was deadlocked with another, and has been rolled back. Run it again.", 13});
  }
  if (request.lock_timeout > 0) {
    after(std::chrono::milliseconds(request.lock_timeout),
          [this, session, ticket = request.ticket] { time_out(session, ticket); });
  }
}

void control_actor::open(const open_statement& request) {
  readers_[request.job] = settings_.latest->commit;
  const std::uint64_t request_id = request.wants_request_id ? next_job_++ : 0;
  send<session_interface>(jobs_.running().at(request.job).session,
                          statement_opened{request.ticket, settings_.latest, cluster_.shape, request_id});
}

void control_actor::grant_locks() {
  for (const std::uint64_t session : locks_.grant()) open(waiting_for_locks_.extract(session).mapped());
}

void control_actor::time_out(std::uint64_t session, std::uint64_t ticket) {
  const auto waiting = waiting_for_locks_.find(session);
  if (waiting == waiting_for_locks_.end() || waiting->second.ticket != ticket) return;
  // The mover holds a lock only while it commits, and is to fail no one.
  if (locks_.blockers_of(session) == std::set{mover_session}) {
    return after(std::chrono::milliseconds(5), [=, this] { time_out(session, ticket); });
  }
  locks_.withdraw(session);
  abort(waiting->second.job,
        {errc::lock_timeout,
         "Lock request time out period exceeded: another transaction has locked the table."});
  grant_locks();
}

}  // namespace sixty
