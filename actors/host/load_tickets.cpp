#include "actors/host/load_tickets.hpp"

#include "actors/lib/os/secrets.hpp"

namespace sixty {

void load_tickets::admit(const flow_id& flow, std::string ticket) {
  const std::scoped_lock lock(mutex_);
  live_[flow] = std::move(ticket);
}

void load_tickets::release(const release_job& job) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(live_, [&](const auto& load) { return job.covers(load.first); });
}

std::optional<flow_id> load_tickets::find(std::string_view ticket) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [flow, live] : live_) {
    if (os::same_secret(ticket, live)) return flow;
  }
  return std::nullopt;
}

}  // namespace sixty
