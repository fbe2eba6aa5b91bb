#pragma once

#include <chrono>

#include "actors/lib/os/thread_pool.hpp"
#include "actors/lib/sqlite/sqlite.hpp"
#include "actors/lib/store/store_keeper.hpp"
#include "messages/catalog/segment.hpp"

namespace sixty {

/// Joins the catalog's file to the keeper of a store, so that a transaction is durable once it is in the log.
class logged_catalog : storage::kept_catalog {
 public:
  /// The log has been taken over, and has the file's state. With no `retention`, nothing expires.
  logged_catalog(sqlite::database& file, std::shared_ptr<storage::object_store> store,
                 storage::commit_log& log, std::optional<std::chrono::seconds> retention);
  logged_catalog(const logged_catalog&) = delete;
  ~logged_catalog() override;

  storage::store_keeper& keeper() { return keeper_; }
  /// Within the transaction that forgets them.
  void retire(const std::vector<segment_file>& forgotten);

 private:
  std::string whole() override { return file_.whole(); }
  void for_each_retired(const std::function<void(const storage::retired_segment&)>& visit) override;
  std::vector<std::string> forget_retired(std::uint64_t record) override;
  bool names_pack(const std::string& pack) override;

  sqlite::database& file_;
  os::thread_pool background_{1};
  storage::store_keeper keeper_;
};

}  // namespace sixty
