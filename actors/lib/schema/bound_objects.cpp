#include "actors/lib/schema/bound_objects.hpp"

#include <algorithm>

namespace sixty::schema {
namespace {

/// Empty if it does not exist.
std::string name_of(object_id id, const database_entry& database) {
  for (const auto& [key, schema] : database.schemas) {
    if (const table_ptr* table = schema.tables.with_id(id))
      return schema.name + "." + (*table)->definition.name;
    if (const view_entry* view = schema.views.with_id(id)) return schema.name + "." + view->name;
  }
  return "";
}

const column_definition* column_named(const table_definition& table, const std::string& name) {
  const auto found =
      std::ranges::find_if(table.columns, [&](const auto& each) { return same_name(each.name, name); });
  return found != table.columns.end() ? &*found : nullptr;
}

bool is_there(const bound_use& use, const database_entry& database) {
  for (const auto& [key, schema] : database.schemas) {
    if (const table_ptr* table = schema.tables.with_id(use.id)) {
      return std::ranges::all_of(
          use.columns, [&](const auto& name) { return column_named((*table)->definition, name) != nullptr; });
    }
  }
  return !name_of(use.id, database).empty();
}

}  // namespace

void check_unbound(object_id id, const database_entry& database, std::string_view verb, errc number) {
  for (const auto& [user, rule] : database.rules->objects) {
    if (user == id || std::ranges::count(rule.uses, id, &bound_use::id) == 0) continue;
    fail(number, "Cannot {} '{}', because '{}' is bound to it. Drop or alter that first.", verb,
         name_of(id, database), name_of(user, database));
  }
}

void check_bound_columns(const table_definition& before, const table_definition& after,
                         const database_entry& database) {
  for (const auto& [user, rule] : database.rules->objects) {
    const auto use = std::ranges::find(rule.uses, before.id, &bound_use::id);
    if (use == rule.uses.end()) continue;
    for (const std::string& name : use->columns) {
      const column_definition* was = column_named(before, name);
      const column_definition* is = column_named(after, name);
      if (is != nullptr && is->id == was->id && is->type == was->type && is->nullable == was->nullable)
        continue;
      fail(errc::column_in_use,
           "Cannot drop or change the column '{}', because '{}' is bound to it. Drop or alter that first.",
           name, name_of(user, database));
    }
  }
}

void check_rule(const object_rule& rule, const database_entry& database) {
  if (name_of(rule.id, database).empty() ||
      !std::ranges::all_of(rule.uses, [&](const bound_use& use) { return is_there(use, database); })) {
    fail(errc::table_changed,
         "Something that the statement names was dropped or changed while it ran. Run it again.");
  }
  if (!rule.policy || !rule.policy->is_enabled) return;
  for (const auto& [id, other] : database.rules->objects) {
    if (id == rule.id || !other.policy || !other.policy->is_enabled) continue;
    for (const auto& each : rule.policy->predicates) {
      if (std::ranges::count(other.policy->predicates, each.table, &filter_predicate::table) == 0) continue;
      fail(errc::second_predicate,
           "The table '{}' is filtered already, by the policy '{}'. A table has one filter that is enabled.",
           name_of(each.table, database), name_of(id, database));
    }
  }
}

std::pair<const filter_predicate*, const security_policy*> filter_of(object_id table,
                                                                     const database_entry& database) {
  for (const auto& [id, rule] : database.rules->objects) {
    if (!rule.policy || !rule.policy->is_enabled) continue;
    const auto found = std::ranges::find(rule.policy->predicates, table, &filter_predicate::table);
    if (found != rule.policy->predicates.end()) return {&*found, &*rule.policy};
  }
  return {};
}

}  // namespace sixty::schema
