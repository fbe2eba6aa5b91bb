#include "actors/monitor/monitor.hpp"

#include <algorithm>

#include <unistd.h>
#include <fstream>
#include "actors/common/log.hpp"
#include "actors/distribution/interface.hpp"
#include "actors/dms/interface.hpp"
#include "actors/engine/interface.hpp"

namespace sixty {
namespace {

constexpr std::chrono::seconds reading_deadline(1);
constexpr std::size_t ended_loaders_shown = 4;

std::uint64_t resident_bytes() {
  std::uint64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * ::sysconf(_SC_PAGESIZE);
}

}  // namespace

void monitor_actor::on(ask_metrics asked) {
  const std::uint64_t round = ++last_round_;
  gathering& started = gatherings_[round] = {asked,
                                             {process_.peers.begin(), process_.peers.end()},
                                             {host_.metrics(), {}, {{control_node, resident_bytes()}}}};
  for (const auto& [job, loader] : loaders_) started.report.actors.push_back(loader);
  for (const node_id peer : process_.peers) send<monitor_interface>(peer, read_mailboxes{round});
  if (process_.peers.empty()) {
    answer(round);
  } else {
    after(reading_deadline, [this, round] { answer(round); });
  }
}

void monitor_actor::on(read_mailboxes asked) {
  send<monitor_interface>(
      control_node, mailbox_readings{asked.round, process_.report.node, host_.metrics(), resident_bytes()});
}

void monitor_actor::on(mailbox_readings&& readings) {
  const auto found = gatherings_.find(readings.round);
  if (found == gatherings_.end() || found->second.awaited.erase(readings.process) == 0) return;
  std::ranges::move(readings.actors, std::back_inserter(found->second.report.actors));
  found->second.report.processes.push_back({readings.process, readings.resident_bytes});
  if (found->second.awaited.empty()) answer(readings.round);
}

void monitor_actor::answer(std::uint64_t round) {
  auto finished = gatherings_.extract(round);
  if (!finished) return;
  auto& [asked, awaited, report] = finished.mapped();
  for (const node_id silent : awaited) report.silent_nodes.push_back(process_.node_names.at(silent));
  std::ranges::sort(report.actors, {},
                    [](const actor_metrics& actor) { return std::tie(actor.role, actor.id); });
  if (asked.is_for_session) return send<session_interface>(asked.client, std::move(report));
  send<client_interface>(asked.client, std::move(report));
}

void monitor_actor::on(loader_reading&& reading) {
  const job_id job = reading.loader.id;
  actor_metrics& shown = loaders_[job] = std::move(reading.loader);
  if (!reading.has_ended) return;
  shown.depth = shown.queued_bytes = shown.bytes_per_second = 0;
  ended_loaders_.push_back(job);
  if (ended_loaders_.size() <= ended_loaders_shown) return;
  loaders_.erase(ended_loaders_.front());
  ended_loaders_.pop_front();
}

void monitor_actor::release_every_job() {
  for (const node_id id : process_.nodes) {
    send<engine_interface>(id, release_job{});
    send<dms_interface>(id, release_job{});
    for (const distribution_id each : process_.shape.distributions_of(id)) {
      send<distribution_interface>(each, release_job{});
    }
  }
}

void monitor_actor::on(const rejoin& request) {
  release_every_job();
  process_.report.round = request.round;
  if (request.claim_for.empty()) {
    send<control_interface>(0, process_.report);
    return;
  }
  offload(
      disk_, [claim = process_.claim_store, warehouse = request.claim_for] { claim(warehouse); },
      [this, warehouse = request.claim_for](const std::optional<error>& fault) {
        if (fault) {
          log(log_level::error, process_.node_names.at(number()), 0, fault->message);
          return;
        }
        process_.report.warehouse = warehouse;
        process_.report.absent.clear();
        send<control_interface>(0, process_.report);
      });
}

void monitor_actor::on(link_changed link) {
  const std::string& name = process_.node_names.at(number());
  const std::string& peer = process_.node_names.at(link.peer);
  std::erase(process_.report.unreachable, link.peer);
  if (link.is_up) {
    log(log_level::info, name, 0, fmt::format("Linked to {}.", peer));
    send<control_interface>(0, process_.report);
    return;
  }
  process_.report.unreachable.push_back(link.peer);
  const error cause{errc::node_lost, fmt::format("{} lost its link to {}.", name, peer)};
  log(log_level::warning, name, 0, cause.message);
  if (link.peer == control_node) release_every_job();
  send<control_interface>(0, disruption{cause, process_.report.node});
}

}  // namespace sixty
