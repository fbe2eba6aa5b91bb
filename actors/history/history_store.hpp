#pragma once

#include <optional>
#include <vector>

#include "actors/lib/sqlite/sqlite.hpp"
#include "messages/plan/history.hpp"

namespace sixty {

/// Where history outlasts a restart: a SQLite file of its own, which no statement waits to write. A crash can
/// lose its last moments, and nothing else. It suits one thread at a time.
class history_store {
 public:
  explicit history_store(fs::path path) : path_(std::move(path)) {}

  /// Each oldest first.
  std::vector<request_ptr> read_requests();
  std::vector<skew_sample> read_samples();
  /// Also forgets what has grown too old, and the samples of the dropped tables.
  void save(const std::vector<request_ptr>& requests, const std::vector<skew_sample>& samples,
            const std::vector<object_id>& dropped);

 private:
  sqlite::database& file();
  void forget_old_requests();

  fs::path path_;
  std::optional<sqlite::database> file_;
};

}  // namespace sixty
