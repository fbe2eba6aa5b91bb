#pragma once

#include <deque>
#include <optional>

#include "actors/control/binder/binding.hpp"
#include "actors/control/load_run.hpp"
#include "actors/control/system_views/space_used.hpp"
#include "actors/control/tsql/statements.hpp"

namespace sixty {

struct session_settings {
  std::string login;
  std::string database;
  cluster_shape shape;
  node_limits limits;
  server_loaders* loaders = nullptr;
  bool owns_folder = false;
};

/// One connection's work. It parses a batch when it reaches it, and binds each statement just before it runs.
///
/// A job ends exactly once: at its last statement, or at its first error, whoever raised it. Once a commit
/// has been sent to the catalog nothing can abort the job until the catalog answers, so the client is told
/// what is true.
class session_actor : public actor_of<session_interface, session_actor> {
 public:
  session_actor(actor_context context, session_settings settings);

  void on(run_sql&& request);
  void on(begin_load&& request);
  void on(load_progress&& progress);
  void on(const finish_load& finishing);
  void on(table_inferred&& inferred);
  void on(more_rows acknowledged);
  void on(client_gone gone);
  void on(abort_job&& aborting);
  void on(job_opened opened);
  void on(statement_admitted&& admitted);
  void on(const commit_ended& ended);
  /// All that the nodes say of a statement goes to its run.
  template <class FromNode>
    requires requires(FromNode message) { message.flow; }
  void on(FromNode message) {
    within_job([&](job& current) {
      if (current.run && current.now == phase::running) current.run->on(std::move(message));
    });
  }

 private:
  enum class phase : std::uint8_t { opening, between_statements, inferring, running, committing };

  struct job {
    phase now = phase::opening;
    bool is_detached = false;
    bool plans_as_trees = false;
    std::deque<std::string> batches;
    std::deque<tsql::statement> statements;
    std::optional<begin_load> wanted_load;
    /// The COPY INTO that is running, and whatever reads its files.
    std::optional<copy_source> copying;
    server_loaders::handle server_loader;
    std::unique_ptr<statement_run> run;
    /// The run, if it is a load's.
    load_run* load = nullptr;
    std::optional<actor_metrics> loader;
    /// An abort that came while the job could not yet, or no longer, be stopped.
    std::optional<error> put_off;
    bool leaves_garbage = false;
    bool is_writing = false;
    bool waits_for_client = false;
  };

  void open(job wanted, std::string command);
  /// Runs `work` as part of the job, if there is one, then moves the job on. An exception fails the job.
  void within_job(const std::function<void(job&)>& work);
  void move_on(job& current);
  void execute(job& current, const tsql::query_statement& written, const object_names& objects);
  void execute(job& current, const tsql::space_used_statement& written, const object_names& objects);
  void execute(job& current, const tsql::copy_statement& written, const object_names& objects);
  void execute(job& current, const tsql::use_statement& written, const object_names& objects);
  void execute(job& current, const tsql::measure_statement& written, const object_names& objects);
  void execute(job& current, const tsql::show_statistics_statement& written, const object_names& objects);
  template <class Definition>
  void execute(job& current, const Definition& written, const object_names& objects);
  void start_load(job& current, const object_names& objects, std::vector<load_door> doors);
  void report_load(const job& current);
  static error explain_failed_load(const job& ended, error fault);
  session_facts facts() const;
  void answer(job& current, const std::vector<small_result>& results);
  void commit(job& current, std::vector<change::any> changes);
  void end_statement(job& current);
  void end_job(std::optional<error> fault);

  session_settings settings_;
  job_link link_;
  std::unique_ptr<job> job_;
  bool client_is_gone_ = false;
};

}  // namespace sixty
