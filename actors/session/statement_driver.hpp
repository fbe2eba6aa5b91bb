#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "actors/session/command.hpp"

namespace sixty {

/// Takes a session's jobs through their statements, as one state machine:
///
///   between_statements ─▶ awaiting_snapshot ─▶ preparing ─▶ running, or another wait ─▶ committing ─▶ end
///                                ▲                 │
///                                └─────────────────┘
///                                for locks, metrics, history or files, and for a retry
///
/// A statement that turns out to need locks is prepared again once it has them, so it reads nothing older
/// than they are.
///
/// A job ends exactly once: at its last statement, or at an error that nothing catches, whoever raised it.
/// Once a commit has been sent to the catalog nothing can abort the job until the catalog answers, so the
/// client is told what is true.
class statement_driver {
 public:
  /// `when_idle` is called as each job has ended.
  statement_driver(actor& session_actor, std::shared_ptr<session_state> session, activity_recorder& recorder,
                   std::function<void()> when_idle);

  /// Null between jobs.
  const script_runner* job() const { return job_.get(); }
  result_stream& client() { return link_.client; }
  /// Has control give it an id, and then runs it.
  void open(std::shared_ptr<script_runner> job);

  void on(job_opened opened);
  void on(statement_opened&& opened);
  void on(statement_admitted&& admitted);
  void on(const commit_ended& ended);
  void on(metrics_report&& report);
  void on(activity_report&& report);
  void on(load_progress&& progress);
  void on(const finish_load& finishing);
  void on(share_progress&& progress);
  void on(files_done&& done);
  void on(more_rows acknowledged);
  void on(abort_job&& aborting);

  /// All that the nodes say of a statement goes to its run.
  template <class FromNode>
    requires requires(statement_run& run, FromNode message) { run.on(std::move(message)); }
  void on(FromNode message) {
    if (state_ != state::running) return;
    advance([&] {
      const auto fault = attempt([&] { statement_->run->on(std::move(message)); });
      if (fault && (fault->number != errc::stream_broken || !retry(*fault))) throw failure(*fault);
    });
  }

 private:
  /// Each but the first two waits for one thing, which is named beside it.
  enum class state : std::uint8_t {
    idle,
    between_statements,
    opening_job,        // job_opened
    parsing,            // the pool
    awaiting_snapshot,  // statement_opened, which comes with the locks
    preparing,          // the pool
    awaiting_metrics,   // metrics_report
    awaiting_history,   // activity_report
    awaiting_turn,      // statement_admitted
    awaiting_cluster,   // statement_admitted
    running,            // the run's outcome
    in_background,      // the pool
    committing,         // commit_ended
    clearing_up,        // the pool
    sleeping,           // a timer
  };

  struct statement {
    statement(statement_driver& driver, background_runner in_background)
        : scope(*driver.session_, *driver.job_, driver.link_, *facts, std::move(in_background)) {}

    /// Commands refer to the statement's syntax, and it may end its own frame.
    std::shared_ptr<const tsql::script> code;
    std::shared_ptr<statement_facts> facts = std::make_shared<statement_facts>();
    statement_scope scope;

    /// The locks that it has asked for, and those that the session held before it did.
    lock_set claimed;
    std::optional<lock_set> held_before;
    lock_set awaited;
    /// What is being waited for was asked for by one of these.
    std::optional<statement_outcome> to_commit;
    /// The commit that waits for materialized views, and those that are left.
    std::optional<next::commit> after_views;
    std::vector<object_id> views_to_fold;
    next::run_on_nodes on_nodes;
    continuation then;

    std::unique_ptr<statement_run> run;
    std::optional<resource_grant> grant;
    bool has_succeeded = false;
    std::optional<std::uint64_t> rows;
    /// When it last heard from its client, or had no need to.
    clock::time_point last_progress = clock::now();
    /// By node.
    std::map<std::string, load_progress> loaders;
  };

  // statement_driver.cpp: from one statement to the next, and up to a command's run.
  /// Does `step`, and then goes on as far as it can without waiting. An exception fails the statement.
  void advance(const std::function<void()>& step);
  void move_on();
  void start_batch();
  void begin_statement();
  void ask_for_snapshot(const lock_set& locks = {}, std::int64_t timeout = -1,
                        std::optional<lock_set> keeps_only = std::nullopt);
  void prepare();
  void go_on_with(const preparation& prepared);
  void ask_for_locks(const lock_set& locks);
  void ask_for_history(activity_parts wanted);
  void list_files();
  /// `work` may read the session and the job, which nothing else touches until it has ended.
  void while_still(state doing, bool is_quick, std::function<void()> work, std::function<void()> then);
  void in_background(std::function<void()> work, std::function<void()> then);

  // statement_actions.cpp
  void perform(action wanted);
  void perform(const next::done& wanted);
  void perform(next::commit&& wanted);
  void commit_now(next::commit wanted);
  void perform(next::commit_if_free&& wanted);
  void perform(next::raise&& wanted);
  void perform(next::run_query&& wanted);
  void perform(next::run_here&& wanted);
  void perform(next::run_on_nodes&& wanted);
  void perform(next::in_background&& wanted);
  void perform(next::await_wish&& wanted);
  void perform(next::prepare_again wanted);
  void perform(next::start_again&& wanted);
  void perform(next::sleep wanted);
  resource_grant classify_request(bool is_governed);
  void note_loader(load_progress progress);
  void start_timers();
  void look_for_stall();

  // statement_folds.cpp
  /// Brings the materialized views of the changed tables up to date, and then commits.
  void fold_views(next::commit wanted);
  void fold_next_view();
  /// False unless the fault was only a view's, and the statement goes on without that.
  bool give_up_fold(const error& fault);

  // statement_endings.cpp
  /// False if the statement cannot be started again unseen.
  bool retry(const error& fault);
  /// False if the statement has nothing to clear up, and `then` will not be called.
  bool clear_up(const error& fault, bool starts_again, std::function<void()> then);
  void start_again();
  void tell_statement_done();
  void tell_rows_changed();
  void close_statement(const std::optional<error>& fault = std::nullopt);
  void collect_dead_files();
  void fail_statement(error fault, raised_by origin);
  void report(error fault, bool has_cut_result = false);
  void end_job();

  statement_scope& scope() { return statement_->scope; }
  void note_state(const snapshot& view);

  actor& actor_;
  std::shared_ptr<session_state> session_;
  job_link link_;
  std::function<void()> when_idle_;

  state state_ = state::idle;
  /// Of the one answer or timer that is being waited for.
  std::uint64_t ticket_ = 0;
  std::shared_ptr<script_runner> job_;
  /// There is one whenever there is a job, even between its statements.
  std::unique_ptr<statement> statement_;
  /// A cancellation that came while the job could not be stopped.
  std::optional<error> put_off_;
  bool leaves_garbage_ = false;
  /// How often the present statement has been started again.
  std::uint32_t retries_ = 0;
  file_caution caution_;
};

}  // namespace sixty
