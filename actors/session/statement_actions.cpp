// The part of statement_driver that takes the actions which commands give.
#include <algorithm>

#include "actors/lib/schema/classify.hpp"
#include "actors/lib/schema/locks.hpp"
#include "actors/lib/sql/explain/plan_query.hpp"
#include "actors/lib/sql/script/calls.hpp"
#include "actors/lib/values/calendar.hpp"
#include "actors/session/commands.hpp"
#include "actors/session/query_run.hpp"
#include "actors/session/request_details.hpp"
#include "actors/session/statement_driver.hpp"
#include "messages/protocol/catalog.hpp"
#include "messages/protocol/monitor.hpp"

namespace sixty {
namespace {

constexpr std::chrono::seconds longest_stall(5);

bool runs_on_control(const sql::placer::query_plan& plan) {
  return !plan.target &&
         std::ranges::all_of(plan.steps, [](const auto& step) { return step.sole_node == control_node; });
}

void count_segments(const sql::placer::query_plan& plan, admit_statement& admission) {
  for (const auto& step : plan.steps) {
    for (const auto& input : step.inputs) {
      if (!input.table) continue;
      admission.segments_read += input.segments.size();
      admission.segments_skipped += input.table->segments.size() - input.segments.size();
    }
  }
}

}  // namespace

void statement_driver::perform(action wanted) {
  std::visit([this](auto& kind) { perform(std::move(kind)); }, wanted.kind);
}

void statement_driver::perform(const next::done& wanted) {
  if (!wanted.leaves_counts) {
    session_->row_count = wanted.rows.value_or(0);
    session_->last_error = 0;
  }
  statement_->rows = wanted.rows;
  statement_->has_succeeded = true;
  if (scope().when_ended) std::exchange(scope().when_ended, nullptr)();
  close_statement();
}

void statement_driver::perform(next::commit&& wanted) {
  session_->work.add(std::exchange(wanted.outcome.changes, {}));
  if (statement_->after_views) return fold_next_view();
  session_->work.depth() > 0 ? commit_now(std::move(wanted)) : fold_views(std::move(wanted));
}

void statement_driver::commit_now(next::commit wanted) {
  schema::transaction& work = session_->work;
  change_list durable = work.depth() > 0 ? change_list() : work.take_durable();
  if (durable.empty()) {
    if (work.depth() == 0) work.committed();
    return perform(next::done{wanted.outcome.rows});
  }
  statement_->rows = wanted.outcome.rows;
  statement_->then = std::move(wanted.then);
  state_ = state::committing;
  const job_commit by{link_.job(), session_->settings.login_id, job_->instruction().where.line,
                      job_->is_finished()};
  actor_.send<catalog_interface>(0, commit_changes{session_->number, std::move(durable), by});
}

void statement_driver::on(const commit_ended& ended) {
  advance([&] {
    if (ended.fault) {
      leaves_garbage_ = true;
      throw failure(*ended.fault);
    }
    session_->work.committed();
    if (job_->effects) job_->effects->note_commit();
    scope().is_past_retry = true;
    scope().clear_up = nullptr;
    const continuation then = std::move(statement_->then);
    perform(then ? then(scope()) : action(next::done{statement_->rows}));
  });
}

void statement_driver::perform(next::commit_if_free&& wanted) {
  const lock_set locks = schema::with_locks(schema::locks_for(wanted.outcome.changes), wanted.more_locks);
  statement_->to_commit = std::move(wanted.outcome);
  ask_for_snapshot(locks, 0);
}

void statement_driver::perform(next::raise&& wanted) {
  fail_statement(std::move(wanted.fault), wanted.origin);
}

void statement_driver::perform(next::run_query&& wanted) {
  const query_handle query = wanted.query;
  if (!query->plan) {
    const auto plan = [query, shape = link_.shape] {
      query->plan = sql::explain::plan_query(std::move(query->bound), shape);
    };
    return perform(next::in_background{plan, [wanted](statement_scope& /*scope*/) { return wanted; }});
  }
  sql::placer::query_plan& plan = *query->plan;
  request_record& record = scope().request();
  link_.first_shown_step = wanted.is_sequel ? record.steps.size() : 0;
  wanted.is_sequel ? record_sequel(record, plan)
                   : record_plan(record, plan, job_->calls.top(), link_.recorder.has_whole_command());
  link_.hides_counts = record.has_private_figures = statement_->facts->has_hidden_rows;
  if (statement_->facts->reads_through_module) {
    record.has_private_steps = true;
    scope().hides_values = true;
  }
  plan.steps.back().work.exported = std::move(wanted.exported);
  if (plan.target) {
    const table_ptr& counted = plan.target->identities_of ? plan.target->identities_of : plan.target->table;
    plan.steps.back().work.target.table_id =
        session_->work.identity_counter(counted->definition.id, plan.target->changes);
  }
  const auto* written = std::get_if<tsql::query_statement>(&job_->instruction().what);
  admit_statement admission;
  admission.is_short = is_short(plan);
  if (!link_.hides_counts) count_segments(plan, admission);
  const bool reads_tables = !plan.tables.empty();
  if (reads_tables && written != nullptr) refuse_watcher(*session_);
  if (reads_tables && !wanted.is_sequel) session_->begin_implicitly();
  if (reads_tables || !runs_on_control(plan)) admission.shape = link_.shape;
  if (!wanted.is_sequel)
    std::tie(record.segments_read, record.segments_skipped) =
        std::tie(admission.segments_read, admission.segments_skipped);
  const bool is_small = plan.fused_on == control_node || statement_->facts->reads_system_views ||
                        session_->work.held() != nullptr ||
                        (written != nullptr && written->body.what == tsql::query::kind::values);
  const auto start = [query, take = std::move(wanted.take)](
                         statement_scope& own,
                         const std::vector<load_door>& /*doors*/) -> std::unique_ptr<statement_run> {
    own.is_writing |= query->plan->target.has_value();
    if (take) return std::make_unique<captured_run>(own.link, std::move(*query->plan), take);
    return std::make_unique<query_run>(own.link, std::move(*query->plan));
  };
  perform(next::run_on_nodes{admission, !wanted.is_sequel && (reads_tables || !is_small), start,
                             std::move(wanted.then)});
}

void statement_driver::perform(next::run_here&& wanted) {
  statement_->run = wanted.start(scope());
  state_ = state::running;
  statement_->run->deliver();
}

resource_grant statement_driver::classify_request(bool is_governed) {
  const snapshot& view = *statement_->facts->view;
  const service_level level = session_->scale(view).level;
  const database_entry* database = find_named(view.databases, session_->options.database);
  if (!is_governed || database == nullptr)
    return schema::grant_of(schema::built_in_group("smallrc", level), view, level);
  const scalar* context = find_named(session_->context, "wlm_context");
  const std::int64_t minutes = values::ticks_now() % values::ticks_per_day / values::ticks_per_second / 60;
  return schema::classify(view, *database, schema::rights(view, session_->who()),
                          {scope().request().label, context != nullptr ? sql::script::text_of(*context) : "",
                           fmt::format("{:02}:{:02}", minutes / 60, minutes % 60)},
                          level);
}

void statement_driver::perform(next::run_on_nodes&& wanted) {
  request_record& record = scope().request();
  const bool has_turn = statement_->grant.has_value();
  const resource_grant grant = has_turn ? *statement_->grant : classify_request(wanted.is_governed);
  link_.memory =
      static_cast<std::uint64_t>(grant.share * static_cast<double>(session_->settings.limits.memory));
  admit_statement admission = wanted.wanted;
  if (wanted.is_governed) {
    record.resource_class = grant.group;
    record.classifier = grant.classifier;
    record.importance = importance_names.at(static_cast<std::size_t>(grant.rank));
    record.percent = 100 * grant.share;
    record.memory = link_.memory;
    admission.grant = grant;
    statement_->grant = grant;
  }
  if (!has_turn) link_.recorder.wait_for_turn(grant);
  admission.job = link_.job();
  admission.ticket = ++ticket_;
  statement_->on_nodes = std::move(wanted);
  state_ = state::awaiting_turn;
  link_.tell_control(std::move(admission));
}

void statement_driver::on(statement_admitted&& admitted) {
  if (admitted.ticket != ticket_) return;
  advance([&] {
    link_.recorder.stop_waiting();
    if (state_ == state::awaiting_cluster) return perform(std::exchange(statement_->then, nullptr)(scope()));
    if (statement_->grant) start_timers();
    statement_->run = statement_->on_nodes.start(scope(), std::move(admitted.doors));
    state_ = state::running;
  });
}

void statement_driver::perform(next::in_background&& wanted) {
  state_ = state::in_background;
  in_background(std::move(wanted.work), [this, then = std::move(wanted.then)] { perform(then(scope())); });
}

void statement_driver::perform(next::await_wish&& wanted) {
  statement_->then = std::move(wanted.then);
  state_ = state::awaiting_cluster;
  link_.tell_control(await_cluster{link_.job(), ++ticket_, wanted.wanted, wanted.nodes});
}

void statement_driver::perform(next::prepare_again /*wanted*/) { ask_for_snapshot(); }

void statement_driver::perform(next::start_again&& wanted) {
  session_->work.replace_held(std::move(wanted.outcome.changes));
  start_again();
}

// It needs no snapshot while it waits, so only its request goes on.
void statement_driver::perform(next::sleep wanted) {
  link_.recorder.extend_request(job_->calls.depth() + 1);
  perform(next::done());
  state_ = state::sleeping;
  actor_.after(wanted.time, [this, ticket = ticket_] {
    if (ticket == ticket_) advance([&] { state_ = state::between_statements; });
  });
}

void statement_driver::note_loader(load_progress progress) {
  progress.loader.role = name_of(role::loader);
  progress.loader.id = link_.job();
  const auto [known, is_new] = statement_->loaders.try_emplace(progress.loader.node);
  if (is_new || known->second.loader.processed_bytes != progress.loader.processed_bytes)
    statement_->last_progress = clock::now();
  known->second = std::move(progress);
  load_record& record = scope().request().load.value();
  record.bytes = 0;
  // It ends when its slowest loader does.
  record.part_sent = known->second.part_sent;
  for (const auto& [node, each] : statement_->loaders) {
    record.bytes += each.loader.processed_bytes;
    record.part_sent = std::min(record.part_sent, each.part_sent);
  }
  link_.recorder.publish();
  link_.recorder.send_news();
}

void statement_driver::on(load_progress&& progress) {
  if (state_ != state::running || scope().load == nullptr || !scope().load->is_clients()) return;
  progress.loader.node = "client";
  note_loader(std::move(progress));
  actor_.send<monitor_interface>(control_node, loader_reading{statement_->loaders.at("client").loader});
}

void statement_driver::on(const finish_load& finishing) {
  if (state_ != state::running || scope().load == nullptr || !scope().load->is_clients()) return;
  advance([&] {
    if (finishing.fault) throw failure(*finishing.fault);
    scope().load->finish(finishing.totals);
  });
}

void statement_driver::on(share_progress&& progress) {
  if (state_ != state::running || scope().load == nullptr || !scope().load->has_flow(progress.flow)) return;
  note_loader(std::move(progress.so_far));
  if (!progress.end) return;
  advance([&] {
    const auto fault = attempt([&] { scope().load->finish_share(progress.share, *progress.end); });
    if (fault && !retry(*fault)) throw failure(*fault);
  });
}

void statement_driver::on(files_done&& done) {
  const flow_id& flow = done.flow;
  if (state_ != state::running || flow.job != link_.job() || link_.is_retired(flow.step)) return;
  scope().exported.add_written(done.reports);
  // As a node's error, since it can quote a value.
  if (const auto fault = attempt([&] { statement_->run->count_rejects(flow, done.reports.scans); }))
    on(abort_job{flow.job, *fault, flow.step});
}

void statement_driver::on(more_rows /*acknowledged*/) {
  link_.client.acknowledge();
  if (state_ != state::running && state_ != state::between_statements) return;
  statement_->last_progress = clock::now();
  advance([&] {
    if (statement_->run) statement_->run->deliver();
  });
}

void statement_driver::start_timers() {
  statement_->last_progress = clock::now();
  if (const std::int64_t seconds = statement_->grant->timeout_seconds; seconds > 0) {
    actor_.after(std::chrono::seconds(seconds), [this, seconds, ticket = ticket_] {
      if (ticket != ticket_ || state_ != state::running) return;
      on(abort_job{
          0,
          {errc::timed_out,
           fmt::format("The request ran longer than its workload group's QUERY_EXECUTION_TIMEOUT_SEC of {}.",
                       seconds)}});
    });
  }
  look_for_stall();
}

void statement_driver::look_for_stall() {
  actor_.after(std::chrono::seconds(1), [this, ticket = ticket_] {
    if (ticket != ticket_) return;
    const bool needs_client = scope().load != nullptr ? scope().load->is_clients() || scope().job.is_bulk_copy
                                                      : !link_.client.has_room();
    if (!needs_client || clock::now() - statement_->last_progress < longest_stall) return look_for_stall();
    link_.recorder.release(true);
    link_.recorder.send_news();
    link_.tell_control(statement_stalled{link_.job()});
  });
}

}  // namespace sixty
