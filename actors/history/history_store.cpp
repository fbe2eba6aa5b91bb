#include "actors/history/history_store.hpp"

#include <set>

#include "actors/lib/sqlite/json_record.hpp"

namespace sixty {
namespace {

constexpr std::int64_t format_version = 1;
constexpr const char* format_1 = R"(
BEGIN;
-- The position counts those of its kind. The record is JSON.
CREATE TABLE requests (is_load INTEGER NOT NULL, position INTEGER NOT NULL, is_whole INTEGER NOT NULL, record TEXT NOT NULL,
                       PRIMARY KEY (is_load, position));
CREATE INDEX whole_requests ON requests (is_load, position) WHERE is_whole;
CREATE TABLE skew (table_id INTEGER NOT NULL, taken INTEGER NOT NULL, row_count INTEGER NOT NULL, bytes INTEGER NOT NULL,
                   max_rows INTEGER NOT NULL, max_bytes INTEGER NOT NULL, used INTEGER NOT NULL, PRIMARY KEY (table_id, taken));
PRAGMA user_version = 1;
COMMIT)";

}  // namespace

sqlite::database& history_store::file() {
  if (file_) return *file_;
  const auto fault = attempt([&] {
    const std::int64_t version = file_.emplace(path_).integer("PRAGMA user_version");
    if (version > format_version) fail(errc::bad_data_folder, "A newer sixty made it.");
    file_->run_script("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
    if (version == 0) file_->run_script(format_1);
  });
  if (!fault) return *file_;
  file_.reset();
  fail(fault->number, "Cannot use the history in {}. Deleting it loses no table. {}", path_.string(),
       fault->message);
}

std::vector<request_ptr> history_store::read_requests() {
  std::vector<request_ptr> all;
  file().run("SELECT record FROM requests", {}, [&](sqlite::row row) {
    all.push_back(
        std::make_shared<request_record>(sqlite::json_record::from_text<request_record>(row.text())));
  });
  std::ranges::stable_sort(all, {}, &request_record::ended);
  return all;
}

std::vector<skew_sample> history_store::read_samples() {
  std::vector<skew_sample> all;
  file().run("SELECT * FROM skew ORDER BY table_id, taken", {}, [&](sqlite::row row) {
    const auto count = [&] { return row.integer<std::uint64_t>(); };
    all.push_back(
        {row.integer(), row.integer(), count(), count(), count(), count(), row.integer<std::uint32_t>()});
  });
  return all;
}

void history_store::forget_old_requests() {
  for (const bool is_load : {false, true}) {
    const std::int64_t last =
        file().integer("SELECT coalesce(max(position), 0) FROM requests WHERE is_load = ?", {is_load});
    file().run("DELETE FROM requests WHERE is_load = ? AND position <= ? - ?",
               {is_load, last, requests_kept});
    std::vector<std::pair<std::int64_t, request_record>> aged;
    file().run("SELECT position, record FROM requests WHERE is_whole AND is_load = ? AND position <= ? - ?",
               {is_load, last, requests_kept_whole}, [&](sqlite::row row) {
                 aged.push_back({row.integer(), sqlite::json_record::from_text<request_record>(row.text())});
               });
    for (auto& [position, request] : aged) {
      request.abridge();
      file().run("UPDATE requests SET is_whole = 0, record = ? WHERE is_load = ? AND position = ?",
                 {sqlite::json_record::to_text(request), is_load, position});
    }
  }
}

void history_store::save(const std::vector<request_ptr>& requests, const std::vector<skew_sample>& samples,
                         const std::vector<object_id>& dropped) {
  file().transaction([&] {
    for (const auto& each : requests) {
      file().run(
          "INSERT INTO requests SELECT ?1, coalesce(max(position), 0) + 1, ?2, ?3 FROM requests WHERE "
          "is_load = ?1",
          {each->load.has_value(), !each->steps.empty() || each->command.size() > longest_command,
           sqlite::json_record::to_text(*each)});
    }
    forget_old_requests();
    std::set<object_id> sampled;
    for (const auto& [table, taken, rows, bytes, max_rows, max_bytes, used] : samples) {
      file().run("INSERT OR REPLACE INTO skew VALUES (?, ?, ?, ?, ?, ?, ?)",
                 {table, taken, rows, bytes, max_rows, max_bytes, used});
      sampled.insert(table);
    }
    for (const object_id table : sampled) {
      std::vector<std::int64_t> times;
      file().run("SELECT taken FROM skew WHERE table_id = ? ORDER BY taken", {table},
                 [&](sqlite::row row) { times.push_back(row.integer()); });
      for (const std::int64_t taken : samples_to_forget(times)) {
        file().run("DELETE FROM skew WHERE table_id = ? AND taken = ?", {table, taken});
      }
    }
    for (const object_id table : dropped) file().run("DELETE FROM skew WHERE table_id = ?", {table});
  });
}

}  // namespace sixty
