#include "actors/catalog/record_change.hpp"

#include "actors/catalog/catalog_format.hpp"
#include "actors/catalog/stored_segments.hpp"
#include "actors/catalog/stored_statistics.hpp"
#include "actors/lib/sqlite/json_record.hpp"

namespace sixty {
namespace {

struct recorder {
  const snapshot& after;
  sqlite::database& file;
  std::uint64_t commit = after.commit;

  /// Of segments that have lost rows to another table, or to none. Those that are still there are shared.
  void note_losses(object_id table, std::set<std::string> names) const {
    for (const auto& each : table_with_id(after, table)->segments) {
      if (each->is_shared() && names.erase(each->file.name) > 0) update_runs(file, table, *each);
    }
    for (const auto& name : names) {
      file.run("UPDATE segments SET removed_by = ? WHERE name = ? AND table_id = ? AND removed_by IS NULL",
               {commit, name, table});
    }
  }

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
    for (const auto& each : table_with_id(after, made.definition.id)->segments) {
      if (each->is_shared() && each->has_partition(made.first_shifted + made.shift, UINT32_MAX)) {
        update_runs(file, made.definition.id, *each);
      }
    }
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
    for (const auto& [name, marks] : made.marks) insert_marks(file, made.table_id, name, marks);
  }

  void operator()(const change::remove_segments& made) const {
    std::set<std::string> names;
    for (const auto& [name, rows] : made.live_rows) names.insert(name);
    note_losses(made.table_id, std::move(names));
  }

  void operator()(const change::move_segments& made) const {
    note_losses(made.from, made.names);
    for (const auto& each : table_with_id(after, made.to)->segments) {
      if (!made.names.contains(each->file.name)) continue;
      file.run("DELETE FROM segments WHERE name = ? AND table_id = ? AND removed_by IS NULL",
               {each->file.name, made.to});
      insert_segment(file, made.to, *each, commit);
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
  void operator()(const change::replace_parts& made) const {
    for (const std::int64_t id : made.dropped)
      file.run("DELETE FROM view_parts WHERE table_id = ? AND id = ?", {made.table_id, id});
    if (made.added)
      file.run("INSERT INTO view_parts VALUES (NULL, ?, ?, ?)",
               {made.table_id, made.added->id, sqlite::json_record::to_text(*made.added)});
  }
  /// Other changes alter the rules too, so write_rules compares them once all have been made.
  void operator()(const change::alter_rules& /*made*/) const {}
};

}  // namespace

void record_change(const change::any& made, const snapshot& after, sqlite::database& file) {
  std::visit(recorder{after, file}, made);
}

void record_sketches(std::span<const change::any> made, const snapshot& before, const snapshot& after,
                     sqlite::database& file) {
  std::set<object_id> changed;
  for (const auto& each : made) {
    changed.insert(change::table_of(each));
    if (const auto* move = std::get_if<change::move_segments>(&each)) changed.insert(move->to);
  }
  for (const object_id id : changed) {
    if (const table_ptr table = table_with_id(after, id))
      write_sketches(file, table_with_id(before, id).get(), *table);
  }
}

}  // namespace sixty
