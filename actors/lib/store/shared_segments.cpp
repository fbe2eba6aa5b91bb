#include "actors/lib/store/shared_segments.hpp"

#include <fcntl.h>

#include <algorithm>

#include "actors/lib/os/secrets.hpp"
#include "messages/base/bytes.hpp"
#include "messages/base/error.hpp"

namespace sixty::storage {

shared_segments::shared_segments(std::shared_ptr<object_store> store, fs::path folder,
                                 std::uint64_t most_bytes)
    : store_(std::move(store)), folder_(std::move(folder)), most_bytes_(most_bytes) {
  os::make_private_folder(folder_);
  std::multimap<fs::file_time_type, fs::directory_entry> by_age;
  for (const auto& each : fs::directory_iterator(folder_)) by_age.emplace(each.last_write_time(), each);
  for (const auto& [time, each] : by_age) {
    each.path().extension() == ".parquet" ? keep(each.path().filename(), each.file_size())
                                          : void(fs::remove_all(each));
  }
}

void shared_segments::publish(const fs::path& written, const segment_file& segment) {
  const auto upload = store_->write(key_in_store(segment.name), "");
  copy_to(*upload, std::make_shared<os::file>(written, O_RDONLY));
  upload->publish();
  os::make_private_folder(folder_);
  fs::rename(written, folder_ / segment.name);
  checked_.trust(folder_ / segment.name);
  keep(segment.name, segment.bytes);
}

void shared_segments::download(const segment_file& segment, const fs::path& to) const {
  const std::string key = key_in_store(segment.name);
  const auto found = store_->find(key);
  if (!found) fail_segment(segment, "missing from " + store_->name_of(""));
  const os::readable_ptr from = store_->open(*found);
  const os::file draft(to, O_WRONLY | O_CREAT | O_TRUNC);
  byte_buffer piece;
  for (std::uint64_t offset = 0; offset < found->size; offset += piece.size()) {
    piece.resize(std::min(found->size - offset, 4 * mebibyte));
    if (const auto fault = attempt([&] { from->read_at(offset, piece.data(), piece.size()); })) {
      fail(fault->number, "{}: {}", store_->name_of(key), fault->message);
    }
    draft.write(piece.view());
  }
}

void shared_segments::check(const segment_file& segment) const {
  os::make_private_folder(folder_);
  const fs::path draft = folder_ / os::random_token(12);
  const auto fault = attempt([&] {
    download(segment, draft);
    check_segment(draft, segment);
  });
  fs::remove(draft);
  if (fault) throw failure(*fault);
}

os::file shared_segments::fetch(const segment_file& segment) {
  os::make_private_folder(folder_);
  const fs::path draft = folder_ / os::random_token(12);
  try {
    download(segment, draft);
    // First, since another thread may delete the copy to make room.
    os::file opened(draft, O_RDONLY);
    checked_.adopt(draft, folder_ / segment.name, segment);
    return opened;
  } catch (...) {
    std::error_code gone;
    fs::remove(draft, gone);
    throw;
  }
}

os::file shared_segments::open(const segment_file& segment) {
  const fs::path path = folder_ / segment.name;
  std::unique_lock lock(mutex_);
  fetched_.wait(lock, [&] { return !fetching_.contains(segment.name); });
  fetching_.insert(segment.name);
  lock.unlock();
  std::optional<os::file> opened;
  auto fault = attempt([&] {
    checked_.verify(path, segment);
    opened.emplace(path, O_RDONLY);
  });
  if (fault) fault = attempt([&] { opened.emplace(fetch(segment)); });
  lock.lock();
  fetching_.erase(segment.name);
  fetched_.notify_all();
  lock.unlock();
  if (fault) throw failure(*fault);
  keep(segment.name, segment.bytes);
  return std::move(*opened);
}

void shared_segments::fetch_ahead(std::vector<segment_file> segments) {
  const std::scoped_lock lock(mutex_);
  std::uint64_t bytes = 0;
  for (segment_file& each : segments) {
    bytes += each.bytes;
    if (bytes > most_bytes_) return;
    if (copies_.contains(each.name) || !queued_.insert(each.name).second) continue;
    ahead_.submit([this, segment = std::move(each)] {
      // Whoever needs it will hear of the fault.
      attempt([&] { open(segment); });
      const std::scoped_lock own(mutex_);
      queued_.erase(segment.name);
    });
  }
}

void shared_segments::keep(const std::string& name, std::uint64_t bytes) {
  // However small the bound is, a scan does not fetch its file again for each column.
  constexpr std::size_t fewest = 4;
  const std::scoped_lock lock(mutex_);
  if (const auto found = copies_.find(name); found != copies_.end()) {
    return by_use_.splice(by_use_.end(), by_use_, found->second);
  }
  copies_[name] = by_use_.insert(by_use_.end(), {name, bytes});
  bytes_ += bytes;
  while (bytes_ > most_bytes_ && by_use_.size() > fewest) drop(std::string(by_use_.front().name));
}

void shared_segments::drop(const std::string& name) {
  const auto found = copies_.find(name);
  if (found == copies_.end()) return;
  std::error_code gone;
  fs::remove(folder_ / name, gone);
  checked_.forget({.dead = {name}});
  bytes_ -= found->second->bytes;
  by_use_.erase(found->second);
  copies_.erase(found);
}

void shared_segments::forget(const std::vector<std::string>& names) {
  const std::scoped_lock lock(mutex_);
  for (const auto& name : names) drop(name);
}

}  // namespace sixty::storage
