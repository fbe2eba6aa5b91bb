#include "actors/cluster/node_roster.hpp"

#include <algorithm>

#include "messages/base/words.hpp"

namespace sixty {
namespace {

std::optional<distribution_id> first_with_rows(const std::vector<distribution_id>& distributions,
                                               const snapshot& view) {
  for (const auto& [database_key, database] : view.databases) {
    for (const auto& [schema_key, schema] : database.schemas) {
      for (const auto& [key, table] : schema.tables) {
        for (const auto& each : table->segments) {
          if (!each->delta && std::ranges::count(distributions, each->file.distribution) > 0) {
            return each->file.distribution;
          }
        }
      }
    }
  }
  return std::nullopt;
}

}  // namespace

const node_roster::member& node_roster::member_of(node_id node) const {
  static const member unknown;
  const auto found = members_.find(cluster_.placement == node_placement::threads ? control_node : node);
  return found == members_.end() ? unknown : found->second;
}

std::uint64_t node_roster::suspend(node_id process) {
  member& suspended = members_[process];
  if (suspended.problem.empty()) suspended.problem = "is not answering";
  return suspended.round = ++last_round_;
}

std::vector<distribution_id> node_roster::distributions_at_home(node_id process) const {
  if (cluster_.placement == node_placement::hosts) {
    return process == control_node ? std::vector<distribution_id>() : home_.distributions_of(process);
  }
  return cluster_shape{1, home_.distributions}.distributions_of(1);
}

bool node_roster::take_report(node_report report, const snapshot& view) {
  const auto found = members_.find(report.node);
  if (found == members_.end() || report.round != found->second.round) return false;
  member& reporting = found->second;
  reporting.problem = problem_with(report, view);
  const bool lacks_mark = !report.marks.empty() && report.marks.at(report.node) != report.incarnation;
  const bool may_claim = !cluster_.has_shared_store && reporting.problem.empty() &&
                         (report.warehouse.empty() || !report.absent.empty() || lacks_mark);
  if (may_claim) reporting.problem = "is setting up its store";
  reporting.report = std::move(report);
  return may_claim;
}

std::string node_roster::problem_with(const node_report& report, const snapshot& view) const {
  if (!report.fault.empty()) return fmt::format("cannot use its store; {}", trim_end(report.fault, '.'));
  if (report.topology != cluster_.topology) {
    return fmt::format("runs another topology or version ({}, not {}); give every host the same file",
                       report.topology, cluster_.topology);
  }
  if (!report.warehouse.empty() && report.warehouse != view.warehouse_id) {
    return "has the store of another warehouse; check its --data";
  }
  // On one machine, a store that is the warehouse's has only lost some files, which each statement reports.
  const bool may_be_misplaced = cluster_.placement == node_placement::hosts || report.warehouse.empty();
  if (const auto lacking = may_be_misplaced ? first_with_rows(report.absent, view) : std::nullopt) {
    return fmt::format("has a store without distribution {}, which holds rows; check its --data and --config",
                       *lacking);
  }
  return "";
}

bool node_roster::reaches(node_id from, node_id to) const {
  return &member_of(from) == &member_of(to) ||
         std::ranges::count(member_of(from).report.reaches, member_of(to).report.incarnation) > 0;
}

std::string node_roster::problem_of(node_id node, const std::vector<node_id>& peers) const {
  if (!member_of(node).problem.empty() || node == control_node) return member_of(node).problem;
  for (const node_id peer : peers) {
    // A missing node makes its peers complain too, and is the one to name.
    if (member_of(peer).problem.empty() && (!reaches(node, peer) || !reaches(peer, node))) {
      return "cannot reach " + node_name(peer);
    }
  }
  return "";
}

std::optional<std::string> node_roster::problem(const cluster_shape& shape) const {
  if (const std::string& own = member_of(control_node).problem; !own.empty()) return "control " + own;
  const auto members = shape.members();
  for (const node_id node : members) {
    if (const std::string found = problem_of(node, members); !found.empty()) {
      return fmt::format("{} {}", node_name(node), found);
    }
  }
  return shape == home_ ? std::nullopt : sharing_problem(members);
}

std::vector<node_id> node_roster::usable(const std::vector<node_id>& candidates, std::size_t most) const {
  std::vector<node_id> chosen;
  for (const node_id node : candidates) {
    if (chosen.size() < most && problem_of(node, chosen).empty()) chosen.push_back(node);
  }
  return chosen;
}

std::optional<std::string> node_roster::sharing_problem(const std::vector<node_id>& nodes) const {
  if (cluster_.placement != node_placement::hosts || cluster_.has_shared_store) return std::nullopt;
  std::vector<node_id> writers = home_.members();
  writers.insert(writers.end(), nodes.begin(), nodes.end());
  for (const node_id reader : nodes) {
    const auto& marks = member_of(reader).report.marks;
    for (const node_id writer : writers) {
      const std::uint64_t seen = writer < marks.size() ? marks[writer] : 0;
      // Of one that is away, any mark shows that it used this store.
      if (seen != 0 && (!member_of(writer).problem.empty() || seen == member_of(writer).report.incarnation)) {
        continue;
      }
      return fmt::format("{} and {} do not share a store, so distributions cannot be reassigned",
                         node_name(reader), node_name(writer));
    }
  }
  return std::nullopt;
}

bool node_roster::hosts_have_only_copies(const std::vector<node_id>& candidates) const {
  if (cluster_.placement != node_placement::hosts || cluster_.has_shared_store) return false;
  const auto joined = usable(candidates, candidates.size());
  const bool can_tell = joined.size() > 1 || (joined.size() == 1 && joined != home_.members());
  return !can_tell || sharing_problem(joined).has_value();
}

node_status node_roster::status_of(node_id node, const cluster_shape& shape) const {
  const bool is_control = node == control_node;
  return {node_name(node),
          is_control ? "control" : "compute",
          member_of(node).report.pid,
          is_control ? std::vector<distribution_id>() : shape.distributions_of(node),
          problem_of(node, shape.members()),
          node};
}

std::vector<load_door> node_roster::doors(const cluster_shape& shape) const {
  std::vector<load_door> all;
  for (const node_id node : shape.members()) {
    load_door& door = all.emplace_back(member_of(node).report.door);
    door.node = node;
    door.host = cluster_.hosts.empty() ? "" : cluster_.hosts.at(node - 1);
  }
  return all;
}

}  // namespace sixty
