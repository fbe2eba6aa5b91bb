#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "actors/history/history_store.hpp"
#include "actors/history/recent_requests.hpp"
#include "messages/catalog/snapshot.hpp"

namespace sixty {

/// What has happened since the last save. Tables are measured only as it is saved, which is outside any turn.
class unsaved_history {
 public:
  void add(request_ptr ended) { requests_.add(std::move(ended)); }
  /// `ids` are the tables that its commit may have changed.
  void note_commit(const snapshot_ptr& latest, const std::set<object_id>& ids);

  bool empty() const { return requests_.empty() && versions_.empty(); }
  std::vector<request_ptr> requests() const { return requests_.all(); }
  void save_to(history_store& store) const;

 private:
  recent_requests requests_;
  /// Each with when it was committed. Null for a table that has gone.
  std::map<object_id, std::vector<std::pair<std::int64_t, table_ptr>>> versions_;
  snapshot_ptr latest_;
};

}  // namespace sixty
