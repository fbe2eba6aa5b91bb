#include "messages/plan/history.hpp"

#include "messages/types/unicode.hpp"

#include <xxhash.h>

namespace sixty {

std::uint64_t step_record::total(std::uint64_t step_share::* part) const {
  std::uint64_t sum = 0;
  for (const auto& each : shares) sum += each.*part;
  return sum;
}

step_share& step_record::share_of(node_id node) {
  const auto place = std::ranges::lower_bound(shares, node, {}, &step_share::node);
  return place != shares.end() && place->node == node ? *place : *shares.insert(place, {node});
}

std::uint64_t request_record::bytes_moved() const {
  std::uint64_t sum = 0;
  for (const auto& each : steps) sum += each.is_move ? each.total(&step_share::bytes) : 0;
  return sum;
}

std::uint64_t request_record::hash_of_command() const {
  return command_hash != 0 ? command_hash : XXH3_64bits(command.data(), command.size());
}

void request_record::abridge() {
  const std::size_t kept = text_prefix(command, longest_command).size();
  can_replan &= kept == command.size();
  if (kept < command.size()) command_hash = hash_of_command();
  command.resize(kept);
  for (auto& step : steps) step.command.clear();
}

std::vector<std::int64_t> samples_to_forget(const std::vector<std::int64_t>& times) {
  std::vector<std::int64_t> forgotten;
  for (std::size_t kept = 0, i = 1; i + 1 < times.size(); ++i) {
    if (times[i + 1] - times[kept] < (times.back() - times[i]) / 12) {
      forgotten.push_back(times[i]);
    } else {
      kept = i;
    }
  }
  return forgotten;
}

}  // namespace sixty
