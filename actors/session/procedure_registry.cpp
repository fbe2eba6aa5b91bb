#include "actors/session/procedure_registry.hpp"

#include <algorithm>

#include "actors/lib/sql/script/catalog_procedures.hpp"

namespace sixty {

const built_in_procedure* find_procedure(std::string_view name) {
  constexpr unsigned changes = built_in_procedure::changes_warehouse;
  constexpr unsigned more = built_in_procedure::takes_more;
  constexpr unsigned dynamic = more | built_in_procedure::runs_statements;
  static const std::vector<built_in_procedure> all{
      {"sp_addrolemember", {"@rolename", "@membername"}, procedures::change_role_member, changes},
      {"sp_describe_first_result_set",
       {"@tsql", "@params", "@browse_information_mode"},
       procedures::describe_first_result_set},
      {"sp_describe_undeclared_parameters", {"@tsql", "@params"}, procedures::describe_undeclared_parameters},
      {"sp_droprolemember", {"@rolename", "@membername"}, procedures::change_role_member, changes},
      {"sp_execute", {"@handle"}, procedures::execute, dynamic, "", 1},
      {"sp_executesql", {"@stmt", "@params"}, procedures::executesql, dynamic, "", 1},
      {"sp_helptext", {"@objname", "@columnname"}, procedures::helptext},
      {"sp_prepare", {"@handle", "@params", "@stmt"}, procedures::prepare, dynamic, "", 3},
      {"sp_prepexec", {"@handle", "@params", "@stmt"}, procedures::prepare, dynamic, "", 3},
      {"sp_refreshview", {"@viewname"}, procedures::refreshview},
      {"sp_rename", {"@objname", "@newname", "@objtype"}, procedures::rename, changes},
      {"sp_set_session_context", {"@key", "@value", "@read_only"}, procedures::set_session_context},
      {"sp_sixty_advise", {}, procedures::advise},
      {"sp_sixty_backup",
       {"@folder", "@keep_days", "@secret"},
       procedures::backup,
       changes,
       "CONTROL SERVER"},
      {"sp_sixty_check", {}, procedures::check, 0, "CONTROL SERVER"},
      {"sp_sixty_check_script", {}, procedures::check_script, more},
      {"sp_sixty_empty_caches", {}, procedures::empty_caches, changes, "ALTER SERVER STATE"},
      {"sp_sixty_pause", {}, procedures::pause_or_resume, changes, "ALTER SERVER STATE"},
      {"sp_sixty_resume", {}, procedures::pause_or_resume, changes, "ALTER SERVER STATE"},
      {"sp_sixty_scale", {"@nodes"}, procedures::scale, changes, "ALTER SERVER STATE", 1},
      {"sp_spaceused", {"@objname", "@updateusage"}, procedures::spaceused},
      {"sp_unprepare", {"@handle"}, procedures::unprepare, dynamic, "", 1},
  };
  static const built_in_procedure in_tsql{"", {}, procedures::describe_catalog, more};
  const auto found = std::ranges::find(all, name, &built_in_procedure::name);
  if (found != all.end()) return &*found;
  return sql::script::catalog_procedure(name) != nullptr ? &in_tsql : nullptr;
}

preparation prepare_built_in(const built_in_procedure& procedure, const std::string& name,
                             sql::script::argument_list arguments, const std::string& status_variable,
                             const preparing& given) {
  const bool changes = (procedure.traits & built_in_procedure::changes_warehouse) != 0;
  const bool takes_more = (procedure.traits & built_in_procedure::takes_more) != 0;
  const bool runs_statements = (procedure.traits & built_in_procedure::runs_statements) != 0;
  const sql::binder::session_options& options = given.context.statement.session.options;
  if ((changes && options.gives_only_columns) || (!runs_statements && options.gives_only_plans))
    return nothing_to_do();
  if (!procedure.permission.empty())
    given.context.objects.require(procedure.permission, schema::guarded(), given.where);
  for (auto& each : std::span(arguments).first(std::min(arguments.size(), procedure.by_place)))
    each.name.clear();
  procedure_use use{.given = given,
                    .name = name,
                    .status_variable = status_variable,
                    .first_output = arguments.empty() ? "" : arguments[0].output};
  use.values = sql::script::take_arguments(arguments, procedure.parameters);
  if (!takes_more && !arguments.empty()) {
    fail(errc::too_many_arguments, "{} has too many arguments, or one with an unknown name.", name);
  }
  use.rest = std::move(arguments);
  preparation prepared = procedure.prepare(use);
  if (status_variable.empty()) return prepared;
  prepared.run = [status_variable, run = std::move(prepared.run)](statement_scope& scope) {
    sql::script::call_stack& calls = scope.job.calls;
    // One that enters a frame gives its status as that ends, and one that fails gives none.
    scope.when_ended = [&calls, status_variable, depth = calls.depth()] {
      if (calls.depth() == depth) calls.top().set(status_variable, sql::make_integer(0));
    };
    return run(scope);
  };
  return prepared;
}

}  // namespace sixty
