#include "actors/lib/schema/transaction.hpp"

#include "actors/lib/schema/apply_changes.hpp"
#include "messages/base/error.hpp"

namespace sixty::schema {

std::shared_ptr<snapshot> transaction::with_temporaries(const snapshot& shared) const {
  auto own = std::make_shared<snapshot>(shared);
  own->databases.emplace(name_key(temporary_database),
                         temporaries_.value_or(empty_temporary_database(shared)));
  return own;
}

void transaction::catch_up(snapshot_ptr latest) {
  if (std::exchange(latest_, latest) == latest && view_) return;
  view_ = std::move(latest);
  if (changes_.empty() && !temporaries_) return;
  const auto own = with_temporaries(*latest_);
  if (const auto fault = attempt([&] { apply_changes(changes_, *own); })) {
    abandon();
    fail(fault->number, "The transaction has been rolled back, because another one contradicted it. {}",
         fault->message);
  }
  view_ = own;
}

void transaction::add(change_list changes) {
  if (changes.empty()) return;
  const auto own = with_temporaries(*view_);
  apply_changes(changes, *own);
  view_ = own;
  change_list of_variables;
  for (auto& each : changes) {
    if (const auto* made = std::get_if<change::create_table>(&each);
        made != nullptr && made->definition.is_variable())
      variables_.insert(made->definition.id);
    change_list& kept = variables_.contains(change::table_of(each)) ? of_variables : changes_;
    const auto* added = std::get_if<change::add_segments>(&kept.emplace_back(std::move(each)));
    if (added == nullptr) continue;
    for (const auto& written : added->segments) {
      if (!written.delta) files_[written.file.name] = written.file;
    }
  }
  if (!of_variables.empty()) change_variables(of_variables);
}

void transaction::change_variables(const change_list& changes) {
  snapshot own{.defaults = latest_->defaults};
  database_entry& tables = own.databases[name_key(temporary_database)] =
      temporaries_.value_or(empty_temporary_database(*latest_));
  apply_changes(changes, own);
  temporaries_ = std::move(tables);
  for (const auto& each : changes) {
    if (std::holds_alternative<change::drop_table>(each)) variables_.erase(change::table_of(each));
  }
  may_have_dead_files_ = true;
}

void transaction::forget_variables() {
  if (variables_.empty()) return;
  change_list drops;
  for (const object_id id : variables_) drops.emplace_back(change::drop_table{id});
  change_variables(drops);
  if (temporaries_->schemas.begin()->second.tables.empty()) temporaries_.reset();
  view_.reset();
}

std::set<object_id> transaction::changed_tables() const {
  std::set<object_id> changed;
  for (const auto& each : changes_) {
    changed.insert(change::table_of(each));
    if (const auto* move = std::get_if<change::move_segments>(&each)) changed.insert(move->to);
  }
  return changed;
}

void transaction::hold(const table_ptr& table, bool generates_identities, const batch& rows) {
  const auto same = std::ranges::find_if(held_, [&](const held_rows& each) {
    return each.table()->definition.id == table->definition.id &&
           each.generates_identities() == generates_identities;
  });
  (same != held_.end() ? *same : held_.emplace_back(table, generates_identities)).add(rows);
}

std::size_t transaction::held_bytes() const {
  std::size_t bytes = 0;
  for (const auto& each : held_) bytes += each.bytes();
  return bytes;
}

void transaction::replace_held(change_list changes) {
  add(std::move(changes));
  held_.erase(held_.begin());
}

void transaction::check_sound() const {
  if (state() >= 0) return;
  fail(health_ == health::doomed ? errc::transaction_doomed : errc::uncommittable,
       "An earlier error has doomed the transaction, so it can neither write nor commit. Use ROLLBACK.");
}

void transaction::begin(std::string name) {
  check_sound();
  if (depth_++ == 0) name_ = std::move(name);
}

void transaction::leave() {
  if (depth_ == 0) {
    fail(errc::no_transaction_to_commit,
         "The COMMIT TRANSACTION request has no corresponding BEGIN TRANSACTION.");
  }
  check_sound();
  --depth_;
}

void transaction::roll_back(const std::string& name) {
  const auto savepoint = std::ranges::find(savepoints_.rbegin(), savepoints_.rend(), name,
                                           [](const auto& each) { return each.first; });
  view_.reset();
  if (savepoint == savepoints_.rend()) {
    if (!name.empty() && name != name_) {
      fail(errc::unknown_savepoint,
           "Cannot roll back {}: neither a savepoint nor the outermost transaction has that name.", name);
    }
    return reset();
  }
  if (health_ == health::uncommittable) check_sound();
  // The statement that doomed it came later, since a doomed transaction takes no savepoint.
  health_ = health::sound;
  changes_.resize(savepoint->second);
  held_.clear();
  savepoints_.erase(savepoint.base(), savepoints_.end());
}

void transaction::worsen(health now) {
  if (depth_ > 0 && health_ != health::uncommittable) health_ = now;
}

void transaction::abandon() {
  const std::uint32_t depth = depth_;
  roll_back();
  depth_ = depth;
  is_abandoned_ = depth > 0;
  worsen(health::uncommittable);
}

void transaction::reset() {
  may_have_dead_files_ |= !changes_.empty() || !savepoints_.empty();
  changes_.clear();
  held_.clear();
  savepoints_.clear();
  depth_ = 0;
  health_ = health::sound;
  is_abandoned_ = false;
}

object_id transaction::identity_counter(object_id table, const change_list& with_write) const {
  object_id counter = table;
  for (const change_list* list : {&changes_, &with_write}) {
    for (const auto& each : *list) {
      const auto* restart = std::get_if<change::restart_identity>(&each);
      if (restart != nullptr && restart->table_id == table) counter = restart->counter;
    }
  }
  return counter;
}

change_list transaction::take_durable() {
  if (!held_.empty()) fail(errc::internal, "A transaction cannot commit rows that it has yet to write.");
  change_list durable;
  for (const auto& each : changes_) {
    // The catalog counts even a temporary table's identities.
    if (change::table_of(each) < 0 && !std::holds_alternative<change::restart_identity>(each)) continue;
    const auto* added = std::get_if<change::add_segments>(&durable.emplace_back(each));
    if (added == nullptr) continue;
    for (const auto& written : added->segments) files_.erase(written.file.name);
  }
  return durable;
}

void transaction::committed() {
  if (!changes_.empty()) {
    temporaries_ = *find_named(view_->databases, temporary_database);
    if (temporaries_->schemas.begin()->second.tables.empty()) temporaries_.reset();
    view_.reset();
  }
  reset();
}

std::vector<segment_file> transaction::held_files() const {
  std::vector<segment_file> held;
  held.reserve(files_.size());
  for (const auto& [name, file] : files_) held.push_back(file);
  return held;
}

std::vector<segment_file> transaction::take_dead_files() {
  if (!changes_.empty() || !std::exchange(may_have_dead_files_, false) || files_.empty()) return {};
  std::map<std::string, segment_file> live;
  for (const auto& table : temporaries_ ? objects_of(*temporaries_) : std::vector<schema_object>()) {
    for (const auto& each : table.table->segments) live.insert(files_.extract(each->file.name));
  }
  std::vector<segment_file> dead = held_files();
  files_ = std::move(live);
  return dead;
}

}  // namespace sixty::schema
