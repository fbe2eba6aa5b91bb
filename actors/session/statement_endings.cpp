// The part of statement_driver that ends statements and jobs, well or badly.
#include "actors/lib/store/segment_place.hpp"
#include "actors/session/commands.hpp"
#include "actors/session/statement_driver.hpp"
#include "messages/base/one_of.hpp"
#include "messages/protocol/catalog.hpp"
#include "messages/protocol/monitor.hpp"

namespace sixty {
namespace {

/// A statement that itself kills its node must not do so for ever.
constexpr std::uint32_t most_retries = 8;

/// Those that tell of the warehouse, and never of a row.
bool quotes_no_value(errc number) {
  using enum errc;
  return is_one_of(number, internal, cancelled, timed_out, node_lost, stream_broken, bad_message, reassigned,
                   paused, not_ready, table_changed, commit_in_doubt, out_of_memory, io_failed,
                   damaged_segment, store_failed, store_refused, cut_amiss, pruned_amiss);
}

}  // namespace

void statement_driver::on(abort_job&& aborting) {
  if (!job_ || (aborting.job != 0 && (aborting.job != link_.job() || state_ == state::opening_job))) return;
  // Once TOP has its rows, a slower node may still fail on rows that no one wants.
  if (aborting.step && link_.is_retired(*aborting.step)) return;
  error& cause = aborting.cause;
  if (cause.number == errc::cancelled && state_ != state::committing) job_->cancel.request_stop();
  if (state_ == state::opening_job || state_ == state::parsing || state_ == state::preparing ||
      state_ == state::committing || state_ == state::clearing_up) {
    if (cause.number == errc::cancelled) put_off_ = std::move(cause);
    return;
  }
  // One that has left the nodes, or is not there yet, has lost nothing.
  if (cause.number == errc::node_lost && state_ != state::running) return;
  if (scope().hides_values && aborting.step && !quotes_no_value(cause.number)) {
    cause.message =
        "The statement failed on a value, which is not shown, since it is from a table that you may not "
        "read.";
  }
  advance([&] {
    if (!give_up_fold(cause) && !retry(cause)) throw failure(std::move(cause));
  });
}

// Nothing of a statement is kept before its commit, so a second run cannot apply anything twice.
bool statement_driver::retry(const error& fault) {
  if (fault.number == units_amiss)
    caution_.in_nanoseconds.insert(scope().exported.in_nanoseconds.begin(),
                                   scope().exported.in_nanoseconds.end());
  const bool is_passing =
      is_one_of(fault.number, units_amiss, errc::node_lost, errc::stream_broken, errc::reassigned) ||
      (fault.number == errc::cut_amiss && !std::exchange(caution_.keeps_files_whole, true)) ||
      (fault.number == errc::pruned_amiss && !std::exchange(caution_.reads_all_folders, true));
  if (!is_passing || !statement_->facts->view || scope().is_past_retry || link_.client.is_amid_result())
    return false;
  if (fault.number != errc::reassigned && ++retries_ > most_retries) return false;
  if (statement_->run) link_.release_everywhere();
  leaves_garbage_ |= scope().is_writing;
  // An upsert's MERGE is a query, and goes on with the rows that were loaded.
  if (!std::holds_alternative<tsql::query_statement>(job_->instruction().what)) job_->load.reset();
  if (!clear_up(fault, true, [this] { start_again(); })) start_again();
  return true;
}

bool statement_driver::clear_up(const error& fault, bool starts_again, std::function<void()> then) {
  if (!scope().clear_up) return false;
  statement_->run.reset();
  scope().load = nullptr;
  link_.retire_steps();
  ++ticket_;
  state_ = state::clearing_up;
  actor_.offload(
      *session_->settings.background,
      [work = std::exchange(scope().clear_up, nullptr), exported = scope().exported, fault, starts_again] {
        work(exported, fault, starts_again);
      },
      [this, then = std::move(then)](const std::optional<error>& left) {
        if (left) link_.client.tell(notice{"Some of the statement's files may be left. " + left->message});
        advance(then);
      });
  return true;
}

void statement_driver::start_again() {
  job_->joined_calls = 0;
  begin_statement();
  link_.retire_steps();
  link_.recorder.release(true);
  link_.tell_control(statement_ended{link_.job(), true});
  ask_for_snapshot();
}

void statement_driver::tell_statement_done() {
  const bool is_own = statement_->has_succeeded && job_->has_started();
  const statement_kind kind = is_own ? kind_of(job_->instruction().what) : statement_kind::other;
  const bool is_inserted = kind == statement_kind::select && !job_->calls.results_table().empty();
  const bool counts = session_->options.reports_row_counts && !is_inserted && kind != statement_kind::other &&
                      kind != statement_kind::definition;
  std::optional<std::uint64_t> rows = counts ? statement_->rows : std::nullopt;
  if (rows) *rows /= 1 + job_->joined_calls;
  const bool is_batch = !job_->call;
  const bool is_nested = is_batch && job_->calls.depth() > 1;
  link_.client.send_done({kind, rows, job_->calls.outer_options().database, session_->work.depth() > 0,
                          is_nested, is_own && is_batch && !is_nested && is_answered(job_->calls.top())});
}

void statement_driver::tell_rows_changed() {
  using enum statement_kind;
  if (!statement_->has_succeeded || !job_->has_started() || !statement_->rows ||
      !session_->options.reports_row_counts)
    return;
  if (!is_one_of(kind_of(job_->instruction().what), select_into, insert, change, merge, load)) return;
  link_.client.tell(script_event{job_->effects->line(), *statement_->rows});
}

void statement_driver::close_statement(const std::optional<error>& fault) {
  schema::transaction& work = session_->work;
  if (session_->settings.reports_statements) tell_statement_done();
  if (job_->tells_events) tell_rows_changed();
  link_.recorder.end_request(fault ? std::nullopt : statement_->rows, fault);
  if (work.view()) note_state(*work.view());
  link_.recorder.release(work.needs_locks());
  for (const auto& [node, each] : statement_->loaders)
    actor_.send<monitor_interface>(control_node, loader_reading{each.loader, true});
  if (const auto& drawn = *statement_->facts->random_after) session_->random = drawn;
  begin_statement();
  ++ticket_;
  link_.retire_steps();
  link_.client.end_result();
  state_ = state::between_statements;
  if (!work.needs_locks()) session_->locks.clear();
  link_.tell_control(statement_ended{link_.job(), work.needs_locks()});
  collect_dead_files();
}

void statement_driver::collect_dead_files() {
  if (auto dead = session_->work.take_dead_files(); !dead.empty()) {
    // Only a sweep can tell whether anything else in a pack is wanted.
    leaves_garbage_ |= std::ranges::any_of(dead, storage::is_packed, &segment_file::name);
    actor_.send<catalog_interface>(0, collect_garbage{.dead = std::move(dead), .shape = link_.shape});
  }
}

void statement_driver::fail_statement(error fault, raised_by origin) {
  if (statement_->run) link_.release_everywhere();
  leaves_garbage_ |= scope().is_writing;
  if (clear_up(fault, false, [=, this] { fail_statement(fault, origin); })) return;
  job_->suffer(fault, origin);
  // A WAITFOR has closed its statement, and its request is still open.
  if (!link_.recorder.has_call_deeper_than(job_->calls.depth())) scope().request();
  const bool has_cut_result = link_.client.is_amid_result();
  close_statement(fault);
  const error_fate fate = job_->follow(fault, origin);
  // Even an error that is caught has to be shown, or the result would pass for a whole one.
  if (fate == error_fate::caught && has_cut_result && job_->tells_events)
    link_.client.tell(
        script_event{job_->effects->line(),
                     0,
                     {{fault.number, "The result above was cut short by an error that a TRY caught."}},
                     true});
  if (fate == error_fate::caught) return link_.recorder.end_calls_deeper_than(job_->calls.depth(), fault);
  report(std::move(fault), has_cut_result);
  if (fate == error_fate::ends_job) end_job();
}

void statement_driver::report(error fault, bool has_cut_result) {
  if (session_->settings.reports_statements) {
    link_.client.tell(refusal{fault});
    if (!job_->fault) job_->fault = std::move(fault);
    return;
  }
  if (job_->effects) job_->effects->place_in_script(fault);
  if (!fault.procedure.empty()) {
    fault.message += fmt::format("\n  In: the procedure {}, line {}.", fault.procedure, fault.line);
  }
  if (job_->tells_events) {
    link_.client.tell(script_event{job_->effects->line(), 0, fault, has_cut_result});
  } else if (job_->fault) {
    link_.client.tell(notice{fmt::format("Error {}: {}", static_cast<int>(fault.number), fault.message)});
  }
  if (!job_->fault) job_->fault = std::move(fault);
}

void statement_driver::end_job() {
  schema::transaction& work = session_->work;
  if (job_->effects) link_.client.tell(job_->effects->summary(job_->calls, work.state()));
  if (work.state() == static_cast<int>(schema::transaction::health::uncommittable)) {
    work.roll_back();
    close_statement();
    if (!job_->fault) {
      report({errc::uncommittable_at_end,
              "The batch ended in a transaction that could not commit, which has been rolled back."});
    }
  }
  work.forget_variables();
  collect_dead_files();
  const std::optional<error> fault = std::move(job_->fault);
  const std::uint32_t joined_calls = job_->joined_calls;
  session_->prepared.release(job_->untold_handle);
  job_->calls.unwind();
  statement_.reset();
  job_.reset();
  state_ = state::idle;
  link_.recorder.end_job(fault);
  link_.recorder.send_news();
  link_.tell_control(job_ended{link_.job(), fault, leaves_garbage_, work.held_files()});
  link_.client.tell(job_done{fault, joined_calls});
  when_idle_();
}

}  // namespace sixty
