#pragma once

#include <future>
#include <list>

#include "actors/host/services.hpp"
#include "runtime/client/door_feed.hpp"
#include "runtime/topology/import_rules.hpp"

namespace sixty {

/// Runs each COPY INTO's loader on a thread of its own, through the same doors as a client's. The thread
/// waits for credit, so it cannot be the pool's.
class copy_loaders : public server_loaders {
 public:
  copy_loaders(socket_context& context, warehouse_route route, address_book& book, import_rules rules,
               os::thread_pool& pool)
      : context_(context), route_(std::move(route)), book_(book), rules_(std::move(rules)), pool_(pool) {}

  handle infer(const flow_id& flow, copy_source source, std::uint32_t distributions) override;
  handle load(const flow_id& flow, copy_source source, load_grant grant) override;

 private:
  handle start(const flow_id& flow, copy_source source, std::function<void(text::load_files)> work);
  text::load_files resolve(const copy_source& source, job_id job) const;

  socket_context& context_;
  warehouse_route route_;
  address_book& book_;
  import_rules rules_;
  os::thread_pool& pool_;
  std::mutex mutex_;
  /// Last, so that they have ended before anything that they use is destroyed.
  std::list<std::future<void>> running_;
};

}  // namespace sixty
