#include "actors/lib/store/segment_store.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <algorithm>
#include <charconv>

#include "actors/lib/os/fault_point.hpp"
#include "messages/base/error.hpp"

namespace sixty::storage {
namespace {

std::optional<job_id> job_that_wrote(const std::string& name) {
  job_id job = 0;
  if (!name.starts_with('j') || !name.ends_with(".parquet")) return std::nullopt;
  if (std::from_chars(name.data() + 1, name.data() + name.size(), job).ec != std::errc()) return std::nullopt;
  return job;
}

std::uint64_t checksum_of(const os::file& source) {
  XXH3_state_t state;
  XXH3_INITSTATE(&state);
  XXH3_64bits_reset(&state);
  byte_buffer piece(mebibyte / 4);
  std::uint64_t offset = 0;
  while (const std::size_t got = source.read_at(offset, piece.data(), mebibyte / 4)) {
    XXH3_64bits_update(&state, piece.data(), got);
    offset += got;
  }
  return XXH3_64bits_digest(&state);
}

/// In nanoseconds, or 0 if the file is not there.
std::int64_t last_change_of(const fs::path& path) {
  struct stat facts{};
  return ::stat(path.c_str(), &facts) == 0 ? facts.st_ctim.tv_sec * 1'000'000'000 + facts.st_ctim.tv_nsec : 0;
}

}  // namespace

void fail_segment(const segment_file& segment, std::string_view state) {
  fail(errc::damaged_segment,
       "The segment {} of distribution {} is {}. Put the file back from a backup, or drop the table and load "
       "it again.",
       segment.name, segment.distribution, state);
}

void check_segment(const fs::path& path, const segment_file& expected) {
  if (!fs::exists(path)) fail_segment(expected, "missing");
  if (checksum_of(os::file(path, O_RDONLY)) == expected.checksum) return;
  fail_segment(expected, "damaged: its checksum is not the one it was written with");
}

std::string segment_store::name_for(const flow_id& flow, distribution_id distribution,
                                    std::uint32_t ordinal) {
  return fmt::format("j{}-s{}-d{}-{}.parquet", flow.job, flow.step, distribution, ordinal);
}

void segment_store::trust(const fs::path& path) {
  const std::int64_t changed = last_change_of(path);
  const std::scoped_lock lock(mutex_);
  trusted_[path.native()] = changed;
}

bool segment_store::trusts(const fs::path& path) const {
  const std::int64_t changed = last_change_of(path);
  const std::scoped_lock lock(mutex_);
  return is_trusted_as(path, changed);
}

bool segment_store::is_trusted_as(const fs::path& path, std::int64_t changed) const {
  const auto found = trusted_.find(path.native());
  return changed != 0 && found != trusted_.end() && found->second == changed;
}

void segment_store::verify(const fs::path& path, const segment_file& expected) {
  const std::int64_t changed = last_change_of(path);
  std::unique_lock lock(mutex_);
  checked_.wait(lock, [&] { return !being_checked_.contains(path.native()); });
  if (is_trusted_as(path, changed)) return;
  being_checked_.insert(path.native());
  lock.unlock();
  const auto fault = attempt([&] { check_segment(path, expected); });
  lock.lock();
  being_checked_.erase(path.native());
  checked_.notify_all();
  if (fault) throw failure(*fault);
  trusted_[path.native()] = changed;
}

void segment_store::adopt(const fs::path& draft, const fs::path& path, const segment_file& expected) {
  check_segment(draft, expected);
  fs::rename(draft, path);
  trust(path);
}

void segment_store::collect_garbage(const fs::path& folder, const sweep& live) {
  std::vector<std::string> garbage = live.dead;
  if (live.first_live_job > 0 && fs::exists(folder)) {
    for (const auto& entry : fs::directory_iterator(folder)) {
      const std::string name = entry.path().filename();
      const auto job = job_that_wrote(name);
      if (job && *job < live.first_live_job && !std::ranges::binary_search(live.keep, name)) {
        garbage.push_back(name);
      }
    }
  }
  for (const auto& name : garbage) {
    const fs::path path = folder / fs::path(name).filename();
    if (fs::remove(path)) os::fault_point("garbage-file-deleted");
    const std::scoped_lock lock(mutex_);
    trusted_.erase(path);
  }
}

}  // namespace sixty::storage
