#include "actors/control/control.hpp"

#include "actors/catalog/interface.hpp"
#include "actors/common/log.hpp"
#include "actors/common/secrets.hpp"
#include "actors/control/session.hpp"
#include "actors/monitor/interface.hpp"
#include "messages/values/unicode.hpp"

namespace sixty {
namespace {

/// Long enough for a compute process to be started again.
constexpr std::chrono::seconds node_patience(5);
constexpr job_id spare_job_ids = 10'000;
constexpr std::size_t most_pending_logins = 256;
constexpr std::size_t most_names_remembered = 10'000;

void note(log_level level, job_id job, std::string_view text) { log(level, "control", job, text); }

}  // namespace

control_actor::control_actor(actor_context context, actor_host& host, control_settings settings)
    : actor_of(std::move(context)),
      host_(host),
      settings_(std::move(settings)),
      roster_(settings_.cluster, settings_.first_job << 20),
      next_job_(settings_.activity->next_id) {}

void control_actor::start() {
  host_.spawn<session_actor>(
      mover_session, "control",
      session_settings{std::string(administrator), std::string(default_database), settings_.cluster.shape,
                       settings_.limits, settings_.activity, settings_.background});
  ask_to_rejoin(control_node);
}

void control_actor::on(open_session&& request) {
  if (request.owns_folder) {
    spawn_session(request, std::string(administrator));
    return;
  }
  if (passwords_unchecked_ >= most_pending_logins) {
    send<client_interface>(
        request.client, refusal{{errc::login_failed, "Too many clients are logging in. Try again shortly."}});
    return;
  }
  logging_in_.insert(request.client);
  ++passwords_unchecked_;
  const login_entry* login = find_named(settings_.latest->logins, request.login);
  // An unknown login takes as long to refuse as a wrong password.
  const login_entry& checked = login != nullptr ? *login : settings_.latest->logins.begin()->second;
  std::string password = std::exchange(request.password, {});
  offload(
      password_checker_,
      [hash = checked.password_hash, password = std::move(password), is_known = login != nullptr,
       name = request.login] {
        if (!password_matches(hash, password) || !is_known) {
          fail(errc::login_failed, "Login failed for user {}.", quoted_excerpt(name));
        }
      },
      [this, request, name = checked.name](const std::optional<error>& fault) {
        --passwords_unchecked_;
        if (fault) return refuse_login(request, *fault);
        failed_logins_.erase(name_key(name));
        if (logging_in_.erase(request.client) > 0) spawn_session(request, name);
      });
}

void control_actor::refuse_login(const open_session& request, const error& fault) {
  note(log_level::warning, 0, fault.message);
  if (failed_logins_.size() > most_names_remembered) failed_logins_.clear();
  // The first few are answered at once, and then each takes twice as long as the last.
  const int failures = std::min(++failed_logins_[name_key(request.login)], 9);
  after(std::chrono::milliseconds(failures <= 3 ? 0 : 10 << failures),
        [this, client = request.client, fault] {
          if (logging_in_.erase(client) > 0) send<client_interface>(client, refusal{fault});
        });
}

void control_actor::spawn_session(const open_session& request, const std::string& login) {
  const database_entry* database =
      find_named(settings_.latest->databases, request.database.empty() ? default_database : request.database);
  if (database == nullptr) {
    send<client_interface>(request.client,
                           refusal{{errc::unknown_database, fmt::format("The database {} does not exist.",
                                                                        quoted_excerpt(request.database))}});
    return;
  }
  host_.spawn<session_actor>(
      request.client, "control",
      session_settings{login, database->name, settings_.cluster.shape, settings_.limits, settings_.activity,
                       settings_.background, settings_.loaders, request.owns_folder, request.application,
                       !request.is_watcher, request.peer, request.reports_statements});
  send<client_interface>(request.client, welcome{"sixty " SIXTY_VERSION, request.client, database->name});
}

void control_actor::on(close_session request) {
  logging_in_.erase(request.client);
  for (auto& [id, job] : jobs_.running()) std::erase(job.waiting, request.client);
  send<session_interface>(request.client, client_gone{});
}

void control_actor::on(open_job&& request) {
  unopened_.push_back(std::move(request));
  open_waiting_jobs();
}

void control_actor::open_waiting_jobs() {
  for (; !unopened_.empty() && next_job_ < settings_.end_of_jobs; unopened_.pop_front()) {
    auto& [session, login, command, is_listed] = unopened_.front();
    const job_id job = next_job_++;
    jobs_.add(job, session, std::move(login), std::move(command), is_listed);
    send<session_interface>(session, job_opened{job});
  }
  reserve_jobs_if_due();
}

void control_actor::save_history_soon() {
  if (!settings_.activity->has_unsaved() || std::exchange(is_saving_, true)) return;
  after(std::chrono::seconds(1), [this] {
    offload(
        *settings_.background, [activity = settings_.activity] { activity->save(); },
        [this](const std::optional<error>& fault) {
          if (fault) note(log_level::warning, 0, "History could not be saved: " + fault->message);
          is_saving_ = false;
          save_history_soon();
        });
  });
}

void control_actor::reserve_jobs_if_due() {
  if (next_job_ + spare_job_ids > settings_.end_of_jobs && !std::exchange(is_reserving_, true)) {
    send<catalog_interface>(0, reserve_jobs{});
  }
}

void control_actor::on(jobs_reserved reserved) {
  settings_.end_of_jobs = std::max(settings_.end_of_jobs, reserved.end);
  // If the catalog could not write, it is asked again, but not at once.
  after(std::chrono::seconds(reserved.end == 0 ? 1 : 0), [this] {
    is_reserving_ = false;
    open_waiting_jobs();
  });
}

void control_actor::on(admit_statement request) {
  job_status& status = jobs_.running().at(request.job).status;
  status.segments_read += request.segments_read;
  status.segments_skipped += request.segments_skipped;
  unadmitted_.push_back(request);
  admit_waiting();
  if (roster_.problem()) after(node_patience, [this, job = request.job] { give_up_on_nodes(job); });
}

void control_actor::give_up_on_nodes(job_id job) {
  const auto problem = roster_.problem();
  if (problem && std::ranges::count(unadmitted_, job, &admit_statement::job) > 0) {
    abort(job,
          {errc::node_lost, fmt::format("The warehouse is not ready: {}. See `sixty status`.", *problem)});
  }
}

void control_actor::admit_waiting() {
  if (roster_.problem()) return;
  for (const auto& request : std::exchange(unadmitted_, {})) {
    if (request.needs_engines && request.waits_its_turn &&
        querying_.size() >= settings_.limits.concurrent_queries()) {
      unadmitted_.push_back(request);
    } else {
      admit(request);
    }
  }
}

void control_actor::admit(const admit_statement& request) {
  on_nodes_.insert(request.job);
  if (request.needs_engines && request.waits_its_turn) querying_.insert(request.job);
  send<session_interface>(
      jobs_.running().at(request.job).session,
      statement_admitted{request.ticket, request.needs_engines ? std::vector<load_door>() : roster_.doors()});
}

void control_actor::on(statement_ended ended) {
  const std::uint64_t session = jobs_.running().at(ended.job).session;
  std::erase_if(unadmitted_, [&](const auto& request) { return request.job == ended.job; });
  on_nodes_.erase(ended.job);
  on(query_parked{ended.job});
  waiting_for_locks_.erase(session);
  locks_.withdraw(session);
  if (!ended.keeps_locks) locks_.release(session);
  grant_locks();
  garbage_.stop_reading(ended.job);
  collect_garbage_if_due();
  reserve_jobs_if_due();
  save_history_soon();
}

void control_actor::on(session_ended ended) {
  locks_.release(ended.session);
  grant_locks();
  if (garbage_.hold(ended.session, {}) > 0) garbage_.note_strays(next_job_);
  collect_garbage_if_due();
}

void control_actor::on(query_parked parked) {
  if (querying_.erase(parked.job) > 0) admit_waiting();
}

void control_actor::on(job_ended&& ended) {
  const std::uint64_t session = jobs_.running().at(ended.job).session;
  garbage_.hold(session, std::move(ended.held));
  if (ended.left_garbage) garbage_.note_strays(next_job_);
  if (session == mover_session) return end_tidying(ended);
  const auto job = jobs_.end(ended.job, std::move(ended.fault));
  save_history_soon();
  collect_garbage_if_due();
  if (!job.is_listed) return;
  // Neither the text nor the message is logged, since either can hold a user's data.
  note(log_level::info, ended.job,
       fmt::format(
           "Job {}{} after {} ms.", job.status.state,
           job.status.error ? fmt::format(" with error {}", static_cast<int>(job.status.error->number)) : "",
           job.status.elapsed_ms));
  for (const std::uint64_t client : job.waiting) send<client_interface>(client, job.status);
}

void control_actor::collect_garbage_if_due() {
  const job_id first_live = jobs_.running().empty() ? next_job_.load() : jobs_.running().begin()->first;
  if (auto due = garbage_.take_due(settings_.latest->commit, first_live)) {
    send<catalog_interface>(0, std::move(*due));
  }
}

void control_actor::on(new_snapshot&& news) {
  settings_.latest = std::move(news.latest);
  settings_.activity->note_commit(settings_.latest, news.changed_tables);
  if (settings_.latest->last_removal == settings_.latest->commit) {
    garbage_.note_removal(settings_.latest->commit);
  }
  for (const object_id id : news.changed_tables) {
    if (id > 0 && std::ranges::count(untidy_, id) == 0) untidy_.push_back(id);
  }
  plan_tidying(std::chrono::milliseconds(settings_.is_embedded ? 0 : 200));
}

void control_actor::abort(job_id job, error cause) {
  send<session_interface>(jobs_.running().at(job).session, abort_job{job, std::move(cause)});
}

void control_actor::ask_to_rejoin(node_id process, std::string claim_for) {
  send<monitor_interface>(process, rejoin{roster_.suspend(process), std::move(claim_for)});
  settings_.activity->set_nodes(roster_.statuses());
}

void control_actor::on(node_report&& report) {
  const node_id process = report.node;
  const auto before = roster_.problem();
  if (roster_.take_report(std::move(report), *settings_.latest)) {
    ask_to_rejoin(process, settings_.latest->warehouse_id);
  }
  settings_.activity->set_nodes(roster_.statuses());
  const auto now = roster_.problem();
  if (now == before) return;
  if (now && now->find(';') != std::string::npos) note(log_level::error, 0, fmt::format("{}.", *now));
  if (now) return;
  note(log_level::info, 0, "Ready.");
  // A process that died may have left files behind, or missed a sweep.
  garbage_.note_strays(next_job_);
  collect_garbage_if_due();
  admit_waiting();
  if (settings_.is_embedded) return;
  untidy_.clear();
  for (const auto& [key, database] : settings_.latest->databases) {
    for (const auto& each : objects_of(database)) untidy_.push_back(each.id);
  }
  plan_tidying(std::chrono::seconds(1));
}

void control_actor::on(link_changed link) {
  if (link.is_up) {
    ask_to_rejoin(link.peer);
  } else {
    on(disruption{{errc::node_lost,
                   fmt::format("The node {} stopped answering.", settings_.cluster.names.at(link.peer))},
                  link.peer});
  }
}

void control_actor::on(const disruption& news) {
  note(log_level::warning, 0, news.cause.message);
  for (const job_id job : on_nodes_) abort(job, news.cause);
  ask_to_rejoin(news.node);
  for (const auto& request : unadmitted_) {
    after(node_patience, [this, job = request.job] { give_up_on_nodes(job); });
  }
}

void control_actor::on(ask_status request) {
  send<client_interface>(request.client,
                         status_report{roster_.problem() ? "waiting" : "running", settings_.endpoints,
                                       settings_.server_key, roster_.statuses()});
}

void control_actor::on(ask_jobs request) { send<client_interface>(request.client, jobs_report{jobs_.all()}); }

void control_actor::on(await_job request) {
  if (const auto running = jobs_.running().find(request.job); running != jobs_.running().end()) {
    running->second.waiting.push_back(request.client);
    if (request.cancel) abort(request.job, {errc::cancelled, "The job was cancelled."});
  } else if (auto ended = jobs_.find_ended(request.job)) {
    send<client_interface>(request.client, std::move(*ended));
  } else {
    send<client_interface>(
        request.client, refusal{{errc::unknown_job,
                                 fmt::format("There is no job {}. `sixty jobs` lists them.", request.job)}});
  }
}

}  // namespace sixty
