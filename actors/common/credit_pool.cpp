#include "actors/common/credit_pool.hpp"

namespace sixty {

void credit_pool::ask(request wanted, bool goes_first) { (goes_first ? first_ : others_).push_back(wanted); }

std::optional<credit_pool::request> credit_pool::next_grant() {
  auto& queue = first_.empty() ? others_ : first_;
  if (queue.empty() || (in_use_ > 0 && in_use_ + queue.front().bytes > limit_)) return std::nullopt;
  const request granted = queue.front();
  queue.pop_front();
  in_use_ += granted.bytes;
  unspent_[granted.flow] += granted.bytes;
  return granted;
}

bool credit_pool::spend(const flow_id& flow, std::uint64_t bytes) {
  const auto found = unspent_.find(flow);
  if (found == unspent_.end() || found->second < bytes) return false;
  found->second -= bytes;
  if (found->second == 0) unspent_.erase(found);
  return true;
}

void credit_pool::release(const release_job& job) {
  for (auto* queue : {&first_, &others_})
    std::erase_if(*queue, [&](const request& r) { return job.covers(r.flow); });
  std::erase_if(unspent_, [&](const auto& granted) {
    if (job.covers(granted.first)) in_use_ -= granted.second;
    return job.covers(granted.first);
  });
}

}  // namespace sixty
