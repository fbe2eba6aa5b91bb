#include "actors/session/statement_driver.hpp"

#include "actors/lib/schema/locks.hpp"
#include "actors/lib/sql/explain/plan_query.hpp"
#include "actors/lib/sql/parser/parser.hpp"
#include "actors/session/commands.hpp"
#include "actors/session/external_access.hpp"
#include "actors/session/row_inserts.hpp"
#include "messages/protocol/history.hpp"
#include "messages/protocol/monitor.hpp"

namespace sixty {
namespace {

constexpr std::size_t longest_quick_batch = 16 * kibibyte;

/// A driver's call that has at most a short batch to parse.
bool enters_short_statement(script_runner& job) {
  if (!job.call || job.calls.depth() != 1 || !handles_statements(job.call->name)) return false;
  std::size_t bytes = 0;
  for (const auto& each : job.call->arguments) bytes += sizeof(each) + each.given.bytes.size();
  return bytes <= longest_quick_batch;
}

}  // namespace

statement_driver::statement_driver(actor& session_actor, std::shared_ptr<session_state> session,
                                   activity_recorder& recorder, std::function<void()> when_idle)
    : actor_(session_actor),
      session_(std::move(session)),
      link_(session_actor, recorder, session_->number, session_->settings.shape,
            session_->settings.limits.delta_limit),
      when_idle_(std::move(when_idle)) {}

void statement_driver::open(std::shared_ptr<script_runner> job) {
  job_ = std::move(job);
  put_off_.reset();
  leaves_garbage_ = false;
  begin_statement();
  state_ = state::opening_job;
  const session_settings& settings = session_->settings;
  link_.tell_control(
      open_job{session_->number, settings.login, job_->command, settings.is_recorded(), settings.login_id});
}

void statement_driver::on(job_opened opened) {
  link_.begin(opened.job, job_->is_detached);
  advance([&] {
    state_ = state::between_statements;
    if (job_->call) job_->push_call();
  });
}

void statement_driver::advance(const std::function<void()>& step) {
  if (!job_) return;
  auto fault = attempt(step);
  do {
    if (fault) fail_statement(std::move(*fault), raised_by::failure);
    fault = job_ ? attempt([&] { move_on(); }) : std::nullopt;
  } while (fault);
  link_.recorder.send_news();
}

void statement_driver::move_on() {
  if (state_ == state::running) {
    if (scope().load == nullptr && link_.client.has_room()) statement_->last_progress = clock::now();
    if (auto outcome = statement_->run->take_outcome()) {
      const auto finished = std::move(statement_->run);
      const after_run then = std::move(statement_->on_nodes.then);
      link_.retire_steps();
      const auto fault = attempt([&] {
        perform(then ? then(scope(), std::move(*outcome)) : action(next::commit{std::move(*outcome)}));
      });
      if (fault && (fault->number != units_amiss || !retry(*fault))) throw failure(*fault);
    }
  }
  while (state_ == state::between_statements && (link_.client.has_room() || job_->calls.is_finished())) {
    const bool has_next = job_->calls.advance();
    if (job_->calls.depth() <= 1) link_.client.end_call();
    if (!has_next) {
      link_.recorder.end_calls_deeper_than(0, job_->fault);
      if (job_->batches.empty() || job_->fault) return end_job();
      start_batch();
      continue;
    }
    link_.recorder.end_calls_deeper_than(job_->calls.depth(), std::nullopt);
    if (job_->effects) job_->effects->reach(job_->calls);
    if (put_off_) throw failure(*std::exchange(put_off_, std::nullopt));
    retries_ = 0;
    caution_ = {};
    ask_for_snapshot();
  }
}

void statement_driver::start_batch() {
  const auto text = std::make_shared<std::string>(std::move(job_->batches.front()));
  job_->batches.pop_front();
  const bool is_quick = text->size() <= longest_quick_batch;
  const auto parse = [text, is_quick, job = job_, quotes_names = session_->options.quotes_names] {
    job->command = summary_of(*text);
    job->push(
        tsql::parse_batch(*text, {}, quotes_names, is_quick ? std::stop_token() : job->cancel.get_token()));
  };
  while_still(state::parsing, is_quick, parse, [this] { state_ = state::between_statements; });
}

void statement_driver::begin_statement() {
  statement_ = std::make_unique<statement>(
      *this, [this](auto work, auto then) { in_background(std::move(work), std::move(then)); });
}

void statement_driver::ask_for_snapshot(const lock_set& locks, std::int64_t timeout,
                                        std::optional<lock_set> keeps_only) {
  if (!locks.empty()) {
    scope().request();
    link_.recorder.wait_for_locks(locks, *statement_->facts->view);
  }
  statement_->awaited = locks;
  state_ = state::awaiting_snapshot;
  link_.tell_control(open_statement{link_.job(), ++ticket_, locks, timeout, std::move(keeps_only),
                                    link_.recorder.lacks_request_id()});
}

void statement_driver::on(statement_opened&& opened) {
  if (opened.ticket != ticket_) return;
  advance([&] {
    if (opened.request_id != 0) link_.recorder.keep_request_id(opened.request_id);
    link_.shape = opened.shape;
    session_->settings.shape = opened.shape;
    session_->work.catch_up(std::move(opened.latest));
    statement_->facts->view = session_->work.view();
    note_state(*statement_->facts->view);
    if (!statement_->awaited.empty()) link_.recorder.stop_waiting();
    session_->locks = schema::with_locks(std::move(session_->locks), statement_->awaited);
    if (statement_->to_commit) return perform(next::commit{std::move(*statement_->to_commit)});
    prepare();
  });
}

void statement_driver::prepare() {
  const tsql::instruction& next = job_->instruction();
  statement_->code = job_->calls.top().code;
  if (is_request(next.what)) scope().request();
  // Before anything can fail, since a failed request is kept too.
  if (has_secret(next.what)) scope().hide_callers_texts();
  if (const auto writing = write_held_rows(session_->work, next)) return perform(*writing);
  if (session_->options.gives_only_columns && !runs_for_columns(next.what)) return perform(next::done());
  scope().set_label(label_of(next.what));
  session_->has_begun_explicitly &= session_->work.depth() > 0;
  statement_->facts->caution = caution_;
  statement_->facts->unlisted_tables.clear();
  const auto prepared = std::make_shared<preparation>();
  const auto work = [prepared, &next, session = session_, job = job_, facts = statement_->facts] {
    with_binding(*session, *job, *facts, [&](const sql::binder::binding& context) {
      *prepared = prepare_statement(next.what, {context, *session, next.where, job.get(), facts.get()});
    });
    const query_handle& query = prepared->query;
    if (query && schema::covers(session->locks, prepared->locks.value_or(lock_set())) &&
        !facts->lacks_metrics() && !facts->lacks_history() && facts->unlisted_tables.empty()) {
      query->plan = sql::explain::plan_query(std::move(query->bound), session->settings.shape);
    }
  };
  const bool is_quick = (is_light(next) && !is_repeated(*job_)) || enters_short_statement(*job_);
  while_still(state::preparing, is_quick, work, [this, prepared] { go_on_with(*prepared); });
}

void statement_driver::go_on_with(const preparation& prepared) {
  const statement_facts& facts = *statement_->facts;
  // Other statements bind queries only to describe them.
  const bool plans_query =
      prepared.query || std::holds_alternative<tsql::query_statement>(job_->instruction().what);
  if (plans_query && !facts.unlisted_tables.empty()) return list_files();
  if (prepared.locks) {
    session_->begin_writing();
    if (!schema::covers(session_->locks, *prepared.locks)) return ask_for_locks(*prepared.locks);
  }
  if (prepared.query && facts.lacks_metrics()) {
    state_ = state::awaiting_metrics;
    return actor_.send<monitor_interface>(control_node, ask_metrics{session_->number, true, link_.shape});
  }
  if (facts.lacks_history()) return ask_for_history(facts.wanted_history.value());
  perform(prepared.run(scope()));
}

// A statement waits for all of its locks at once. Two that each kept a part could deadlock over the rest.
void statement_driver::ask_for_locks(const lock_set& locks) {
  const std::optional<lock_set> keeps_only = statement_->held_before;
  if (keeps_only) session_->locks = *keeps_only;
  statement_->held_before = session_->locks;
  statement_->claimed = schema::with_locks(std::move(statement_->claimed), locks);
  ask_for_snapshot(statement_->claimed, session_->options.lock_timeout, keeps_only);
}

void statement_driver::on(metrics_report&& report) {
  if (state_ != state::awaiting_metrics) return;
  statement_->facts->metrics = std::move(report);
  advance([&] { ask_for_snapshot(); });
}

void statement_driver::ask_for_history(activity_parts wanted) {
  state_ = state::awaiting_history;
  link_.recorder.send_news();
  actor_.send<history_interface>(0, ask_activity{session_->number, ++ticket_, wanted});
}

void statement_driver::on(activity_report&& report) {
  if (report.ticket != ticket_) return;
  advance([&] {
    if (report.fault) throw failure(*report.fault);
    statement_->facts->history = std::move(report.found);
    prepare();
  });
}

void statement_driver::list_files() {
  const auto listed = std::make_shared<std::map<object_id, table_ptr>>();
  const auto list = [listed, wanted = statement_->facts->unlisted_tables, access = external_access(*session_),
                     job = link_.job(), caution = caution_, progress = scope().file_progress(),
                     needs_files = !session_->options.gives_only_columns] {
    for (const auto& [id, each] : wanted) {
      const auto& [table, rules] = each;
      (*listed)[id] = needs_files
                          ? access.with_files(*table, *rules, job, caution, {progress, &progress->cancelled})
                          : external_access::with_no_files(*table);
    }
  };
  perform(next::in_background{list, [listed](statement_scope& own) {
                                own.facts.listed_tables.merge(*listed);
                                return next::prepare_again();
                              }});
}

void statement_driver::while_still(state doing, bool is_quick, std::function<void()> work,
                                   std::function<void()> then) {
  if (is_quick) {
    work();
    return then();
  }
  state_ = doing;
  actor_.offload(*session_->settings.background, std::move(work),
                 [this, doing, then = std::move(then)](const std::optional<error>& fault) {
                   advance([&] {
                     // Between statements it is left for the next, so that it ends at one.
                     if (put_off_ && (fault || doing == state::preparing))
                       throw failure(*std::exchange(put_off_, std::nullopt));
                     if (fault) throw failure(*fault);
                     then();
                   });
                 });
}

void statement_driver::in_background(std::function<void()> work, std::function<void()> then) {
  actor_.offload(*session_->settings.background, std::move(work),
                 [this, then = std::move(then), ticket = ticket_](const std::optional<error>& fault) {
                   if (ticket != ticket_) return;
                   advance([&] {
                     if (fault) throw failure(*fault);
                     then();
                   });
                 });
}

void statement_driver::note_state(const snapshot& view) {
  link_.recorder.note_isolation(static_cast<std::uint8_t>(session_->options.isolation));
  link_.recorder.note_state(view, session_->options.database, session_->work.depth(), link_.shape);
}

}  // namespace sixty
