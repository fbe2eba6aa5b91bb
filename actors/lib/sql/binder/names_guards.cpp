// The part of object_names that checks permissions, and hides what an identity may not know of.
#include <algorithm>
#include "actors/lib/schema/constraints.hpp"
#include "actors/lib/sql/binder/names.hpp"

namespace sixty::sql::binder {

module_link link_of(const found_table& module) {
  return {module.database->id, schema::owner_of(module.securable()), module.schema->name};
}

const snapshot& object_names::visible() const {
  if (held().is_administrator()) return view_;
  if (!shared_->visible) shared_->visible = held().part_of_catalog();
  return *shared_->visible;
}

std::vector<const database_entry*> object_names::known_databases() const {
  std::vector<const database_entry*> known;
  for (const auto& [key, database] : view_.databases) {
    if (held().sees(database)) known.push_back(&database);
  }
  return known;
}

const database_entry& object_names::visible_part_of(const database_entry& database) const {
  return database.id == temporary_database_id ? database : visible().databases.at(name_key(database.name));
}

const database_entry& object_names::visible_part_of(const database_entry& database,
                                                    const std::set<object_id>& only) const {
  const database_entry part = schema::part_with(database, only);
  std::set<object_id> seen;
  for (const auto& each : objects_of(part)) {
    if (database.id == temporary_database_id || held().is_administrator() ||
        held().sees({&database, each.schema, each.id}, each.type)) {
      seen.insert(each.id);
    }
  }
  database_entry& shown = shared_->visible_parts.emplace_back(schema::part_with(part, seen));
  for (const auto& each : objects_of(part)) {
    if (each.table == nullptr || !seen.contains(each.id)) continue;
    shown.schemas.at(name_key(each.schema->name))
        .tables.replace(each.id, held().as_known({&database, each.schema, each.id},
                                                 *each.schema->tables.with_id(each.id)));
  }
  return shown;
}

object_names object_names::inside(module_link link) const {
  object_names inner = *this;
  inner.link_ = std::move(link);
  return inner;
}

object_names object_names::inside(const found_table& module) const {
  object_names inner = inside(link_of(module));
  inner.database_ = module.database->name;
  inner.path_.emplace_back(module, link_);
  return inner;
}

object_names object_names::in_call(std::size_t depth) const {
  object_names inner = *this;
  inner.call_depth_ = depth;
  return inner;
}

object_names object_names::unfiltered(bool is_trusted) const {
  object_names inner = inside(module_link());
  inner.path_.clear();
  inner.strict_ = {};
  inner.filters_rows_ = false;
  inner.is_trusted_ = is_trusted;
  return inner;
}

void object_names::require(std::string_view permission, const schema::guarded& on,
                           tsql::position where) const {
  if (held().has(permission, on)) return;
  const std::string place = on.holder != nullptr     ? fmt::format("on '{}'", on.holder->name)
                            : on.schema != nullptr   ? fmt::format("on the schema '{}'", on.schema->name)
                            : on.database != nullptr ? fmt::format("in database '{}'", on.database->name)
                                                     : "on the server";
  tsql::fail_at(where, errc::database_permission_denied,
                "{} permission denied {}. Ask its owner for a GRANT.", permission, place);
}

bool object_names::has_by(const module_link& link, std::string_view permission,
                          const found_table& object) const {
  if (held().has_on_every_column(permission, object.securable())) return true;
  // Only the use of an object passes along a chain, and not changes to its definition.
  const bool is_use = permission == "SELECT" || permission == "INSERT" || permission == "UPDATE" ||
                      permission == "DELETE" || permission == "EXECUTE";
  const bool is_chained =
      link.database == object.database->id && link.owner == schema::owner_of(object.securable());
  if (!is_use || (!is_chained && !is_trusted_)) return false;
  if (!path_.empty()) ++shared_->reads_through_modules;
  return true;
}

void object_names::require_by(const module_link& link, std::string_view permission, const found_table& object,
                              tsql::position where, const tsql::identifier* column) const {
  if (has_by(link, permission, object)) return;
  const bool is_by_column = column != nullptr && held().has_on_some_column(permission, object.securable());
  if (is_by_column && held().has_on_column(permission, object.securable(), object.column_key(column->text)))
    return;
  throw failure({is_by_column ? errc::column_permission_denied : errc::permission_denied,
                 fmt::format("Line {}, column {}: The {} permission was denied on {}the object '{}', "
                             "database '{}', schema '{}'.",
                             where.line, where.column, permission,
                             is_by_column ? fmt::format("the column '{}' of ", column->text) : "",
                             object.table ? object.table->definition.name : object.view->name,
                             object.database->name, object.schema->name),
                 14});
}

void object_names::require(std::string_view permission, const found_table& object,
                           tsql::position where) const {
  require_by(link_, permission, object, where);
}

bool object_names::require_some(std::string_view permission, const found_table& object,
                                tsql::position where) const {
  if (has_by(link_, permission, object)) return false;
  if (!held().has_on_some_column(permission, object.securable())) require(permission, object, where);
  return true;
}

void object_names::require_column(std::string_view permission, const found_table& object,
                                  const tsql::identifier& column) const {
  require_by(link_, permission, object, column.where, &column);
}

void object_names::require_through_views(
    std::string_view permission, const found_table& object, tsql::position where,
    const std::vector<std::pair<tsql::identifier, std::string>>& columns) const {
  for (const auto& [view, link] : path_) {
    // Only the outermost view's names for the columns are known.
    if (columns.empty() || &view != &path_[0].first) {
      require_by(link, permission, view, where);
      continue;
    }
    for (const auto& [written, own] : columns) require_by(link, permission, view, where, &written);
  }
  if (columns.empty()) require(permission, object, where);
  for (const auto& [written, own] : columns) require_column(permission, object, {own, written.where});
}

void object_names::require_all_values(const found_table& table, tsql::position where) const {
  require("SELECT", table, where);
  const schema::guarded on = table.securable();
  const auto is_masked = [&](const column_mask& each) {
    return !held().has_on_column("UNMASK", on, stored_name(each.column_id));
  };
  if (!held().is_kept_from_rows(on) && std::ranges::none_of(table.table->definition.masks, is_masked)) return;
  tsql::fail_at(where, errc::permission_denied,
                "That would tell of rows or values of '{}' that a security policy or a mask hides from you.",
                table.name());
}

const std::string* object_names::mask_on(const found_table& table, const column_definition& column) const {
  const std::string* mask = table.table->definition.mask_of(column.id);
  if (mask == nullptr || is_trusted_ ||
      held().has_on_column("UNMASK", table.securable(), stored_name(column.id)))
    return nullptr;
  ++shared_->reads_through_modules;
  return mask;
}

table_ptr object_names::measured_table(const tsql::dotted_name& name) const {
  const found_table view = find(name);
  if (view.materialized() == nullptr) {
    const found_table found = table(name, "");
    return held().as_known(found.securable(), found.table);
  }
  if (!held().sees(view.securable(), view.type())) require("VIEW DEFINITION", view, name.where);
  const bool is_hidden = std::ranges::any_of(view.materialized()->tables, [&](object_id id) {
    return held().is_kept_from_rows(locate(view_, id).securable());
  });
  const table_ptr storage = table_with_id(view_, view.materialized()->storage);
  const auto shown = is_hidden ? std::make_shared<table_version>(storage->definition)
                               : std::make_shared<table_version>(*storage);
  shown->definition.name = view.view->name;
  return shown;
}

void object_names::note_hidden_rows() const {
  shared_->has_hidden_rows = true;
  ++shared_->reads_through_modules;
}

void object_names::beyond_synapse(tsql::position where, std::string_view what) const {
  const auto refuse = [&](std::string_view why) {
    tsql::fail_at(where, errc::not_in_synapse, "Synapse does not support {}{}.", what, why);
  };
  if (strict_.listed != nullptr) return strict_.listed->push_back(attempt([&] { refuse(""); }).value());
  if (is_strict()) refuse(", and this database has SYNAPSE_STRICT on");
}

bool object_names::is_strict() const {
  if (strict_.listed != nullptr || !strict_.by_default) return false;
  const database_entry* database = find_named(view_.databases, database_);
  return database != nullptr && database->rules->settings.is_strict.value_or(*strict_.by_default);
}

}  // namespace sixty::sql::binder
