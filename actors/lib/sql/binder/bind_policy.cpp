// CREATE and ALTER SECURITY POLICY.
#include <algorithm>

#include "actors/lib/schema/view_coverage.hpp"
#include "actors/lib/sql/binder/bind_definitions.hpp"
#include "actors/lib/sql/binder/define_table.hpp"
#include "actors/lib/sql/binder/modules.hpp"
#include "actors/lib/sql/binder/row_security.hpp"
#include "actors/lib/sql/binder/schema_binding.hpp"
#include "actors/lib/sql/parser/mentions.hpp"
#include "actors/lib/sql/parser/parser.hpp"

namespace sixty::sql::binder {
namespace {

using tsql::fail_at;

/// The table with the columns that the call is given, and then the functions that it names. Throws unless the
/// call binds.
std::vector<used_object> uses_of(const tsql::expression& call, const found_table& table,
                                 const binding& context) {
  statement_binding trial(context.statement.session);
  trial.wants_only_columns = true;
  const object_names objects = context.objects.in_database(table.database->name).unfiltered();
  const bound_select scanned = bind_scan(table.table, trial);
  std::vector<used_object> uses{{table}};
  rows_that_pass(
      call, scanned.root,
      {.name = {table.table->definition.name}, .columns = scanned.outputs, .used = &uses[0].columns},
      {.statement = trial, .objects = objects, .variables = nullptr});
  for (const auto& name : tsql::mentions_in(tsql::statement(tsql::print_statement{call})).objects)
    uses.push_back({objects.find(name)});
  return uses;
}

std::string checked_call(const tsql::policy_statement::predicate& written, const found_table& table,
                         bool is_schema_bound, const binding& context) {
  const tsql::position where = written.call.where;
  const found_table function = function_named({written.call.name, where}, "IF", context);
  if (function.database != table.database)
    fail_at(where, errc::bound_name_lacks_schema, "A predicate has to be in its table's database.");
  if (is_schema_bound && function.database->rules->rule_of(function.id()) == nullptr) {
    fail_at(where, errc::bound_to_unbound,
            "'{}' was not made WITH SCHEMABINDING. Alter it, or give the policy WITH (SCHEMABINDING = OFF).",
            function.name());
  }
  const std::string call = fmt::format("{}.{}{}", bracketed(function.schema->name),
                                       bracketed(function.view->name), written.arguments);
  for (const auto& used : uses_of(written.call, table, context)) held_use(used, context.objects, where);
  return call;
}

void apply(const tsql::policy_statement::predicate& written, security_policy& policy,
           const database_entry& database, const binding& context) {
  const tsql::position where = written.table.where;
  const found_table table = context.objects.table(written.table, "");
  if (table.database->id != database.id)
    fail_at(where, errc::bound_name_lacks_schema,
            "A policy filters only the permanent tables of its own database.");
  auto& all = policy.predicates;
  const auto old = std::ranges::find(all, table.id(), &filter_predicate::table);
  if ((old == all.end()) != (written.what == tsql::verb::create)) {
    fail_at(where, old == all.end() ? errc::no_predicate : errc::second_predicate,
            "The policy has {} filter predicate on '{}'{}.", old == all.end() ? "no" : "a", table.name(),
            old == all.end() ? "" : " already");
  }
  if (written.what == tsql::verb::drop) return void(all.erase(old));
  if (!schema::views_over({table.id()}, context.objects.view()).empty())
    context.objects.beyond_synapse(where, "a security policy on a table of a materialized view");
  filter_predicate& made =
      old != all.end() ? *old
                       : all.emplace_back(filter_predicate{all.empty() ? 1 : all.back().id + 1, table.id()});
  made.call = checked_call(written, table, policy.is_schema_bound, context);
}

/// Its tables are held even without SCHEMABINDING, or one that was dropped and made again would lose its
/// filter unseen.
std::vector<bound_use> bound_uses(const security_policy& policy, const binding& context) {
  std::vector<bound_use> all;
  for (const auto& each : policy.predicates) {
    std::vector<used_object> uses{{locate(context.objects.view(), each.table)}};
    // Without SCHEMABINDING its function may have gone, and it can still be turned off.
    attempt([&] { uses = uses_of(tsql::parse_default(each.call), uses[0].object, context); });
    if (!policy.is_schema_bound) uses.resize(1);
    for (const auto& [object, columns] : uses) all.push_back({object.id(), {columns.begin(), columns.end()}});
  }
  return all;
}

}  // namespace

change_list bind_changes(const tsql::policy_statement& written, const binding& context) {
  const object_names& objects = context.objects;
  const tsql::position where = written.name.where;
  const found_table place = written.is_new ? place_for(written.name, "ALTER ANY SECURITY POLICY", objects)
                                           : objects.find(written.name);
  const database_entry& database = *place.database;
  objects.require("ALTER ANY SECURITY POLICY", schema::guarded{&database}, where);
  if (database.id == temporary_database_id) tsql::fail_unsupported(where, "temporary security policies");
  if (!written.is_new && (!place.exists() || place.type() != "SP"))
    fail_at(where, errc::unknown_object, "There is no security policy named '{}'.",
            written.name.parts.back());
  rule_edit::replace_rule edit{written.is_new ? objects.view().ids->next() : place.id()};
  if (!written.is_new) edit.old = *database.rules->rule_of(edit.id);
  security_policy policy = written.is_new
                               ? security_policy{.is_schema_bound = written.is_schema_bound.value_or(true)}
                               : edit.old->policy.value();
  policy.is_enabled = written.is_enabled.value_or(policy.is_enabled);
  for (const auto& each : written.predicates) apply(each, policy, database, context);
  edit.made = {edit.id, bound_uses(policy, context), policy};
  const change::any named =
      written.is_new
          ? change::any(change::create_view{place.schema->id, written.name.parts.back(), "", "SP", edit.id})
          : change::alter_view{edit.id, ""};
  return {named, change::alter_rules{database.id, std::move(edit)}};
}

}  // namespace sixty::sql::binder
