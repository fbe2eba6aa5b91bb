// The DBCC commands of the result cache, materialized views, identities and running plans.
#include "actors/host/result_cache.hpp"
#include "actors/lib/sql/binder/expression_binder.hpp"
#include "actors/lib/sql/binder/special_functions.hpp"
#include "actors/lib/sql/explain/recorded_plan.hpp"
#include "actors/lib/sql/parser/parser.hpp"
#include "actors/session/commands.hpp"
#include "actors/session/job_link.hpp"
#include "actors/session/session_state.hpp"
#include "actors/session/statement_facts.hpp"
#include "messages/base/words.hpp"

namespace sixty {
namespace {

using tsql::dbcc_statement;
using tsql::fail_at;

const sql_type count_type = sql_type::of(type_id::bigint);

preparation drop_results(const dbcc_statement& /*written*/, const preparing& given) {
  const database_entry& database = given.context.objects.current_database();
  given.context.objects.require("CONTROL", schema::guarded{&database}, given.where);
  return {[id = database.id](statement_scope& scope) {
    scope.session.settings.results->empty(id);
    return next::done();
  }};
}

preparation show_results_space(const dbcc_statement& /*written*/, const preparing& given) {
  const database_entry& database = given.context.objects.current_database();
  given.context.objects.require("VIEW DATABASE STATE", schema::guarded{&database}, given.where);
  const value kilobytes =
      value::of_exact((given.session.settings.results->bytes_of(database.id) + kibibyte - 1) / kibibyte);
  return answering({{{"reserved_space", "data_space", "index_space", "unused_space"},
                     std::vector(4, count_type),
                     {{kilobytes, kilobytes, value::of_exact(0), value::of_exact(0)}}}});
}

preparation show_overhead(const dbcc_statement& written, const preparing& given) {
  const sql::binder::object_names& objects = given.context.objects;
  objects.require("VIEW DATABASE STATE", schema::guarded{&objects.current_database()}, given.where);
  const table_ptr storage = objects.measured_table(*written.object);
  const sql::binder::found_table view = objects.find(*written.object);
  if (view.materialized() == nullptr)
    fail_at(written.object->where, errc::wrong_object_kind, "'{}' is not a materialized view.", view.name());
  const std::string query = fmt::format(
      "SELECT {0} AS OBJECT_ID, COUNT_BIG(*) AS BASE_VIEW_ROWS, CAST({1} AS bigint) AS TOTAL_ROWS, "
      "CAST({1}e0 / GREATEST(COUNT_BIG(*), 1) AS decimal(38, 6)) AS OVERHEAD_RATIO FROM {2}",
      view.id(), storage->rows, view.bracketed_name());
  return entering({std::make_shared<const tsql::script>(tsql::parse_batch(query))}, "");
}

preparation check_identity(const dbcc_statement& written, const preparing& given) {
  const sql::binder::object_names& objects = given.context.objects;
  const sql::binder::found_table found = objects.table(*written.object, "ALTER");
  const table_definition& table = found.table->definition;
  if (!table.identity)
    fail_at(written.object->where, errc::cannot_reseed, "'{}' has no identity column.", found.name());
  const std::string verb = written.arguments.empty() ? "RESEED" : ascii_upper(written.arguments[0].text);
  if (verb != "RESEED" && (verb != "NORESEED" || written.arguments.size() > 1))
    fail_at(given.where, errc::syntax,
            "DBCC CHECKIDENT takes a table, and then NORESEED, or RESEED and a value.");
  const auto [column, seed, step] = *table.identity;
  const std::size_t position = table.position_of(column);
  const column_summary stored = found.table->statistics[position].summary();
  const layout held = table.columns[position].type.held_as();
  const bool is_known = stored.has_bounds && objects.may_see_all(found);
  const std::string furthest =
      is_known ? fmt::format("{}", (step > 0 ? stored.greatest_value(held) : stored.least_value(held)).exact)
               : "NULL";
  preparation prepared = nothing_to_do();
  if (written.arguments.size() > 1) {
    const value wanted = sql::binder::value_of(written.arguments[1], count_type, given.context);
    const int128 distance = wanted.exact - seed + step;
    if (wanted.null || distance % step != 0 || distance / step < 0 || distance / step > INT64_MAX / 2)
      tsql::fail_unsupported(given.where,
                             "a new identity value that the column's seed and step do not lead to");
    if (given.session.work.depth() > 0 || given.session.options.has_implicit_transactions)
      tsql::fail_unsupported(given.where, "reseeding an identity within a transaction");
    prepared = prepare_definition(
        {{change::restart_identity{table.id, 0, static_cast<std::uint64_t>(distance / step), true}}});
  }
  prepared.run = [&written, furthest, run = std::move(prepared.run)](statement_scope& scope) {
    if (!written.is_quiet)
      scope.link.client.tell(notice{fmt::format(
          "Checking identity information: current column value '{}'. New values always come after that.",
          furthest)});
    return run(scope);
  };
  return prepared;
}

/// A step has one plan for all of its distributions.
preparation show_running_plan(const dbcc_statement& written, const preparing& given) {
  const sql::binder::object_names& objects = given.context.objects;
  objects.require("VIEW SERVER STATE", schema::guarded(), given.where);
  if (given.is_check()) return {};
  const value spid = sql::binder::value_of(written.arguments[1], count_type, given.context);
  system_views::small_result plans{{"query_plan"}, {sql::binder::any_text}};
  for (const request_ptr& each : given.facts->read_history({}).running) {
    if (each->spid != spid.exact || (each->has_private_figures && !objects.held().has("CONTROL SERVER")))
      continue;
    for (const step_record& step : each->steps) {
      if (step.started != 0 && step.ended == 0)
        plans.rows.push_back({value::of_bytes(sql::explain::recorded_plan_xml({&step, 1}))});
    }
  }
  return answering({plans});
}

}  // namespace

preparation prepare(const dbcc_statement& written, const preparing& given) {
  struct command {
    preparation (*prepare)(const dbcc_statement&, const preparing&);
    std::size_t least_arguments = 0;
    std::size_t most_arguments = 0;
  };
  static const std::map<std::string, command> commands{{"CHECKIDENT", {check_identity, 0, 2}},
                                                       {"DROPRESULTSETCACHE", {drop_results}},
                                                       {"PDW_SHOWEXECUTIONPLAN", {show_running_plan, 2, 2}},
                                                       {"PDW_SHOWMATERIALIZEDVIEWOVERHEAD", {show_overhead}},
                                                       {"SHOWRESULTCACHESPACEUSED", {show_results_space}}};
  const command& found = commands.at(written.command);
  if (written.arguments.size() < found.least_arguments || written.arguments.size() > found.most_arguments) {
    fail_at(given.where, errc::syntax, "DBCC {} does not take {}.", written.command,
            counted(written.arguments.size() + (written.object ? 1 : 0), "argument"));
  }
  return found.prepare(written, given);
}

}  // namespace sixty
