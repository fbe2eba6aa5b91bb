#include "actors/catalog/catalog_format.hpp"

#include <algorithm>
#include <deque>

#include "actors/catalog/stored_rules.hpp"
#include "actors/catalog/stored_segments.hpp"
#include "actors/catalog/stored_statistics.hpp"
#include "actors/lib/os/secrets.hpp"
#include "actors/lib/schema/constraints.hpp"
#include "actors/lib/schema/partitions.hpp"
#include "actors/lib/sqlite/json_record.hpp"
#include "actors/lib/values/stored_constants.hpp"
#include "messages/base/error.hpp"

namespace sixty {
namespace {

constexpr std::string_view index_purpose = "index ";

struct table_traits {
  std::vector<column_mask> masks;
  bool is_disabled = false;
  std::vector<std::string> disabled_indexes;
  object_id view_id = 0;
  SIXTY_FIELDS(masks, is_disabled, disabled_indexes, view_id)
};

std::string traits_of(const table_definition& table) {
  table_traits traits{table.masks, table.is_disabled, {}, table.view_id};
  for (const auto& [key, index] : table.indexes) {
    if (index.is_disabled) traits.disabled_indexes.push_back(index.name);
  }
  return sqlite::json_record::to_text(traits);
}

void set_traits(table_definition& table, const table_traits& traits) {
  table.masks = traits.masks;
  table.is_disabled = traits.is_disabled;
  table.view_id = traits.view_id;
  for (const auto& name : traits.disabled_indexes) table.indexes.at(name_key(name)).is_disabled = true;
}

template <class T>
T known(std::optional<T> found, std::string_view name) {
  if (!found) fail(errc::bad_data_folder, "The catalog is damaged: it holds the unknown name '{}'.", name);
  return *found;
}

template <class Enum>
Enum named(const std::vector<std::string>& names, const std::string& name) {
  const auto found = std::ranges::find(names, name);
  return known(found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin())),
               name);
}

template <class Enum>
const std::string& name_in(const std::vector<std::string>& names, Enum kind) {
  return names.at(static_cast<std::size_t>(kind));
}

column_definition read_column(sqlite::row& row) {
  column_definition column{row.integer<std::int32_t>(), row.text()};
  const std::string type = row.text();
  column.type = {known(find_type(type), type), row.integer<std::uint8_t>(), row.integer<std::uint8_t>(),
                 row.integer<std::int32_t>()};
  column.collation_name = row.text();
  if (column.type.is_text()) {
    column.type.rules = known(find_collation(column.collation_name), column.collation_name);
  }
  column.nullable = row.integer<bool>();
  const bool has_initial = row.integer<bool>();
  if (std::string initial = row.text(); has_initial) column.initial = std::move(initial);
  column.default_text = row.text();
  column.default_name = row.text();
  return column;
}

object_times read_times(sqlite::database& file, std::string_view kind, object_id id) {
  object_times times;
  file.run(fmt::format("SELECT created, coalesce(modified, created) FROM {} WHERE id = ?", kind), {id},
           [&](sqlite::row row) {
             const auto next = [&] {
               return static_cast<std::int64_t>(
                   values::value_spelt(row.text(), sql_type::of(type_id::datetime2)).exact);
             };
             times = {next(), next()};
           });
  return times;
}

table_ptr read_table(sqlite::database& file, table_definition table, const std::string& traits) {
  file.run(
      "SELECT id, name, type, precision, scale, length, collation, nullable, has_initial, initial, "
      "default_text, default_name FROM columns WHERE table_id = ? "
      "ORDER BY id",
      {table.id}, [&](sqlite::row row) { table.columns.push_back(read_column(row)); });
  file.run(
      "SELECT column_id, descending, purpose, kind FROM key_columns WHERE table_id = ? ORDER BY position",
      {table.id}, [&](sqlite::row row) {
        const index_key key{row.integer<std::int32_t>(), row.integer<bool>()};
        const std::string purpose = row.text();
        if (purpose == "hash") {
          table.hash_columns.push_back(key.column_id);
        } else if (purpose == "order") {
          table.order.push_back(key);
        } else {
          const std::string name = purpose.substr(index_purpose.size());
          index_definition& index = table.indexes.try_emplace(name_key(name), name).first->second;
          index.key.push_back(key);
          index.what = row.integer<index_definition::kind>();
        }
      });
  file.run("SELECT value FROM boundaries WHERE table_id = ? ORDER BY position", {table.id},
           [&](sqlite::row row) { table.partitions.value().boundaries.push_back(row.text()); });
  schema::sort_boundaries(table);
  set_traits(table, sqlite::json_record::from_text<table_traits>(traits));
  auto version = std::make_shared<table_version>(std::move(table));
  read_segments(file, *version);
  version->times = read_times(file, "tables", version->definition.id);
  read_statistics(file, *version);
  const auto load_ids = std::make_shared<std::set<std::string>>();
  file.run("SELECT id FROM applied_loads WHERE table_id = ?", {version->definition.id},
           [&](sqlite::row row) { load_ids->insert(row.text()); });
  version->load_ids = load_ids;
  file.run("SELECT record FROM view_parts WHERE table_id = ? ORDER BY entry", {version->definition.id},
           [&](sqlite::row row) {
             version->parts.push_back(
                 std::make_shared<const view_part>(sqlite::json_record::from_text<view_part>(row.text())));
           });
  return version;
}

schema_entry read_schema(sqlite::database& file, schema_entry schema) {
  file.run(
      "SELECT id, name, distribution, storage, clustered_name, is_archive, last_column_id, identity_column, "
      "identity_seed, identity_step, partition_column, is_range_right, external, traits FROM tables WHERE "
      "schema_id "
      "= ?",
      {schema.id}, [&](sqlite::row row) {
        table_definition table{.id = row.integer(),
                               .schema_id = schema.id,
                               .name = row.text(),
                               .distribution = named<distribution_kind>(distribution_names, row.text()),
                               .storage = named<storage_kind>(storage_names, row.text()),
                               .clustered_name = row.text(),
                               .is_archive = row.integer<bool>(),
                               .last_column_id = row.integer<std::int32_t>()};
        if (const identity_rule rule{row.integer<std::int32_t>(), row.integer(), row.integer()};
            rule.column_id != 0) {
          table.identity = rule;
        }
        if (const partitioning rule{row.integer<std::int32_t>(), row.integer<bool>()}; rule.column_id != 0) {
          table.partitions = rule;
        }
        if (const std::string rule = row.text(); !rule.empty())
          table.external = sqlite::json_record::from_text<external_rule>(rule);
        const table_ptr read = read_table(file, table, row.text());
        schema.tables.add(table.id, table.name, read);
        schema::list_constraints(schema, read->definition);
      });
  file.run("SELECT id, name, text, type FROM views WHERE schema_id = ?", {schema.id}, [&](sqlite::row row) {
    view_entry view{row.integer(), row.text(), row.text(), row.text()};
    view.times = read_times(file, "views", view.id);
    schema.views.add(view.id, view.name, view);
  });
  return schema;
}

void insert_key(sqlite::database& file, object_id table, const std::string& purpose,
                const std::vector<index_key>& key, index_definition::kind what = {}) {
  for (std::size_t i = 0; i < key.size(); ++i) {
    file.run("INSERT INTO key_columns VALUES (?, ?, ?, ?, ?, ?)",
             {table, purpose, i, key[i].column_id, key[i].descending, static_cast<int>(what)});
  }
}

}  // namespace

void create_catalog(sqlite::database& file, std::uint32_t distributions, const table_defaults& defaults,
                    const std::string& password_hash) {
  migrate_catalog(file);
  file.run("INSERT INTO warehouse VALUES (?, ?, ?, ?, ?, 0, 4, 1, 1, 1)",
           {os::random_token(20), distributions, name_in(distribution_names, defaults.distribution),
            name_in(storage_names, defaults.storage), defaults.collation_name});
  auto server = std::make_shared<access_rules>(*new_server_rules());
  server->to_change(owner_id).password_hash = password_hash;
  write_rules(file, {}, {.server = server});
  file.run("INSERT INTO databases VALUES (1, ?1, ?2), (3, 'master', ?2)",
           {default_database, defaults.collation_name});
  file.run("INSERT INTO schemas VALUES (2, 1, ?1), (4, 3, ?1)", {default_schema});
}

snapshot read_snapshot(sqlite::database& file) {
  snapshot read;
  file.run(
      "SELECT id, last_commit, distributions, default_distribution, default_storage, default_collation FROM "
      "warehouse",
      {}, [&](sqlite::row row) {
        read = {row.text(),
                row.integer<std::uint64_t>(),
                row.integer<std::uint32_t>(),
                {named<distribution_kind>(distribution_names, row.text()),
                 named<storage_kind>(storage_names, row.text()), row.text()}};
      });
  read.ids->last = file.integer("SELECT last_object_id FROM warehouse");
  read.server = read_rules(file, 0, read.server);
  file.run("SELECT id, name, collation FROM databases", {}, [&](sqlite::row row) {
    database_entry database{row.integer(), row.text(), row.text()};
    database.rules = read_rules(file, database.id, database.rules);
    file.run("SELECT id, name FROM schemas WHERE database_id = ?", {database.id},
             [&](sqlite::row schema_row) {
               const schema_entry schema{schema_row.integer(), schema_row.text()};
               database.schemas[name_key(schema.name)] = read_schema(file, schema);
             });
    read.databases[name_key(database.name)] = database;
  });
  return read;
}

void write_definition(sqlite::database& file, const table_definition& table) {
  const identity_rule identity = table.identity.value_or(identity_rule());
  const partitioning partitions = table.partitions.value_or(partitioning());
  file.run(
      "UPDATE tables SET distribution = ?, storage = ?, clustered_name = ?, is_archive = ?, last_column_id = "
      "?, identity_column = ?, identity_seed = ?, identity_step = ?, partition_column = ?, is_range_right = "
      "?, external = ?, traits = ? WHERE id = ?",
      {name_in(distribution_names, table.distribution), name_in(storage_names, table.storage),
       table.clustered_name, table.is_archive, table.next_column_id() - 1, identity.column_id, identity.seed,
       identity.step, partitions.column_id, partitions.is_right,
       table.external ? sqlite::json_record::to_text(*table.external) : "", traits_of(table), table.id});
  for (const char* part : {"columns", "key_columns", "boundaries"}) {
    file.run(fmt::format("DELETE FROM {} WHERE table_id = ?", part), {table.id});
  }
  for (const auto& [id, name, type, nullable, collation, initial, default_text, default_name] :
       table.columns) {
    file.run("INSERT INTO columns VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
             {table.id, id, name, name_of(type.id), type.precision, type.scale, type.length, collation,
              nullable, initial.has_value(), initial.value_or(""), default_text, default_name});
  }
  std::vector<index_key> hashed;
  hashed.reserve(table.hash_columns.size());
  for (const std::int32_t id : table.hash_columns) hashed.push_back({id});
  insert_key(file, table.id, "hash", hashed);
  insert_key(file, table.id, "order", table.order);
  for (const auto& [key, index] : table.indexes) {
    insert_key(file, table.id, std::string(index_purpose) + index.name, index.key, index.what);
  }
  for (std::size_t i = 0; i < partitions.boundaries.size(); ++i) {
    file.run("INSERT INTO boundaries VALUES (?, ?, ?)", {table.id, i, partitions.boundaries[i]});
  }
}

}  // namespace sixty
