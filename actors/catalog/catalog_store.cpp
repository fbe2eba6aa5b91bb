#include "actors/catalog/catalog_store.hpp"

#include "actors/catalog/apply_change.hpp"
#include "actors/catalog/catalog_format.hpp"
#include "actors/common/secrets.hpp"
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

void catalog_store::commit(const std::vector<change::any>& changes) {
  auto next = std::make_shared<snapshot>(*latest_);
  file_.transaction([&] {
    file_.run("UPDATE warehouse SET last_commit = ?", {++next->commit});
    for (const auto& each : changes) apply_change(each, *next, file_);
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

}  // namespace sixty
