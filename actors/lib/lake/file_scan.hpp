#pragma once

#include <future>
#include <map>
#include <mutex>

#include "actors/lib/lake/piece_rows.hpp"
#include "actors/lib/segment/segment_cache.hpp"
#include "actors/lib/text/byte_source.hpp"
#include "messages/plan/external_files.hpp"
#include "messages/plan/scalar.hpp"

namespace sixty::lake {

/// What a node gives the steps that read or write files.
struct file_surroundings {
  parquet::segment_cache* cache = nullptr;
  std::string node;
  /// What one scan may hold of its files at once, and among how many workers.
  std::uint64_t memory = 0;
  std::size_t threads = 1;
  /// Cancelling it ends their waits.
  std::shared_ptr<text::read_progress> progress = std::make_shared<text::read_progress>();
};

struct scan_setting;

/// One node's scan of an external table. Any thread may use it.
class file_scan {
 public:
  /// `files` has to outlast it. The conditions name columns by their places in `wanted`.
  file_scan(const scanned_files& files, const std::vector<column_definition>& wanted,
            std::vector<scalar> conditions, const file_surroundings& node);
  ~file_scan();

  /// Also starts on the remote pieces that follow, so that they have come by the time that they are wanted.
  std::unique_ptr<piece_rows> open(std::size_t piece);
  /// Once no piece is being read.
  scan_report finish();

 private:
  std::unique_ptr<piece_rows> open_now(std::size_t piece);

  std::unique_ptr<scan_setting> setting_;
  std::uint64_t memory_;
  std::mutex mutex_;
  std::size_t next_ahead_ = 0;
  /// Last, since destroying one waits for it.
  std::map<std::size_t, std::future<std::unique_ptr<piece_rows>>> ahead_;
};

}  // namespace sixty::lake
