#include "actors/catalog/catalog_store.hpp"

#include "actors/catalog/catalog_format.hpp"
#include "actors/catalog/record_change.hpp"
#include "actors/common/secrets.hpp"
#include "messages/apply_changes.hpp"
#include "messages/base/error.hpp"

namespace sixty {
namespace {

constexpr job_id jobs_per_reservation = 100'000;

}  // namespace

catalog_store::catalog_store(const fs::path& path) : file_(path) {
  const bool exists = has_catalog(file_);
  file_.run_script("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON");
  if (!exists) return;
  file_.transaction([&] { migrate_catalog(file_); });
  latest_ = std::make_shared<const snapshot>(read_snapshot(file_));
}

void catalog_store::create(std::uint32_t distributions, const table_defaults& defaults,
                           std::string_view password) {
  file_.transaction([&] { create_catalog(file_, distributions, defaults, hash_password(password)); });
  latest_ = std::make_shared<const snapshot>(read_snapshot(file_));
}

void catalog_store::commit(std::vector<change::any> changes) {
  for (auto& each : changes) {
    if (auto* login = std::get_if<change::set_password>(&each)) {
      login->password = hash_password(login->password);
    }
    if (auto* restart = std::get_if<change::restart_identity>(&each)) {
      temporary_identities_.erase(restart->table_id);
      const auto counted = temporary_identities_.extract(restart->counter);
      if (counted)
        (restart->table_id < 0 ? temporary_identities_[restart->table_id] : restart->used) = counted.mapped();
    }
  }
  auto next = std::make_shared<snapshot>(*latest_);
  file_.transaction([&] {
    file_.run("UPDATE warehouse SET last_commit = ?", {++next->commit});
    apply_changes(changes, *next, [&](const change::any& made) { record_change(made, next->commit, file_); });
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

std::vector<segment_file> catalog_store::files_where(const std::string& condition, std::uint64_t commit) {
  std::vector<segment_file> found;
  file_.run(fmt::format("SELECT distribution, name FROM segments WHERE {} ORDER BY name", condition),
            {commit}, [&](sqlite::row row) { found.push_back({row.integer<std::uint32_t>(), row.text()}); });
  return found;
}

std::vector<segment_file> catalog_store::purge(std::uint64_t commit) {
  auto dead = files_where("removed_by <= ?", commit);
  if (!dead.empty()) {
    file_.transaction([&] { file_.run("DELETE FROM segments WHERE removed_by <= ?", {commit}); });
  }
  return dead;
}

std::vector<segment_file> catalog_store::listed() { return files_where("added_by <= ?", latest_->commit); }

}  // namespace sixty
