#include "actors/session/command.hpp"

#include "actors/lib/schema/locks.hpp"
#include "actors/lib/sql/binder/bind_query.hpp"
#include "actors/lib/sql/binder/table_row.hpp"
#include "actors/lib/sql/materialized/match_view.hpp"

namespace sixty {

namespace {

/// Null if they have no rows.
query_handle insert_into(const std::string& variable, const std::vector<system_views::small_result>& results,
                         const sql::binder::binding& context) {
  sql::binder::bound_query query{.write = sql::binder::bound_write{
                                     context.objects.table(tsql::variable_table(variable), "INSERT").table}};
  const sql::binder::row_maker maker(*query.write, {}, true, context, {});
  std::vector<std::vector<scalar>> rows;
  for (const auto& result : results) {
    for (const auto& row : result.rows) {
      std::vector<scalar> cells;
      cells.reserve(row.size());
      for (const value& each : row) cells.push_back(sql::make_constant(each, result.types[cells.size()]));
      rows.push_back(maker.row_of(std::move(cells)));
    }
  }
  if (rows.empty()) return nullptr;
  const std::vector sources(rows.size(), sql::make_relation(sql::op::single_row{}));
  query.select = sql::binder::rows_of_values(std::move(rows), sources, query.types);
  return pending(std::move(query));
}

}  // namespace

bool preparing::holds(const lock_set& locks) const {
  return is_check() || schema::covers(session.locks, locks);
}

statement_scope::~statement_scope() {
  if (progress_) progress_->cancelled = true;
}

const std::shared_ptr<text::read_progress>& statement_scope::file_progress() {
  if (!progress_) progress_ = std::make_shared<text::read_progress>();
  return progress_;
}

void statement_scope::hide_callers_texts() {
  link.recorder.hide_callers_texts();
  link.tell_control(hide_job_texts{link.job()});
}

void statement_scope::with_binding(const std::function<void(const sql::binder::binding&)>& work) {
  sixty::with_binding(session, job, facts, work);
}

request_record& statement_scope::request() {
  activity_recorder& recorder = link.recorder;
  if (recorder.has_request()) return recorder.request();
  const bool has_text = job.has_started() && !job.instruction().text.empty();
  const bool is_another = facts.view && !session.options.impersonations.empty();
  recorder.begin_request(
      has_text ? job.instruction().text : job.command, session.options.database,
      is_another ? schema::rights(*facts.view, session.who()).name() : session.settings.login);
  recorder.request().has_private_command = has_text && job.calls.top().is_private;
  return recorder.request();
}

void statement_scope::set_label(const std::string& label) {
  if (label.empty()) return;
  request().label = label;
  link.tell_control(label_job{link.job(), label});
}

action statement_scope::answer(const std::vector<system_views::small_result>& results) {
  if (const std::string table = job.calls.results_table(); !table.empty()) {
    query_handle query;
    with_binding([&](const sql::binder::binding& context) { query = insert_into(table, results, context); });
    return query ? action(next::run_query{query}) : action(next::done());
  }
  for (const auto& each : results) link.client.send(each);
  return next::done{results.back().rows.size()};
}

action statement_scope::call(sql::script::frame called, const std::string& status_variable) {
  called.status_variable = status_variable;
  job.calls.push(std::move(called));
  link.recorder.extend_request(job.calls.depth());
  return next::done{.leaves_counts = true};
}

query_handle pending(sql::binder::bound_query bound) {
  return std::make_shared<pending_query>(pending_query{std::move(bound)});
}

query_handle pending(sql::binder::bound_query bound, const snapshot& view) {
  sql::materialized::use_views(bound, view);
  return pending(std::move(bound));
}

lock_set locks_to_write(const sql::binder::bound_write& write) {
  change_list changes = write.changes;
  const object_id table = write.table->definition.id;
  changes.push_back(write.marks_rows ? change::any(change::delete_rows{table}) : change::add_segments{table});
  return schema::locks_for(changes);
}

std::optional<lock_set> locks_to_run(const sql::binder::bound_query& query) {
  lock_set locks = query.write ? locks_to_write(*query.write) : lock_set();
  // Not even a doomed transaction keeps a statement from a table variable.
  bool writes = query.write && !query.stage && !query.write->table->definition.is_variable();
  for (const auto& each : query.sequels) {
    const auto own = locks_to_run(each);
    writes |= own.has_value();
    locks = schema::with_locks(std::move(locks), own.value_or(lock_set()));
  }
  for (const auto& [table, hint] : query.lock_hints) {
    if (hint == tsql::lock_hint::exclusive_if_written && !locks.contains(table)) continue;
    schema::add_lock(locks, table,
                     hint == tsql::lock_hint::shared ? lock_mode::shared : lock_mode::exclusive);
  }
  if (!writes && !query.exported && locks.empty()) return std::nullopt;
  return locks;
}

preparation nothing_to_do() {
  return {[](statement_scope& /*scope*/) { return next::done(); }};
}

preparation answering(std::vector<system_views::small_result> results) {
  return {[results = std::move(results)](statement_scope& scope) { return scope.answer(results); }};
}

preparation entering(sql::script::frame called, std::string status_variable) {
  return {[called = std::move(called), status_variable = std::move(status_variable)](
              statement_scope& scope) mutable { return scope.call(std::move(called), status_variable); }};
}

preparation when_run(std::function<action(statement_scope&, const sql::binder::binding&)> work) {
  return {[work = std::move(work)](statement_scope& scope) {
    std::optional<action> chosen;
    scope.with_binding([&](const sql::binder::binding& context) { chosen.emplace(work(scope, context)); });
    return std::move(chosen).value();
  }};
}

preparation prepare_definition(sql::binder::bound_definition wanted) {
  if (!wanted.rewrite) {
    return {.run = [changes = wanted.changes](
                       statement_scope& /*scope*/) mutable { return next::commit{{std::move(changes)}}; },
            .locks = schema::locks_for(wanted.changes),
            .changes = wanted.changes};
  }
  const query_handle rewrite = pending(std::move(*wanted.rewrite));
  // The rows that it writes again are not counted.
  const auto commit = [](statement_scope& /*scope*/, statement_outcome outcome) {
    return next::commit{{std::move(outcome.changes)}};
  };
  return {
      .run = [=](statement_scope& /*scope*/) { return next::run_query{.query = rewrite, .then = commit}; },
      .locks = locks_to_write(*rewrite->bound.write),
      .query = rewrite,
      .changes = rewrite->bound.write->changes};
}

}  // namespace sixty
