#pragma once

#include <array>
#include <deque>
#include <vector>

#include "messages/plan/history.hpp"

namespace sixty {

/// The latest requests to have ended, within the bounds that the history keeps to.
class recent_requests {
 public:
  void add(request_ptr request);
  bool empty() const { return lists_[0].empty() && lists_[1].empty(); }
  /// Each kind is in the order in which it was added.
  std::vector<request_ptr> all() const;

 private:
  /// Loads are kept apart from the rest, so that queries do not push them out.
  std::array<std::deque<request_ptr>, 2> lists_;
};

}  // namespace sixty
