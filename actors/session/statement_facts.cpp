#include "actors/session/statement_facts.hpp"

#include "actors/lib/sql/binder/modules.hpp"
#include "actors/lib/system_views/system_view.hpp"
#include "actors/lib/values/calendar.hpp"

namespace sixty {

const activity& statement_facts::read_history(activity_parts parts) {
  static const activity none_yet;
  wanted_history = parts.with(wanted_history.value_or(activity_parts()));
  return history ? *history : none_yet;
}

bool statement_facts::lacks_history() const {
  return wanted_history && (!history || history->parts.with(*wanted_history) != history->parts);
}

void with_binding(const session_state& session, script_runner& job, statement_facts& facts,
                  const std::function<void(const sql::binder::binding&)>& work) {
  const session_settings& settings = session.settings;
  const snapshot_ptr view = facts.view;
  const warehouse_scale scale = session.scale(*view);
  sql::script::frame& top = job.calls.top();
  // An upsert's statements are sixty's own, and so are the console's questions.
  const sql::binder::strictness strict{
      job.load || !settings.is_recorded() ? std::nullopt : std::optional(settings.is_strict_by_default)};
  const sql::binder::object_names objects =
      sql::binder::object_names(*view, session.options.database, session.who(), strict)
          .inside(top.link)
          .in_call(job.calls.depth() - 1);
  if (top.variables.empty()) top.variables = sql::binder::declare_variables(*top.code, objects);
  const auto metrics = [&facts]() -> const metrics_report& {
    static const metrics_report none_yet;
    facts.wants_metrics = true;
    return facts.metrics ? *facts.metrics : none_yet;
  };
  const auto history = [&facts](activity_parts parts) -> const activity& {
    return facts.read_history(parts);
  };
  const system_views::live_views views({settings.shape, settings.limits, history, metrics, scale,
                                        [host = settings.host] { return host->restore_points(); }},
                                       [&facts] { facts.reads_system_views = true; });
  const auto with_files = [&facts](const database_entry& database, const table_ptr& table) {
    const object_id id = table->definition.id;
    if (facts.listed_tables.contains(id)) return facts.listed_tables.at(id);
    facts.unlisted_tables[id] = {table, database.rules};
    return table;
  };
  const auto cursor_status = [&](bool is_local, const std::string& name) {
    const sql::script::cursor* found = find_named(is_local ? top.cursors : session.cursors, name);
    if (found == nullptr) return -3;
    return found->rows ? static_cast<int>(found->rows->count > 0) : -1;
  };
  sql::binder::statement_binding statement({.now = values::ticks_now(),
                                            .number = session.number,
                                            .id = settings.id,
                                            .options = session.options,
                                            .variables = &top.variables,
                                            .context = &session.context,
                                            .row_count = session.row_count,
                                            .last_error = session.last_error,
                                            .caught = job.calls.caught(),
                                            .transaction_depth = session.work.depth(),
                                            .transaction_state = session.work.state(),
                                            .call_depth = job.calls.depth() - 1,
                                            .procedure = top.procedure_id,
                                            .system_views = &views,
                                            .original_login = settings.login,
                                            .service_level = scale.level.name(),
                                            .application = settings.application,
                                            .workstation = settings.workstation,
                                            .peer = settings.peer,
                                            .random = session.random,
                                            .random_after = facts.random_after,
                                            .cancel = job.cancel.get_token(),
                                            .with_files = with_files,
                                            .fetch_status = session.fetch_status,
                                            .cursor_rows = session.cursor_rows,
                                            .cursor_status = cursor_status});
  work({statement, objects});
  facts.reads_through_module |= objects.has_read_through_module();
  facts.has_hidden_rows |= objects.has_hidden_rows();
}

}  // namespace sixty
