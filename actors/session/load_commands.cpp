// Loads: those of a client's loader, COPY INTO, and a driver's INSERT BULK.
#include <algorithm>

#include "actors/lib/schema/locks.hpp"
#include "actors/lib/sql/binder/define_table.hpp"
#include "actors/lib/sql/parser/parser.hpp"
#include "actors/lib/system_views/skew.hpp"
#include "actors/session/commands.hpp"
#include "actors/session/copy_files.hpp"
#include "actors/session/request_details.hpp"
#include "actors/session/table_check.hpp"
#include "messages/base/words.hpp"

namespace sixty {
namespace {

using load_plan_ptr = std::shared_ptr<const load_plan>;

/// An upsert's rows are now in a temporary table, from which further statements merge them.
void begin_merge(statement_scope& scope, const load_plan& plan, const table_version& staged,
                 const load_totals& totals) {
  scope.job.push(tsql::parse_batch(plan.merge_script(staged, totals.given_columns)));
  scope.session.options.identity_insert =
      plan.gives_identities(totals.given_columns) ? plan.table->definition.id : 0;
  scope.request().rows = totals.rows;
  scope.link.recorder.extend_request(scope.job.calls.depth());
}

void tell_totals(statement_scope& scope, const load_plan& plan, const table_version& loaded,
                 const load_totals& totals, bool is_copy) {
  if (is_copy) {
    scope.link.client.tell(notice{fmt::format(
        "Loaded {} into {}, and rejected {}.{}", counted(totals.rows, "row"), plan.name,
        with_commas(totals.rejects), totals.rejects > 0 ? " The first: " + totals.first_reject : "")});
  }
  // It can name the table's values.
  const snapshot& view = *scope.facts.view;
  const sql::binder::found_table found = sql::binder::locate(view, loaded.definition.id);
  if (found.table &&
      !schema::rights(view, scope.session.who()).may_see_all(found.securable(), found.table->definition))
    return;
  scope.link.client.tell(
      notice{system_views::describe_skew(loaded, scope.session.settings.shape.distributions)});
}

action end_load(statement_scope& scope, statement_outcome outcome, bool is_copy) {
  const load_plan_ptr plan = scope.job.load;
  const load_totals totals = std::exchange(scope.load, nullptr)->totals();
  scope.request().load->rejects = totals.rejects;
  if (!plan->is_upsert()) std::ranges::copy(plan->last_changes, std::back_inserter(outcome.changes));
  schema::transaction& work = scope.session.work;
  work.add(std::move(outcome.changes));
  scope.when_ended = [=, &scope, loaded = table_with_id(*work.view(), plan->write.table->definition.id)] {
    if (plan->is_upsert()) return begin_merge(scope, *plan, *loaded, totals);
    scope.job.load.reset();
    if (!scope.job.is_bulk_copy) tell_totals(scope, *plan, *loaded, totals, is_copy);
  };
  return next::commit{{{}, outcome.rows}};
}

/// Unset for a client's load.
using share_maker = std::function<load_shares(statement_scope&)>;

std::unique_ptr<statement_run> start_load(statement_scope& scope, const load_plan& plan,
                                          const share_maker& make_shares, std::vector<load_door> doors) {
  // A client sends its rows only once.
  scope.is_past_retry = !make_shares || scope.job.is_bulk_copy;
  const object_id counter =
      scope.session.work.identity_counter(plan.write.table->definition.id, plan.write.changes);
  auto load =
      std::make_unique<load_run>(scope.link, plan, counter, scope.session.settings.limits, std::move(doors),
                                 make_shares ? std::optional(make_shares(scope)) : std::nullopt);
  scope.is_writing = true;
  scope.load = load.get();
  return load;
}

preparation prepare_load(const begin_load& request, const share_maker& make_shares, const preparing& given) {
  const auto plan = std::make_shared<const load_plan>(request, given.context);
  const auto start = [=](statement_scope& scope, std::vector<load_door> doors) {
    return start_load(scope, *plan, make_shares, std::move(doors));
  };
  const auto end = [is_copy = make_shares != nullptr](statement_scope& scope, statement_outcome outcome) {
    return end_load(scope, std::move(outcome), is_copy);
  };
  const auto run = [=](statement_scope& scope) {
    scope.job.load = plan;
    record_load(scope.request(), *plan, request.mode,
                scope.job.is_bulk_copy ? scope.job.command : request.command);
    return next::run_on_nodes{
        {.shape = scope.session.settings.shape, .needs_engines = false}, true, start, end};
  };
  return {run, locks_to_write(plan->write)};
}

/// The rows come in the client's next request.
preparation prepare_bulk(tsql::copy_statement written, const preparing& given) {
  if (!given.session.settings.reports_statements && !given.is_check()) {
    tsql::fail_unsupported(written.table.where, "INSERT BULK except over TDS");
  }
  const load_plan plan({.table = given.context.objects.table(written.table, "INSERT").bracketed_name()},
                       given.context);
  const table_definition& table = plan.table->definition;
  for (auto& listed : written.options.columns) {
    const std::size_t position = table.position_of(
        sql::binder::column_named(table, {listed.name, written.table.where}, errc::unknown_column).id);
    if (!written.keeps_nulls) listed.source.fallback = plan.columns[position].initial;
  }
  return {[written = std::move(written)](statement_scope& scope) {
    scope.session.awaited_bulk = written;
    return next::done();
  }};
}

}  // namespace

preparation prepare(const tsql::load_statement& /*written*/, const preparing& given) {
  return prepare_load(given.job->wanted_load.value(), nullptr, given);
}

preparation prepare(const tsql::copy_statement& written, const preparing& given) {
  if (written.is_bulk && written.locations.empty()) return prepare_bulk(written, given);
  const sql::binder::object_names& objects = given.context.objects;
  if (!written.is_bulk) {
    objects.require("ADMINISTER DATABASE BULK OPERATIONS", schema::guarded{&objects.current_database()},
                    written.table.where);
  }
  const bool creates = written.creates_table && !objects.find(written.table).table;
  if (creates) {
    sql::binder::place_for(written.table, "CREATE TABLE", objects);
  } else {
    objects.table(written.table, "INSERT");
  }
  const load_options options = options_of_copy(written, given);
  if (given.is_check()) return {};

  const std::optional<copied_files>& listed = given.facts->copied;
  if (!written.is_bulk && (!listed || (creates && !listed->new_table)))
    return prepare_listing(written, options, creates, given);
  std::vector<std::string> parts;
  parts.reserve(written.table.parts.size());
  for (const auto& part : written.table.parts) parts.push_back(part.empty() ? "" : bracketed(part));
  const auto make_shares = [&written, options](statement_scope& scope) {
    return written.is_bulk ? load_shares{{{.pipe = written.locations.at(0), .options = options}}, true}
                           : shares_of_copy(options, scope);
  };
  return prepare_load({.table = join(parts, "."),
                       .command = shown_locations(written),
                       .new_table = creates ? *listed->new_table : ""},
                      make_shares, given);
}

}  // namespace sixty
