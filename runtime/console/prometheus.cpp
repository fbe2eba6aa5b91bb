#include "runtime/console/prometheus.hpp"

#include <algorithm>

namespace sixty {
namespace {

struct mailbox_metric {
  std::string_view name;
  std::string_view help;
  std::uint64_t actor_metrics::* value;
};

constexpr std::array<mailbox_metric, 7> mailbox_metrics{{
    {"depth", "Messages that the actor has not finished with.", &actor_metrics::depth},
    {"peak_depth", "The greatest depth so far.", &actor_metrics::peak_depth},
    {"queued_bytes", "The rows or text in those messages.", &actor_metrics::queued_bytes},
    {"limit_bytes", "The credit that the actor grants.", &actor_metrics::limit_bytes},
    {"messages_total", "Messages finished with.", &actor_metrics::processed},
    {"bytes_total", "The rows or text in the messages finished with.", &actor_metrics::processed_bytes},
    {"credit_wait_milliseconds_total", "Time spent waiting for credit.", &actor_metrics::credit_wait_ms},
}};

std::string heading(std::string_view name, std::string_view help) {
  return fmt::format("# HELP sixty_{0} {1}\n# TYPE sixty_{0} {2}\n", name, help,
                     name.ends_with("_total") ? "counter" : "gauge");
}

}  // namespace

// No label needs escaping: roles and nodes have sixty's own names.
std::string prometheus_text(connection& session) {
  const auto nodes = session.ask<status_report>(protocol::status()).nodes;
  auto metrics = session.ask<metrics_report>(protocol::metrics());
  const auto jobs = session.ask<jobs_report>(protocol::jobs()).jobs;
  // These come and go, and each would be a series of its own.
  std::erase_if(metrics.actors,
                [](const actor_metrics& each) { return each.role == "session" || each.role == "loader"; });

  std::string text = heading("node_up", "1 if the node can work.");
  for (const auto& node : nodes) {
    text += fmt::format("sixty_node_up{{node=\"{}\"}} {:d}\n", node.name, node.problem.empty());
  }
  text += heading("resident_bytes", "The memory of the node's process.");
  for (const auto& [node, bytes] : metrics.processes) {
    text += fmt::format("sixty_resident_bytes{{node=\"{}\"}} {}\n", node_name(node), bytes);
  }
  text += heading("jobs_running", "Jobs that have not ended.") +
          fmt::format("sixty_jobs_running {}\n", std::ranges::count(jobs, "running", &job_status::state));
  for (const auto& [name, help, value] : mailbox_metrics) {
    text += heading(fmt::format("mailbox_{}", name), help);
    for (const auto& each : metrics.actors) {
      text += fmt::format("sixty_mailbox_{}{{role=\"{}\",id=\"{}\",node=\"{}\"}} {}\n", name, each.role,
                          each.id, each.node, each.*value);
    }
  }
  return text;
}

}  // namespace sixty
