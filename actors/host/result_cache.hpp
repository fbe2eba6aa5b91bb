#pragma once

#include <functional>
#include <list>
#include <mutex>
#include <unordered_map>

#include "messages/catalog/snapshot.hpp"

namespace sixty {

struct cached_result {
  std::vector<batch> batches;
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;
};

/// The results that the control node's sessions share. Any thread may call it.
///
/// A result is found by its bound query and by the very objects that were its tables' versions. Every change
/// makes a new one of those, so nothing has to be invalidated, and a stale answer cannot be found.
class result_cache {
 public:
  struct key {
    key(std::string query, const std::vector<table_ptr>& versions, object_id database);

    std::string bytes;
    std::vector<std::weak_ptr<const table_version>> tables;
    object_id database = 0;
  };

  explicit result_cache(std::uint64_t most_bytes) : most_bytes_(most_bytes) {}

  /// Null if it has none.
  std::shared_ptr<const cached_result> find(const key& wanted);
  std::uint64_t largest_result() const { return most_bytes_ / 4; }
  /// To make room it drops the results whose tables have changed, and then those least recently used.
  void keep(key found_by, std::shared_ptr<const cached_result> result);
  void empty(object_id database);
  std::uint64_t bytes_of(object_id database);

 private:
  struct entry {
    key found_by;
    std::shared_ptr<const cached_result> result;

    bool is_outdated() const;
    std::uint64_t bytes() const;
  };

  // Under the lock.
  void drop_if(const std::function<bool(const entry&)>& goes);
  std::list<entry>::iterator drop(std::list<entry>::iterator which);

  const std::uint64_t most_bytes_;
  std::mutex mutex_;
  std::list<entry> by_use_;
  std::unordered_map<std::string_view, std::list<entry>::iterator> places_;
  std::uint64_t bytes_ = 0;
  /// Since the outdated ones were last dropped.
  std::size_t kept_ = 0;
};

}  // namespace sixty
