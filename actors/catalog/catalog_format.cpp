#include "actors/catalog/catalog_format.hpp"

#include <algorithm>
#include <deque>

#include "actors/catalog/stored_statistics.hpp"
#include "actors/common/secrets.hpp"
#include "messages/base/error.hpp"

namespace sixty {
namespace {

constexpr std::string_view index_purpose = "index ";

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
  return column;
}

std::shared_ptr<const segment> read_segment(sqlite::database& file, const table_definition& table,
                                            sqlite::row& row) {
  const std::int64_t id = row.integer();
  segment read{
      {row.integer<std::uint32_t>(), row.text(), row.integer<std::uint64_t>(), row.integer<std::uint64_t>()},
      row.integer<std::uint64_t>()};
  const auto stored = std::make_shared<std::deque<std::string>>();
  file.run(
      "SELECT column_id, nulls, bytes, least, greatest, sketch, delta FROM segment_columns WHERE segment_id "
      "= ? ORDER BY column_id",
      {id}, [&](sqlite::row column) {
        read.columns.push_back({column.integer<std::int32_t>(),
                                column.integer<std::uint64_t>(),
                                column.integer<std::uint64_t>(),
                                column.bytes(),
                                column.bytes(),
                                {column.bytes()}});
        if (stored->emplace_back(column.text()).empty()) return;
        if (!read.delta) read.delta = {static_cast<std::uint32_t>(read.rows), {}, stored};
        const layout held = table.columns.at(table.position_of(read.columns.back().column_id)).type.held_as();
        read.delta->columns.push_back(
            column_view::over(stored->back(), held, read.columns.back().nulls > 0, read.rows));
      });
  return std::make_shared<const segment>(std::move(read));
}

table_ptr read_table(sqlite::database& file, table_definition table) {
  file.run(
      "SELECT id, name, type, precision, scale, length, collation, nullable FROM columns WHERE table_id = ? "
      "ORDER BY id",
      {table.id}, [&](sqlite::row row) { table.columns.push_back(read_column(row)); });
  file.run("SELECT column_id, descending, purpose FROM key_columns WHERE table_id = ? ORDER BY position",
           {table.id}, [&](sqlite::row row) {
             const index_key key{row.integer<std::int32_t>(), row.integer<bool>()};
             const std::string purpose = row.text();
             if (purpose == "hash") {
               table.hash_columns.push_back(key.column_id);
             } else if (purpose == "order") {
               table.order.push_back(key);
             } else {
               const std::string name = purpose.substr(index_purpose.size());
               table.indexes.try_emplace(name_key(name), name).first->second.key.push_back(key);
             }
           });
  auto version = std::make_shared<table_version>(std::move(table));
  file.run(
      "SELECT id, distribution, name, bytes, checksum, row_count FROM segments WHERE table_id = ? AND "
      "removed_by IS NULL",
      {version->definition.id},
      [&](sqlite::row row) { version->add(read_segment(file, version->definition, row)); });
  read_statistics(file, *version);
  const auto load_ids = std::make_shared<std::set<std::string>>();
  file.run("SELECT id FROM applied_loads WHERE table_id = ?", {version->definition.id},
           [&](sqlite::row row) { load_ids->insert(row.text()); });
  version->load_ids = load_ids;
  return version;
}

schema_entry read_schema(sqlite::database& file, schema_entry schema) {
  file.run("SELECT id, name, distribution, storage FROM tables WHERE schema_id = ?", {schema.id},
           [&](sqlite::row row) {
             const table_definition table{
                 .id = row.integer(),
                 .schema_id = schema.id,
                 .name = row.text(),
                 .distribution = named<distribution_kind>(distribution_names, row.text()),
                 .storage = named<storage_kind>(storage_names, row.text())};
             schema.tables[name_key(table.name)] = read_table(file, table);
           });
  file.run("SELECT id, name, text FROM views WHERE schema_id = ?", {schema.id}, [&](sqlite::row row) {
    const view_entry view{row.integer(), row.text(), row.text()};
    schema.views[name_key(view.name)] = view;
  });
  return schema;
}

void insert_key(sqlite::database& file, object_id table, const std::string& purpose,
                const std::vector<index_key>& key) {
  for (std::size_t i = 0; i < key.size(); ++i) {
    file.run("INSERT INTO key_columns VALUES (?, ?, ?, ?, ?)",
             {table, purpose, i, key[i].column_id, key[i].descending});
  }
}

}  // namespace

void create_catalog(sqlite::database& file, std::uint32_t distributions, const table_defaults& defaults,
                    const std::string& password_hash) {
  migrate_catalog(file);
  file.run("INSERT INTO warehouse VALUES (?, ?, ?, ?, ?, 0, 2, 1)",
           {random_token(20), distributions, name_in(distribution_names, defaults.distribution),
            name_in(storage_names, defaults.storage), defaults.collation_name});
  file.run("INSERT INTO logins VALUES (?, ?)", {administrator, password_hash});
  file.run("INSERT INTO databases VALUES (1, ?, ?)", {default_database, defaults.collation_name});
  file.run("INSERT INTO schemas VALUES (2, 1, ?)", {default_schema});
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
  file.run("SELECT name, password_hash FROM logins", {}, [&](sqlite::row row) {
    const login_entry login{row.text(), row.text()};
    read.logins[name_key(login.name)] = login;
  });
  file.run("SELECT id, name, collation FROM databases", {}, [&](sqlite::row row) {
    database_entry database{row.integer(), row.text(), row.text()};
    file.run("SELECT id, name FROM schemas WHERE database_id = ?", {database.id},
             [&](sqlite::row schema_row) {
               const schema_entry schema{schema_row.integer(), schema_row.text()};
               database.schemas[name_key(schema.name)] = read_schema(file, schema);
             });
    read.databases[name_key(database.name)] = database;
  });
  return read;
}

void insert_table(sqlite::database& file, const table_definition& table) {
  file.run("INSERT INTO tables VALUES (?, ?, ?, ?, ?, ?, strftime('%Y-%m-%d %H:%M:%f'))",
           {table.id, table.schema_id, table.name, name_in(distribution_names, table.distribution),
            name_in(storage_names, table.storage), table.columns.back().id});
  for (const auto& [id, name, type, nullable, collation] : table.columns) {
    file.run(
        "INSERT INTO columns VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        {table.id, id, name, name_of(type.id), type.precision, type.scale, type.length, collation, nullable});
  }
  std::vector<index_key> hashed;
  hashed.reserve(table.hash_columns.size());
  for (const std::int32_t id : table.hash_columns) hashed.push_back({id});
  insert_key(file, table.id, "hash", hashed);
  insert_key(file, table.id, "order", table.order);
}

void insert_index(sqlite::database& file, object_id table, const index_definition& index) {
  insert_key(file, table, std::string(index_purpose) + index.name, index.key);
}

void delete_index(sqlite::database& file, object_id table, const std::string& name) {
  file.run("DELETE FROM key_columns WHERE table_id = ? AND purpose = ?",
           {table, std::string(index_purpose) + name});
}

void insert_segment(sqlite::database& file, object_id table, const segment& added, std::uint64_t commit) {
  const std::int64_t id =
      file.integer("INSERT INTO segments VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, NULL) RETURNING id",
                   {table, added.file.distribution, added.file.name, added.file.bytes, added.file.checksum,
                    added.rows, commit});
  for (std::size_t i = 0; i < added.columns.size(); ++i) {
    const column_statistics& column = added.columns[i];
    sqlite::blob delta;
    if (added.delta) {
      const column_view& values = added.delta->columns[i];
      for (const auto part : {values.nulls, values.values, values.text}) {
        delta.insert(delta.end(), part.begin(), part.end());
      }
    }
    file.run("INSERT INTO segment_columns VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
             {id, column.column_id, column.nulls, column.bytes, column.least, column.greatest,
              column.sketch.registers, delta});
  }
}

}  // namespace sixty
