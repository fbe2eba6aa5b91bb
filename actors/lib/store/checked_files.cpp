#include "actors/lib/store/checked_files.hpp"

#include <sys/stat.h>

#include "messages/base/error.hpp"

namespace sixty::storage {
namespace {

/// In nanoseconds, or 0 if the file is not there.
std::int64_t last_change_of(const fs::path& path) {
  struct stat facts{};
  return ::stat(path.c_str(), &facts) == 0 ? facts.st_ctim.tv_sec * 1'000'000'000 + facts.st_ctim.tv_nsec : 0;
}

}  // namespace

void checked_files::trust(const fs::path& path) {
  const std::int64_t changed = last_change_of(path);
  const std::scoped_lock lock(mutex_);
  trusted_[path.filename()] = changed;
}

bool checked_files::trusts(const fs::path& path) const {
  const std::int64_t changed = last_change_of(path);
  const std::scoped_lock lock(mutex_);
  return is_trusted_as(path.filename(), changed);
}

bool checked_files::is_trusted_as(const std::string& name, std::int64_t changed) const {
  const auto found = trusted_.find(name);
  return changed != 0 && found != trusted_.end() && found->second == changed;
}

void checked_files::verify(const fs::path& path, const segment_file& expected) {
  const std::int64_t changed = last_change_of(path);
  const std::string name = path.filename();
  std::unique_lock lock(mutex_);
  checked_.wait(lock, [&] { return !being_checked_.contains(name); });
  if (is_trusted_as(name, changed)) return;
  being_checked_.insert(name);
  lock.unlock();
  const auto fault = attempt([&] { check_segment(path, expected); });
  lock.lock();
  being_checked_.erase(name);
  checked_.notify_all();
  if (fault) throw failure(*fault);
  trusted_[name] = changed;
}

void checked_files::adopt(const fs::path& draft, const fs::path& path, const segment_file& expected) {
  check_segment(draft, expected);
  fs::rename(draft, path);
  trust(path);
}

void checked_files::forget(const sweep& live) {
  const std::scoped_lock lock(mutex_);
  for (const auto& name : live.dead) trusted_.erase(name);
  if (live.first_live_job == 0) return;
  std::erase_if(trusted_, [&](const auto& each) { return is_left_behind(each.first, live); });
}

}  // namespace sixty::storage
