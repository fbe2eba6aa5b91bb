#include "actors/catalog/stored_rules.hpp"

#include "actors/lib/sqlite/json_record.hpp"

namespace sixty {
namespace {

template <class Entry>
using entries = std::map<std::string, Entry>;

template <class Entry>
void read_entries(sqlite::database& file, object_id database, std::string_view kind, entries<Entry>& into) {
  file.run("SELECT record FROM rules WHERE database_id = ? AND kind = ?", {database, kind},
           [&](sqlite::row row) {
             const auto read = sqlite::json_record::from_text<Entry>(row.text());
             into[name_key(read.name)] = read;
           });
}

void put(sqlite::database& file, object_id database, std::string_view kind, std::int64_t id,
         const std::string& record) {
  file.run("INSERT OR REPLACE INTO rules VALUES (?, ?, ?, ?)", {database, kind, id, record});
}

template <class Entries>
void write_entries(sqlite::database& file, object_id database, std::string_view kind, const Entries& before,
                   const Entries& after) {
  const auto has = [](const Entries& all, const auto& entry) {
    return all.contains(entry.first) && all.at(entry.first) == entry.second;
  };
  for (const auto& entry : before) {
    if (!has(after, entry)) {
      file.run("DELETE FROM rules WHERE database_id = ? AND kind = ? AND id = ?",
               {database, kind, entry.second.id});
    }
  }
  for (const auto& entry : after) {
    if (!has(before, entry))
      put(file, database, kind, entry.second.id, sqlite::json_record::to_text(entry.second));
  }
}

void write_changed(sqlite::database& file, object_id database, const rules_ptr& before,
                   const rules_ptr& after, object_id last_id) {
  if (before == after) return;
  write_entries(file, database, "principal", before->principals, after->principals);
  write_entries(file, database, "group", before->groups, after->groups);
  write_entries(file, database, "classifier", before->classifiers, after->classifiers);
  write_entries(file, database, "credential", before->credentials, after->credentials);
  write_entries(file, database, "source", before->sources, after->sources);
  write_entries(file, database, "format", before->formats, after->formats);
  write_entries(file, database, "object", before->objects, after->objects);
  if (before->key != after->key) {
    file.run("DELETE FROM rules WHERE database_id = ? AND kind = 'key'", {database});
    if (after->key) put(file, database, "key", 0, sqlite::json_record::to_text(*after->key));
  }
  if (before->settings != after->settings) {
    put(file, database, "settings", 0, sqlite::json_record::to_text(after->settings));
  }
  file.run("UPDATE warehouse SET last_object_id = max(last_object_id, ?)", {last_id});
}

}  // namespace

rules_ptr read_rules(sqlite::database& file, object_id database, const rules_ptr& built_in) {
  auto rules = std::make_shared<access_rules>(*built_in);
  read_entries(file, database, "principal", rules->principals);
  read_entries(file, database, "group", rules->groups);
  read_entries(file, database, "classifier", rules->classifiers);
  read_entries(file, database, "credential", rules->credentials);
  read_entries(file, database, "source", rules->sources);
  read_entries(file, database, "format", rules->formats);
  file.run("SELECT id, record FROM rules WHERE database_id = ? AND kind = 'object'", {database},
           [&](sqlite::row row) {
             const object_id id = row.integer();
             rules->objects[id] = sqlite::json_record::from_text<object_rule>(row.text());
           });
  file.run("SELECT record FROM rules WHERE database_id = ? AND kind = 'key'", {database},
           [&](sqlite::row row) { rules->key = sqlite::json_record::from_text<master_key>(row.text()); });
  file.run("SELECT record FROM rules WHERE database_id = ? AND kind = 'settings'", {database},
           [&](sqlite::row row) {
             rules->settings = sqlite::json_record::from_text<stored_settings>(row.text());
           });
  return rules;
}

void write_rules(sqlite::database& file, const snapshot& before, const snapshot& after) {
  write_changed(file, 0, before.server, after.server, after.ids->last);
  for (const auto& [key, database] : after.databases) {
    const database_entry* old = find_named(before.databases, database.name);
    write_changed(file, database.id,
                  old != nullptr && old->id == database.id ? old->rules : new_database_rules(),
                  database.rules, after.ids->last);
  }
}

}  // namespace sixty
