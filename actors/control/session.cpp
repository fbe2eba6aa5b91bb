#include "actors/control/session.hpp"

#include <algorithm>

#include "actors/catalog/interface.hpp"
#include "actors/control/binder/bind_definitions.hpp"
#include "actors/control/planner/explain.hpp"
#include "actors/control/statistics_run.hpp"
#include "actors/control/system_views/show_statistics.hpp"
#include "actors/control/tsql/parser.hpp"
#include "actors/monitor/interface.hpp"
#include "messages/base/words.hpp"
#include "messages/values/calendar.hpp"
#include "messages/values/unicode.hpp"

namespace sixty {
namespace {

/// The start of a job's text, for the list of jobs. Nothing that follows the word PASSWORD or SECRET is kept.
std::string summary_of(std::string_view text) {
  const std::string_view start = text_prefix(trim(text), 200);
  const std::string lower = ascii_lower(start);
  // A URL's query can be a signature.
  const auto at =
      std::min({lower.find("password"), lower.find("secret"), lower.find('?', lower.find("://"))});
  return printable(at == std::string::npos
                       ? std::string(start)
                       : fmt::format("{} ...", start.substr(0, lower.find_first_not_of("acdeoprstw", at))));
}

std::int64_t ticks_now() {
  using ticks = std::chrono::duration<std::int64_t, std::ratio<1, ticks_per_second>>;
  return days_to_ticks(0) +
         std::chrono::floor<ticks>(std::chrono::system_clock::now().time_since_epoch()).count();
}

small_result plan_result(const query_plan& plan, const std::string& statement, cluster_shape shape,
                         bool as_tree) {
  small_result shown{{"explain"}, {sql_type::sized(type_id::nvarchar, sql_type::max_length)}};
  for (const auto& line : as_tree ? plan.tree : std::vector{explain(plan, statement, shape)}) {
    shown.rows.push_back({value::of_bytes(line)});
  }
  return shown;
}

admit_statement::needs needs_of(const tsql::statement& statement) {
  const auto* query = std::get_if<tsql::query_statement>(&statement);
  const bool runs_steps =
      query != nullptr ? !query->explained : std::holds_alternative<tsql::measure_statement>(statement);
  return runs_steps ? admit_statement::needs::engines : admit_statement::needs::catalog;
}

}  // namespace

session_actor::session_actor(actor_context context, session_settings settings)
    : actor_of(std::move(context)),
      settings_(std::move(settings)),
      link_(*this, number(), settings_.shape, settings_.limits.delta_limit) {}

void session_actor::on(run_sql&& request) {
  std::string command = summary_of(request.batches.empty() ? std::string_view() : request.batches[0]);
  open({.is_detached = request.detach,
        .plans_as_trees = request.plans_as_trees,
        .batches = {std::make_move_iterator(request.batches.begin()),
                    std::make_move_iterator(request.batches.end())}},
       std::move(command));
}

void session_actor::on(begin_load&& request) {
  std::string command = summary_of(request.command);
  open({.wanted_load = std::move(request)}, std::move(command));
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
  if (current.run && current.now == phase::running) {
    if (auto changes = current.run->take_outcome()) {
      commit(current, std::move(*changes));
    } else if (!link_.client_has_room() && !std::exchange(current.waits_for_client, true)) {
      send<control_interface>(0, query_parked{link_.job()});
    }
  }
  if (current.now != phase::between_statements) return;

  const bool has_more = current.wanted_load || !current.statements.empty() || !current.batches.empty();
  if (current.put_off && has_more) throw failure(*current.put_off);
  for (; current.statements.empty() && !current.batches.empty(); current.batches.pop_front()) {
    std::ranges::move(tsql::parse_batch(current.batches.front()), std::back_inserter(current.statements));
  }
  if (!current.wanted_load && current.statements.empty()) {
    end_job(std::nullopt);
  } else if (current.wanted_load || link_.client_has_room()) {
    current.now = phase::running;
    send<control_interface>(
        0, admit_statement{link_.job(), current.wanted_load ? admit_statement::needs::nodes
                                                            : needs_of(current.statements[0])});
  }
}

void session_actor::on(statement_admitted&& admitted) {
  // It may be for a job that was cancelled while it waited.
  if (!job_ || job_->now != phase::running || admitted.job != link_.job()) return;
  within_job([&](job& current) {
    const object_names objects(*admitted.view, settings_.database);
    if (current.wanted_load) return start_load(current, objects, std::move(admitted.doors));
    const tsql::statement next = std::move(current.statements.front());
    current.statements.pop_front();
    std::visit([&](const auto& written) { execute(current, written, objects); }, next);
  });
}

void session_actor::execute(job& current, const tsql::query_statement& written, const object_names& objects) {
  query_plan plan = plan_query(bind_statement(written, objects, facts()), settings_.shape,
                               written.explained ? plan_reader::person : plan_reader::engine);
  if (!written.options.label.empty()) {
    send<control_interface>(0, label_job{link_.job(), written.options.label});
  }
  for (const auto& hint : written.options.unheeded) {
    link_.tell_client(notice{fmt::format("The hint {} has no effect in sixty.", hint)});
  }
  if (written.explained) {
    answer(current, {plan_result(plan, *written.explained, settings_.shape, current.plans_as_trees)});
    return;
  }
  current.is_writing = plan.target.has_value();
  current.run = std::make_unique<query_run>(link_, std::move(plan));
}

session_facts session_actor::facts() const { return {ticks_now(), number(), settings_.login}; }

void session_actor::execute(job& current, const tsql::space_used_statement& written,
                            const object_names& objects) {
  answer(current, {written.table ? space_used(*objects.table(*written.table).table, settings_.shape)
                                 : space_used(objects.current_database(), settings_.shape)});
}

void session_actor::execute(job& current, const tsql::use_statement& written, const object_names& objects) {
  settings_.database = objects.database_named(written.database.text, written.database.where).name;
  end_statement(current);
}

void session_actor::execute(job& current, const tsql::measure_statement& written,
                            const object_names& objects) {
  current.run = statistics_run::start(link_, written, objects, facts());
  if (current.run) return;
  if (!written.name) {
    for (const auto& [key, each] : objects.table(written.table).table->histograms) {
      current.statements.emplace_front(
          tsql::measure_statement{written.table, tsql::identifier{each->name, written.table.where}});
    }
  }
  end_statement(current);
}

void session_actor::execute(job& current, const tsql::show_statistics_statement& written,
                            const object_names& objects) {
  const table_ptr table = objects.table(written.table).table;
  const named_statistics& shown = statistics_named(*table, written.name, errc::unknown_statistics);
  std::vector<small_result> results;
  if (written.header) results.push_back(statistics_header(*table, shown));
  if (written.densities) results.push_back(density_vector(*table, shown));
  if (written.histogram) results.push_back(histogram(*table, shown));
  answer(current, results);
}

template <class Definition>
void session_actor::execute(job& current, const Definition& written, const object_names& objects) {
  current.leaves_garbage |= std::is_same_v<Definition, tsql::drop_objects_statement> ||
                            std::is_same_v<Definition, tsql::drop_database_statement>;
  if constexpr (std::is_same_v<Definition, tsql::create_database_statement>) {
    if (written.has_options) {
      link_.tell_client(notice{
          "A database has no size or service level of its own in sixty, so those options have no effect."});
    }
  }
  commit(current, bind_changes(written, objects));
}

void session_actor::answer(job& current, const std::vector<small_result>& results) {
  for (const auto& [names, types, rows] : results) {
    link_.send_columns(names, types);
    if (!rows.empty()) link_.send_rows(types, batch_of(types, rows));
  }
  end_statement(current);
}

void session_actor::commit(job& current, std::vector<change::any> changes) {
  if (changes.empty()) {
    end_statement(current);
    return;
  }
  current.now = phase::committing;
  send<catalog_interface>(0, commit_changes{number(), std::move(changes)});
}

void session_actor::on(const commit_ended& ended) {
  within_job([&](job& current) {
    if (ended.fault) throw failure(*ended.fault);
    if (current.load != nullptr) report_load(current);
    end_statement(current);
  });
}

void session_actor::end_statement(job& current) {
  current.run.reset();
  current.load = nullptr;
  current.copying.reset();
  current.server_loader.reset();
  if (const auto loader = std::exchange(current.loader, std::nullopt)) {
    send<monitor_interface>(control_node, loader_reading{*loader, true});
  }
  current.waits_for_client = current.is_writing = false;
  link_.retire_steps();
  current.now = phase::between_statements;
  send<control_interface>(0, statement_ended{link_.job()});
}

void session_actor::end_job(std::optional<error> fault) {
  const std::unique_ptr<job> ended = std::move(job_);
  if (ended->run) link_.release_everywhere();
  if (ended->load != nullptr && fault) fault = explain_failed_load(*ended, std::move(*fault));
  if (ended->loader) send<monitor_interface>(control_node, loader_reading{*ended->loader, true});
  send<control_interface>(0, job_ended{link_.job(), fault, ended->leaves_garbage || ended->is_writing});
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
    if (current.run) current.run->deliver();
  });
}

}  // namespace sixty
