// SELECT, INSERT, UPDATE, DELETE, MERGE, CREATE TABLE AS, EXPLAIN, and the queries that set variables.
#include <algorithm>

#include "actors/lib/sql/binder/assignments.hpp"
#include "actors/lib/sql/binder/bind_query.hpp"
#include "actors/lib/sql/binder/expression_binder.hpp"
#include "actors/lib/sql/explain/explain.hpp"
#include "actors/lib/sql/explain/plan_query.hpp"
#include "actors/lib/sql/explain/showplan.hpp"
#include "actors/lib/sql/materialized/match_view.hpp"
#include "actors/lib/sql/materialized/suggest_views.hpp"
#include "actors/session/commands.hpp"
#include "actors/session/result_description.hpp"
#include "actors/session/row_inserts.hpp"

namespace sixty {
namespace {

using destination = tsql::query_statement::destination;
using scalar_row = std::vector<scalar>;

system_views::small_result plan_result(const sql::placer::query_plan& plan, const std::string& statement,
                                       const cluster_shape& shape, bool as_tree,
                                       const std::optional<std::vector<std::string>>& suggested) {
  system_views::small_result shown{{"explain"}, {sql_type::sized(type_id::nvarchar, sql_type::max_length)}};
  for (const auto& line :
       as_tree ? plan.tree : std::vector{sql::explain::plan_xml(plan, statement, shape, suggested)}) {
    shown.rows.push_back({value::of_bytes(line)});
  }
  for (const auto& each :
       as_tree ? suggested.value_or(std::vector<std::string>()) : std::vector<std::string>())
    shown.rows.push_back({value::of_bytes("It could use: " + each)});
  return shown;
}

/// The one row of a SELECT that reads nothing, which needs no engine.
std::optional<scalar_row> constant_row(const sql::binder::bound_query& query) {
  if (query.write || query.select.arrangement.limit == 0) return std::nullopt;
  return sql::binder::as_constant_row(query.select);
}

scalar_row evaluated(scalar_row cells) {
  for (auto& cell : cells) cell = {.type = cell.type, .constant = sql::evaluate(cell), .notes = cell.notes};
  return cells;
}

/// Has it first say which of its hints have no effect.
preparation heeding(const tsql::query_options& options, preparation prepared) {
  prepared.run = [&options, run = std::move(prepared.run)](statement_scope& scope) {
    for (const auto& hint : options.unheeded) {
      scope.link.client.tell(notice{fmt::format("The hint {} has no effect in sixty.", hint)});
    }
    return run(scope);
  };
  return prepared;
}

preparation describing(result_facts facts, preparation prepared) {
  prepared.run = [facts = std::move(facts), run = std::move(prepared.run)](statement_scope& scope) mutable {
    scope.link.client.describe(std::move(facts));
    return run(scope);
  };
  return prepared;
}

/// Gives each row to `take` as constants, or only the last, and then calls `then` with their number.
preparation prepare_fetch(const tsql::query_statement& written, const preparing& given, bool takes_all,
                          const std::function<void(statement_scope&, const scalar_row&)>& take,
                          const std::function<action(statement_scope&, std::uint64_t)>& then) {
  sql::binder::session_facts& session = given.context.statement.session;
  session.options.text_limit = -1;  // It is for what the client gets.
  const query_handle query = pending(sql::binder::bind_statement(written, given.context.objects, session),
                                     given.context.objects.view());
  const auto locks = locks_to_run(query->bound);
  if (auto cells = constant_row(query->bound)) {
    const auto run = [=, cells = std::move(*cells)](statement_scope& scope) {
      take(scope, evaluated(cells));
      return then(scope, 1);
    };
    return {run, locks};
  }
  const auto row = std::make_shared<scalar_row>();
  for (const auto& output : query->bound.select.outputs) {
    row->push_back({.type = query->bound.types[output.id], .notes = output.notes});
  }
  const auto conclude = [=](statement_scope& scope, const statement_outcome& outcome) {
    if (!takes_all && outcome.rows > 0) take(scope, *row);
    return then(scope, outcome.rows.value());
  };
  const auto run = [=](statement_scope& scope) {
    const auto take_batch = [=, &scope](const batch& rows) {
      for (std::size_t r = takes_all || rows.rows == 0 ? 0 : rows.rows - 1; r < rows.rows; ++r) {
        for (std::size_t i = 0; i < row->size(); ++i) rows.columns[i].read(r, (*row)[i].constant = {});
        scope.is_past_retry |= takes_all;
        if (takes_all) take(scope, *row);
      }
    };
    return next::run_query{query, take_batch, conclude};
  };
  return {run, locks, query};
}

preparation prepare_assignments(const tsql::query_statement& written, const preparing& given) {
  const auto split = std::make_shared<const sql::binder::split_assignments>(written.body);
  const auto assign = [split](statement_scope& scope, const scalar_row& row) {
    scope.with_binding([&](const sql::binder::binding& context) {
      sql::script::frame& top = scope.job.calls.top();
      for (std::size_t i = 0; i < row.size(); ++i)
        top.variables[name_key(sql::binder::split_assignments::cell_name(i))] = row[i];
      for (const auto& step : split->steps) {
        top.set(step.assigned, sql::binder::bind_alone(step.value, context),
                scope.session.options.spelling());
      }
    });
  };
  const auto end = [&written](statement_scope& /*scope*/, std::uint64_t rows) {
    return next::done{rows, written.is_declaration};
  };
  return prepare_fetch({split->rows, written.options}, given, split->accumulates, assign, end);
}

/// Of a query that has been bound. A plan's estimates come from all of a table's rows.
void require_plans(const tsql::query_statement& written, const sql::binder::object_names& objects) {
  objects.require("SHOWPLAN", schema::guarded{&objects.current_database()}, written.body.where);
  if (objects.has_hidden_rows()) {
    tsql::fail_at(written.body.where, errc::database_permission_denied,
                  "The plan is not shown, since its estimates would tell of rows that a security policy "
                  "hides from you.");
  }
}

preparation prepare_explain(const tsql::query_statement& written, sql::binder::bound_query query,
                            const preparing& given) {
  const sql::binder::object_names& objects = given.context.objects;
  const cluster_shape shape = given.session.settings.shape;
  require_plans(written, objects);
  sql::materialized::use_views(query, objects.view());
  std::optional<std::vector<std::string>> suggested;
  if (written.wants_recommendations) {
    std::ranges::transform(sql::materialized::suggest_views(query, objects),
                           std::back_inserter(suggested.emplace()),
                           &sql::materialized::suggested_view::script);
  }
  const system_views::small_result shown =
      plan_result(sql::explain::plan_query(std::move(query), shape, sql::placer::plan_reader::person),
                  *written.explained, shape, given.job->plans_as_trees, suggested);
  return {[shown](statement_scope& scope) { return scope.answer({shown}); }};
}

continuation answer_constants(scalar_row cells, const sql::bound_select& select) {
  system_views::small_result result{.rows = {{}}};
  for (const auto& output : select.outputs) result.names.push_back(output.name);
  return [result, cells = std::move(cells)](statement_scope& scope) mutable {
    for (auto& cell : evaluated(std::move(cells))) {
      result.types.push_back(cell.type);
      result.rows[0].push_back(std::move(cell.constant));
    }
    return scope.answer({result});
  };
}

preparation prepare_run(sql::binder::bound_query bound, const preparing& given) {
  const auto locks = locks_to_run(bound);
  if (auto cells = constant_row(bound)) return {answer_constants(std::move(*cells), bound.select), locks};
  const bool ends_upsert = given.job->load && bound.write;
  if (ends_upsert) std::ranges::copy(given.job->load->last_changes, std::back_inserter(bound.write->changes));
  const query_handle query = pending(std::move(bound), given.context.objects.view());
  const auto run = [=](statement_scope& scope) {
    if (ends_upsert) scope.when_ended = [&job = scope.job] { job.load.reset(); };
    return next::run_query{query};
  };
  return {run, locks, query};
}

}  // namespace

preparation prepare(const tsql::query_statement& written, const preparing& given) {
  const sql::binder::binding& context = given.context;
  const bool gives_rows = written.to == destination::client || written.to == destination::variables;
  const bool is_run =
      !written.explained && (gives_rows || !context.statement.session.options.gives_only_columns);
  if (is_run && written.to == destination::variables)
    return heeding(written.options, prepare_assignments(written, given));
  if (is_run && written.to == destination::client && !given.is_check() &&
      !given.job->calls.results_table().empty()) {
    return heeding(written.options,
                   prepare_run(sql::binder::bind_statement(
                                   {written.body, written.options, destination::table,
                                    tsql::variable_table(given.job->calls.results_table(), given.where)},
                                   context.objects, context.statement.session),
                               given));
  }
  if (is_run && written.to == destination::table && !tsql::names_variable(written.table)) {
    // Its table is plain to see, which spares binding a long list of values twice.
    lock_set locks = locks_to_write({context.objects.table(written.table, "INSERT").table});
    if (!given.holds(locks)) return {.locks = std::move(locks)};
    if (auto run = prepare_row_insert(written, given))
      return heeding(written.options, {std::move(run), locks});
  }
  sql::binder::bound_query query =
      sql::binder::bind_statement(written, context.objects, context.statement.session);
  if (given.is_check() && query.exported) return {.changes = {change::create_table{*query.exported}}};
  if (given.is_check())
    return {.changes = query.write && !query.stage ? query.write->changes : change_list()};
  if (written.explained) return heeding(written.options, prepare_explain(written, std::move(query), given));
  if (!is_run) return heeding(written.options, nothing_to_do());
  if (query.exported) return heeding(written.options, prepare_export(std::move(query), given));
  if (query.stage) return heeding(written.options, prepare_staged(std::move(query), given));
  if (query.write) return heeding(written.options, prepare_run(std::move(query), given));
  const auto prepare_rows = [&] {
    return prepare_cached(std::move(query), given, [&](sql::binder::bound_query bound) {
      return prepare_run(std::move(bound), given);
    });
  };
  if (!given.session.settings.reports_statements) return heeding(written.options, prepare_rows());
  const sql::binder::session_options& options = given.session.options;
  result_facts facts{describe_columns(query.select, context.objects, options.shows_origins),
                     options.gives_only_columns, options.shows_origins};
  return heeding(written.options, describing(std::move(facts), prepare_rows()));
}

preparation prepare_showplan(const tsql::query_statement& written, const preparing& given) {
  const sql::binder::binding& context = given.context;

  const tsql::query_statement planned =
      written.to == destination::variables
          ? tsql::query_statement{sql::binder::split_assignments(written.body).rows, written.options}
          : written;
  sql::binder::bound_query query =
      sql::binder::bind_statement(planned, context.objects, context.statement.session);
  require_plans(written, context.objects);
  sql::materialized::use_views(query, context.objects.view());
  if (const cluster_shape& shape = given.session.settings.shape; given.job->is_estimate()) {
    return answering(
        {plan_result(sql::explain::plan_query(std::move(query), shape, sql::placer::plan_reader::person), "",
                     shape, true, std::nullopt)});
  }
  const std::string plan = sql::explain::showplan_xml(std::move(query), given.job->instruction().text,
                                                      given.session.settings.shape);
  // Tools know a plan by the name of its column.
  return answering({{{"Microsoft SQL Server 2005 XML Showplan"},
                     {sql_type::sized(type_id::nvarchar, sql_type::max_length)},
                     {{value::of_bytes(plan)}}}});
}

preparation prepare_value(tsql::expression written, const preparing& given,
                          std::function<action(statement_scope&, const scalar&)> then) {
  tsql::query_statement query{.body = {.where = written.where}};
  query.body.block.items.push_back({std::move(written)});
  given.context.statement.session.options.gives_only_columns = false;
  const auto fetched = std::make_shared<scalar>();
  return prepare_fetch(
      query, given, false,
      [fetched](statement_scope& /*scope*/, const scalar_row& row) { *fetched = row[0]; },
      [fetched, then = std::move(then)](statement_scope& scope, std::uint64_t /*rows*/) {
        return then(scope, *fetched);
      });
}

}  // namespace sixty
