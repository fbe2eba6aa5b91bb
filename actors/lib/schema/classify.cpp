#include "actors/lib/schema/classify.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace sixty::schema {
namespace {

/// Synapse's weights. Unset if it does not match.
std::optional<int> weight_of(const workload_classifier& classifier, principal_id user,
                             const std::set<principal_id>& roles, const request_traits& traits) {
  const auto& [label, context, time] = traits;
  const bool is_after = time >= classifier.start_time;
  const bool is_before = time < classifier.end_time;
  const bool is_in_time =
      classifier.start_time < classifier.end_time ? is_after && is_before : is_after || is_before;
  if (!roles.contains(classifier.member) || !is_in_time ||
      (!classifier.label.empty() && !same_name(classifier.label, label)) ||
      (!classifier.context.empty() && !same_name(classifier.context, context))) {
    return std::nullopt;
  }
  return (classifier.member == user ? 64 : 32) + (classifier.label.empty() ? 0 : 16) +
         (classifier.context.empty() ? 0 : 8) + (classifier.start_time.empty() ? 0 : 4);
}

std::optional<std::string> class_among(const std::set<principal_id>& roles, const access_rules& rules) {
  std::optional<std::string> found;
  for (const auto& name : resource_classes) {
    if (roles.contains(find_named(rules.principals, name)->id)) found = name;
  }
  return found;
}

double least_percent(const workload_group& group, const service_level& level) {
  return group.id < 0 ? group.least_grant : std::max(group.least_grant, level.least_percent);
}

}  // namespace

workload_group built_in_group(const std::string& resource_class, const service_level& level) {
  constexpr std::size_t static_classes = 8;
  constexpr std::array dynamic_percents{3U, 10U, 22U, 70U};
  const std::size_t position = std::ranges::find(resource_classes, resource_class) - resource_classes.begin();
  const std::uint32_t slots =
      position < static_classes
          ? std::min(1U << position, std::bit_floor(level.slots()))
          : std::max(level.slots() * dynamic_percents.at(position - static_classes) / 100, 1U);
  const double percent = 100.0 * slots / level.slots();
  return {.id = -1 - static_cast<object_id>(position),
          .name = resource_class,
          .least_grant = percent,
          .most_grant = percent};
}

std::map<object_id, double> reservations(const snapshot& view, const service_level& level) {
  std::map<object_id, double> held;
  for (const auto& [database_key, database] : view.databases) {
    for (const auto& [key, group] : database.rules->groups) {
      if (group.reserved >= least_percent(group, level)) held[group.id] = group.reserved / 100;
    }
  }
  return held;
}

resource_grant grant_of(const workload_group& group, const snapshot& view, const service_level& level) {
  double unreserved = 1;
  for (const auto& [id, share] : reservations(view, level)) unreserved -= id == group.id ? 0 : share;
  const double share = least_percent(group, level) / 100;
  return {group.name,
          group.id,
          "",
          group.rank,
          share,
          std::clamp(unreserved, 0.0, group.cap / 100),
          std::max(static_cast<std::uint32_t>(std::lround(share * level.slots())), 1U),
          group.timeout_seconds};
}

resource_grant classify(const snapshot& view, const database_entry& database, const rights& sender,
                        const request_traits& traits, const service_level& level) {
  const access_rules& rules = *database.rules;
  const std::set<principal_id>& roles = sender.memberships(&database);
  const principal* user = sender.user_in(database);
  std::optional<resource_grant> best;
  int most_weight = 0;
  for (const auto& [key, each] : rules.classifiers) {
    const auto weight = weight_of(each, user != nullptr ? user->id : guest_id, roles, traits);
    if (!weight) continue;
    const workload_group* own = find_named(rules.groups, each.group);
    resource_grant offered = grant_of(own != nullptr ? *own : built_in_group(each.group, level), view, level);
    offered.classifier = each.name;
    offered.rank = each.rank.value_or(offered.rank);
    if (!best || std::pair(*weight, offered.rank) > std::pair(most_weight, best->rank)) {
      best = offered;
      most_weight = *weight;
    }
  }
  if (best) return *best;
  auto chosen = class_among(roles, rules);
  if (!chosen && sender.login() != nullptr) {
    chosen = class_among(memberships_of(*sender.login(), *view.server), *view.server);
  }
  return grant_of(built_in_group(chosen.value_or("smallrc"), level), view, level);
}

}  // namespace sixty::schema
