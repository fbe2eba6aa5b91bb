#include "messages/apply_changes.hpp"

#include "messages/base/error.hpp"
#include "messages/values/calendar.hpp"

namespace sixty {
namespace {

database_entry& database_with_id(snapshot& view, object_id id) {
  for (auto& [key, database] : view.databases) {
    if (database.id == id) return database;
  }
  fail(errc::unknown_database, "The database was dropped while this statement ran.");
}

std::pair<database_entry&, schema_entry&> schema_with_id(snapshot& view, object_id id) {
  for (auto& [database_key, database] : view.databases) {
    for (auto& [key, schema] : database.schemas) {
      if (schema.id == id) return {database, schema};
    }
  }
  fail(errc::unknown_schema, "The schema was dropped while this statement ran.");
}

object_id id_of(const table_ptr& table) { return table->definition.id; }
object_id id_of(const view_entry& view) { return view.id; }

/// A table or a view, as `objects` says, and its schema.
template <class Object>
std::pair<schema_entry&, Object&> object_with_id(snapshot& view,
                                                 std::map<std::string, Object> schema_entry::* objects,
                                                 object_id id) {
  for (auto& [database_key, database] : view.databases) {
    for (auto& [schema_key, schema] : database.schemas) {
      for (auto& [key, object] : schema.*objects) {
        if (id_of(object) == id) return {schema, object};
      }
    }
  }
  fail(errc::unknown_object, "The table or view was dropped while this statement ran.");
}

/// The key for a name that neither a table nor a view of the schema has.
std::string free_key(const schema_entry& schema, const std::string& name) {
  std::string key = name_key(name);
  if (schema.tables.contains(key) || schema.views.contains(key)) {
    fail(errc::object_exists, "There is already an object named '{}' in the schema '{}'.", name, schema.name);
  }
  return key;
}

[[noreturn]] void fail_changed(const table_version& table) {
  fail(errc::table_changed, "The table '{}' was changed while this statement ran. Run it again.",
       table.definition.name);
}

class applier {
 public:
  applier(snapshot& next, const change_journal& journal) : next_(next), journal_(journal) {}

  template <class Change>
  void operator()(const Change& wanted) {
    make(wanted);
    if (journal_) journal_(wanted);
  }

 private:
  /// A copy of the table, in the original's place, for these changes to alter.
  table_version& new_version_of(object_id id) {
    table_ptr& table = object_with_id(next_, &schema_entry::tables, id).second;
    auto& copy = copies_[id];
    if (copy != table) table = copy = std::make_shared<table_version>(*table);
    return *copy;
  }

  void make(const change::create_database& wanted) {
    const database_entry database{
        wanted.id,
        wanted.name,
        wanted.collation_name,
        {{name_key(default_schema), {wanted.schema_id, std::string(default_schema)}}}};
    if (!next_.databases.emplace(name_key(wanted.name), database).second) {
      fail(errc::database_exists, "The database '{}' already exists.", wanted.name);
    }
  }

  void make(const change::drop_database& wanted) {
    const database_entry database = database_with_id(next_, wanted.id);
    for (const auto& each : objects_of(database)) {
      each.table != nullptr ? (*this)(change::drop_table{each.id}) : (*this)(change::drop_view{each.id});
    }
    for (const auto& [key, schema] : database.schemas) (*this)(change::drop_schema{schema.id});
    next_.databases.erase(name_key(database.name));
  }

  void make(const change::create_schema& wanted) {
    if (!database_with_id(next_, wanted.database_id)
             .schemas.emplace(name_key(wanted.name), schema_entry{wanted.id, wanted.name})
             .second) {
      fail(errc::object_exists, "There is already a schema named '{}' in the database.", wanted.name);
    }
  }

  void make(const change::drop_schema& wanted) {
    auto [database, schema] = schema_with_id(next_, wanted.id);
    if (!schema.tables.empty() || !schema.views.empty()) {
      fail(errc::schema_not_empty,
           "Cannot drop the schema '{}', because it holds '{}'. Drop what it holds first.", schema.name,
           schema.tables.empty() ? schema.views.begin()->second.name
                                 : schema.tables.begin()->second->definition.name);
    }
    database.schemas.erase(name_key(schema.name));
    forget({securable_kind::schema, wanted.id});
  }

  void make(const change::create_table& wanted) {
    const table_definition& table = wanted.definition;
    schema_entry& schema = schema_with_id(next_, table.schema_id).second;
    const auto made = std::make_shared<table_version>(table);
    made->times = {now_, now_};
    schema.tables.emplace(free_key(schema, table.name), made);
  }

  void make(const change::drop_table& wanted) {
    (*this)(change::truncate_table{wanted.id});
    auto [schema, table] = object_with_id(next_, &schema_entry::tables, wanted.id);
    schema.tables.erase(name_key(table->definition.name));
    forget({securable_kind::object, wanted.id});
  }

  void make(const change::truncate_table& wanted) {
    new_version_of(wanted.id).set_segments({});
    next_.last_removal = next_.commit;
  }

  void make(const change::add_segments& wanted) {
    table_version& table = new_version_of(wanted.table_id);
    for (const auto& added : wanted.segments) table.add(std::make_shared<const segment>(added));
  }

  /// A segment that has no rows left is removed.
  void make(const change::delete_rows& wanted) {
    table_version& table = new_version_of(wanted.table_id);
    change::remove_segments emptied{wanted.table_id, table.definition.revision};
    std::size_t found = 0;
    for (auto& each : table.segments) {
      const auto marks = wanted.marks.find(each->file.name);
      if (marks == wanted.marks.end()) continue;
      ++found;
      auto deleted = std::make_shared<row_marks>(each->deleted ? *each->deleted : row_marks());
      for (const std::uint32_t row : marks->second.positions()) table.rows -= deleted->add(row) ? 1 : 0;
      auto marked = std::make_shared<segment>(*each);
      marked->deleted = std::move(deleted);
      if (marked->live_rows() == 0) emptied.live_rows[marked->file.name] = 0;
      each = std::move(marked);
    }
    if (found != wanted.marks.size()) fail_changed(table);
    if (!emptied.live_rows.empty()) (*this)(emptied);
  }

  void make(const change::remove_segments& wanted) {
    table_version& table = new_version_of(wanted.table_id);
    segment_list kept = table.segments;
    const std::size_t removed = std::erase_if(kept, [&](const auto& each) {
      const auto found = wanted.live_rows.find(each->file.name);
      return found != wanted.live_rows.end() && found->second == each->live_rows();
    });
    if (removed != wanted.live_rows.size() || wanted.revision != table.definition.revision) {
      fail_changed(table);
    }
    table.set_segments(kept);
    next_.last_removal = next_.commit;
  }

  void make(const change::move_segments& wanted) {
    table_version& from = new_version_of(wanted.from);
    segment_list kept;
    segment_list moved;
    for (const auto& each : from.segments) {
      (wanted.names.contains(each->file.name) ? moved : kept).push_back(each);
    }
    if (moved.size() != wanted.names.size()) fail_changed(from);
    from.set_segments(kept);
    for (const auto& each : moved) {
      auto placed = std::make_shared<segment>(*each);
      placed->partition = wanted.partition;
      new_version_of(wanted.to).add(std::move(placed));
    }
  }

  void make(const change::alter_table& wanted) {
    table_version& table = new_version_of(wanted.definition.id);
    const table_definition before = std::exchange(table.definition, wanted.definition);
    std::tie(table.definition.name, table.definition.schema_id, table.definition.revision) =
        std::tuple(before.name, before.schema_id, before.revision + 1);
    table.times.modified = now_;
    segment_list segments = table.segments;
    for (auto& each : segments) {
      if (wanted.shift == 0 || each->partition < wanted.first_shifted) continue;
      auto shifted = std::make_shared<segment>(*each);
      shifted->partition += wanted.shift;
      each = std::move(shifted);
    }
    table.set_segments(segments);
  }

  static void make(const change::restart_identity& /*wanted*/) {}

  void make(const change::record_load& wanted) {
    table_version& table = new_version_of(wanted.table_id);
    auto ids = std::make_shared<std::set<std::string>>(*table.load_ids);
    if (!ids->insert(wanted.id).second) {
      fail(errc::load_repeated, "A load with this id has been applied already.");
    }
    table.load_ids = std::move(ids);
  }

  /// Gives a table or a view another name or schema.
  template <class Object>
  void refile(std::map<std::string, Object> schema_entry::* objects, object_id id,
              const std::string& old_name, const std::string& name, schema_entry* to) {
    schema_entry& from = object_with_id(next_, objects, id).first;
    auto entry = (from.*objects).extract(name_key(old_name));
    schema_entry& home = to != nullptr ? *to : from;
    entry.key() = free_key(home, name);
    (home.*objects).insert(std::move(entry));
  }

  void make(const change::rename_table& wanted) {
    refile(&schema_entry::tables, wanted.id,
           std::exchange(new_version_of(wanted.id).definition.name, wanted.name), wanted.name, nullptr);
  }

  void make(const change::rename_view& wanted) {
    refile(&schema_entry::views, wanted.id,
           std::exchange(object_with_id(next_, &schema_entry::views, wanted.id).second.name, wanted.name),
           wanted.name, nullptr);
  }

  void make(const change::transfer_object& wanted) {
    auto [database, schema] = schema_with_id(next_, wanted.schema_id);
    const auto objects = objects_of(database);
    const auto found = std::ranges::find(objects, wanted.id, &schema_object::id);
    if (found == objects.end()) {
      fail(errc::unknown_object, "The object was dropped while this statement ran.");
    }
    forget({securable_kind::object, wanted.id});
    const std::string name(found->name);
    if (found->table == nullptr) return refile(&schema_entry::views, wanted.id, name, name, &schema);
    new_version_of(wanted.id).definition.schema_id = schema.id;
    refile(&schema_entry::tables, wanted.id, name, name, &schema);
  }

  void make(const change::set_statistics& wanted) {
    const named_statistics& made = wanted.measured;
    if (!wanted.is_new) (*this)(change::drop_statistics{wanted.table_id, made.name});
    table_version& table = new_version_of(wanted.table_id);
    for (const auto& column : made.columns) {
      if (table.definition.position_of(column.column_id) == table.definition.columns.size()) {
        fail_changed(table);
      }
    }
    if (!table.histograms.emplace(name_key(made.name), std::make_shared<named_statistics>(made)).second) {
      fail(errc::statistics_exist, "The table already has statistics named '{}'.", made.name);
    }
  }

  void make(const change::drop_statistics& wanted) {
    if (new_version_of(wanted.table_id).histograms.erase(name_key(wanted.name)) == 0) {
      fail(errc::nothing_to_drop, "The statistics were dropped while this statement ran.");
    }
  }

  void make(const change::create_view& wanted) {
    schema_entry& schema = schema_with_id(next_, wanted.schema_id).second;
    schema.views.emplace(free_key(schema, wanted.name),
                         view_entry{wanted.id, wanted.name, wanted.text, wanted.type, {now_, now_}});
  }

  void make(const change::alter_view& wanted) {
    view_entry& view = object_with_id(next_, &schema_entry::views, wanted.id).second;
    std::tie(view.text, view.times.modified) = std::pair(wanted.text, now_);
  }

  void make(const change::drop_view& wanted) {
    auto [schema, view] = object_with_id(next_, &schema_entry::views, wanted.id);
    schema.views.erase(name_key(view.name));
    forget({securable_kind::object, wanted.id});
  }

  void make(const change::alter_rules& wanted) {
    edit(wanted.database_id == 0 ? next_.server : database_with_id(next_, wanted.database_id).rules,
         wanted.edit);
  }

  static void edit(rules_ptr& rules, const std::function<void(access_rules&)>& change) {
    auto changed = std::make_shared<access_rules>(*rules);
    change(*changed);
    rules = std::move(changed);
  }

  void forget(securable gone) {
    for (auto& [key, database] : next_.databases) {
      if (database.rules->mentions(gone)) {
        edit(database.rules, [&](access_rules& rules) { rules.forget(gone); });
      }
    }
  }

  snapshot& next_;
  const change_journal& journal_;
  std::int64_t now_ = ticks_now();
  std::map<object_id, std::shared_ptr<table_version>> copies_;
};

}  // namespace

void apply_changes(std::span<const change::any> changes, snapshot& next, const change_journal& journal) {
  applier apply(next, journal);
  for (const auto& each : changes) std::visit(apply, each);
}

}  // namespace sixty
