#pragma once

#include "actors/host/actor_host.hpp"
#include "actors/loader/loader.hpp"
#include "runtime/client/connection.hpp"

namespace sixty {

/// Runs a loader actor in this process, and carries its chunks to the nodes' doors. To the loader it is the
/// address book. All socket work is done on the thread that calls it.
class door_feed : public address_book {
 public:
  /// The request's `on_end` is called from `pump`.
  door_feed(socket_context& context, const warehouse_route& route, job_id job, load_request request,
            os::thread_pool& pool);

  /// Does what there is to do, without waiting.
  void pump();
  /// Until there is more to do, one of `others` has a message, or a tenth of a second has passed.
  void wait(std::vector<socket*> others);
  std::vector<actor_metrics> metrics() const { return host_.metrics(); }
  void deliver(envelope mail) override;

 private:
  void pump_doors();
  void post(std::function<void()> task);
  void on(const protocol::door_reply& reply);
  void to_door(node_id node, const dms_interface::message& message);
  void finish(const load_totals& totals, const std::optional<error>& fault);

  job_id job_;
  load_request request_;
  os::thread_pool& pool_;
  clock::time_point started_ = clock::now();
  std::deque<channel> doors_;
  std::size_t doors_open_ = 0;
  std::optional<std::pair<error, clock::time_point>> door_fault_;
  waker waker_;
  std::mutex mutex_;
  std::vector<std::function<void()>> tasks_;
  // Last, so that the loader has ended before anything that it uses is destroyed.
  actor_host host_;
};

}  // namespace sixty
