#include "actors/lib/sql/binder/schema_binding.hpp"

#include <algorithm>

#include "actors/lib/sql/binder/assignments.hpp"
#include "actors/lib/sql/binder/bind_query.hpp"
#include "actors/lib/sql/binder/expression_binder.hpp"
#include "actors/lib/sql/binder/modules.hpp"
#include "actors/lib/sql/binder/subqueries.hpp"
#include "actors/lib/sql/parser/mentions.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::binder {
namespace {

using tsql::fail_at;

void bind_each_statement(const tsql::script& code, const binding& own) {
  const scope no_tables(nullptr);
  subqueries found;
  const expression_binder binder(own, no_tables, {.found = &found});
  for (const auto& each : code.instructions) {
    if (const auto* query = std::get_if<tsql::query_statement>(&each.what))
      bind_query(split_assignments(query->body).rows, own);
    if (const auto* jump = std::get_if<tsql::jump_statement>(&each.what); jump != nullptr && jump->unless)
      binder.bind_condition(*jump->unless);
    if (const auto* result = std::get_if<tsql::return_statement>(&each.what))
      binder.bind_value(result->value.value());
  }
}

void refuse_star(const tsql::query& query) {
  for (const auto& item : query.block.items) {
    if (item.value.kind == tsql::expression_kind::star)
      fail_at(item.value.where, errc::star_in_bound,
              "What is bound to its schema cannot select *. Name the columns.");
  }
  for (const auto& each : query.operands) refuse_star(each);
}

}  // namespace

std::map<object_id, used_object> objects_named_by(const tsql::module_definition& module,
                                                  const object_names& own, const session_facts& session) {
  statement_binding trial(session);
  trial.wants_only_columns = true;
  trial.surveyed = &own;
  const variable_map variables = declare_variables(module.code, own);
  const binding context{.statement = trial, .objects = own, .variables = &variables};
  const tsql::mentions named = tsql::mentions_in(module);
  if (module.type != "FN") bind_subquery(module.body, context);
  // One with no queries names no column, and may call itself.
  if (module.type == "FN" && module.has_queries) bind_each_statement(module.code, context);
  for (const auto& name : named.objects) {
    if (const found_table found = own.find(name); found.exists())
      trial.uses.try_emplace(found.id(), used_object{found});
  }
  return std::move(trial.uses);
}

bound_use held_use(const used_object& used, const object_names& objects, tsql::position where) {
  const object_names direct = objects.inside(module_link());
  if (direct.require_some("REFERENCES", used.object, where)) {
    for (const auto& column : used.columns) direct.require_column("REFERENCES", used.object, {column, where});
  }
  return {used.object.id(), {used.columns.begin(), used.columns.end()}};
}

std::vector<bound_use> bind_to_schema(const tsql::module_definition& module, const database_entry& database,
                                      const object_names& own, const session_facts& session) {
  refuse_star(module.body);
  for (const auto& name : tsql::mentions_in(module).objects) {
    const found_table found = own.find(name);
    if (found.database->id != database.id || (!found.exists() && system_view_name(name)) ||
        (!names_schema(name) && !module.distribution)) {
      fail_at(
          name.where, errc::bound_name_lacks_schema,
          "Cannot bind to '{}'. It has to be an object of this database, and to be named with its schema.",
          join(name.parts, "."));
    }
    const bool needs_bound = module.type != "FN" && found.view != nullptr;
    if (needs_bound && database.rules->rule_of(found.id()) == nullptr) {
      fail_at(name.where, errc::bound_to_unbound,
              "Cannot bind to '{}', which was not made WITH SCHEMABINDING.", found.name());
    }
  }
  std::vector<bound_use> uses;
  for (const auto& [id, used] : objects_named_by(module, own, session))
    uses.push_back(held_use(used, own, module.name.where));
  return uses;
}

}  // namespace sixty::sql::binder
