#include "actors/control/session.hpp"

#include <algorithm>

#include "actors/catalog/interface.hpp"
#include "actors/control/binder/bind_definitions.hpp"
#include "actors/control/binder/bind_select.hpp"
#include "actors/control/system_views/space_used.hpp"
#include "actors/control/tsql/parser.hpp"
#include "actors/monitor/interface.hpp"
#include "messages/base/words.hpp"
#include "messages/values/unicode.hpp"

namespace sixty {
namespace {

/// The start of a job's text, for the list of jobs. Nothing that follows the word PASSWORD is kept.
std::string summary_of(std::string_view text) {
  constexpr std::string_view secret = "password";
  const std::string_view start = text_prefix(trim(text), 200);
  const auto at = ascii_lower(start).find(secret);
  return printable(at == std::string::npos ? std::string(start)
                                           : fmt::format("{} ...", start.substr(0, at + secret.size())));
}

}  // namespace

session_actor::session_actor(actor_context context, session_settings settings)
    : actor_of(std::move(context)), settings_(std::move(settings)), link_(*this, number(), settings_.shape) {}

void session_actor::on(run_sql&& request) {
  std::string command = summary_of(request.batches.empty() ? std::string_view() : request.batches[0]);
  open({.is_detached = request.detach,
        .batches = {std::make_move_iterator(request.batches.begin()),
                    std::make_move_iterator(request.batches.end())}},
       std::move(command));
}

void session_actor::on(begin_load&& request) {
  open({.table_to_load = std::move(request.table)}, summary_of(request.command));
}

void session_actor::open(job wanted, std::string command) {
  if (job_) {
    send<client_interface>(
        number(), refusal{{errc::bad_message,
                           "A connection runs one job at a time. Wait for it to end, or open another."}});
    return;
  }
  job_ = std::make_unique<job>(std::move(wanted));
  send<control_interface>(0, open_job{number(), settings_.login, std::move(command)});
}

void session_actor::on(job_opened opened) {
  link_.begin(opened.job, job_->is_detached);
  within_job([](job& current) { current.now = phase::between_statements; });
}

void session_actor::within_job(const std::function<void(job&)>& work) {
  if (!job_) return;
  if (auto fault = attempt([&] {
        work(*job_);
        move_on(*job_);
      })) {
    end_job(std::move(fault));
  }
}

void session_actor::move_on(job& current) {
  if (current.query && current.query->is_done()) end_statement(current);
  if (current.query && !link_.client_has_room() && !std::exchange(current.waits_for_client, true)) {
    send<control_interface>(0, query_parked{link_.job()});
  }
  if (current.load && current.now == phase::running) {
    if (auto added = current.load->take_change()) commit(current, {std::move(*added)});
  }
  if (current.now != phase::between_statements) return;

  const bool has_more = current.table_to_load || !current.statements.empty() || !current.batches.empty();
  if (current.put_off && has_more) throw failure(*current.put_off);
  for (; current.statements.empty() && !current.batches.empty(); current.batches.pop_front()) {
    std::ranges::move(tsql::parse_batch(current.batches.front()), std::back_inserter(current.statements));
  }
  using needs = admit_statement::needs;
  if (!current.table_to_load && current.statements.empty()) {
    end_job(std::nullopt);
  } else if (current.table_to_load || link_.client_has_room()) {
    current.now = phase::running;
    const needs what = current.table_to_load ? needs::nodes
                       : std::holds_alternative<tsql::select_statement>(current.statements[0])
                           ? needs::engines
                           : needs::catalog;
    send<control_interface>(0, admit_statement{link_.job(), what});
  }
}

void session_actor::on(statement_admitted&& admitted) {
  // It may be for a job that was cancelled while it waited.
  if (!job_ || job_->now != phase::running || admitted.job != link_.job()) return;
  within_job([&](job& current) {
    const object_names objects(*admitted.view, settings_.database);
    if (const auto table = std::exchange(current.table_to_load, std::nullopt)) {
      const tsql::dotted_name name = tsql::parse_object_name(*table);
      const found_table target = objects.find(name);
      if (!target.table) {
        fail(errc::unknown_object, "{} Make the table first, with CREATE TABLE.",
             objects.describe_missing(name));
      }
      current.load =
          std::make_unique<load_run>(link_, target, settings_.chunk_size, std::move(admitted.doors));
      return;
    }
    execute(current, current.statements.front(), objects);
    current.statements.pop_front();
  });
}

void session_actor::execute(job& current, const tsql::statement& statement, const object_names& objects) {
  std::visit(
      [&]<class Statement>(const Statement& written) {
        if constexpr (std::is_same_v<Statement, tsql::select_statement>) {
          current.query =
              std::make_unique<query_run>(link_, plan_query(bind_query(written, objects), settings_.shape));
        } else if constexpr (std::is_same_v<Statement, tsql::space_used_statement>) {
          const small_result result = written.table
                                          ? space_used(*objects.table(*written.table).table, settings_.shape)
                                          : space_used(objects.current_database(), settings_.shape);
          link_.send_columns(result.names, result.types);
          link_.send_rows(result.types, batch_of(result.types, result.rows));
          end_statement(current);
        } else {
          current.leaves_garbage |= std::is_same_v<Statement, tsql::drop_table_statement>;
          commit(current, bind_changes(written, objects));
        }
      },
      statement);
}

void session_actor::commit(job& current, std::vector<change::any> changes) {
  current.now = phase::committing;
  send<catalog_interface>(0, commit_changes{number(), std::move(changes)});
}

void session_actor::on(const commit_ended& ended) {
  within_job([&](job& current) {
    if (ended.fault) throw failure(*ended.fault);
    end_statement(current);
  });
}

void session_actor::end_statement(job& current) {
  current.query.reset();
  current.load.reset();
  current.waits_for_client = false;
  link_.retire_steps();
  current.now = phase::between_statements;
  send<control_interface>(0, statement_ended{link_.job()});
}

void session_actor::end_job(std::optional<error> fault) {
  const std::unique_ptr<job> ended = std::move(job_);
  if (ended->query || ended->load) link_.release_everywhere();
  if (ended->load && fault) {
    const std::string& table = ended->load->table_name();
    const bool is_certain = ended->now != phase::committing || fault->number != errc::io_failed;
    fault->message =
        fmt::format("Cannot load {}: {}\n  {}", table, fault->message,
                    is_certain ? fmt::format("Nothing was loaded and {} is unchanged.", table)
                               : "The table has all of the rows or none. Count them before you load again.");
  }
  if (ended->loader) send<monitor_interface>(control_node, loader_reading{*ended->loader, true});
  send<control_interface>(0, job_ended{link_.job(), fault, ended->leaves_garbage || ended->load});
  link_.tell_client(job_done{std::move(fault)});
  if (client_is_gone_) quit();
}

void session_actor::on(abort_job&& aborting) {
  if (!job_ || (aborting.job != 0 && (aborting.job != link_.job() || job_->now == phase::opening))) return;
  // Once TOP has its rows, a slower node may still fail on rows that no one wants.
  if (aborting.step && link_.is_retired(*aborting.step)) return;
  if (job_->now == phase::opening || job_->now == phase::committing) {
    job_->put_off = std::move(aborting.cause);
  } else {
    end_job(std::move(aborting.cause));
  }
}

void session_actor::on(client_gone /*gone*/) {
  client_is_gone_ = true;
  if (!job_) {
    quit();
  } else if (!job_->is_detached) {
    on(abort_job{0, {errc::cancelled, "The client went away."}});
  }
}

void session_actor::on(more_rows /*acknowledged*/) {
  link_.rows_acknowledged();
  within_job([](job& current) {
    if (current.query) current.query->deliver();
  });
}

void session_actor::on(load_progress&& progress) {
  if (!job_ || !job_->load) return;
  actor_metrics& loader = job_->loader.emplace(std::move(progress.loader));
  std::tie(loader.role, loader.id, loader.node) = std::tuple(name_of(role::loader), link_.job(), "client");
  send<monitor_interface>(control_node, loader_reading{loader});
}

void session_actor::on(const finish_load& finishing) {
  within_job([&](job& current) {
    if (!current.load || current.now != phase::running) return;
    if (finishing.fault) throw failure(*finishing.fault);
    current.load->on(finishing.totals);
  });
}

void session_actor::on(const flow_opened& opened) {
  within_job([&](job& current) {
    if (current.load) current.load->on(opened);
  });
}

void session_actor::on(const flow_closed& closed) {
  within_job([&](job& current) {
    if (current.load) current.load->on(closed);
    if (current.query) current.query->on(closed);
  });
}

void session_actor::on(segments_sealed&& sealed) {
  within_job([&](job& current) {
    if (current.load) current.load->on(std::move(sealed));
  });
}

void session_actor::on(returned_rows&& returned) {
  within_job([&](job& current) {
    if (current.query) current.query->on(std::move(returned));
  });
}

void session_actor::on(const return_ended& ended) {
  within_job([&](job& current) {
    if (current.query) current.query->on(ended);
  });
}

}  // namespace sixty
