#include "actors/lib/sql/materialized/keep_view.hpp"

#include <algorithm>

#include "actors/lib/schema/bound_objects.hpp"
#include "actors/lib/schema/locks.hpp"
#include "actors/lib/sql/binder/bind_definitions.hpp"
#include "actors/lib/sql/binder/grouping_sets.hpp"
#include "actors/lib/sql/materialized/view_definition.hpp"
#include "actors/lib/sql/parser/parser.hpp"

namespace sixty::sql::materialized {
namespace {

constexpr double most_rows_of_a_small_part = 200'000;

/// Its rows can be hashed only on keys, since a total is in parts.
table_definition storage_for(const view_definition& view, object_id view_id, object_id schema_id,
                             const std::vector<std::int32_t>& hash_columns,
                             const binder::object_names& objects) {
  const object_id id = objects.view().ids->next();
  table_definition storage{
      .id = id, .schema_id = schema_id, .name = fmt::format("$materialized_{}", id), .view_id = view_id};
  for (const sql_type& type : view.stored_types()) {
    const std::int32_t number = storage.next_column_id();
    const bool is_key = std::cmp_less_equal(number, view.stored.keys.size());
    storage.columns.push_back(binder::column_for_output(
        number, fmt::format("{} {}", is_key ? "key" : "total", number), type, true, objects));
  }
  for (std::size_t i = 0; i < view.key_places.size(); ++i) {
    if (view.key_places[i] && !view.select.outputs[i].name.empty())
      storage.columns[*view.key_places[i]].name = view.select.outputs[i].name;
  }
  for (const std::int32_t own : hash_columns) {
    if (const auto place = view.key_places.at(own - 1))
      storage.hash_columns.push_back(storage.columns[*place].id);
  }
  if (!storage.hash_columns.empty()) storage.distribution = distribution_kind::hash;
  return storage;
}

void check_tables(const view_definition& view, const object_rule& rule, const binder::object_names& objects,
                  tsql::position where) {
  for (const auto& use : rule.uses) {
    const binder::found_table found = binder::locate(objects.view(), use.id);
    if (found.view != nullptr && found.type() == "V")
      objects.beyond_synapse(where, "a view in a materialized view");
  }
  for (const auto& leaf : view.stored.leaves) {
    const binder::found_table found =
        binder::locate(objects.view(), leaf->as<op::scan>()->table->definition.id);
    objects.require_all_values(found, where);
    if (!found.table->definition.masks.empty() ||
        schema::filter_of(found.id(), *found.database).first != nullptr) {
      objects.beyond_synapse(where, "a materialized view of a table that has a mask or a security policy");
    }
  }
  if (std::ranges::count(view.stored.calls, aggregate_function::sketch, &summary::call::function) > 0)
    objects.beyond_synapse(where, "APPROX_COUNT_DISTINCT in a materialized view");
}

}  // namespace

change_list bind_creation(const tsql::define_statement& written, const binder::binding& context) {
  const tsql::module_definition& defined = *written.defined;
  const binder::object_names& objects = context.objects;
  change_list changes = binder::bind_changes(written, context);
  const object_id schema_id = std::get<change::create_view>(changes.front()).schema_id;
  object_rule& rule =
      std::get<rule_edit::replace_rule>(std::get<change::alter_rules>(changes.back()).edit).made.value();
  const database_entry& database = *objects.find(defined.name).database;
  const auto schema =
      std::ranges::find(database.schemas, schema_id, [](const auto& each) { return each.second.id; });
  const view_definition view(
      defined,
      objects.in_database(database.name).unfiltered().inside({database.id, owner_id, schema->second.name}));
  check_tables(view, rule, objects, defined.name.where);
  const auto is_extreme = [](const summary::call& each) {
    return each.function == aggregate_function::min || each.function == aggregate_function::max;
  };
  if (!defined.is_for_append && std::ranges::any_of(view.stored.calls, is_extreme))
    objects.beyond_synapse(defined.name.where, "MIN or MAX in a materialized view without FOR_APPEND");

  materialization& kept = rule.materialized.emplace();
  table_definition shown;
  for (const auto& output : view.select.outputs)
    shown.columns.push_back({shown.next_column_id(), output.name});
  for (const auto& key : defined.distribution->columns)
    kept.hash_columns.push_back(binder::column_named(shown, key.name, errc::unknown_key_column).id);
  for (const auto& leaf : view.stored.leaves)
    kept.tables.push_back(leaf->as<op::scan>()->table->definition.id);
  const table_definition storage = storage_for(view, rule.id, schema_id, kept.hash_columns, objects);
  kept.storage = storage.id;
  changes.emplace_back(change::create_table{storage});
  return changes;
}

change_list bind_alteration(const tsql::alter_materialized_statement& written,
                            const binder::binding& context) {
  const binder::object_names& objects = context.objects;
  const binder::found_table found = objects.find(written.name);
  if (!found.exists())
    tsql::fail_at(written.name.where, errc::unknown_object, "{}", objects.describe_missing(written.name));
  objects.require("ALTER", found, written.name.where);
  if (found.materialized() == nullptr)
    tsql::fail_at(written.name.where, errc::wrong_object_kind, "'{}' is not a materialized view.",
                  found.name());
  const object_rule& old = *found.database->rules->rule_of(found.id());
  object_rule rule = old;
  materialization& kept = *rule.materialized;
  kept.is_enabled = !written.disables;
  change_list changes;
  if (!written.disables) {
    const view_definition view(*tsql::parse_module(found.view->text), objects.unfiltered().inside(found));
    const table_definition storage = storage_for(view, rule.id, found.schema->id, kept.hash_columns, objects);
    changes = {change::drop_table{std::exchange(kept.storage, storage.id)}, change::create_table{storage}};
  }
  changes.emplace_back(change::alter_rules{found.database->id, rule_edit::replace_rule{rule.id, old, rule}});
  return changes;
}

lock_set locks_for_views(const change_list& changes, const snapshot& catalog) {
  lock_set locks;
  const auto lock_tables_of = [&](const materialization* view) {
    for (const object_id table : view != nullptr ? view->tables : std::vector<object_id>())
      schema::add_lock(locks, table, lock_mode::shared);
  };
  for (const auto& each : changes) {
    if (const auto* dropped = std::get_if<change::drop_view>(&each))
      lock_tables_of(binder::locate(catalog, dropped->id).materialized());
    const auto* altered = std::get_if<change::alter_rules>(&each);
    const auto* rule = altered != nullptr ? std::get_if<rule_edit::replace_rule>(&altered->edit) : nullptr;
    if (rule != nullptr && rule->made && rule->made->materialized) lock_tables_of(&*rule->made->materialized);
  }
  return locks;
}

change_list fold::changes(change_list written) const {
  change::replace_parts made = replaced;
  for (const auto& each : written) {
    for (const auto& stored : std::get<change::add_segments>(each).segments)
      made.added->segments.push_back(stored.file.name);
  }
  if (made.added || !made.dropped.empty()) written.emplace_back(std::move(made));
  return written;
}

fold next_fold(object_id view, const snapshot& catalog) {
  const binder::found_table found = binder::locate(catalog, view);
  const auto defined = view_definition::of(found, catalog);
  if (!defined) return {};
  const schema::view_coverage coverage(*found.materialized(), catalog, defined->hash);
  fold next{{coverage.storage->definition.id, coverage.outdated}};
  if (!coverage.is_behind()) return next;
  auto [absorbed, segments, made] = coverage.next_fold(defined->hash);
  for (const auto& part : absorbed) next.replaced.dropped.push_back(part->id);
  next.replaced.added = std::move(made);

  binder::bound_query& query =
      next.query.emplace(binder::bound_query{.write = binder::bound_write{coverage.storage}});
  column_list columns;
  for (const auto& column : coverage.storage->definition.columns)
    columns.push_back(query.types.add(column.type, column.name));
  query.select.root = defined->rows(coverage, absorbed, segments, columns, query.types);
  if (!absorbed.empty()) {
    op::aggregate merged{{columns.begin(), columns.begin() + std::ssize(defined->stored.keys)}};
    for (const auto& call : defined->stored.calls)
      merged.calls.emplace_back(defined->total_for(call, columns).value()).result =
          query.types.add(call.type);
    columns = merged.keys;
    std::ranges::transform(merged.calls, std::back_inserter(columns), &aggregate_call::result);
    query.select.root = binder::groups_of(std::move(merged), query.select.root, query.types);
  }
  for (const column_id id : columns) query.select.outputs.push_back({"", id});
  if (estimated_rows(query.select, query.types) <= most_rows_of_a_small_part) {
    const auto whole = std::make_shared<table_version>(*coverage.storage);
    whole->definition.distribution = distribution_kind::replicate;
    whole->definition.hash_columns.clear();
    query.write->table = whole;
    next.replaced.added->is_small = true;
  }
  return next;
}

}  // namespace sixty::sql::materialized
