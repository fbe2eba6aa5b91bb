#include "actors/lib/store/shared_segments.hpp"

#include <fcntl.h>

#include "actors/lib/store/segment_place.hpp"
#include "messages/base/error.hpp"

namespace sixty::storage {
namespace {

/// With the checksum, since the folder may have served another warehouse, which used the same names.
std::string name_of_copy(const segment_file& segment) {
  return fmt::format("{}.{:016x}", segment.name, segment.checksum);
}

}  // namespace

shared_segments::shared_segments(std::shared_ptr<object_store> store, fs::path folder,
                                 std::uint64_t most_bytes)
    : store_(std::move(store)), folder_(std::move(folder)), most_bytes_(most_bytes) {
  os::make_private_folder(folder_);
  std::multimap<fs::file_time_type, fs::path> by_age;
  for (const auto& each : fs::directory_iterator(folder_)) by_age.emplace(each.last_write_time(), each);
  for (const auto& [time, path] : by_age)
    path.stem().extension() == ".parquet" ? note_size(path.filename(), bytes_on_disk(path))
                                          : void(fs::remove_all(path));
}

void shared_segments::publish(const fs::path& written, const segment_file& segment) {
  const auto upload = store_->write(place_in_store(segment).key, "");
  copy_to(*upload, std::make_shared<os::file>(written, O_RDONLY));
  upload->publish();
  keep_copy(segment, [&](const fs::path& path) { fs::rename(written, path); });
}

void shared_segments::publish_pack(const std::vector<std::pair<segment_file*, std::string_view>>& segments) {
  const std::string pack = name_of_pack(segments.at(0).first->name);
  const auto upload = store_->write(std::string(segments_folder) + pack, "");
  for (std::uint64_t offset = 0; const auto& [segment, bytes] : segments) {
    segment->name = name_in_pack(pack, offset);
    upload->write(bytes);
    offset += bytes.size();
  }
  upload->publish();
  for (const auto& each : segments)
    keep_copy(*each.first,
              [&](const fs::path& path) { os::file(path, O_WRONLY | O_CREAT).write(each.second); });
}

void shared_segments::keep_copy(const segment_file& segment,
                                const std::function<void(const fs::path&)>& make) {
  const fs::path path = folder_ / name_of_copy(segment);
  // The store has it, so the write has succeeded whatever comes of this.
  attempt([&] {
    if (!fs::exists(folder_)) os::make_private_folder(folder_);
    make(path);
  });
  note_size(path.filename(), bytes_on_disk(path));
}

void shared_segments::check(const segment_file& segment) const {
  read_checked(open_segment(store_, place_in_store(segment), segment), segment, [](std::string_view) {});
}

std::shared_ptr<const cached_copy> shared_segments::open(const segment_file& segment) {
  const std::string name = name_of_copy(segment);
  const std::scoped_lock lock(mutex_);
  auto& reader = use(name).reader;
  if (!reader) {
    reader = std::make_shared<cached_copy>(open_segment(store_, place_in_store(segment), segment), segment,
                                           folder_ / name,
                                           std::bind_front(&shared_segments::note_size, this, name));
  }
  return reader;
}

shared_segments::copy& shared_segments::use(const std::string& file_name) {
  const auto [found, is_new] = copies_.try_emplace(file_name);
  if (is_new) found->second = by_use_.insert(by_use_.end(), {file_name});
  by_use_.splice(by_use_.end(), by_use_, found->second);
  return *found->second;
}

void shared_segments::note_size(const std::string& file_name, std::uint64_t bytes) {
  // However small the bound is, a scan does not fetch a small file again for each column.
  constexpr std::size_t fewest = 4;
  const std::scoped_lock lock(mutex_);
  bytes_ += bytes - std::exchange(use(file_name).bytes, bytes);
  while (bytes_ > most_bytes_ && by_use_.size() > fewest) drop(copies_.find(by_use_.front().file_name));
}

shared_segments::copy_index::iterator shared_segments::drop(copy_index::iterator which) {
  std::error_code gone;
  fs::remove(folder_ / which->first, gone);
  bytes_ -= which->second->bytes;
  by_use_.erase(which->second);
  return copies_.erase(which);
}

void shared_segments::forget(const std::vector<std::string>& names) {
  const std::scoped_lock lock(mutex_);
  for (const auto& name : names) {
    for (auto next = copies_.lower_bound(name); next != copies_.end() && next->first.starts_with(name);)
      next = drop(next);
  }
}

}  // namespace sixty::storage
