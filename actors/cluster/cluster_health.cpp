// The part of cluster_actor that hears of processes which join, fail and come back.
#include <algorithm>

#include "actors/cluster/cluster.hpp"
#include "actors/lib/os/log.hpp"

namespace sixty {

bool cluster_actor::is_wanted(node_id node) const {
  return node == control_node || std::ranges::count(wanted_nodes_, node) > 0;
}

void cluster_actor::ask_to_rejoin(node_id process, rejoin request, std::optional<abort_statements> aborts) {
  request.round = roster_.suspend(process);
  request.distributions = roster_.distributions_at_home(process);
  // In the order of invariant 3.
  reconcile();
  if (aborts) send<control_interface>(0, std::move(*aborts));
  send<control_interface>(0, pass_on_rejoin{process, std::move(request)});
  if (process != control_node) send<monitor_interface>(process, set_peers{wanted_nodes_});
}

void cluster_actor::on(node_report&& report) {
  const node_id process = report.node;
  const std::string before = roster_.status_of(process, shape_).problem;
  if (roster_.take_report(std::move(report), *latest_)) {
    ask_to_rejoin(process, {.claim_for = latest_->warehouse_id});
  }
  const std::string now = roster_.status_of(process, shape_).problem;
  if (now != before && now.find(';') != std::string::npos) {
    os::log(os::log_level::error, "control", 0, fmt::format("{} {}.", node_name(process), now));
  }
  if (now != before && now.starts_with("cannot use its store")) {
    after(std::chrono::seconds(2), [this, process] { ask_to_rejoin(process); });
  }
  // The others have yet to see the mark that it has made.
  if (before == "is setting up its store" && now != before) tell_peers();
  reconcile();
}

void cluster_actor::on(link_changed link) {
  if (link.peer == control_node || !is_wanted(link.peer)) return;
  const std::string name = node_name(link.peer);
  if (!link.is_up) {
    return on(disruption{{errc::node_lost, fmt::format("The node {} stopped answering.", name)}, link.peer});
  }
  const error cause{errc::node_lost, fmt::format("The node {} has started again.", name)};
  ask_to_rejoin(link.peer, {.drops_work = true}, abort_statements{cause, link.peer});
}

void cluster_actor::on(const disruption& news) {
  if (!is_wanted(news.node) || !is_wanted(news.peer)) return;
  os::log(os::log_level::warning, "control", 0, news.cause.message);
  const abort_statements aborts{news.cause, news.node, news.peer};
  // The node has already reported the link, so control has a state without it.
  if (news.peer != control_node) return send<control_interface>(0, aborts);
  // No release is lost within control's own process, where statements that need no node may be starting.
  ask_to_rejoin(news.node, {.drops_work = news.node != control_node}, aborts);
}

}  // namespace sixty
