#include "actors/monitor/monitor.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "actors/lib/os/log.hpp"
#include "messages/base/words.hpp"
#include "messages/protocol/client.hpp"
#include "messages/protocol/distribution.hpp"
#include "messages/protocol/dms.hpp"
#include "messages/protocol/engine.hpp"
#include "messages/protocol/session.hpp"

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

std::vector<actor_metrics> monitor_actor::readings(const std::vector<node_id>& owners) const {
  std::vector<actor_metrics> all;
  for (auto& each : host_.metrics()) {
    bool has_part = true;
    if (each.role == name_of(role::distribution)) {
      const auto id = static_cast<distribution_id>(each.id);
      has_part = std::exchange(each.id, id) == distribution_address(owners.at(id), id);
    } else if (each.role == name_of(role::dms) || each.role == name_of(role::engine)) {
      has_part = std::ranges::count(owners, each.id) > 0;
    }
    if (has_part || each.depth > 0) all.push_back(std::move(each));
  }
  return all;
}

void monitor_actor::on(const ask_metrics& asked) {
  const read_mailboxes wanted{++last_round_, asked.shape.owners()};
  gathering& started = gatherings_[wanted.round] = {
      asked, {}, {readings(wanted.owners), {}, {{control_node, resident_bytes()}}}};
  for (const auto& [job, loader] : loaders_) started.report.actors.push_back(loader);
  for (const node_id peer : peers_) {
    if (!asked.shape.has(peer)) continue;
    started.awaited.insert(peer);
    send<monitor_interface>(peer, wanted);
  }
  if (started.awaited.empty()) return answer(wanted.round);
  after(reading_deadline, [this, round = wanted.round] { answer(round); });
}

void monitor_actor::on(const read_mailboxes& asked) {
  send<monitor_interface>(control_node, mailbox_readings{asked.round, static_cast<node_id>(number()),
                                                         readings(asked.owners), resident_bytes()});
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
  for (const node_id silent : awaited) report.silent_nodes.push_back(node_name(silent));
  std::ranges::sort(report.actors, {},
                    [](const actor_metrics& actor) { return std::tie(actor.role, actor.id); });
  if (asked.is_for_session) return send<session_interface>(asked.client, std::move(report));
  send<client_interface>(asked.client, std::move(report));
}

void monitor_actor::on(loader_reading&& reading) {
  const job_id job = reading.loader.id;
  actor_metrics& shown = loaders_[{job, reading.loader.node}];
  shown = std::move(reading.loader);
  if (!reading.has_ended) return;
  shown.depth = shown.queued_bytes = shown.bytes_per_second = 0;
  if (ended_loaders_.empty() || ended_loaders_.back() != job) ended_loaders_.push_back(job);
  if (ended_loaders_.size() <= ended_loaders_shown) return;
  std::erase_if(loaders_, [&](const auto& each) { return each.first.first == ended_loaders_.front(); });
  ended_loaders_.pop_front();
}

void monitor_actor::release_every_job() {
  for (const node_id node : process_.nodes()) {
    send<engine_interface>(node, release_job{});
    send<dms_interface>(node, release_job{});
    for (distribution_id id = 0; id <= distributions_; ++id) {
      send<distribution_interface>(distribution_address(node, id), release_job{});
    }
  }
}

void monitor_actor::start() {
  if (disk_timeout_ > clock::duration::zero()) watch_disk_soon();
}

void monitor_actor::watch_disk_soon() {
  after(clock::duration(disk_timeout_) / 4, [this] { watch_disk(); });
}

void monitor_actor::watch_disk() {
  watch_disk_soon();
  const auto self = static_cast<node_id>(number());
  const auto call = process_.stuck_call(disk_timeout_);
  if (call && stuck_.empty()) {
    stuck_ = fmt::format("it has waited over {} to {}", counted(disk_timeout_.count(), "second"), *call);
    const error cause{errc::node_lost, fmt::format("{} is stuck on its disk: {}.", node_name(self), stuck_)};
    send<cluster_interface>(0, disruption{cause, self});
  } else if (!call && !stuck_.empty()) {
    stuck_.clear();
    os::log(os::log_level::info, node_name(self), 0, "The disk answers again.");
    report();
  }
  if (std::exchange(is_touching_store_, true)) return;
  // A failure is left for the statements to report.
  offload(
      disk_, [&process = process_] { process.touch_store(); },
      [this](const std::optional<error>& /*fault*/) { is_touching_store_ = false; });
}

void monitor_actor::report_stuck() {
  send<cluster_interface>(0, node_report{.node = static_cast<node_id>(number()),
                                         .round = joined_.round,
                                         .pid = ::getpid(),
                                         .fault = stuck_});
}

// The report goes first, so that control admits nothing more that needs a link which is down.
void monitor_actor::report(std::optional<disruption> news) {
  if (!stuck_.empty()) {
    report_stuck();
    if (news) send<cluster_interface>(0, *news);
    return;
  }
  const auto made = std::make_shared<node_report>();
  offload(
      disk_, [made, &process = process_, request = joined_] { *made = process.describe(request); },
      [this, made, news = std::move(news), round = joined_.round,
       reached = reached_](const std::optional<error>& fault) {
        if (fault && round == joined_.round) store_fault_ = fault->message;
        made->node = number();
        made->round = round;
        made->fault = stuck_.empty() ? store_fault_ : stuck_;
        for (const auto& [peer, incarnation] : reached) made->reaches.push_back(incarnation);
        send<cluster_interface>(0, *made);
        if (news) send<cluster_interface>(0, *news);
      });
}

void monitor_actor::on(const rejoin& request) {
  if (request.drops_work) release_every_job();
  joined_ = request;
  store_fault_.clear();
  report();
  joined_.claim_for.clear();
}

void monitor_actor::on(set_peers&& request) {
  peers_ = std::move(request.peers);
  if (number() == control_node) return;
  process_.link_to(peers_);
  std::erase_if(reached_, [&](const auto& each) { return std::ranges::count(peers_, each.first) == 0; });
  report();
}

void monitor_actor::on(link_changed link) {
  const auto self = static_cast<node_id>(number());
  if (link.is_up) {
    os::log(os::log_level::info, node_name(self), 0, fmt::format("Linked to {}.", node_name(link.peer)));
    reached_[link.peer] = link.incarnation;
    return report();
  }
  reached_.erase(link.peer);
  const error cause{errc::node_lost,
                    fmt::format("{} lost its link to {}.", node_name(self), node_name(link.peer))};
  os::log(os::log_level::warning, node_name(self), 0, cause.message);
  if (link.peer == control_node) release_every_job();
  report(disruption{cause, self, link.peer});
}

}  // namespace sixty
