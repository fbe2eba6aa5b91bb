#include "actors/control/admission.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace sixty {

void admission::end(job_id job) {
  for (auto* list : {&waiting_, &running_}) {
    std::erase_if(*list, [&](const request& each) { return each.job == job; });
  }
}

std::vector<job_id> admission::admit(const limits& most, time_point now) {
  constexpr double rounding = 1e-9;
  std::ranges::sort(waiting_, {}, [&](const request& each) {
    const auto rank = static_cast<std::int64_t>(each.grant.rank) + (now - each.arrived) / ageing;
    return std::tuple(-std::min(rank, static_cast<std::int64_t>(importance::high)), each.arrived, each.job);
  });
  // One that asks for more than its group can have runs as the group's only request.
  const auto share_of = [](const request& each) { return std::min(each.grant.share, each.grant.group_cap); };
  std::map<object_id, double> used;
  for (const auto& each : running_) used[each.grant.group_id] += share_of(each);

  std::vector<job_id> admitted;
  bool is_pool_held = false;
  bool is_pool_full = false;
  std::set<object_id> held_groups;
  std::erase_if(waiting_, [&](const request& next) {
    const object_id group = next.grant.group_id;
    if (used.contains(group) && used.at(group) + next.grant.share > next.grant.group_cap + rounding) {
      held_groups.insert(group);
    }
    if (held_groups.contains(group)) return false;
    auto taken = used;
    const double own = taken[group] += share_of(next);
    for (const auto& [id, share] : most.reservations) taken[id] = std::max(taken[id], share);
    double total = 0;
    for (const auto& [id, share] : taken) total += share;
    const bool is_reserved =
        most.reservations.contains(group) && own <= most.reservations.at(group) + rounding;
    const auto places_taken = [&](bool by_short) {
      return static_cast<std::size_t>(std::ranges::count_if(
          running_, [&](const request& each) { return each.is_query && each.is_short == by_short; }));
    };
    const bool goes_as_short = next.is_short && places_taken(true) < short_places;
    const bool fits = running_.size() < most.requests && (is_reserved || total <= 1 + rounding);
    const bool has_place = goes_as_short || !next.is_query || places_taken(false) < most.queries;
    const bool is_held = !is_reserved && (goes_as_short ? is_pool_full : is_pool_held);
    if (!fits || !has_place || is_held) {
      is_pool_held = true;
      is_pool_full |= !fits;
      return false;
    }
    used[group] = own;
    admitted.push_back(running_.emplace_back(next).job);
    running_.back().is_short = goes_as_short;
    return true;
  });
  return admitted;
}

}  // namespace sixty
