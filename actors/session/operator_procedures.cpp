// sixty's own procedures, which the command line's operations and reports call.
#include <charconv>

#include "actors/lib/advisor/advisor.hpp"
#include "actors/lib/sql/binder/special_functions.hpp"
#include "actors/lib/sql/binder/typing.hpp"
#include "actors/lib/sql/script/check_script.hpp"
#include "actors/lib/store/store_variables.hpp"
#include "actors/session/backup_run.hpp"
#include "actors/session/commands.hpp"
#include "actors/session/procedure_registry.hpp"
#include "messages/protocol/engine.hpp"

namespace sixty::procedures {
namespace {

const sql_type count_type = sql_type::of(type_id::bigint);

warehouse_scale scale_of_nodes(const std::string& text) {
  std::uint32_t nodes = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, nodes).ptr != end || nodes < 1 || nodes > most_nodes) {
    fail(errc::cannot_scale, "A warehouse has from 1 to {} compute nodes.", most_nodes);
  }
  return warehouse_scale::of_nodes(nodes);
}

/// What it may read of the warehouse: advice tells of tables' values, and of what was run on them.
std::shared_ptr<advisor::layout_advisor> advisor_for(const snapshot_ptr& whole,
                                                     std::vector<request_ptr> requests,
                                                     const sql::binder::binding& context,
                                                     const session_settings& settings) {
  const schema::rights& held = context.objects.held();
  const database_entry& database = context.objects.current_database();
  const snapshot_ptr view =
      held.is_administrator() ? whole : std::make_shared<const snapshot>(held.part_of_catalog(true));
  if (!held.has("VIEW DATABASE STATE", {&database})) {
    std::erase_if(requests, [&](const request_ptr& each) {
      return held.who().database != 0 || !held.is_own(each->login, each->submitted);
    });
  }
  return std::make_shared<advisor::layout_advisor>(
      view, database.name, settings.shape,
      advisor::read_workload(requests, sql::binder::object_names(*view, database.name).unfiltered(),
                             context.statement.session.now));
}

}  // namespace

preparation scale(procedure_use& use) {
  return prepare_scaling(scale_of_nodes(sql::script::text_of(use.values[0])),
                         use.given.session.options.database, use.given);
}

preparation pause_or_resume(procedure_use& use) {
  using wish = await_cluster::wish;
  return {[wanted = use.name == "sp_sixty_pause" ? wish::is_paused : wish::is_resumed](
              statement_scope& /*scope*/) { return next::await_wish{wanted, nothing_to_do().run}; }};
}

preparation empty_caches(procedure_use& /*use*/) {
  return {[](statement_scope& scope) {
    std::vector<node_id> nodes = scope.link.shape.members();
    nodes.push_back(control_node);
    for (const node_id node : nodes) scope.link.session.send<engine_interface>(node, empty_cache());
    return next::done();
  }};
}

preparation backup(procedure_use& use) {
  backup_request wanted;
  if (const value days = sql::evaluate(sql::binder::implicit_cast(
          use.values[1], sql_type::of(type_id::int_), sql::binder::without_dates(use.given.where)));
      !days.null) {
    if (days.exact < 0) fail(errc::bad_argument, "@keep_days cannot be negative.");
    wanted.keep_days = days.exact;
  }
  const session_settings& settings = use.given.session.settings;
  if (!settings.owns_folder) {
    fail(errc::database_permission_denied,
         "A backup writes to the server's disk, so only the data folder's owner takes one, with --data.");
  }
  wanted.folder =
      storage::locate_by_variables(sql::script::text_of(use.values[0]), sql::script::text_of(use.values[2]));
  const auto number = std::make_shared<std::uint64_t>();
  const auto start = [=](statement_scope& scope, const std::vector<load_door>& /*doors*/) {
    const session_settings& own = scope.session.settings;
    return std::make_unique<backup_run>(scope.link, own.host->open_backup(wanted), own.has_local_store,
                                        number, scope.in_background);
  };
  const auto answer = [number](statement_scope& scope, const statement_outcome& outcome) {
    return scope.answer({{{"segments_copied", "backup_number"},
                          {count_type, count_type},
                          {{value::of_exact(*outcome.rows), value::of_exact(*number)}}}});
  };
  const auto shape = settings.has_local_store ? std::nullopt : std::optional(settings.shape);
  return {
      [=](statement_scope& /*scope*/) { return next::run_on_nodes{{.shape = shape}, false, start, answer}; }};
}

preparation check(procedure_use& use) {
  tsql::script each_table;
  for (const auto& [key, database] : use.given.context.objects.view().databases) {
    for (const table_ptr& each : stored_tables(database)) {
      if (each->definition.id > 0)
        each_table.instructions.push_back({tsql::verify_statement{each->definition.id}});
    }
  }
  each_table.instructions.push_back({tsql::verify_statement()});
  return {[code = std::make_shared<const tsql::script>(std::move(each_table)),
           status = use.status_variable](statement_scope& scope) {
    scope.job.check_findings = {{"table", "segments", "rows", "problem"},
                                {sql::binder::any_text, count_type, count_type, sql::binder::any_text}};
    return scope.call({code}, status);
  }};
}

// The workload is read as it is prepared, one query measures the keys, and the layouts are compared on a
// pool.
preparation advise(procedure_use& use) {
  if (use.given.is_check()) return {};
  statement_facts& facts = *use.given.facts;
  const activity& history = facts.read_history({.ended_requests = true});
  if (facts.lacks_history()) return {};
  const auto made =
      advisor_for(facts.view, history.requests(), use.given.context, use.given.session.settings);
  const auto compare = [made](statement_scope& /*scope*/, const statement_outcome& /*outcome*/) {
    const auto advice = std::make_shared<system_views::small_result>();
    return next::in_background{[=] { *advice = made->advice(); },
                               [advice](statement_scope& scope) { return scope.answer({*advice}); }};
  };
  auto measuring = made->measuring_query();
  if (!measuring) return {[=](statement_scope& scope) { return compare(scope, {}); }};
  const query_handle query = pending(std::move(*measuring));
  const auto take = [made](const batch& rows) { made->take_measures(rows); };
  return {.run = [=](statement_scope& /*scope*/) { return next::run_query{query, take, compare}; },
          .query = query};
}

preparation check_script(procedure_use& use) {
  std::vector<std::string> batches;
  for (const auto& each : use.rest) batches.push_back(sql::script::text_of(each.constant));
  if (batches.empty() || (batches[0] != "sixty" && batches[0] != "synapse")) {
    fail(errc::bad_argument, "sp_sixty_check_script takes 'sixty' or 'synapse', and then the batches.");
  }
  const session_state& session = use.given.session;
  const auto rehearse = [&session](const tsql::instruction& next, const sql::binder::binding& context) {
    return prepare_statement(next.what, {context, session, next.where}).changes;
  };
  const sql::binder::binding& context = use.given.context;
  const sql_type number = sql_type::of(type_id::int_);
  const sql_type text = sql::binder::any_text;
  system_views::small_result found{{"kind", "batch", "line", "number", "message"},
                                   {text, number, number, number, text}};
  constexpr std::array kinds{"fault", "unresolved", "partial"};
  for (auto& [what, batch, line, fault, message] : sql::script::check_script(
           {batches.begin() + 1, batches.end()}, batches[0] == "synapse", context.objects.view(),
           session.who(), context.statement.session, rehearse)) {
    found.rows.push_back({value::of_bytes(kinds.at(static_cast<std::size_t>(what))), value::of_exact(batch),
                          value::of_exact(line), value::of_exact(static_cast<int>(fault)),
                          value::of_bytes(std::move(message))});
  }
  return answering({found});
}

}  // namespace sixty::procedures
