#include "runtime/console/editor_routes.hpp"

#include "messages/base/text_literal.hpp"
#include "messages/catalog/schema.hpp"
#include "runtime/client/collected_results.hpp"
#include "runtime/client/json.hpp"
#include "runtime/console/script_run.hpp"

namespace sixty {
namespace {

constexpr std::size_t most_rows_shown = 10'000;
constexpr std::size_t most_runs = 16;
/// Enough for the columns of a large catalog.
constexpr std::size_t most_rows_watched = 500'000;

editor_runs::name run_named_by(const http::request& asked) {
  return {http::token_of(asked),
          asked.has_param("run") ? asked.get_param_value("run") : os::random_token(16)};
}

editor_sessions::name session_named_by(const http::request& asked) {
  return {http::token_of(asked), asked.get_param_value("session")};
}

/// Ends its run as it goes, even if the page left before that could begin. The session is free by the time
/// that anyone hears of the end.
struct begun_run {
  begun_run(editor_runs& runs, editor_runs::name name, std::shared_ptr<editor_sessions::loan> session)
      : runs(runs), name(std::move(name)), session(std::move(session)) {}
  begun_run(const begun_run&) = delete;
  ~begun_run() {
    session.reset();
    runs.end(name, std::move(outcome));
  }

  editor_runs& runs;
  editor_runs::name name;
  std::shared_ptr<editor_sessions::loan> session;
  run_outcome outcome;
};

/// A failure before or around the script becomes its outcome.
void note_failure(transcript& written, const std::function<void()>& work) {
  const auto fault = attempt(work);
  if (!fault || written.outcome.fault) return;
  written.outcome.how = run_outcome::ending::failed;
  written.outcome.fault = fault;
}

}  // namespace

void editor_routes::add_to(httplib::Server& server) {
  server.Post("/api/watch", [this](const auto& asked, auto& to) { watch(asked, to); });
  server.Post("/api/sql", [this](const auto& asked, auto& to) { start_run(asked, to); });
  server.Get("/api/run", [this](const auto& asked, auto& to) { recall_run(asked, to); });
  server.Post("/api/stop", [this](const auto& asked, auto& to) {
    runs_.stop(run_named_by(asked));
    http::answer_json(to);
  });
  // This is no run, since it has to work while the login has too many.
  server.Post("/api/cancel", [this](const auto& asked, auto& to) {
    execute(*logins_.connect(http::token_of(asked), false),
            "KILL " + text_literal(asked.get_param_value("request")));
    http::answer_json(to);
  });
  server.Get("/api/session", [this](const auto& asked, auto& to) { describe_session(asked, to); });
  server.Post("/api/session/leave", [this](const auto& asked, auto& to) {
    sessions.expect_end(session_named_by(asked));
    http::answer_json(to);
  });
  server.Get("/download", [this](const auto& asked, auto& to) { download(asked, to); });
}

// Only a write shows that the page has gone.
std::function<bool()> editor_routes::is_unwanted(httplib::DataSink& sink) const {
  return [this, &sink, next = std::chrono::steady_clock::time_point()]() mutable {
    if (std::chrono::steady_clock::now() < next) return false;
    next = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
    return is_stopping_ || !sink.write(" ", 1);
  };
}

void editor_routes::watch(const http::request& asked, http::response& to) {
  http::stream(to, http::json_type,
               [this, token = http::token_of(asked), batch = asked.body,
                database = asked.get_param_value("database")](httplib::DataSink& sink) {
                 transcript written(most_rows_watched, nullptr, false);
                 note_failure(written, [&] {
                   run_script(*logins_.connect(token, true, database), batch, 1, written, is_unwanted(sink));
                 });
                 http::send(sink, written.to_json());
               });
}

void editor_routes::enter_database(editor_sessions::loan& session, const wish& wanted) {
  if (session.link && !wanted.database.empty() && !same_name(wanted.database, session.now.database)) {
    const auto fault = attempt([&] { execute(*session.link, "USE " + bracketed(wanted.database)); });
    // As in Synapse, it takes a new session to leave a database that is strict.
    if (fault && (fault->number != errc::not_in_synapse || session.now.transaction != 0))
      throw failure(*fault);
    if (fault) session.link = logins_.connect(wanted.token, false, wanted.database);
  }
  if (!session.link) session.link = logins_.connect(wanted.token, false, wanted.database);
  if (!wanted.database.empty()) session.now.database = wanted.database;
}

void editor_routes::run(editor_sessions::loan& session, const wish& wanted, transcript& written,
                        const std::function<bool()>& wants_stop) {
  enter_database(session, wanted);
  if (wanted.wants_only_plans) execute(*session.link, "SET SHOWPLAN_XML ON");
  run_script(*session.link, wanted.script, wanted.first_line, written, wants_stop);
  const run_outcome& outcome = written.outcome;
  if (outcome.transaction_state)
    session.now = {outcome.database, *outcome.transaction_state == -1 ? 0 : *outcome.transaction_state};
  if (wanted.wants_only_plans && attempt([&] { execute(*session.link, "SET SHOWPLAN_XML OFF"); }))
    session.link.reset();
  // No one knows what the session has now.
  if (outcome.how == run_outcome::ending::in_doubt) session.link.reset();
}

void editor_routes::start_run(const http::request& asked, http::response& to) {
  const wish wanted{http::token_of(asked), asked.get_param_value("database"), asked.body,
                    static_cast<std::uint32_t>(
                        std::clamp<std::uint64_t>(http::number_in(asked, "line").value_or(1), 1, INT32_MAX)),
                    asked.has_param("plans")};
  const bool is_lasting = asked.has_param("session");
  // A session that lasts is not asked for its login again.
  if (is_lasting) logins_.connect(wanted.token, true);
  const std::string login = logins_.login_of(wanted.token);
  auto session = is_lasting ? sessions.borrow(session_named_by(asked), login, asked.has_param("resumes"))
                            : std::make_shared<editor_sessions::loan>();
  const editor_runs::name name = run_named_by(asked);
  // The other runs may be waiting for this transaction's locks.
  const editor_runs::start start =
      runs_.begin(name, login, session->now.transaction != 0 ? SIZE_MAX : most_runs);
  if (start == editor_runs::start::repeated)
    throw http::refusal(409, "This run has been started or stopped already.");
  if (start == editor_runs::start::too_many) {
    throw http::refusal(
        429, fmt::format("The login has {} runs going. Wait for one to end, or use `sixty sql`.", most_runs));
  }
  if (is_lasting) session->results = std::make_shared<kept_results>(scratch_);

  // It is shared only because the library copies what it is given.
  const auto held =
      std::make_shared<std::optional<begun_run>>(std::in_place, runs_, name, std::move(session));
  http::stream(to, http::json_type, [this, held, name, wanted](httplib::DataSink& sink) {
    begun_run& own = held->value();
    transcript written(most_rows_shown, own.session->results.get(), wanted.wants_only_plans);
    note_failure(written, [&] {
      run(*own.session, wanted, written,
          [&, has_gone = is_unwanted(sink)] { return runs_.is_stopped(name) || has_gone(); });
    });
    own.outcome = written.outcome;
    const std::string answer = written.to_json();
    held->reset();
    http::send(sink, answer);
  });
}

void editor_routes::recall_run(const http::request& asked, http::response& to) {
  logins_.connect(http::token_of(asked), true);
  const auto run = runs_.find(run_named_by(asked));
  http::answer_json(to, fmt::format(R"({{"is_known":{},"outcome":{}}})", run.has_value(),
                                    run && run->outcome ? run->outcome->to_json() : "null"));
}

void editor_routes::describe_session(const http::request& asked, http::response& to) {
  const auto state = sessions.hear_from(session_named_by(asked));
  http::answer_json(to, state ? fmt::format(R"({{"transaction":{}}})", state->transaction) : "null");
}

void editor_routes::download(const http::request& asked, http::response& to) {
  const auto [results, token] = sessions.results_with(asked.get_param_value("key"));
  const std::size_t result = http::number_in(asked, "result").value_or(0);
  if (!results || !results->has_whole(result))
    throw http::refusal(404, "That result is no longer kept. Run its query again.");
  logins_.connect(token, true);
  const bool is_parquet = asked.get_param_value("format") == "parquet";
  const auto format = is_parquet ? kept_results::format::parquet : kept_results::format::csv;
  if (const auto fault = attempt([&, &kept = results] { kept->check(result, format); }))
    throw http::refusal(422, fault->message);
  if (asked.has_param("check")) return http::answer_json(to);
  to.set_header("Content-Disposition",
                fmt::format(R"(attachment; filename="result.{}")", is_parquet ? "parquet" : "csv"));
  // The library would compress anything that is called text, slowly.
  http::stream(to, "application/octet-stream",
               [this, kept = results, result, format](httplib::DataSink& sink) {
                 kept->write(result, format, [&](std::string_view bytes) {
                   if (is_stopping_) fail(errc::cancelled, "The warehouse is stopping.");
                   http::send(sink, bytes);
                 });
               });
}

}  // namespace sixty
