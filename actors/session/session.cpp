#include "actors/session/session.hpp"

#include <algorithm>

namespace sixty {
namespace {

session_record record_of(const session_state& session) {
  const session_settings& settings = session.settings;
  return {.id = settings.id,
          .number = session.number,
          .login = settings.login,
          .application = settings.application,
          .client = settings.owns_folder ? "local" : settings.peer,
          .workstation = settings.workstation};
}

}  // namespace

session_actor::session_actor(actor_context context, session_settings settings)
    : actor_of(std::move(context)),
      state_(std::make_shared<session_state>(std::move(settings), number())),
      recorder_(*this, record_of(*state_)),
      driver_(*this, state_, recorder_, [this] { end_if_due(); }) {
  // Here and not in `start`, which the client's word to another session might overtake.
  recorder_.send_news();
}

std::shared_ptr<script_runner> session_actor::new_job(std::string command) {
  if (driver_.job() == nullptr) return std::make_shared<script_runner>(*state_, std::move(command));
  send<client_interface>(
      number(), refusal{{errc::bad_message,
                         "A connection runs one job at a time. Wait for it to end, or open another."}});
  return nullptr;
}

void session_actor::on(run_sql&& request) {
  std::string command;
  if (!request.batches.empty()) command = summary_of(request.batches[0]);
  if (request.call) command = summary_of("EXEC " + request.call->name);
  const auto job = new_job(std::move(command));
  if (!job) return;
  job->is_detached = request.detach;
  job->plans_as_trees = request.plans_as_trees;
  std::ranges::move(request.batches, std::back_inserter(job->batches));
  job->call = std::move(request.call);
  job->later_calls = std::move(request.later);
  if (request.script_line) job->effects.emplace(*request.script_line);
  job->tells_events = request.script_line && request.tells_events;
  driver_.open(job);
}

void session_actor::on(begin_load&& request) {
  const auto job = new_job(summary_of(request.command));
  if (!job) return;
  job->wanted_load = std::move(request);
  job->push({.instructions = {{tsql::load_statement()}}});
  driver_.open(job);
}

void session_actor::on(load_bulk_rows&& rows) {
  const auto job = new_job("INSERT BULK");
  if (!job) return;
  if (!state_->awaited_bulk) {
    driver_.client().tell(refusal{{errc::bad_argument, "Bulk rows have to follow an INSERT BULK."}});
    return driver_.client().tell(job_done());
  }
  tsql::copy_statement copy = *std::exchange(state_->awaited_bulk, std::nullopt);
  copy.locations = {std::move(rows.path)};
  job->is_bulk_copy = true;
  job->push({.instructions = {{std::move(copy)}}});
  driver_.open(job);
}

void session_actor::on(tidy_table request) {
  const auto job = new_job("tuple mover");
  job->is_detached = true;
  job->push({.instructions = {{tsql::upkeep_statement{request.id}}}});
  driver_.open(job);
}

void session_actor::on(reset_session reset) {
  state_->reset_options();
  if (reset.keeps_transaction) return;
  state_->work = {};
  driver_.client().forget_transaction();
  state_->locks.clear();
  recorder_.release(false);
  recorder_.send_news();
  send<control_interface>(0, session_ended{number()});
}

void session_actor::on(client_gone /*gone*/) {
  client_is_gone_ = true;
  if (driver_.job() == nullptr) return end_if_due();
  if (!driver_.job()->is_detached) driver_.on(abort_job{0, {errc::cancelled, "The client went away."}});
}

void session_actor::on(session_killed&& killed) {
  killed_ = std::move(killed);
  if (driver_.job() == nullptr) return end_if_due();
  driver_.on(abort_job{0, {errc::cancelled, killed_->reason}});
}

// One that is killed does not wait for its client, which may not be listening.
void session_actor::end_if_due() {
  if (!killed_ && !client_is_gone_) return;
  recorder_.end_session(killed_.has_value());
  recorder_.send_news();
  if (killed_) send<client_interface>(number(), refusal{{errc::not_connected, killed_->reason}});
  send<control_interface>(0, session_ended{number()});
  quit();
}

}  // namespace sixty
