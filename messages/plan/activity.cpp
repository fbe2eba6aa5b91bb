#include "messages/plan/activity.hpp"

#include <algorithm>

namespace sixty {

std::vector<request_ptr> activity::requests() const {
  std::vector<request_ptr> all = ended;
  all.insert(all.end(), running.begin(), running.end());
  std::ranges::sort(all, {}, &request_record::id);
  return all;
}

}  // namespace sixty
