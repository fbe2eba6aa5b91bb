// The part of control_actor that lets clients in, and answers what they ask outside their sessions.
#include "actors/control/control.hpp"
#include "actors/lib/os/log.hpp"
#include "actors/lib/sql/parser/hide_secrets.hpp"
#include "messages/protocol/catalog.hpp"
#include "messages/protocol/client.hpp"
#include "messages/protocol/monitor.hpp"
#include "messages/protocol/session.hpp"
#include "messages/types/unicode.hpp"

namespace sixty {
namespace {

constexpr std::size_t most_pending_logins = 1024;
constexpr std::size_t most_names_remembered = 10'000;

error login_failure(const open_session& request, std::string_view why = {}) {
  return {errc::login_failed, fmt::format("Login failed for user {}.{}", quoted_excerpt(request.login), why),
          14};
}

bool may_connect(const schema::rights& held) {
  return held.login() != nullptr && !held.login()->is_disabled && held.has("CONNECT SQL");
}

}  // namespace

session_settings control_actor::settings_for_session() const {
  return {.login = std::string(administrator),
          .database = std::string(default_database),
          .shape = cluster_.shape,
          .limits = settings_.limits,
          .background = settings_.background,
          .host = settings_.host,
          .results = results_,
          .configured_nodes = settings_.configured_nodes,
          .has_local_store = settings_.has_local_store,
          .is_strict_by_default = settings_.is_strict_by_default};
}

void control_actor::on(open_session&& request) {
  const access_rules& server = *settings_.latest->server;
  const principal* login = request.owns_folder && request.login.empty()
                               ? server.with_id(owner_id)
                               : find_named(server.principals, request.login);
  const bool is_known = login != nullptr && !login->is_role;
  if (request.owns_folder && request.password.empty()) {
    if (is_known && request.signed_in.value_or(login->modified) >= login->modified) {
      return spawn_session(request, login->id);
    }
    return send<client_interface>(request.client, refusal{login_failure(request)});
  }
  if (passwords_unchecked_ >= most_pending_logins) {
    return send<client_interface>(
        request.client, refusal{{errc::login_failed, "Too many clients are logging in. Try again shortly."}});
  }
  logging_in_.insert(request.client);
  ++passwords_unchecked_;
  request.owns_folder = false;
  // An unknown login takes as long to refuse as a wrong password.
  const principal& checked = is_known ? *login : *server.with_id(owner_id);
  std::string password = std::exchange(request.password, {});
  offload(
      password_checks_,
      [&passwords = passwords_, hash = checked.password_hash, password = std::move(password), is_known,
       refused = login_failure(request)] {
        if (!passwords.matches(hash, is_known ? password : os::random_token(32))) throw failure(refused);
      },
      [this, request, id = checked.id](const std::optional<error>& fault) {
        --passwords_unchecked_;
        if (fault) return refuse_login(request, *fault);
        failed_logins_.erase(name_key(request.login));
        if (logging_in_.erase(request.client) > 0) spawn_session(request, id);
      });
}

void control_actor::refuse_login(const open_session& request, const error& fault) {
  os::log(os::log_level::warning, "control", 0, fault.message);
  if (failed_logins_.size() > most_names_remembered) failed_logins_.clear();
  // The first few are answered at once, and then each takes twice as long as the last.
  const int failures = std::min(++failed_logins_[name_key(request.login)], 9);
  after(std::chrono::milliseconds(failures <= 3 ? 0 : 10 << failures),
        [this, client = request.client, fault] {
          if (logging_in_.erase(client) > 0) send<client_interface>(client, refusal{fault});
        });
}

void control_actor::spawn_session(const open_session& request, principal_id login_id) {
  const snapshot& view = *settings_.latest;
  const schema::rights held(view, {login_id});
  const auto refuse = [&](error why) { send<client_interface>(request.client, refusal{std::move(why)}); };
  if (!may_connect(held)) return refuse(login_failure(request, " The login is disabled."));
  const std::string_view home = held.login()->home.empty() ? default_database : held.login()->home;
  const database_entry* database =
      find_named(view.databases, request.database.empty() ? home : request.database);
  if (request.database.empty() && (database == nullptr || held.user_in(*database) == nullptr)) {
    database = find_named(view.databases, master_database);
  }
  if (database == nullptr && held.is_administrator()) {
    return refuse({errc::unknown_database,
                   fmt::format("The database {} does not exist.", quoted_excerpt(request.database))});
  }
  if (database == nullptr || held.user_in(*database) == nullptr) {
    return refuse(
        {errc::cannot_open_database,
         fmt::format("Cannot open the database {}: it does not exist, or the login has no user in it.",
                     quoted_excerpt(request.database)),
         11});
  }
  session_settings own = settings_for_session();
  own.login = held.name();
  own.login_id = login_id;
  own.database = database->name;
  own.application = request.application;
  own.peer = request.peer;
  own.workstation = request.workstation;
  own.owns_folder = request.owns_folder && held.is_administrator() && !request.signed_in;
  if (!request.is_watcher) own.id = next_job_++;
  own.reports_statements = request.reports_statements;
  clients_[request.client] = login_id;
  settings_.host->spawn_session(request.client, std::move(own));
  send<client_interface>(request.client, welcome{"sixty " SIXTY_VERSION, request.client, database->name});
}

void control_actor::on(close_session request) {
  logging_in_.erase(request.client);
  clients_.erase(request.client);
  for (auto& [id, job] : jobs_.running()) std::erase(job.waiting, request.client);
  send<session_interface>(request.client, client_gone{});
}

void control_actor::end_barred_sessions() {
  std::map<std::uint64_t, principal_id> sessions = clients_;
  // A detached job has no client.
  for (const auto& [id, job] : jobs_.running()) sessions.emplace(job.session, job.status.login_id);
  sessions.erase(mover_session);
  for (const auto& [session, login] : sessions) {
    if (may_connect(schema::rights(*settings_.latest, {login}))) continue;
    clients_.erase(session);
    send<session_interface>(
        session, session_killed{"The session was ended, because its login has been disabled or dropped."});
  }
}

std::optional<schema::rights> control_actor::rights_of(std::uint64_t client) const {
  const auto found = clients_.find(client);
  return found == clients_.end() ? std::nullopt
                                 : std::optional(schema::rights(*settings_.latest, {found->second}));
}

bool control_actor::permits(std::uint64_t client, std::string_view permission) {
  if (const auto held = rights_of(client); held && held->has(permission)) return true;
  send<client_interface>(
      client,
      refusal{{errc::database_permission_denied,
               fmt::format("{} permission denied on the server. Ask its owner for a GRANT.", permission)}});
  return false;
}

void control_actor::on(ask_mailboxes request) {
  if (permits(request.client, "VIEW SERVER STATE")) {
    send<monitor_interface>(control_node, ask_metrics{request.client, false, cluster_.shape});
  }
}

void control_actor::on(ask_to_stop request) {
  if (permits(request.client, "CONTROL SERVER")) settings_.host->stop();
}

void control_actor::on(ask_status request) {
  const auto held = rights_of(request.client);
  status_report report = cluster_.status;
  report.endpoints = settings_.endpoints;
  report.server_key = settings_.server_key;
  // The token is the administrator's way in.
  std::string& link = report.endpoints.console;
  if (!held || !held->is_administrator()) link = link.substr(0, link.find('?'));
  send<client_interface>(request.client, std::move(report));
}

void control_actor::on(hide_job_texts request) {
  std::string& command = jobs_.running().at(request.job).status.command;
  command = tsql::without_texts(command);
}

void control_actor::on(ask_jobs request) {
  const auto held = rights_of(request.client);
  if (!held) return;
  jobs_report report{jobs_.all()};
  if (!held->has("VIEW SERVER STATE")) {
    std::erase_if(report.jobs, [&](const job_status& each) { return each.login_id != held->who().login; });
  }
  send<client_interface>(request.client, std::move(report));
}

void control_actor::on(await_job request) {
  const auto held = rights_of(request.client);
  if (!held) return;
  const auto only_of = held->has("VIEW SERVER STATE") || held->has("ALTER ANY CONNECTION")
                           ? std::nullopt
                           : std::optional(held->who().login);
  const auto running = jobs_.running().find(request.job);
  const auto known =
      running != jobs_.running().end() ? running->second.status : jobs_.find_ended(request.job);
  if (known ? only_of.value_or(known->login_id) != known->login_id
            : request.job == 0 || request.job >= next_job_) {
    return send<client_interface>(
        request.client, refusal{{errc::unknown_job,
                                 fmt::format("There is no job {}. `sixty jobs` lists them.", request.job)}});
  }
  if (!known) return send<catalog_interface>(0, recall_job{request.client, request.job, only_of});
  if (running == jobs_.running().end()) return send<client_interface>(request.client, *known);
  if (request.cancel && known->login_id != held->who().login &&
      !permits(request.client, "ALTER ANY CONNECTION")) {
    return;
  }
  running->second.waiting.push_back(request.client);
  if (request.cancel) abort(request.job, {errc::cancelled, "The job was cancelled."});
}

}  // namespace sixty
