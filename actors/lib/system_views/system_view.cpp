#include "actors/lib/system_views/system_view.hpp"

#include "actors/lib/schema/constraints.hpp"
#include "actors/lib/sql/binder/catalog_terms.hpp"
#include "actors/lib/sql/binder/shown_ids.hpp"
#include "actors/lib/sql/parser/missing_features.hpp"
#include "actors/lib/system_views/declarations.hpp"
#include "actors/lib/values/calendar.hpp"
#include "actors/lib/values/decimal.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::system_views {
namespace {

std::vector<column_definition> columns_of(const declared_view& declared,
                                          const sql::binder::object_names& objects) {
  const collation rules = objects.default_collation();
  const std::string& collation_name = objects.default_collation_name();
  std::vector<column_definition> all;
  for (const auto& each : declared.columns) {
    column_definition& column = all.emplace_back(
        column_definition{static_cast<std::int32_t>(all.size() + 1), each.name, each.type, true});
    if (!each.type.is_text()) continue;
    column.type.rules = rules;
    column.collation_name = collation_name;
  }
  return all;
}

[[noreturn]] void fail_unknown_view(const std::string& name) {
  tsql::refuse_missing_name(name, std::nullopt);
  std::vector<std::string> names;
  for (const auto& each : view_objects()) names.push_back(fmt::format("{}.{}", each.schema->name, each.name));
  fail(errc::unknown_object, "Invalid object name '{}': sixty has no such system view.{}", name,
       suggestion(name, names));
}

value as_type(value given, const sql_type& type) {
  if (given.null || (type.is_temporal() && given.exact == 0)) return {};
  if (type.is_temporal()) {
    given.exact = values::from_moment({static_cast<std::int64_t>(given.exact)}, type).value_or(0);
  }
  if (type.is_text() && !type.is_max()) given.bytes.resize(text_prefix(given.bytes, type.length).size());
  if (type.is_padded()) values::pad(given.bytes, type);
  if (type.id == type_id::decimal) {
    given.exact =
        given.exact * values::powers_of_ten[type.scale] +
        values::from_double(given.real, type.scale, values::rounding::half_away_from_zero).value_or(0);
  }
  // As in PDW, a count or a time that outgrows its column stays at the greatest.
  if (type.is_exact()) given.exact = std::min(given.exact, values::range_of(type).greatest);
  return given;
}

auto activity_filter(const view_source& source) {
  const schema::rights& held = source.held();
  std::set<object_id> watched;
  for (const database_entry* database : source.context.objects.known_databases()) {
    if (database->id > 0 && held.has("VIEW DATABASE STATE", {database})) watched.insert(database->id);
  }
  return [&source, watched, sees_all = held.has("VIEW SERVER STATE")](
             const std::string& login, std::int64_t time, std::uint64_t session, object_id database) {
    // Whoever owns a database can be any of its users, but not their logins elsewhere.
    const bool is_confined =
        source.held().who().database != 0 && session != source.context.statement.session.id;
    return sees_all || watched.contains(database) || (!is_confined && source.held().is_own(login, time));
  };
}

}  // namespace

cells operator+(cells first, const cells& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::vector<schema_object> view_source::objects(bool with_constraints) const {
  auto all = objects_of(database);
  if (with_constraints) std::ranges::copy(schema::constraints_of(database), std::back_inserter(all));
  return all;
}

std::vector<schema_object> view_source::tables() const {
  auto all = objects();
  std::erase_if(all, [](const schema_object& each) {
    return each.table == nullptr || each.table->definition.external;
  });
  return all;
}

std::vector<schema_object> view_source::system_objects() const {
  auto all = view_objects();
  std::erase_if(all, [&](const schema_object& each) { return only != nullptr && !only->contains(each.id); });
  return all;
}

std::vector<node_id> view_source::nodes() const {
  auto all = shape.members();
  all.insert(all.begin(), control_node);
  return all;
}

object_id view_source::database_id(object_id stored) const {
  return sql::binder::shown_database_id(stored, context.objects.view());
}

cell view_source::definition_of(const schema_object& object) const {
  return sql::binder::definition_of(object, database, context.objects);
}

std::vector<request_ptr> view_source::requests(bool only_running) const {
  auto all = only_running ? history({}).running : history({.ended_requests = true}).requests();
  const auto is_shown = activity_filter(*this);
  std::erase_if(all, [&](const request_ptr& each) {
    return !is_shown(each->login, each->submitted, each->session, each->database_id);
  });
  const auto controls = [&](object_id id) {
    return std::ranges::any_of(context.objects.known_databases(), [&](const database_entry* each) {
      return each->id == id && held().has("CONTROL", {each});
    });
  };
  // No one has that name, so it passes only for those who may watch everyone.
  for (auto& each : all) {
    if (each->has_private_figures && !controls(each->database_id)) {
      auto shown = std::make_shared<request_record>(*each);
      shown->steps.clear();
      each = std::move(shown);
    }
    if ((!each->has_private_steps && !each->has_private_command) || is_shown("\\", 0, 0, each->database_id)) {
      continue;
    }
    auto shown = std::make_shared<request_record>(*each);
    if (shown->has_private_command) shown->command = shown->label = "";
    for (auto& step : shown->steps) {
      step.command.clear();
      step.keys.clear();
      step.tables.clear();
    }
    each = std::move(shown);
  }
  return all;
}

std::vector<session_record> view_source::sessions() const {
  const auto is_shown = activity_filter(*this);
  std::vector<session_record> all;
  for (const auto& each : history({.sessions = true}).sessions) {
    if (each->id == context.statement.session.id ||
        is_shown(each->login, each->opened, each->id, each->database_id)) {
      all.push_back(*each);
    }
  }
  return all;
}

const std::vector<schema_object>& live_views::objects() const { return view_objects(); }

std::vector<column_definition> live_views::columns(object_id view,
                                                   const sql::binder::binding& context) const {
  return columns_of(view_with_id(view), context.objects);
}

sql::binder::object_key live_views::key_in(const std::string& view, std::string_view column) const {
  const declared_view* found = find_view(view);
  const std::string lower = ascii_lower(column);
  return found != nullptr && found->keys.contains(lower) ? found->keys.at(lower)
                                                         : sql::binder::object_key::none;
}

sql::binder::system_rows live_views::read(const std::string& name, const database_entry& database,
                                          const sql::binder::binding& context,
                                          const std::set<object_id>* only) const {
  const declared_view* found = find_view(name);
  if (found == nullptr) fail_unknown_view(name);
  on_read_();
  const system_view* view = &found->view;
  const auto& declared = found->columns;
  sql::binder::system_rows made{columns_of(*found, context.objects)};
  auto builders = builders_for(types_of(made.columns));
  const std::size_t width = std::ranges::count_if(declared, [](const auto& each) { return !each.constant; });
  const auto add = [&](const cells& row) {
    if (row.size() != width) {
      fail(errc::internal, "{} was given {} values for {} columns.", view->name, row.size(), width);
    }
    auto next = row.begin();
    for (std::size_t i = 0; i < declared.size(); ++i) {
      builders[i].append(declared[i].constant ? *declared[i].constant
                                              : as_type(next++->held, declared[i].type));
    }
  };
  if (view->fill && !context.statement.wants_only_columns) {
    const std::set<object_id> none;
    if (view->origin == row_origin::no_object) only = &none;
    view->fill({facts_,
                only != nullptr ? context.objects.visible_part_of(database, *only)
                                : context.objects.visible_part_of(database),
                context, add, only});
  }
  made.rows = finish_batch(std::move(builders));
  return made;
}

}  // namespace sixty::system_views
