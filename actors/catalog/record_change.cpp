#include "actors/catalog/record_change.hpp"

#include "actors/catalog/catalog_format.hpp"
#include "actors/catalog/stored_segments.hpp"
#include "actors/catalog/stored_statistics.hpp"

namespace sixty {
namespace {

struct recorder {
  std::uint64_t commit;
  sqlite::database& file;

  void note_id(object_id id) const {
    file.run("UPDATE warehouse SET last_object_id = max(last_object_id, ?)", {id});
  }

  void operator()(const change::create_database& made) const {
    file.run("INSERT INTO databases VALUES (?, ?, ?)", {made.id, made.name, made.collation_name});
    (*this)(change::create_schema{made.id, std::string(default_schema), made.schema_id});
  }

  void operator()(const change::drop_database& made) const {
    file.run("DELETE FROM databases WHERE id = ?", {made.id});
    file.run("DELETE FROM rules WHERE database_id = ?", {made.id});
  }

  void operator()(const change::create_schema& made) const {
    file.run("INSERT INTO schemas VALUES (?, ?, ?)", {made.id, made.database_id, made.name});
    note_id(made.id);
  }

  void operator()(const change::drop_schema& made) const {
    file.run("DELETE FROM schemas WHERE id = ?", {made.id});
  }

  void operator()(const change::create_table& made) const {
    const table_definition& table = made.definition;
    file.run(
        "INSERT INTO tables (id, schema_id, name, distribution, storage, last_column_id, created) VALUES (?, "
        "?, ?, '', '', 0, strftime('%Y-%m-%d %H:%M:%f'))",
        {table.id, table.schema_id, table.name});
    write_definition(file, table);

    note_id(table.id);
  }

  void operator()(const change::alter_table& made) const {
    write_definition(file, made.definition);
    file.run("UPDATE tables SET modified = strftime('%Y-%m-%d %H:%M:%f') WHERE id = ?", {made.definition.id});
    if (made.shift == 0) return;
    file.run("UPDATE segments SET partition = partition + ? WHERE table_id = ? AND partition >= ?",
             {made.shift, made.definition.id, made.first_shifted});
  }

  void operator()(const change::drop_table& made) const {
    file.run("DELETE FROM tables WHERE id = ?", {made.id});
    (*this)(change::restart_identity{made.id});
  }

  void operator()(const change::truncate_table& made) const {
    file.run("UPDATE segments SET removed_by = ? WHERE table_id = ? AND removed_by IS NULL",
             {commit, made.id});
  }

  void operator()(const change::add_segments& made) const {
    for (const auto& added : made.segments) insert_segment(file, made.table_id, added, commit);
  }

  void operator()(const change::delete_rows& made) const {
    for (const auto& [name, marks] : made.marks) insert_marks(file, name, marks);
  }

  void operator()(const change::remove_segments& made) const {
    for (const auto& [name, rows] : made.live_rows) {
      file.run("UPDATE segments SET removed_by = ? WHERE name = ?", {commit, name});
    }
  }

  void operator()(const change::move_segments& made) const {
    for (const auto& name : made.names) {
      file.run("UPDATE segments SET table_id = ?, partition = ? WHERE name = ?",
               {made.to, made.partition, name});
    }
  }

  void operator()(const change::restart_identity& made) const {
    file.run("DELETE FROM identities WHERE table_id = ?", {made.table_id});
    if (made.used > 0) file.run("INSERT INTO identities VALUES (?, ?)", {made.table_id, made.used});
  }
  void operator()(const change::record_load& made) const {
    file.run("INSERT INTO applied_loads VALUES (?, ?)", {made.table_id, made.id});
  }
  void operator()(const change::rename_table& made) const {
    file.run("UPDATE tables SET name = ? WHERE id = ?", {made.name, made.id});
  }

  void operator()(const change::transfer_object& made) const {
    file.run("UPDATE tables SET schema_id = ? WHERE id = ?", {made.schema_id, made.id});
    file.run("UPDATE views SET schema_id = ? WHERE id = ?", {made.schema_id, made.id});
  }

  void operator()(const change::set_statistics& made) const {
    insert_statistics(file, made.table_id, made.measured);
  }
  void operator()(const change::drop_statistics& made) const {
    delete_statistics(file, made.table_id, made.name);
  }

  void operator()(const change::create_view& made) const {
    file.run("INSERT INTO views VALUES (?, ?, ?, ?, strftime('%Y-%m-%d %H:%M:%f'), ?, NULL)",
             {made.id, made.schema_id, made.name, made.text, made.type});
    note_id(made.id);
  }

  void operator()(const change::alter_view& made) const {
    file.run("UPDATE views SET text = ?, modified = strftime('%Y-%m-%d %H:%M:%f') WHERE id = ?",
             {made.text, made.id});
  }
  void operator()(const change::rename_view& made) const {
    file.run("UPDATE views SET name = ? WHERE id = ?", {made.name, made.id});
  }
  void operator()(const change::drop_view& made) const {
    file.run("DELETE FROM views WHERE id = ?", {made.id});
  }
  /// Other changes alter the rules too, so write_rules compares them once all have been made.
  void operator()(const change::alter_rules& /*made*/) const {}
};

}  // namespace

void record_change(const change::any& made, std::uint64_t commit, sqlite::database& file) {
  std::visit(recorder{commit, file}, made);
}

}  // namespace sixty
