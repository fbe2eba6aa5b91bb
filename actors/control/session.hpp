#pragma once

#include <deque>
#include <optional>

#include "actors/control/load_run.hpp"
#include "actors/control/query_run.hpp"
#include "actors/control/tsql/syntax.hpp"

namespace sixty {

struct session_settings {
  std::string login;
  std::string database;
  cluster_shape shape;
  std::uint64_t chunk_size = 0;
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
  void on(more_rows acknowledged);
  void on(client_gone gone);
  void on(abort_job&& aborting);
  void on(job_opened opened);
  void on(statement_admitted&& admitted);
  void on(const commit_ended& ended);
  void on(const flow_opened& opened);
  void on(const flow_closed& closed);
  void on(segments_sealed&& sealed);
  void on(returned_rows&& returned);
  void on(const return_ended& ended);

 private:
  enum class phase : std::uint8_t { opening, between_statements, running, committing };

  struct job {
    phase now = phase::opening;
    bool is_detached = false;
    std::deque<std::string> batches;
    std::deque<tsql::statement> statements;
    std::optional<std::string> table_to_load;
    std::unique_ptr<query_run> query;
    std::unique_ptr<load_run> load;
    std::optional<actor_metrics> loader;
    /// An abort that came while the job could not yet, or no longer, be stopped.
    std::optional<error> put_off;
    bool leaves_garbage = false;
    bool waits_for_client = false;
  };

  void open(job wanted, std::string command);
  /// Runs `work` as part of the job, if there is one, then moves the job on. An exception fails the job.
  void within_job(const std::function<void(job&)>& work);
  void move_on(job& current);
  void execute(job& current, const tsql::statement& statement, const object_names& objects);
  void commit(job& current, std::vector<change::any> changes);
  void end_statement(job& current);
  void end_job(std::optional<error> fault);

  session_settings settings_;
  job_link link_;
  std::unique_ptr<job> job_;
  bool client_is_gone_ = false;
};

}  // namespace sixty
