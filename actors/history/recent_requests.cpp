#include "actors/history/recent_requests.hpp"

#include <memory>
#include <utility>

namespace sixty {

void recent_requests::add(request_ptr request) {
  auto& list = lists_.at(request->load ? 1 : 0);
  list.push_back(std::move(request));
  if (list.size() > requests_kept) list.pop_front();
  if (list.size() <= requests_kept_whole) return;
  request_ptr& aged = list[list.size() - requests_kept_whole - 1];
  auto abridged = std::make_shared<request_record>(*aged);
  abridged->abridge();
  aged = std::move(abridged);
}

std::vector<request_ptr> recent_requests::all() const {
  std::vector<request_ptr> both;
  for (const auto& list : lists_) both.insert(both.end(), list.begin(), list.end());
  return both;
}

}  // namespace sixty
