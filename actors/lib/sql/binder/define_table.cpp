#include "actors/lib/sql/binder/define_table.hpp"

#include <algorithm>
#include <set>

#include "actors/lib/schema/constraints.hpp"
#include "actors/lib/schema/partitions.hpp"
#include "actors/lib/sql/binder/expression_binder.hpp"
#include "actors/lib/sql/binder/masks.hpp"
#include "actors/lib/sql/binder/table_extensions.hpp"
#include "actors/lib/sql/binder/table_row.hpp"
#include "actors/lib/sql/binder/typing.hpp"
#include "actors/lib/values/decimal.hpp"
#include "actors/lib/values/stored_constants.hpp"
#include "actors/lib/values/to_text.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::binder {
namespace {

using tsql::fail_at;

constexpr std::size_t max_columns = 1024;
constexpr std::size_t max_hash_columns = 8;
constexpr std::size_t max_partitions = 15'000;

template <class Enum>
Enum kind_of(const tsql::table_option& option, const std::vector<std::string>& names) {
  return static_cast<Enum>(std::ranges::find(names, option.kind) - names.begin());
}

void check_width(const table_definition& table, tsql::position where) {
  if (table.columns.size() > max_columns) {
    fail_at(where, errc::too_many_columns, "A table can have {} columns at most.", max_columns);
  }
}

void set_default(const table_definition& table, column_definition& column,
                 const tsql::default_clause& written, const binding& context) {
  if (!column.default_text.empty()) {
    fail_at(written.where, errc::default_exists, "The column '{}' has a default already.", column.name);
  }
  if (table.identity && table.identity->column_id == column.id) {
    fail_at(written.where, errc::default_on_identity, "The identity column '{}' cannot have a default.",
            column.name);
  }
  column.default_text = written.text;
  column.default_name = written.name.empty() ? fmt::format("DF_{}_{}", table.id, column.id) : written.name;
  scalar bound;
  if (const auto fault = attempt([&] { bound = default_of(column, context); })) {
    fail_at(written.where, fault->number, "The default of '{}' cannot be used. In it: {}", column.name,
            fault->message);
  }
  // A load works a default out once, for all of its rows.
  if (is_volatile(bound)) {
    tsql::fail_unsupported(written.where, "NEWID() as a default. Give it in the INSERT");
  }
}

void set_identity(table_definition& table, column_definition& column,
                  const tsql::column_declaration& written) {
  const auto [seed, step] = *written.identity;
  const auto refuse = [&](errc number, std::string_view rule) {
    fail_at(written.name.where, number, "'{}' cannot be the identity column: {}.", column.name, rule);
  };
  if (table.identity) refuse(errc::second_identity, "the table has one");
  if (!column.type.is_integer() && (column.type.id != type_id::decimal || column.type.scale != 0)) {
    refuse(errc::bad_identity, "its type has to be one of whole numbers");
  }
  if (written.nullable == true) refuse(errc::nullable_identity, "it allows NULL");
  if (step == 0) refuse(errc::bad_identity_step, "its step is 0");
  if (!values::range_of(column.type).holds(seed))
    refuse(errc::bad_identity_seed, "its type does not hold its seed");
  column.nullable = false;
  table.identity = {column.id, seed, step};
}

void add_key(table_definition& table, const tsql::key_constraint& written, const binding& context) {
  using enum index_definition::kind;
  if (written.is_primary &&
      std::ranges::count(table.indexes, primary_key, [](const auto& each) { return each.second.what; }) > 0) {
    fail_at(written.key.where, errc::primary_key_exists, "The table has a primary key already.");
  }
  for (const auto& part : written.key.columns) {
    if (written.is_primary && column_named(table, part.name, errc::unknown_key_column).nullable) {
      context.objects.beyond_synapse(part.name.where, "a PRIMARY KEY on a column that allows NULL");
    }
  }
  std::string name = written.name;
  for (int number = 1; name.empty() || (written.name.empty() && table.indexes.contains(name_key(name)));
       ++number) {
    name = fmt::format("{}_{}_{}", written.is_primary ? "PK" : "UQ", table.id, number);
  }
  add_index(table, {name, bind_key(written.key, table), written.is_primary ? primary_key : unique},
            written.key.where);
}

bool is_cut_short(const scalar& given, const scalar& held, tsql::position where) {
  const bool are_comparable =
      (held.type.is_text() && given.type.is_text()) || (held.type.is_exact() && given.type.is_number());
  if (held.type.is_binary() && given.type.is_binary())
    return evaluate(given).bytes.size() > held.constant.bytes.size();
  return are_comparable &&
         evaluate(make_comparison(comparator::equal, given, held, without_dates(where))).exact == 0;
}

/// Constraints share their names with the objects of their schema. A temporary table's are its own.
void check_constraint_names(const table_definition& table, const tsql::table_elements& written,
                            const tsql::dotted_name& name, const object_names& objects) {
  std::vector<tsql::identifier> names;
  for (const auto& each : written.columns) {
    if (each.fallback) names.push_back({each.fallback->name, each.fallback->where});
  }
  for (const auto& [column, each] : written.defaults) names.push_back({each.name, each.where});
  for (const auto& each : written.keys) names.push_back({each.name, each.key.where});
  const database_entry& database = *objects.find(name).database;
  const auto schema =
      std::ranges::find(database.schemas, table.schema_id, [](const auto& each) { return each.second.id; });
  std::set<std::string> seen{name_key(table.name)};
  for (const auto& [text, where] : names) {
    if (text.empty()) continue;
    if (!seen.insert(name_key(text)).second || (table.id > 0 && holds_name(database, schema->second, text))) {
      fail_at(where, errc::object_exists, "There is already an object named '{}' in the database.", text);
    }
  }
}

void set_partitions(table_definition& table, const tsql::partition_option& written, const binding& context) {
  if (written.boundaries.size() >= max_partitions) {
    fail_at(written.column.where, errc::bad_partition, "A table can have {} partitions at most.",
            with_commas(max_partitions));
  }
  table.partitions = {column_named(table, written.column, errc::unknown_key_column).id, written.is_right};
  for (const auto& each : written.boundaries) {
    const auto [position, exists, text] = place_boundary(table, each, context);
    if (exists) fail_at(each.where, errc::boundary_repeated, "The boundary {} is there twice.", text);
    auto& boundaries = table.partitions->boundaries;
    boundaries.insert(boundaries.begin() + static_cast<std::ptrdiff_t>(position), text);
  }
}

void check_storable(const sql_type& type, const tsql::identifier& column) {
  if (!type.is_variant()) return;
  fail_at(
      column.where, errc::unsupported,
      "The column '{}' would be a sql_variant, which no table can have. Cast it, or give it another type.",
      column.text);
}

}  // namespace

bool holds_name(const database_entry& database, const schema_entry& schema, std::string_view name) {
  if (schema.tables.named(name) != nullptr || schema.views.named(name) != nullptr) return true;
  const database_entry part = schema::part_with(database, schema::owners_of_name(database, name));
  return std::ranges::any_of(schema::constraints_of(part), [&](const schema_object& each) {
    return each.schema->id == schema.id && same_name(each.name, name);
  });
}

found_table place_for(tsql::dotted_name name, std::string_view permission, const object_names& objects) {
  if (!names_schema(name)) {
    const database_entry& database = *objects.find(name).database;
    name.parts = {name.parts.size() == 3 ? name.parts[0] : objects.current_database().name,
                  objects.default_schema_in(database), name.parts.back()};
  }
  found_table place = objects.find(name);
  objects.require(permission, schema::guarded{place.database}, name.where);
  if (system_view_name(name) && place.schema == nullptr) {
    fail_at(name.where, errc::unknown_schema, "Nothing can be made in the schema '{}'.", schema_part(name));
  }
  if (place.schema == nullptr) {
    fail_at(name.where, errc::unknown_schema,
            "The schema '{0}' does not exist. Make it with CREATE SCHEMA {0}.", schema_part(name));
  }
  objects.require("ALTER", schema::guarded{place.database, place.schema}, name.where);
  if (place.table || place.view != nullptr) {
    fail_at(name.where, errc::object_exists, "There is already an object named '{}' in the database.",
            place.name());
  }
  return place;
}

std::vector<index_key> bind_key(const tsql::table_option& option, const table_definition& table) {
  std::vector<index_key> key;
  for (const auto& [name, descending] : option.columns) {
    const std::int32_t id = column_named(table, name, errc::unknown_key_column).id;
    if (std::ranges::count(key, id, &index_key::column_id) > 0) {
      fail_at(name.where, errc::duplicate_key_column, "The key lists '{}' twice.", name.text);
    }
    key.push_back({id, descending});
  }
  return key;
}

table_definition new_table(const tsql::dotted_name& name, const object_names& objects) {
  const object_id schema = place_for(name, "CREATE TABLE", objects).schema->id;
  const table_defaults& defaults = objects.view().defaults;
  return {.id = objects.view().ids->next(schema == temporary_schema_id),
          .schema_id = schema,
          .name = name.parts.back(),
          .distribution = defaults.distribution,
          .storage = defaults.storage};
}

table_definition define_table(const tsql::dotted_name& name, std::vector<column_definition> columns,
                              const tsql::table_options& options, const binding& context) {
  table_definition table = new_table(name, context.objects);
  table.columns = std::move(columns);
  for (const auto& each : table.columns) check_storable(each.type, {each.name, name.where});
  check_width(table, name.where);
  apply_options(table, options, context);
  mark_extensions(table, {}, {}, name.where, context.objects);
  return table;
}

column_definition bind_column(const tsql::column_declaration& written, const tsql::dotted_name& table,
                              const object_names& objects) {
  // A temporary table takes the current database's collation, so that it can be joined to that one's tables.
  const database_entry& home = *objects.find(table).database;
  const std::string& default_collation =
      home.id == temporary_database_id ? objects.default_collation_name() : home.collation_name;
  tsql::identifier collation = written.collation.value_or(tsql::identifier{default_collation});
  if (same_word(collation.text, "DATABASE_DEFAULT")) collation.text = default_collation;
  const sql_type type = resolve_type(written.type, 1, resolve_collation(collation));
  check_storable(type, written.name);
  if (written.collation && !type.is_text()) {
    fail_at(collation.where, errc::collation_on_non_text, "COLLATE applies to text, not {}.",
            name_of(type.id));
  }
  return {0, written.name.text, type, written.nullable.value_or(true), type.is_text() ? collation.text : ""};
}

void check_column_name(const table_definition& table, const tsql::identifier& name) {
  const std::string key = name_key(name.text);
  if (std::ranges::any_of(table.columns, [&](const auto& each) { return name_key(each.name) == key; })) {
    fail_at(name.where, errc::duplicate_column, "The table has two columns called '{}'.", name.text);
  }
}

void add_elements(table_definition& table, const tsql::table_elements& written, const tsql::dotted_name& name,
                  const binding& context) {
  check_constraint_names(table, written, name, context.objects);
  for (const auto& each : written.columns) {
    check_column_name(table, each.name);
    column_definition column = bind_column(each, name, context.objects);
    column.id = table.next_column_id();
    for (const auto& key : written.keys) {
      const bool is_in_key = std::ranges::any_of(
          key.key.columns, [&](const auto& part) { return same_name(part.name.text, column.name); });
      if (key.is_primary && is_in_key && !each.nullable) column.nullable = false;
    }
    if (each.identity) set_identity(table, column, each);
    if (each.fallback) set_default(table, column, *each.fallback, context);
    if (each.mask) table.masks.push_back({column.id, checked_mask(*each.mask, column.type)});
    table.columns.push_back(std::move(column));
    check_width(table, name.where);
  }
  for (const auto& [column, fallback] : written.defaults) {
    set_default(table, table.columns[table.position_of(column_named(table, column, errc::unknown_column).id)],
                fallback, context);
  }
  for (const auto& key : written.keys) add_key(table, key, context);
}

void add_index(table_definition& table, index_definition index, tsql::position where) {
  const std::string name = index.name;
  if (same_name(name, table.clustered_name) ||
      !table.indexes.emplace(name_key(name), std::move(index)).second) {
    fail_at(where, errc::index_exists, "The table already has an index or a key named '{}'.", name);
  }
}

void apply_options(table_definition& table, const tsql::table_options& options, const binding& context) {
  if (options.storage) {
    table.storage = kind_of<storage_kind>(*options.storage, storage_names);
    table.order = bind_key(*options.storage, table);
  }
  if (options.distribution) {
    table.distribution = kind_of<distribution_kind>(*options.distribution, distribution_names);
    table.hash_columns.clear();
    for (const auto& key : bind_key(*options.distribution, table)) {
      table.hash_columns.push_back(key.column_id);
    }
    if (table.hash_columns.size() > max_hash_columns) {
      fail_at(options.distribution->where, errc::bad_table_option, "HASH takes {} columns at most.",
              max_hash_columns);
    }
  }
  if (options.partitions) set_partitions(table, *options.partitions, context);
  table.is_archive = options.is_archive.value_or(table.is_archive);
}

boundary_place place_boundary(const table_definition& table, const tsql::expression& written,
                              const binding& context) {
  if (!table.partitions) {
    fail_at(written.where, errc::not_partitioned, "The table '{}' is not partitioned.", table.name);
  }
  const sql_type& type = table.columns[table.position_of(table.partitions->column_id)].type;
  const scalar given = bind_alone(written, context);
  const value boundary = evaluate(implicit_cast(given, type, context.at(written.where)));
  if (boundary.null) fail_at(written.where, errc::bad_partition, "A boundary cannot be NULL.");
  if (is_cut_short(given, make_constant(boundary, type), written.where)) {
    fail_at(written.where, errc::boundary_cut_short, "The boundary {} does not fit in {} as it is.",
            values::to_text(evaluate(given), given.type), type.name());
  }
  const schema::value_order order(type);
  const value key = order.key_of(boundary);
  const auto key_of = [&](const std::string& text) { return order.key_of(values::value_spelt(text, type)); };
  const auto& boundaries = table.partitions->boundaries;
  const auto place = std::ranges::lower_bound(boundaries, key, schema::value_order::is_less, key_of);
  return {static_cast<std::size_t>(place - boundaries.begin()),
          place != boundaries.end() && !schema::value_order::is_less(key, key_of(*place)),
          values::to_text(boundary, type)};
}

}  // namespace sixty::sql::binder
