#pragma once

#include "actors/catalog/catalog_store.hpp"
#include "actors/host/actor.hpp"
#include "messages/protocol/catalog.hpp"

namespace sixty {

/// Takes commits in turn. Those that come while one waits for the disk share the next sync. The store is
/// touched only in this actor's own lane.
class catalog_actor : public actor_of<catalog_interface, catalog_actor> {
 public:
  catalog_actor(actor_context context, catalog_store& store, os::thread_pool& pool)
      : actor_of(std::move(context)), store_(store), writer_(pool, 1, os::pace::prompt) {}

  void start() override;
  void on(commit_changes&& request, receipt mail);
  void on(const collect_garbage& request, receipt mail);
  void on(const recall_job& request);
  void on(reserve_jobs request);
  void on(const reserve_identities& request);

 private:
  struct commit_group;

  void commit_waiting();
  void announce(const commit_changes& request, const catalog_store::commit_outcome& outcome);

  catalog_store& store_;
  /// Null if no commit waits.
  std::shared_ptr<commit_group> waiting_;
  bool is_committing_ = false;
  os::lane writer_;
};

}  // namespace sixty
