#include "actors/control/node_roster.hpp"

#include <algorithm>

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

node_roster::node_roster(cluster_description cluster, std::uint64_t first_round)
    : cluster_(std::move(cluster)),
      last_round_(first_round),
      members_(cluster_.is_one_process ? 1 : cluster_.names.size()) {}

std::uint64_t node_roster::suspend(node_id process) {
  member& suspended = members_.at(process);
  if (suspended.problem.empty()) suspended.problem = "is not answering";
  return suspended.round = ++last_round_;
}

bool node_roster::take_report(node_report report, const snapshot& view) {
  member& reporting = members_.at(report.node);
  if (report.round != reporting.round) return false;
  reporting.problem = problem_with(report, view);
  const bool may_claim = reporting.problem.empty() && (report.warehouse.empty() || !report.absent.empty());
  if (may_claim) reporting.problem = "is setting up its store";
  reporting.report = std::move(report);
  return may_claim;
}

std::string node_roster::problem_with(const node_report& report, const snapshot& view) const {
  if (report.topology != cluster_.topology) {
    return fmt::format("runs another topology or version ({}, not {}); give every host the same file",
                       report.topology, cluster_.topology);
  }
  if (!report.warehouse.empty() && report.warehouse != view.warehouse_id) {
    return "has the store of another warehouse; check its --data";
  }
  if (const auto lacking = first_with_rows(report.absent, view)) {
    return fmt::format("has a store without distribution {}, which holds rows; check its --data and --config",
                       *lacking);
  }
  return report.unreachable.empty()
             ? ""
             : fmt::format("cannot reach {}", cluster_.names.at(report.unreachable[0]));
}

std::optional<std::string> node_roster::problem() const {
  // A missing node makes its peers complain too, and is the one to name.
  std::optional<std::string> found;
  for (node_id node = 0; node < members_.size(); ++node) {
    const std::string& problem = members_[node].problem;
    if (!problem.empty() && (!found || !problem.starts_with("cannot reach"))) {
      found = fmt::format("{} {}", cluster_.names[node], problem);
    }
  }
  return found;
}

std::vector<node_status> node_roster::statuses() const {
  std::vector<node_status> all;
  for (node_id node = 0; node < cluster_.names.size(); ++node) {
    const bool is_control = node == control_node;
    all.push_back({cluster_.names[node], is_control ? "control" : "compute", member_of(node).report.pid,
                   is_control ? std::vector<distribution_id>() : cluster_.shape.distributions_of(node),
                   member_of(node).problem});
  }
  return all;
}

std::vector<load_door> node_roster::doors() const {
  std::vector<load_door> all;
  for (node_id node = 1; node < cluster_.names.size(); ++node) {
    all.emplace_back(member_of(node).report.door).host = cluster_.hosts[node];
  }
  return all;
}

}  // namespace sixty
