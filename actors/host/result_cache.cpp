#include "actors/host/result_cache.hpp"

#include <fmt/format.h>
#include <algorithm>

namespace sixty {

result_cache::key::key(std::string query, const std::vector<table_ptr>& versions, object_id database)
    : bytes(std::move(query)), tables(versions.begin(), versions.end()), database(database) {
  bytes += fmt::format(" {}", database);
  for (const table_ptr& each : versions) bytes += fmt::format(" {}", fmt::ptr(each.get()));
}

// Another version may now have the address of one that has gone.
bool result_cache::entry::is_outdated() const {
  return std::ranges::any_of(found_by.tables, [](const auto& each) { return each.expired(); });
}

std::uint64_t result_cache::entry::bytes() const {
  return result->bytes + found_by.bytes.size() + (found_by.tables.size() + 1) * sizeof(table_version);
}

std::shared_ptr<const cached_result> result_cache::find(const key& wanted) {
  const std::scoped_lock lock(mutex_);
  const auto found = places_.find(wanted.bytes);
  if (found == places_.end() || found->second->is_outdated()) return nullptr;
  by_use_.splice(by_use_.end(), by_use_, found->second);
  return found->second->result;
}

void result_cache::keep(key found_by, std::shared_ptr<const cached_result> result) {
  const std::scoped_lock lock(mutex_);
  if (const auto old = places_.find(found_by.bytes); old != places_.end()) drop(old->second);
  const auto added = by_use_.insert(by_use_.end(), {std::move(found_by), std::move(result)});
  places_[added->found_by.bytes] = added;
  bytes_ += added->bytes();
  if (++kept_ > by_use_.size() / 16) drop_if(&entry::is_outdated);
  while (bytes_ > most_bytes_) drop(by_use_.begin());
}

void result_cache::empty(object_id database) {
  const std::scoped_lock lock(mutex_);
  drop_if([&](const entry& each) { return each.is_outdated() || each.found_by.database == database; });
}

std::uint64_t result_cache::bytes_of(object_id database) {
  const std::scoped_lock lock(mutex_);
  std::uint64_t bytes = 0;
  for (const entry& each : by_use_) bytes += each.found_by.database == database ? each.bytes() : 0;
  return bytes;
}

void result_cache::drop_if(const std::function<bool(const entry&)>& goes) {
  for (auto each = by_use_.begin(); each != by_use_.end();) each = goes(*each) ? drop(each) : std::next(each);
  kept_ = 0;
}

std::list<result_cache::entry>::iterator result_cache::drop(std::list<entry>::iterator which) {
  bytes_ -= which->bytes();
  places_.erase(which->found_by.bytes);
  return by_use_.erase(which);
}

}  // namespace sixty
