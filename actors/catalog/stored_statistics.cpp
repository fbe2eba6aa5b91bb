#include "actors/catalog/stored_statistics.hpp"

namespace sixty {

void insert_statistics(sqlite::database& file, object_id table, const named_statistics& made) {
  // No later commit uses an id again. In a store's log, two rows could then swap names, which SQLite cannot
  // replay.
  const std::int64_t id = file.integer(
      "INSERT INTO statistics SELECT max(coalesce((SELECT max(id) FROM statistics), 0) + 1, last_commit << "
      "20), ?, ?, ?, ?, ? FROM warehouse RETURNING id",
      {table, made.name, made.updated, made.rows, made.filter});
  for (std::size_t i = 0; i < made.columns.size(); ++i) {
    file.run("INSERT INTO statistics_columns VALUES (?, ?, ?, ?)",
             {id, i, made.columns[i].column_id, made.columns[i].distinct_values});
  }
  for (std::size_t i = 0; i < made.steps.size(); ++i) {
    const histogram_step& step = made.steps[i];
    const sqlite::blob key(step.key.begin(), step.key.end());
    file.run("INSERT INTO histogram_steps VALUES (?, ?, ?, ?, ?, ?, ?)",
             {id, i, step.is_null, key, step.equal_rows, step.range_rows, step.range_values});
  }
}

void delete_statistics(sqlite::database& file, object_id table, const std::string& name) {
  file.run("DELETE FROM statistics WHERE table_id = ? AND name = ?", {table, name});
}

void read_statistics(sqlite::database& file, table_version& table) {
  file.run("SELECT id, name, updated, row_count, filter FROM statistics WHERE table_id = ?",
           {table.definition.id}, [&](sqlite::row row) {
             const std::int64_t id = row.integer();
             const auto read = std::make_shared<named_statistics>(
                 named_statistics{row.text(), {}, row.integer(), row.integer<std::uint64_t>(), row.text()});
             file.run(
                 "SELECT column_id, distinct_values FROM statistics_columns WHERE statistics_id = ? ORDER BY "
                 "position",
                 {id}, [&](sqlite::row column) {
                   read->columns.push_back({column.integer<std::int32_t>(), column.integer<std::uint64_t>()});
                 });
             file.run(
                 "SELECT is_null, key, equal_rows, range_rows, range_values FROM histogram_steps "
                 "WHERE statistics_id = ? ORDER BY position",
                 {id}, [&](sqlite::row step) {
                   read->steps.push_back({step.integer<bool>(), step.text(), step.integer<std::uint64_t>(),
                                          step.integer<std::uint64_t>(), step.integer<std::uint64_t>()});
                 });
             table.histograms[name_key(read->name)] = read;
           });
}

}  // namespace sixty
