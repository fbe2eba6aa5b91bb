#include "actors/catalog/catalog_store.hpp"

#include <fcntl.h>

#include "actors/catalog/catalog_format.hpp"
#include "actors/catalog/record_change.hpp"
#include "actors/catalog/stored_rules.hpp"
#include "actors/lib/os/fault_point.hpp"
#include "actors/lib/os/secrets.hpp"
#include "actors/lib/schema/apply_changes.hpp"
#include "messages/base/error.hpp"

namespace sixty {
namespace {

constexpr job_id jobs_per_reservation = 100'000;
constexpr std::uint64_t commits_remembered = 100'000;

bool is_full(const fs::path& beside) {
  return !beside.empty() && fs::space(beside.parent_path()).available < 128 * kibibyte;
}

bool frees_space(const change::any& made) {
  return std::holds_alternative<change::drop_table>(made) ||
         std::holds_alternative<change::truncate_table>(made) ||
         std::holds_alternative<change::drop_database>(made);
}

}  // namespace

catalog_store::catalog_store(const fs::path& path)
    : reserve_(path.extension() == ".db" ? path.string() + "-reserve" : ""), file_(path) {
  if (is_full(path)) fs::remove(reserve_);
  const bool exists = has_catalog(file_);
  file_.run_script("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON");
  if (!exists) return;
  was_migrated_ = file_.integer("PRAGMA user_version") < catalog_format_version;
  file_.transaction([&] { migrate_catalog(file_); });
  latest_ = std::make_shared<const snapshot>(read_snapshot(file_));
}

void catalog_store::create(std::uint32_t distributions, const table_defaults& defaults,
                           std::string_view password) {
  file_.transaction([&] { create_catalog(file_, distributions, defaults, os::hash_password(password)); });
  latest_ = std::make_shared<const snapshot>(read_snapshot(file_));
}

void catalog_store::keep_in(std::shared_ptr<storage::object_store> store, storage::commit_log& log,
                            std::optional<std::chrono::seconds> retention, bool is_logged) {
  file_.run_script("PRAGMA synchronous = OFF");
  if (!is_logged || was_migrated_) log.append(storage::record_kind::whole, file_.whole());
  logged_ = std::make_unique<logged_catalog>(file_, std::move(store), log, retention);
}

void catalog_store::hand_over_identities(std::vector<change::any>& changes) {
  for (auto& each : changes) {
    auto* restart = std::get_if<change::restart_identity>(&each);
    if (restart != nullptr && restart->is_reseed) {
      const object_id table = restart->table_id;
      // As in SQL Server, a table that has given no value yet starts at the new one, and not after it.
      const bool has_given =
          table < 0 ? temporary_identities_.contains(table)
                    : file_.integer("SELECT count(*) FROM identities WHERE table_id = ?", {table}) > 0;
      if (!has_given && restart->used > 0) --restart->used;
      if (table < 0) temporary_identities_[table] = std::exchange(restart->used, 0);
    } else if (restart != nullptr) {
      temporary_identities_.erase(restart->table_id);
      const auto counted = temporary_identities_.extract(restart->counter);
      if (counted) {
        (restart->table_id < 0 ? temporary_identities_[restart->table_id] : restart->used) = counted.mapped();
      }
    }
  }
}

std::vector<catalog_store::commit_outcome> catalog_store::commit(std::span<commit_changes> group) {
  for (auto& each : group) hand_over_identities(each.changes);
  return commit_together(group);
}

snapshot_ptr catalog_store::write_commit(const snapshot& before, const commit_changes& wanted) {
  auto next = std::make_shared<snapshot>(before);
  file_.run("UPDATE warehouse SET last_commit = ?", {++next->commit});
  schema::apply_changes(wanted.changes, *next,
                        [&](const change::any& made) { record_change(made, *next, file_); });
  record_sketches(wanted.changes, before, *next, file_);
  write_rules(file_, before, *next);
  remember(wanted.by, next->commit);
  return next;
}

std::vector<catalog_store::commit_outcome> catalog_store::commit_together(
    std::span<const commit_changes> group) {
  std::vector<commit_outcome> outcomes;
  snapshot_ptr next = latest_;
  os::fault_point("commit-begun");
  auto fault = attempt([&] {
    for (const auto& each : group) {
      if (std::ranges::any_of(each.changes, frees_space)) use_reserve_if_full();
    }
    file_.transaction([&] {
      for (const auto& each : group) outcomes.emplace_back(next = write_commit(*next, each));
      os::fault_point("commit-written");
    });
  });
  if (!fault) {
    os::fault_point("commit-durable");
    latest_ = std::move(next);
    keep_reserve();
    return outcomes;
  }
  if (attempt([&] { settle(); })) {
    fault = {
        errc::commit_in_doubt,
        fmt::format(
            "{} If the warehouse stops before its catalog takes another write, the commit may yet count.",
            fault->message)};
  } else if (group.size() > 1) {
    // Nothing was kept, and the fault may be of only one of them.
    outcomes.clear();
    for (const auto& each : group) outcomes.push_back(commit_together({&each, 1})[0]);
    return outcomes;
  }
  outcomes.assign(group.size(), *fault);
  return outcomes;
}

void catalog_store::use_reserve_if_full() {
  if (is_full(reserve_)) has_reserve_ = !fs::remove(reserve_) && has_reserve_;
}

void catalog_store::keep_reserve() {
  if (has_reserve_ || reserve_.empty()) return;
  attempt([&] {
    const auto bytes = std::min<std::uint64_t>(8 * mebibyte, fs::space(reserve_.parent_path()).available / 8);
    if (bytes >= 256 * kibibyte) {
      has_reserve_ = ::posix_fallocate(os::file(reserve_, O_WRONLY | O_CREAT).descriptor(), 0,
                                       static_cast<off_t>(bytes)) == 0;
    }
  });
}

void catalog_store::settle() {
  if (!file_.has_commit_in_doubt()) return;
  file_.transaction(
      [&] { file_.run("UPDATE warehouse SET first_unreserved_job = first_unreserved_job + 1"); });
}

void catalog_store::remember(const job_commit& by, std::uint64_t commit) {
  file_.run(
      "INSERT INTO committed_jobs VALUES (?1, ?2, 1, ?3, ?4, ?5) "
      "ON CONFLICT DO UPDATE SET commits = commits + 1, line = ?3, is_finished = ?4, last_commit = ?5",
      {by.job, by.login, by.line, by.is_finished, commit});
  if (commit <= commits_remembered) return;
  const job_id forgotten = file_.integer("DELETE FROM committed_jobs WHERE last_commit = ? RETURNING job",
                                         {commit - commits_remembered});
  file_.run("UPDATE warehouse SET first_remembered_job = max(first_remembered_job, ? + 1)", {forgotten});
}

std::optional<job_commit> catalog_store::commits_of(job_id job) {
  settle();
  std::optional<job_commit> found;
  if (std::cmp_greater_equal(job, file_.integer("SELECT first_remembered_job FROM warehouse"))) {
    found = {.job = job, .commits = 0};
  }
  file_.run("SELECT login, line, is_finished, commits FROM committed_jobs WHERE job = ?", {job},
            [&](sqlite::row row) {
              found = {job, row.integer(), row.integer<std::uint32_t>(), row.integer<bool>(),
                       row.integer<std::uint64_t>()};
            });
  return found;
}

void catalog_store::make_its_own() {
  file_.transaction([&] {
    file_.run("UPDATE warehouse SET id = ?", {os::random_token(20)});
    file_.run("DELETE FROM rules WHERE database_id = 0 AND kind = 'settings'");
    file_.run_script("DELETE FROM segments WHERE removed_by IS NOT NULL; DELETE FROM retired_segments");
  });
  latest_ = std::make_shared<const snapshot>(read_snapshot(file_));
}

catalog_store::job_range catalog_store::reserve_jobs() {
  job_id end = 0;
  use_reserve_if_full();
  file_.transaction([&] {
    end = file_.integer(
        "UPDATE warehouse SET first_unreserved_job = first_unreserved_job + ? RETURNING first_unreserved_job",
        {jobs_per_reservation});
  });
  return {end - jobs_per_reservation, end};
}

std::uint64_t catalog_store::reserve_identities(object_id table, std::uint64_t count, std::uint64_t least) {
  if (table < 0) {
    std::uint64_t& used = temporary_identities_[table];
    used = std::max(used, least) + count;
    return used - count;
  }
  std::uint64_t end = 0;
  file_.transaction([&] {
    end = file_.integer(
        "INSERT INTO identities VALUES (?1, ?2 + ?3) ON CONFLICT DO UPDATE SET used = max(used, ?2) + ?3 "
        "RETURNING used",
        {table, least, count});
    file_.run("UPDATE warehouse SET last_object_id = max(last_object_id, ?)", {table});
  });
  return end - count;
}

std::vector<segment_file> catalog_store::purge(std::uint64_t commit) {
  if (file_.integer("SELECT EXISTS (SELECT 1 FROM segments WHERE removed_by <= ?)", {commit}) == 0) return {};
  std::vector<segment_file> dead;
  file_.run(
      "SELECT DISTINCT distribution, name, bytes FROM segments WHERE removed_by <= ?1 AND NOT EXISTS (SELECT "
      "1 FROM "
      "segments other WHERE other.name = segments.name AND (other.removed_by IS NULL OR other.removed_by > "
      "?1))",
      {commit}, [&](sqlite::row row) {
        dead.push_back({row.integer<std::uint32_t>(), row.text(), row.integer<std::uint64_t>()});
      });
  use_reserve_if_full();
  file_.transaction([&] {
    file_.run("DELETE FROM segments WHERE removed_by <= ?", {commit});
    if (logged_) logged_->retire(dead);
  });
  os::fault_point("garbage-forgotten");
  return dead;
}

void catalog_store::for_each_listed(const std::function<void(const segment_file&)>& visit) {
  settle();
  file_.run("SELECT distribution, name FROM segments", {},
            [&](sqlite::row row) { visit({row.integer<std::uint32_t>(), row.text()}); });
}

}  // namespace sixty
