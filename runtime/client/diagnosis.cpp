#include "runtime/client/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty {
namespace {

using namespace std::chrono_literals;
using actor_list = std::vector<const actor_metrics*>;

constexpr auto remembered = 30s;
/// A sorted file has usually moved on to another key by then.
constexpr auto long_enough = 5s;
constexpr std::size_t most_named = 4;

double fullness(const actor_metrics* actor) {
  return std::min(static_cast<double>(actor->queued_bytes) /
                      static_cast<double>(std::max<std::uint64_t>(actor->limit_bytes, 1)),
                  1.0);
}

/// The fullest first, and without the control node's.
actor_list with_role(const metrics_report& metrics, std::string_view role) {
  actor_list found;
  for (const auto& each : metrics.actors) {
    if (each.role == role && each.id != 0) found.push_back(&each);
  }
  std::ranges::stable_sort(found, std::greater(), fullness);
  return found;
}

double median_fullness(const actor_list& actors) {
  return actors.empty() ? 0 : fullness(actors[actors.size() / 2]);
}

std::string in_a_list(std::vector<std::string> names) {
  if (names.size() > most_named + 1) {
    const std::size_t more = names.size() - most_named;
    names.resize(most_named);
    names.push_back(fmt::format("{} more", more));
  }
  const std::string last = names.back();
  names.pop_back();
  return names.empty() ? last : join(names, ", ") + " and " + last;
}

std::vector<finding> about_nodes(const status_report& status, const metrics_report& metrics) {
  std::vector<finding> found;
  for (const auto& node : status.nodes) {
    if (node.problem.empty() && std::ranges::count(metrics.silent_nodes, node.name) == 0) continue;
    found.push_back({true,
                     fmt::format("The node {} {}.", node.name,
                                 node.problem.empty() ? "did not answer just now" : node.problem),
                     status.state == "waiting"
                         ? "Statements wait, since no other node has its distributions."
                         : "If it stays away, other nodes take over the distributions that they can read.",
                     "Look at its process, its disk and its log."});
  }
  if (status.state == "paused")
    found.push_back(
        {false, "The warehouse is paused.", "Statements are refused.", "`sixty resume` starts it again."});
  return found;
}

finding explain_pace(const std::string& loads, const metrics_report& metrics) {
  if (median_fullness(with_role(metrics, "distribution")) >= 0.5) {
    return {false, fmt::format("Most distributions are full, which holds up {}.", loads),
            "The disks set the pace, or distribution.write_limit does.",
            "Faster disks or more nodes would help."};
  }
  if (median_fullness(with_role(metrics, "dms")) >= 0.25) {
    return {false, fmt::format("The nodes are busy converting text for {}.", loads),
            "The processors set the pace, as they normally do.", "Nothing is wrong. More cores would help."};
  }
  return {false, fmt::format("The nodes are waiting for rows from {}.", loads),
          "Reading, decompressing or sending the files sets the pace.",
          "Several files, or COPY INTO from a store, can be read side by side."};
}

}  // namespace

finding diagnosis::explain_hot(std::string seen, const reading& latest) {
  if (latest.loads.empty()) {
    return {true, std::move(seen), "A statement is sending it many rows that have one key.",
            "Look at that statement's plan, and at `sixty skew`."};
  }
  std::erase_if(earlier_, [&](const reading& each) {
    return each.loads != latest.loads || latest.taken - each.taken > remembered;
  });
  earlier_.push_back(latest);
  const auto was_elsewhere = [&](const reading& each) {
    return std::ranges::none_of(each.hot, [&](std::uint64_t id) { return latest.hot.contains(id); });
  };
  if (std::ranges::any_of(earlier_, was_elsewhere)) {
    return {true, std::move(seen),
            "Which one is full keeps changing, so the file is probably sorted on the distribution key, and "
            "read from front to back.",
            "Load it without `--read sequential`."};
  }
  if (latest.taken - earlier_.front().taken >= long_enough) {
    return {true, std::move(seen),
            "It stays full, so the distribution key probably has few values, or one very common value.",
            "Choose another key, or ROUND_ROBIN. `sixty advise` suggests one."};
  }
  return {true, std::move(seen),
          "Either the file is sorted on the distribution key, or one value of that key is very common.",
          "Watch for a few seconds to see which."};
}

// A node on this machine is often back before the next reading.
void diagnosis::note_restarts(const status_report& status, time now, std::vector<finding>& found) {
  if (status.state == "paused") processes_.clear();
  std::erase_if(processes_, [&](const auto& each) {
    return now - each.second.seen > remembered ||
           std::ranges::count(status.nodes, each.first, &node_status::name) == 0;
  });
  for (const auto& node : status.nodes) {
    if (node.pid == 0 || !node.problem.empty()) continue;
    process& known = processes_.try_emplace(node.name, node.pid).first->second;
    known = {node.pid, now, known.pid != node.pid ? now : known.restarted};
    if (known.restarted && now - *known.restarted < remembered) {
      found.push_back({true,
                       fmt::format("The node {} was lost just now, and has been started again.", node.name),
                       "Its process ended, or stopped answering.", "The log says why."});
    }
  }
}

std::vector<finding> diagnosis::read(const status_report& status, const metrics_report& metrics,
                                     const jobs_report& jobs, time now) {
  std::vector<finding> found = about_nodes(status, metrics);
  note_restarts(status, now, found);
  reading latest{now};
  std::vector<std::string> loads;
  const actor_list loaders = with_role(metrics, "loader");
  for (const auto& job : jobs.jobs) {
    if (job.state != "running" || std::ranges::count(loaders, job.id, &actor_metrics::id) == 0) continue;
    latest.loads.insert(job.id);
    loads.push_back(fmt::format("job {} ({})", job.id, printable(job.command)));
  }
  const actor_list distributions = with_role(metrics, "distribution");
  std::vector<std::string> hot;
  for (const double usual = median_fullness(distributions); const actor_metrics* each : distributions) {
    if (fullness(each) <= 0.25 + 2 * usual) break;
    latest.hot.insert(each->id);
    hot.push_back(fmt::format("{} on {}", each->id, each->node));
  }
  if (!hot.empty()) {
    found.push_back(
        explain_hot(fmt::format("Distribution{} {} {} full while most have room{}.",
                                hot.size() > 1 ? "s" : "", in_a_list(hot), hot.size() > 1 ? "are" : "is",
                                loads.empty() ? "" : ", which holds up " + in_a_list(loads)),
                    latest));
  } else if (!loads.empty()) {
    found.push_back(explain_pace(in_a_list(loads), metrics));
  }
  return found;
}

}  // namespace sixty
