// Statements for operators: ALTER DATABASE, KILL, and the check of one table.
#include "actors/host/result_cache.hpp"
#include "actors/lib/sql/binder/expression_binder.hpp"
#include "actors/lib/sql/binder/special_functions.hpp"
#include "actors/session/commands.hpp"
#include "actors/session/table_check.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty {
namespace {

using wish = await_cluster::wish;
using fault_list = std::shared_ptr<std::vector<std::string>>;

warehouse_scale scale_named(const tsql::alter_database_statement& written) {
  const auto& [text, where] = written.setting;
  std::vector<std::string> names;
  for (const auto& each : service_levels()) {
    if (same_word(names.emplace_back(each.name()), text)) return {each.nodes(), each};
  }
  tsql::fail_at(where, errc::cannot_scale, "There is no service level '{}'. The levels are {}.", text,
                join(names, ", "));
}

void add_finding(system_views::small_result& findings, const std::string& table, const segment_list& segments,
                 std::uint64_t rows, const std::vector<std::string>& faults) {
  const auto add = [&](value problem) {
    findings.rows.push_back({table.empty() ? value() : value::of_bytes(table),
                             value::of_exact(segments.size()), value::of_exact(rows), std::move(problem)});
  };
  if (faults.empty() && !table.empty()) add({});
  for (const auto& each : faults) add(value::of_bytes(each));
}

action check_catalog(statement_scope& scope) {
  const auto faults = std::make_shared<std::vector<std::string>>();
  const auto conclude = [faults](statement_scope& own) {
    add_finding(own.job.check_findings, "", {}, 0, *faults);
    return own.answer({own.job.check_findings});
  };
  return next::in_background{
      [faults, host = scope.session.settings.host] { *faults = host->check_catalog(); }, conclude};
}

/// First the segments' checksums and then, if those are right, where the rows are.
action check_table(const table_ptr& table, const std::string& name, const cluster_shape& shape) {
  const auto conclude = [=](statement_scope& scope, const std::vector<std::string>& all) {
    add_finding(scope.job.check_findings, name, table->segments, table->rows, all);
    return next::done();
  };
  const auto faults = std::make_shared<std::vector<std::string>>();
  const auto check_sums = [=](statement_scope& scope, const std::vector<load_door>& /*doors*/) {
    return std::make_unique<checksum_run>(scope.link, *table, faults);
  };
  const auto check_places = [=](statement_scope& scope, const statement_outcome& /*outcome*/) -> action {
    if (!faults->empty() || table->definition.view_id != 0) return conclude(scope, *faults);
    const auto rows = std::make_shared<placement_check>(table);
    return next::run_query{pending(rows->query(*scope.facts.view)),
                           [rows](const batch& counts) { rows->take(counts); },
                           [=](statement_scope& own, const statement_outcome& /*outcome*/) {
                             return conclude(own, rows->faults());
                           }};
  };
  return next::run_on_nodes{{.shape = shape}, false, check_sums, check_places};
}

action end_target(const std::string& target, statement_scope& scope,
                  const sql::binder::object_names& objects) {
  const schema::rights& held = objects.held();
  // What it may not end, it is not told of.
  const auto may_end = [&](const std::string& login, std::int64_t time, object_id database) {
    const bool is_here = database == objects.current_database().id &&
                         held.has("KILL DATABASE CONNECTION", {&objects.current_database()});
    return is_here || held.has("ALTER ANY CONNECTION") ||
           (held.who().database == 0 && held.is_own(login, time));
  };
  const auto end_other = [&](std::uint64_t session, session_interface::message how) {
    if (session == scope.session.number)
      fail(errc::cannot_kill_own, "KILL cannot end its own session or request.");
    scope.link.tell_session(session, std::move(how));
    return next::done();
  };
  const activity& history = scope.facts.history.value();
  for (const auto& each : history.running) {
    if (target == fmt::format("QID{}", each->id) &&
        may_end(each->login, each->submitted, each->database_id)) {
      return end_other(each->spid,
                       abort_job{each->job, {errc::cancelled, "The request was cancelled by KILL."}});
    }
  }
  for (const auto& each : history.sessions) {
    const bool is_named = target == fmt::format("SID{}", each->id) || target == std::to_string(each->number);
    if (is_named && each->is_open() && may_end(each->login, each->opened, each->database_id)) {
      return end_other(each->number, session_killed{"The session was ended by KILL."});
    }
  }
  fail(errc::unknown_session,
       "{} is neither an open session nor a running request that you may end. See sys.dm_pdw_exec_sessions "
       "and sys.dm_pdw_exec_requests.",
       quoted_excerpt(target));
}

}  // namespace

preparation prepare_scaling(warehouse_scale wanted, std::string database, const preparing& given) {
  // All databases share the nodes.
  given.context.objects.require("ALTER SERVER STATE", schema::guarded(), given.where);
  const stored_settings stored{.service_level = wanted.level.name(),
                               .nodes = wanted.nodes,
                               .configured_nodes = given.session.settings.configured_nodes};
  const auto await_nodes = [](statement_scope& /*scope*/) {
    return next::await_wish{wish::is_scaled, nothing_to_do().run};
  };
  const auto commit = [=](statement_scope& /*scope*/) {
    return next::commit{{{change::alter_rules{0, rule_edit::replace_settings{stored}}}}, await_nodes};
  };
  return {[=, database = std::move(database)](statement_scope& scope) {
    scope.request().operation = database;
    if (scope.session.work.depth() > 0)
      fail(errc::cannot_scale, "The warehouse cannot be scaled within a transaction.");
    return next::await_wish{wish::can_scale, commit, stored.nodes};
  }};
}

preparation prepare(const tsql::alter_database_statement& written, const preparing& given) {
  const sql::binder::object_names& objects = given.context.objects;
  const database_entry& database = written.name
                                       ? objects.database_named(written.name->text, written.name->where)
                                       : objects.current_database();
  if (written.option == "SERVICE_OBJECTIVE")
    return prepare_scaling(scale_named(written), database.name, given);
  objects.require("ALTER", schema::guarded{&database}, written.setting.where);
  // The others hold already.
  if (written.switches.empty()) return nothing_to_do();
  const auto given_for = [&](const std::string& name) {
    return written.switches.contains(name) ? std::optional(written.switches.at(name)) : std::nullopt;
  };
  const rule_edit::set_switches switches{given_for("SYNAPSE_STRICT"), given_for("RESULT_SET_CACHING"),
                                         given_for("QUERY_STORE")};
  preparation prepared = prepare_definition({{change::alter_rules{database.id, switches}}});
  prepared.run = [switches, id = database.id, run = std::move(prepared.run)](statement_scope& scope) {
    if (switches.caches_results == false) scope.session.settings.results->empty(id);
    return run(scope);
  };
  return prepared;
}

preparation prepare(const tsql::verify_statement& written, const preparing& given) {
  if (written.table_id == 0) return {check_catalog};
  const sql::binder::found_table found = sql::binder::locate(given.context.objects.view(), written.table_id);
  if (!found.table) return nothing_to_do();
  return {[table = found.table, name = found.database->name + "." + found.name()](statement_scope& scope) {
    return check_table(table, name, scope.session.settings.shape);
  }};
}

preparation prepare(const tsql::kill_statement& written, const preparing& given) {
  if (!given.is_check()) given.facts->read_history({.sessions = true});
  return when_run([&written](statement_scope& scope, const sql::binder::binding& context) {
    return end_target(
        ascii_upper(sql::binder::value_of(written.target, sql::binder::any_text, context).bytes), scope,
        context.objects);
  });
}

}  // namespace sixty
