#include "actors/catalog/catalog_store.hpp"

#include "actors/catalog/catalog_format.hpp"
#include "actors/common/secrets.hpp"
#include "messages/base/error.hpp"

namespace sixty {
namespace {

constexpr job_id jobs_per_reservation = 100'000;

std::pair<database_entry&, schema_entry&> schema_with_id(snapshot& view, object_id id) {
  for (auto& [database_key, database] : view.databases) {
    for (auto& [key, schema] : database.schemas) {
      if (schema.id == id) return {database, schema};
    }
  }
  fail(errc::unknown_schema, "The schema was dropped while this statement ran.");
}

std::pair<schema_entry&, table_ptr&> table_with_id(snapshot& view, object_id id) {
  for (auto& [database_key, database] : view.databases) {
    for (auto& [schema_key, schema] : database.schemas) {
      for (auto& [key, table] : schema.tables) {
        if (table->definition.id == id) return {schema, table};
      }
    }
  }
  fail(errc::unknown_object, "The table was dropped while this statement ran.");
}

}  // namespace

catalog_store::catalog_store(const fs::path& path) : file_(path) {
  const bool exists = has_catalog(file_);
  file_.run_script("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON");
  if (exists) latest_ = std::make_shared<const snapshot>(read_snapshot(file_));
}

void catalog_store::create(std::uint32_t distributions, const table_defaults& defaults,
                           std::string_view password) {
  file_.transaction([&] { create_catalog(file_, distributions, defaults, hash_password(password)); });
  latest_ = std::make_shared<const snapshot>(read_snapshot(file_));
}

void catalog_store::commit(const std::vector<change::any>& changes) {
  auto next = std::make_shared<snapshot>(*latest_);
  file_.transaction([&] {
    file_.run("UPDATE warehouse SET last_commit = ?", {++next->commit});
    for (const auto& each : changes) std::visit([&](const auto& wanted) { apply(*next, wanted); }, each);
  });
  latest_ = std::move(next);
}

catalog_store::job_range catalog_store::reserve_jobs() {
  job_id end = 0;
  file_.transaction([&] {
    end = file_.integer(
        "UPDATE warehouse SET first_unreserved_job = first_unreserved_job + ? RETURNING first_unreserved_job",
        {jobs_per_reservation});
  });
  return {end - jobs_per_reservation, end};
}

std::vector<segment_file> catalog_store::purge(std::uint64_t commit) {
  std::vector<segment_file> listed;
  file_.transaction([&] {
    file_.run("DELETE FROM segments WHERE removed_by <= ?", {commit});
    file_.run("SELECT distribution, name FROM segments ORDER BY name", {},
              [&](sqlite::row row) { listed.push_back({row.integer<std::uint32_t>(), row.text()}); });
  });
  return listed;
}

object_id catalog_store::next_object_id() {
  return file_.integer("UPDATE warehouse SET last_object_id = last_object_id + 1 RETURNING last_object_id");
}

void catalog_store::apply(snapshot& next, const change::create_schema& wanted) {
  for (auto& [key, database] : next.databases) {
    if (database.id != wanted.database_id) continue;
    const schema_entry schema{next_object_id(), wanted.name};
    if (!database.schemas.emplace(name_key(schema.name), schema).second) {
      fail(errc::object_exists, "There is already a schema named '{}' in the database.", wanted.name);
    }
    file_.run("INSERT INTO schemas VALUES (?, ?, ?)", {schema.id, database.id, schema.name});
  }
}

void catalog_store::apply(snapshot& next, const change::drop_schema& wanted) {
  auto [database, schema] = schema_with_id(next, wanted.id);
  if (!schema.tables.empty()) {
    fail(errc::schema_not_empty,
         "Cannot drop the schema '{}', because it holds the table '{}'. Drop its tables first.", schema.name,
         schema.tables.begin()->second->definition.name);
  }
  file_.run("DELETE FROM schemas WHERE id = ?", {wanted.id});
  database.schemas.erase(name_key(schema.name));
}

void catalog_store::apply(snapshot& next, const change::create_table& wanted) {
  table_definition table = wanted.definition;
  table.id = next_object_id();
  schema_entry& schema = schema_with_id(next, table.schema_id).second;
  if (!schema.tables.emplace(name_key(table.name), std::make_shared<table_version>(table)).second) {
    fail(errc::object_exists, "There is already an object named '{}' in the schema '{}'.", table.name,
         schema.name);
  }
  insert_table(file_, table);
}

void catalog_store::apply(snapshot& next, const change::drop_table& wanted) {
  auto [schema, table] = table_with_id(next, wanted.id);
  file_.run("UPDATE segments SET removed_by = ? WHERE table_id = ? AND removed_by IS NULL",
            {next.commit, wanted.id});
  file_.run("DELETE FROM tables WHERE id = ?", {wanted.id});
  schema.tables.erase(name_key(table->definition.name));
}

void catalog_store::apply(snapshot& next, const change::add_segments& wanted) {
  table_ptr& table = table_with_id(next, wanted.table_id).second;
  auto grown = std::make_shared<table_version>(*table);
  for (const auto& added : wanted.segments) {
    insert_segment(file_, wanted.table_id, added, next.commit);
    grown->add(std::make_shared<const segment>(added));
  }
  table = std::move(grown);
}

void catalog_store::apply(snapshot& next, const change::set_password& wanted) {
  login_entry& login = next.logins.at(name_key(wanted.login));
  login.password_hash = hash_password(wanted.password);
  file_.run("UPDATE logins SET password_hash = ? WHERE name = ?", {login.password_hash, login.name});
}

}  // namespace sixty
