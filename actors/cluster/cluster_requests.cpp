// The part of cluster_actor that scales, pauses and resumes when it is asked to.
#include <algorithm>
#include <utility>

#include "actors/cluster/cluster.hpp"
#include "actors/lib/os/log.hpp"
#include "messages/base/words.hpp"
#include "messages/protocol/mover.hpp"

namespace sixty {
namespace {

using namespace std::chrono_literals;
using wish = await_cluster::wish;

constexpr auto scaling_patience = 20s;

}  // namespace

std::optional<std::string> cluster_actor::scaling_problem(std::uint32_t nodes) const {
  if (nodes > shape_.distributions) {
    return fmt::format("the warehouse has only {}", counted(shape_.distributions, "distribution"));
  }
  if (!is_on_hosts() || nodes == scale().nodes) return std::nullopt;
  const auto usable = roster_.usable(candidates(), nodes);
  if (usable.size() < nodes) {
    return fmt::format("only {} of compute.hosts can work. Add hosts, and start them", usable.size());
  }
  return roster_.sharing_problem(usable);
}

void cluster_actor::on(const await_cluster& request) {
  if (request.wanted == wish::can_scale) {
    const auto problem = scaling_problem(request.nodes);
    if (!problem) return answer(request);
    return answer(request, error{errc::cannot_scale, fmt::format("Cannot scale to {}: {}.",
                                                                 counted(request.nodes, "node"), *problem)});
  }
  waiters_.push_back(request);
  if (request.wanted == wish::is_paused) return pause(rest_reason::until_resumed);
  if (request.wanted == wish::is_resumed && is_resting()) {
    wants_balance_ = true;
    resume();
  } else {
    reconcile();
  }
  give_up_on_scale_soon(request);
}

void cluster_actor::give_up_on_scale_soon(const await_cluster& request) {
  after(scaling_patience, [this, request] {
    const auto is_it = [&](const await_cluster& each) {
      return each.job == request.job && each.ticket == request.ticket;
    };
    if (std::ranges::none_of(waiters_, is_it)) return;
    answer(request, error{errc::not_ready,
                          fmt::format("The warehouse is to have {}, and not all of them have joined. It "
                                      "takes them on when they do. See `sixty status`.",
                                      counted(scale().nodes, "node"))});
  });
}

void cluster_actor::answer(const await_cluster& request, std::optional<error> fault) {
  send<control_interface>(0, cluster_answer{request.job, request.ticket, std::move(fault)});
}

bool cluster_actor::has_come_true(wish wanted) const {
  if (wanted == wish::is_paused) return is_drained() && host_requests_ == 0;
  if (is_resting()) return true;
  // Until control has seen the shape, nodes that no statement needs are still there.
  return is_ready_ && shape_.nodes == scale().nodes && assignment_seen_ == assignment_ && host_requests_ == 0;
}

void cluster_actor::answer_waiters() {
  for (const await_cluster& each : std::exchange(waiters_, {})) {
    if (each.wanted == wish::is_paused && !is_resting()) {
      answer(each, error{errc::cancelled, "The warehouse was resumed before it had paused."});
    } else if (has_come_true(each.wanted)) {
      answer(each);
    } else {
      waiters_.push_back(each);
    }
  }
}

// A pause that is cancelled before it is done is undone.
void cluster_actor::on(stop_awaiting request) {
  const auto pauses = [&] { return std::ranges::count(waiters_, wish::is_paused, &await_cluster::wanted); };
  const bool was_pausing = pauses() > 0;
  std::erase_if(waiters_, [&](const await_cluster& each) { return each.job == request.job; });
  if (was_pausing && pauses() == 0 && is_draining_) resume();
}

void cluster_actor::pause(rest_reason why) {
  if (!is_resting()) {
    os::log(os::log_level::info, "control", 0, "Pausing.");
    short_since_.reset();
    ++pause_;
    is_draining_ = true;
  }
  resting_ = why;
  reconcile();
}

void cluster_actor::resume() {
  resting_ = rest_reason::none;
  is_draining_ = false;
  reconcile();
}

void cluster_actor::on(jobs_drained drained) {
  if (drained.pause != pause_) return;
  is_draining_ = false;
  reconcile();
}

void cluster_actor::look_for_idleness() {
  const std::chrono::seconds wanted = description_.pause_after;
  if (wanted == 0s) return;
  if (!is_resting()) send<mover_interface>(0, ask_if_idle{wanted});
  after(std::min<clock::duration>(clock::duration(wanted) / 4, 5s), [this] { look_for_idleness(); });
}

void cluster_actor::on(nodes_idle /*idle*/) {
  if (!is_resting() && waiters_.empty()) pause(rest_reason::while_idle);
}

void cluster_actor::on(wake_nodes /*request*/) {
  if (resting_ == rest_reason::while_idle) resume();
}

}  // namespace sixty
