#pragma once

#include "actors/host/node.hpp"
#include "actors/loader/loader.hpp"
#include "messages/protocol/session.hpp"

namespace sixty {

/// A loader on a node, which reads its share of a COPY INTO or a bulk copy, and tells the session how that
/// goes.
class share_loader : public loader_actor {
 public:
  /// It holds `alive` for as long as it lives.
  share_loader(actor_context context, const load_share& share, node& home, std::shared_ptr<void> alive);

  void start() override;

 private:
  static load_request request_for(const load_share& share, const node& home, share_loader* self);
  void report(std::optional<finish_load> end);

  flow_id flow_;
  std::uint32_t share_;
  std::shared_ptr<void> alive_;
};

}  // namespace sixty
