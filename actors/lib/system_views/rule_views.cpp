// The catalog views of security policies, materialized views and dependencies.
#include <algorithm>

#include "actors/lib/sql/binder/catalog_terms.hpp"
#include "actors/lib/sql/parser/mentions.hpp"
#include "actors/lib/sql/parser/parser.hpp"
#include "actors/lib/system_views/object_rows.hpp"
#include "actors/lib/system_views/system_view.hpp"

namespace sixty::system_views {
namespace {

using source = const view_source&;

template <class Part>
auto for_rules(std::optional<Part> object_rule::* part,
               std::type_identity_t<void (*)(source, const schema_object&, const Part&)> fill) {
  return [=](source s) {
    for (const auto& each : s.objects()) {
      const object_rule* rule = s.database.rules->rule_of(each.id);
      if (rule != nullptr && rule->*part) fill(s, each, *(rule->*part));
    }
  };
}

void add_predicates(source s, const schema_object& object, const security_policy& policy) {
  const bool shows_text = sql::binder::shows_definition(object, s.database, s.context.objects) ||
                          s.held().has("ALTER ANY SECURITY POLICY", {&s.database});
  for (const auto& each : policy.predicates)
    s.add({object.id, each.id, each.table, only_if(shows_text, "(" + each.call + ")")});
}

void add_distribution_columns(source s, const schema_object& object, const materialization& view) {
  for (const auto& column : sql::binder::object_columns(object, s.database, s.context)) {
    const auto found = std::ranges::find(view.hash_columns, column.id);
    s.add(
        {object.id, column.id, found == view.hash_columns.end() ? 0 : found - view.hash_columns.begin() + 1});
  }
}

std::vector<tsql::dotted_name> names_in(const tsql::module_definition& module) {
  std::vector<tsql::dotted_name> names = tsql::mentions_in(module).objects;
  for (const auto& each : module.code.instructions) {
    const auto* call = std::get_if<tsql::execute_statement>(&each.what);
    if (call != nullptr && call->procedure && !call->procedure->parts.back().starts_with("sp_"))
      names.push_back(*call->procedure);
  }
  std::erase_if(names, [](const tsql::dotted_name& each) {
    return each.parts.back().starts_with('#') || sql::binder::system_view_name(each);
  });
  return names;
}

/// One row for the object and, if it is bound to, one for each of those columns.
void add_dependency(source s, const schema_object& module, const tsql::dotted_name& name) {
  sql::binder::found_table found;
  attempt([&] {
    found = s.context.objects.in_database(s.database.name)
                .inside(sql::binder::module_link{s.database.id, owner_id, module.schema->name})
                .find(name);
  });
  const bool is_known =
      found.exists() && found.database->id == s.database.id && s.held().sees(found.securable(), found.type());
  const object_rule* rule = s.database.rules->rule_of(module.id);
  const auto part = [&](std::size_t from_end) {
    return from_end < name.parts.size() ? unless_empty(name.parts[name.parts.size() - 1 - from_end])
                                        : std::nullopt;
  };
  const auto add = [&](std::int32_t column) {
    s.add({module.id, rule != nullptr, part(3), part(2), part(1), part(0),
           is_known ? cell(found.id()) : std::nullopt, column});
  };
  add(0);
  if (rule == nullptr || !is_known || !found.table) return;
  for (const auto& use : rule->uses) {
    for (const auto& column : use.id == found.id() ? use.columns : std::vector<std::string>())
      add(sql::binder::column_named(found.table->definition, {column}, errc::unknown_column).id);
  }
}

void add_dependencies(source s) {
  for (const auto& each : s.objects()) {
    std::shared_ptr<const tsql::module_definition> module;
    if (const auto text = sql::binder::definition_of(each, s.database, s.context.objects);
        !text || attempt([&] { module = tsql::parse_module(*text); }))
      continue;
    std::set<std::vector<std::string>> seen;
    for (const auto& name : names_in(*module)) {
      std::vector<std::string> keys;
      std::ranges::transform(name.parts, std::back_inserter(keys), name_key);
      if (seen.insert(std::move(keys)).second) add_dependency(s, each, name);
    }
  }
}

}  // namespace

view_list rule_views() {
  return {
      {"sys.security_policies",
       object_columns + ", is_enabled bit, is_not_for_replication bit=0, uses_database_collation bit=1, "
                        "is_schema_bound|is_schemabinding_enabled bit",
       for_rules(&object_rule::policy,
                 [](source s, const schema_object& object, const security_policy& policy) {
                   s.add(object_row(s, object) +
                         cells{policy.is_enabled, policy.is_schema_bound, policy.is_schema_bound});
                 })},
      {"sys.security_predicates",
       "object_id|security_predicate_id|target_object_id int, predicate_definition nvarchar(max), "
       "predicate_type int=0, predicate_type_desc nvarchar(60)=FILTER, operation int?, "
       "operation_desc nvarchar(60)?",
       for_rules(&object_rule::policy, add_predicates)},
      {"sys.pdw_materialized_view_distribution_properties", "sys.pdw_table_distribution_properties",
       for_rules(&object_rule::materialized,
                 [](source s, const schema_object& object, const materialization& view) {
                   s.add(view.hash_columns.empty() ? cells{object.id, 4, "ROUND_ROBIN"}
                                                   : cells{object.id, 2, "HASH"});
                 })},
      {"sys.pdw_materialized_view_column_distribution_properties", "sys.pdw_column_distribution_properties",
       for_rules(&object_rule::materialized, add_distribution_columns)},
      {"sys.pdw_materialized_view_mappings", "physical_name nvarchar(36), object_id int",
       for_rules(&object_rule::materialized,
                 [](source s, const schema_object& object, const materialization& view) {
                   s.add({fmt::format("Table_{}", view.storage), object.id});
                 })},
      {"sys.sql_expression_dependencies",
       "referencing_id int, referencing_minor_id int=0, referencing_class tinyint=1, "
       "referencing_class_desc nvarchar(60)=OBJECT_OR_COLUMN, is_schema_bound_reference bit, "
       "referenced_class tinyint=1, referenced_class_desc nvarchar(60)=OBJECT_OR_COLUMN, "
       "referenced_server_name|referenced_database_name|referenced_schema_name|referenced_entity_name "
       "sysname, "
       "referenced_id|referenced_minor_id int, is_caller_dependent|is_ambiguous bit=0",
       add_dependencies},
  };
}

}  // namespace sixty::system_views
