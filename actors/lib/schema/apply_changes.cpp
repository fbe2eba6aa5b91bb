#include "actors/lib/schema/apply_changes.hpp"

#include "actors/lib/schema/bound_objects.hpp"
#include "actors/lib/schema/constraints.hpp"
#include "actors/lib/schema/edit_rules.hpp"
#include "actors/lib/schema/external_uses.hpp"
#include "actors/lib/schema/shared_segments.hpp"
#include "actors/lib/schema/table_totals.hpp"
#include "actors/lib/values/calendar.hpp"
#include "messages/base/error.hpp"

namespace sixty::schema {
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

/// Of a table or a view.
schema_entry& schema_holding(snapshot& view, object_id id) {
  const schema_entry* schema = holders_of(view, id).second;
  if (schema == nullptr)
    fail(errc::unknown_object, "The table or view was dropped while this statement ran.");
  return schema_with_id(view, schema->id).second;
}

/// A name that neither a table nor a view of the schema has.
std::string if_free(const schema_entry& schema, const std::string& name) {
  if (schema.tables.named(name) != nullptr || schema.views.named(name) != nullptr) {
    fail(errc::object_exists, "There is already an object named '{}' in the schema '{}'.", name, schema.name);
  }
  return name;
}

[[noreturn]] void fail_changed(const table_version& table) {
  fail(errc::table_changed, "The table '{}' was changed while this statement ran. Run it again.",
       table.definition.name);
}

/// Gives how many are new.
std::uint64_t add_marks(row_marks& to, const row_marks& more) {
  const std::uint64_t before = to.count;
  to.bits.resize(std::max(to.bits.size(), more.bits.size()));
  for (std::size_t i = 0; i < more.bits.size(); ++i) {
    if (more.bits[i] == 0) continue;
    to.count += std::popcount(static_cast<std::uint8_t>(more.bits[i] & ~to.bits[i]));
    to.bits[i] |= more.bits[i];
  }
  return to.count - before;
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
  database_entry& database_holding(object_id id) {
    return schema_with_id(next_, schema_holding(next_, id).id).first;
  }

  /// A copy of the table, in the original's place, for these changes to alter.
  table_version& new_version_of(object_id id) {
    auto& tables = schema_holding(next_, id).tables;
    const table_ptr& table = *tables.with_id(id);
    auto& copy = copies_[id];
    if (copy != table) tables.replace(id, copy = std::make_shared<table_version>(*table));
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
    database_with_id(next_, wanted.id).rules = new_database_rules();
    const database_entry database = database_with_id(next_, wanted.id);
    for (const table_ptr& each : stored_tables(database)) {
      if (each->definition.view_id != 0) (*this)(change::drop_table{each->definition.id});
    }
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
      fail(errc::still_needed,
           "Cannot drop the schema '{}', because it holds '{}'. Drop what it holds first.", schema.name,
           schema.tables.empty() ? (*schema.views.begin()).second.name
                                 : (*schema.tables.begin()).second->definition.name);
    }
    database.schemas.erase(name_key(schema.name));
    forget({securable_kind::schema, wanted.id});
  }

  void make(const change::create_table& wanted) {
    const table_definition& table = wanted.definition;
    auto&& [database, schema] = schema_with_id(next_, table.schema_id);
    if (table.external) check_external_parts(*table.external, *database.rules);
    const auto made = std::make_shared<table_version>(table);
    made->times = {now_, now_};
    schema.tables.add(table.id, if_free(schema, table.name), made);
    list_constraints(schema, table);
  }

  void make(const change::drop_table& wanted) {
    check_unbound(wanted.id, database_holding(wanted.id), "drop");
    (*this)(change::truncate_table{wanted.id});
    schema_entry& schema = schema_holding(next_, wanted.id);
    unlist_constraints(schema, (*schema.tables.with_id(wanted.id))->definition);
    schema.tables.erase(wanted.id);
    forget({securable_kind::object, wanted.id});
  }

  void make(const change::truncate_table& wanted) {
    set_segments(new_version_of(wanted.id), {});
    next_.last_removal = next_.commit;
  }

  void make(const change::add_segments& wanted) {
    table_version& table = new_version_of(wanted.table_id);
    for (const auto& added : wanted.segments) add_written(table, added);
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
      table.rows -= add_marks(*deleted, marks->second);
      auto marked = std::make_shared<segment>(*each);
      marked->deleted = std::move(deleted);
      if (marked->live_rows() == 0) emptied.live_rows[marked->file.name] = 0;
      each = std::move(marked);
    }
    if (found != wanted.marks.size()) fail_changed(table);
    if (!emptied.live_rows.empty()) (*this)(emptied);
  }

  /// Gives the parts that it takes out of the table. With no partitions, they are whole segments.
  template <class Names>
  segment_list take_rows(table_version& table, const Names& names, const partition_set& partitions) {
    segment_list kept;
    segment_list taken;
    for (segment_ptr each : table.segments) {
      if (names.contains(each->file.name)) {
        const bool is_whole = partitions.empty() || !each->is_shared();
        if (auto part = is_whole ? each : part_in(each, partitions)) taken.push_back(std::move(part));
        each = is_whole ? nullptr : part_outside(each, partitions);
      }
      if (each) kept.push_back(std::move(each));
    }
    if (taken.size() != names.size()) fail_changed(table);
    if (!taken.empty()) set_segments(table, std::move(kept));
    next_.last_removal = next_.commit;
    return taken;
  }

  void make(const change::remove_segments& wanted) {
    table_version& table = new_version_of(wanted.table_id);
    if (wanted.revision != table.definition.revision) fail_changed(table);
    for (const auto& each : take_rows(table, wanted.live_rows, wanted.partitions)) {
      if (each->live_rows() != wanted.live_rows.at(each->file.name)) fail_changed(table);
    }
  }

  void make(const change::move_segments& wanted) {
    if (wanted.names.empty()) return;
    table_version& from = new_version_of(wanted.from);
    table_version& to = new_version_of(wanted.to);
    const std::vector<column_statistics> sketched = from.statistics;
    segment_list segments;
    std::map<std::string, segment_ptr> held;
    for (const auto& each : to.segments) {
      wanted.names.contains(each->file.name) ? void(held[each->file.name] = each) : segments.push_back(each);
    }
    for (const auto& part : take_rows(from, wanted.names, {wanted.leaves})) {
      segments.push_back(with_entered(held[part->file.name].get(), *part, to.definition, wanted.enters));
    }
    set_segments(to, std::move(segments));
    for (const auto& column : sketched) merge_sketch(to, column.column_id, column.sketch);
    // It may now have other rows of a file than a rewrite has read, and just as many.
    ++to.definition.revision;
  }

  void make(const change::alter_table& wanted) {
    table_version& table = new_version_of(wanted.definition.id);
    const table_definition before = std::exchange(table.definition, wanted.definition);
    check_bound_columns(before, table.definition, database_holding(before.id));
    table.definition.name = before.name;
    table.definition.schema_id = before.schema_id;
    table.definition.revision = before.revision + 1;
    table.times.modified = now_;
    schema_entry& schema = schema_holding(next_, before.id);
    unlist_constraints(schema, before);
    list_constraints(schema, table.definition);
    segment_list segments = table.segments;
    for (auto& each : segments) each = with_shifted(each, wanted.first_shifted, wanted.shift);
    set_segments(table, std::move(segments));
  }

  static void make(const change::restart_identity& /*wanted*/) {}

  void make(const change::replace_parts& wanted) {
    table_version& table = new_version_of(wanted.table_id);
    const auto is_dropped = [&](const auto& part) {
      return std::ranges::count(wanted.dropped, part->id) > 0;
    };
    change::remove_segments removal{wanted.table_id, table.definition.revision};
    for (const auto& part : table.parts) {
      if (!is_dropped(part)) continue;
      for (const auto& name : part->segments) removal.live_rows[name] = 0;
    }
    for (const auto& each : table.segments) {
      if (removal.live_rows.contains(each->file.name)) removal.live_rows[each->file.name] = each->live_rows();
    }
    std::erase_if(table.parts, is_dropped);
    if (wanted.added) table.parts.push_back(std::make_shared<const view_part>(*wanted.added));
    if (!removal.live_rows.empty()) (*this)(removal);
  }

  void make(const change::record_load& wanted) {
    table_version& table = new_version_of(wanted.table_id);
    auto ids = std::make_shared<std::set<std::string>>(*table.load_ids);
    if (!ids->insert(wanted.id).second) {
      fail(errc::load_repeated, "A load with this id has been applied already.");
    }
    table.load_ids = std::move(ids);
  }

  /// Gives a table another name or schema.
  void refile_table(object_id id, const std::string& name, schema_entry& to) {
    table_definition& table = new_version_of(id).definition;
    check_unbound(id, database_holding(id), "rename or move", errc::rename_of_bound);
    unlist_constraints(schema_holding(next_, id), table);
    schema_holding(next_, id).tables.erase(id);
    table.name = if_free(to, name);
    table.schema_id = to.id;
    to.tables.add(id, table.name, copies_.at(id));
    list_constraints(to, table);
  }

  void refile_view(object_id id, const std::string& name, schema_entry& to) {
    check_unbound(id, database_holding(id), "rename or move", errc::rename_of_bound);
    schema_entry& from = schema_holding(next_, id);
    view_entry view = *from.views.with_id(id);
    from.views.erase(id);
    view.name = if_free(to, name);
    to.views.add(id, name, std::move(view));
  }

  void make(const change::rename_table& wanted) {
    refile_table(wanted.id, wanted.name, schema_holding(next_, wanted.id));
  }

  void make(const change::rename_view& wanted) {
    refile_view(wanted.id, wanted.name, schema_holding(next_, wanted.id));
  }

  void make(const change::transfer_object& wanted) {
    schema_entry& to = schema_with_id(next_, wanted.schema_id).second;
    const view_entry* view = schema_holding(next_, wanted.id).views.with_id(wanted.id);
    const std::string name = view != nullptr ? view->name : table_with_id(next_, wanted.id)->definition.name;
    forget({securable_kind::object, wanted.id});
    view != nullptr ? refile_view(wanted.id, name, to) : refile_table(wanted.id, name, to);
    const object_rule* rule = database_holding(wanted.id).rules->rule_of(wanted.id);
    if (rule != nullptr && rule->materialized)
      (*this)(change::transfer_object{rule->materialized->storage, wanted.schema_id});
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
    schema.views.add(wanted.id, if_free(schema, wanted.name),
                     view_entry{wanted.id, wanted.name, wanted.text, wanted.type, {now_, now_}});
  }

  void make(const change::alter_view& wanted) {
    check_unbound(wanted.id, database_holding(wanted.id), "alter");
    auto& views = schema_holding(next_, wanted.id).views;
    view_entry view = *views.with_id(wanted.id);
    view.text = wanted.text;
    view.times.modified = now_;
    views.replace(wanted.id, std::move(view));
  }

  void make(const change::drop_view& wanted) {
    database_entry& database = database_holding(wanted.id);
    check_unbound(wanted.id, database, "drop");
    if (const object_rule* found = database.rules->rule_of(wanted.id)) {
      const object_rule rule = *found;
      edit(database.rules, rule_edit::replace_rule{wanted.id, rule});
      if (rule.materialized) (*this)(change::drop_table{rule.materialized->storage});
    }
    schema_holding(next_, wanted.id).views.erase(wanted.id);
    forget({securable_kind::object, wanted.id});
  }

  void make(const change::alter_rules& wanted) {
    if (const auto* rule = std::get_if<rule_edit::replace_rule>(&wanted.edit); rule != nullptr && rule->made)
      check_rule(*rule->made, database_with_id(next_, wanted.database_id));
    if (const auto* dropped = std::get_if<rule_edit::drop_external>(&wanted.edit))
      check_unused(dropped->id, database_with_id(next_, wanted.database_id));
    edit(wanted.database_id == 0 ? next_.server : database_with_id(next_, wanted.database_id).rules,
         wanted.edit);
  }

  static void edit(rules_ptr& rules, const rule_edit::any& wanted) {
    auto changed = std::make_shared<access_rules>(*rules);
    edit_rules(*changed, wanted);
    rules = std::move(changed);
  }

  void forget(const securable& gone) {
    for (auto& [key, database] : next_.databases) {
      if (database.rules->mentions(gone)) {
        edit(database.rules, rule_edit::forget_securable{gone});
      }
    }
  }

  snapshot& next_;
  const change_journal& journal_;
  std::int64_t now_ = values::ticks_now();
  std::map<object_id, std::shared_ptr<table_version>> copies_;
};

}  // namespace

void apply_changes(std::span<const change::any> changes, snapshot& next, const change_journal& journal) {
  applier apply(next, journal);
  for (const auto& each : changes) std::visit(apply, each);
}

}  // namespace sixty::schema
