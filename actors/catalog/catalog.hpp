#pragma once

#include "actors/catalog/catalog_store.hpp"
#include "actors/host/actor.hpp"
#include "messages/protocol/catalog.hpp"

namespace sixty {

/// Takes commits in turn. The store is touched only in this actor's own lane, since commits wait for the
/// disk.
class catalog_actor : public actor_of<catalog_interface, catalog_actor> {
 public:
  catalog_actor(actor_context context, catalog_store& store, os::thread_pool& pool)
      : actor_of(std::move(context)), store_(store), writer_(pool, 1, os::pace::prompt) {}

  void on(commit_changes&& request, receipt mail);
  void on(const collect_garbage& request, receipt mail);
  void on(const recall_job& request);
  void on(reserve_jobs request);
  void on(const reserve_identities& request);

 private:
  catalog_store& store_;
  os::lane writer_;
};

}  // namespace sixty
