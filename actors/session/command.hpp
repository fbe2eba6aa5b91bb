#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "actors/lib/sql/binder/rewrite.hpp"
#include "actors/lib/sql/placement/plan.hpp"
#include "actors/lib/text/byte_source.hpp"
#include "actors/session/job_link.hpp"
#include "actors/session/load_run.hpp"
#include "actors/session/statement_facts.hpp"
#include "actors/session/statement_run.hpp"

// A command is what a session does for one kind of statement. It comes in two halves.
//
// Its `prepare` binds the statement, and says which locks it needs. That has no effect on anything, so it
// can be on a pool, be done again once the locks have come, and be done by a check of a script.
//
// Its `run` is called once, in a turn of the session. It may change the session, and gives the action that
// the statement's driver takes next. An action that waits names the code that gives the one after.
namespace sixty {

struct action;
class statement_scope;

using continuation = std::function<action(statement_scope&)>;
using after_run = std::function<action(statement_scope&, statement_outcome)>;
using row_taker = std::function<void(const batch&)>;
/// Runs `work` on a pool and then `then` as a part of the statement, unless that has ended.
using background_runner = std::function<void(std::function<void()> work, std::function<void()> then)>;

/// A query on its way from the binder to the nodes. The driver plans it.
struct pending_query {
  sql::binder::bound_query bound;
  std::optional<sql::placer::query_plan> plan;
};
using query_handle = std::shared_ptr<pending_query>;

namespace next {

/// The statement has succeeded.
struct done {
  /// With none, @@ROWCOUNT becomes 0.
  std::optional<std::uint64_t> rows;
  /// It leaves @@ROWCOUNT and @@ERROR alone.
  bool leaves_counts = false;
};

/// Adds the changes to the transaction, and commits them unless one is open.
struct commit {
  statement_outcome outcome;
  /// In place of the statement's end, if they are committed now.
  continuation then;
};

/// The same, if the locks that they need can be had at once.
struct commit_if_free {
  statement_outcome outcome;
  lock_set more_locks;
};

struct raise {
  error fault;
  raised_by origin;
};

struct run_query {
  query_handle query;
  /// Without it, the rows go to the client or the table.
  row_taker take;
  /// Without it, the outcome is committed.
  after_run then;
  /// The rows go to files, which the scope hears of.
  std::optional<file_export> exported;
  /// It follows other work of its statement, whose turn and whose place in the history it shares.
  bool is_sequel = false;
};
/// Rows that the session has already, and sends at its client's pace.
struct run_here {
  std::function<std::unique_ptr<statement_run>(statement_scope&)> start;
};

/// Other work on the nodes.
struct run_on_nodes {
  admit_statement wanted;
  /// It waits for its slots.
  bool is_governed = false;
  std::function<std::unique_ptr<statement_run>(statement_scope&, std::vector<load_door>)> start;
  after_run then;
};

/// `work` is on a pool, and must not touch the session.
struct in_background {
  std::function<void()> work;
  continuation then;
};

struct await_wish {
  await_cluster::wish wanted;
  continuation then;
  std::uint32_t nodes = 0;
};

/// Prepares the statement again, now that it has more facts.
struct prepare_again {};

/// Adds the changes to the open transaction, and starts the statement afresh.
struct start_again {
  statement_outcome outcome;
};

/// Ends the statement, and waits before the next.
struct sleep {
  clock::duration time;
};

}  // namespace next

struct action {
  template <class Kind>
    requires(!std::is_same_v<Kind, action>)
  action(Kind given) : kind(std::move(given)) {}

  std::variant<next::done, next::commit, next::commit_if_free, next::raise, next::run_query, next::run_here,
               next::run_on_nodes, next::in_background, next::await_wish, next::prepare_again,
               next::start_again, next::sleep>
      kind;
};

/// What `prepare` may read.
struct preparing {
  const sql::binder::binding& context;
  const session_state& session;
  tsql::position where;
  /// Both are null in a check of a script, where no variable's value is known and nothing will run.
  script_runner* job = nullptr;
  statement_facts* facts = nullptr;

  bool is_check() const { return job == nullptr; }
  /// If it does not, `prepare` may give just those locks, and is called again once it does.
  bool holds(const lock_set& locks) const;
};

struct preparation {
  continuation run;
  /// Set, even if empty, for a statement that writes or locks.
  std::optional<lock_set> locks;
  /// The query that `run` starts with, so that it can be planned along with this.
  query_handle query;
  /// What it defines, which a check of a script lays over the catalog.
  change_list changes;
};

/// What `run` may use. It lasts as long as the statement.
class statement_scope {
 public:
  statement_scope(session_state& session, script_runner& job, job_link& link, statement_facts& facts,
                  background_runner in_background)
      : session(session), job(job), link(link), facts(facts), in_background(std::move(in_background)) {}
  statement_scope(const statement_scope&) = delete;
  ~statement_scope();

  /// For work in the background that waits for files. It is cancelled when the statement ends.
  const std::shared_ptr<text::read_progress>& file_progress();
  /// For a statement with a secret, whose callers' texts may have it too.
  void hide_callers_texts();
  void with_binding(const std::function<void(const sql::binder::binding&)>& work);
  /// The statement's entry in the history, which is begun if it has none.
  request_record& request();
  void set_label(const std::string& label);
  /// Sends the results, and gives the statement's end.
  action answer(const std::vector<system_views::small_result>& results);
  /// Has the script go on in that frame.
  action call(sql::script::frame called, const std::string& status_variable = {});

  session_state& session;
  script_runner& job;
  job_link& link;
  statement_facts& facts;
  background_runner in_background;

  /// Called once it has succeeded, after @@ROWCOUNT is set.
  std::function<void()> when_ended;
  bool is_writing = false;
  /// Something has happened that a second run would repeat.
  bool is_past_retry = false;
  /// It reads rows that the identity may not, so an error must not quote them.
  bool hides_values = false;
  /// Its commit brings the materialized views of these tables up to date, besides those of the tables that it
  /// changes.
  std::set<object_id> upkept_tables;
  /// It fails if a view cannot be worked out. Any other statement leaves that to the view's readers.
  bool builds_views = false;
  /// The run, if it is a load's.
  load_run* load = nullptr;
  /// What the nodes have exported so far.
  file_reports exported;
  /// Given what has been exported, it clears files away in the background, if the statement fails or starts
  /// again. The client hears of a failure only after that.
  std::function<void(const file_reports&, const error&, bool starts_again)> clear_up;

 private:
  std::shared_ptr<text::read_progress> progress_;
};

preparation nothing_to_do();
preparation answering(std::vector<system_views::small_result> results);
/// For a call, whose status goes to that variable of the caller's.
preparation entering(sql::script::frame called, std::string status_variable);
/// For a statement with nothing to prepare. `work` is given the binding when it runs.
preparation when_run(std::function<action(statement_scope&, const sql::binder::binding&)> work);
/// For a statement that only changes the catalog, or also writes rows afresh.
preparation prepare_definition(sql::binder::bound_definition wanted);
lock_set locks_to_write(const sql::binder::bound_write& write);
/// Those that it needs for its write and its hints, unless it has neither.
std::optional<lock_set> locks_to_run(const sql::binder::bound_query& query);
query_handle pending(sql::binder::bound_query bound);
/// The same, with materialized views in the place of its tables where they fit.
query_handle pending(sql::binder::bound_query bound, const snapshot& view);

}  // namespace sixty
