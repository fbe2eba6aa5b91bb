#include "actors/mover/mover.hpp"

#include <algorithm>

#include "actors/lib/os/log.hpp"
#include "actors/lib/schema/view_coverage.hpp"
#include "actors/lib/sql/binder/rewrite.hpp"
#include "messages/protocol/session.hpp"

namespace sixty {
namespace {

using namespace std::chrono_literals;

/// It stood aside for a user, or for the nodes, and nothing is wrong.
bool gave_way(errc number) {
  return number == errc::lock_timeout || number == errc::table_changed || number == errc::unknown_object ||
         number == errc::paused || number == errc::not_ready;
}

}  // namespace

mover_actor::mover_actor(actor_context context, mover_settings settings, snapshot_ptr latest)
    : actor_of(std::move(context)), settings_(settings), latest_(std::move(latest)) {}

void mover_actor::on(new_snapshot&& news) {
  latest_ = std::move(news.latest);
  if (latest_->last_removal == latest_->commit) garbage_.note_removal(latest_->commit);
  for (const object_id id : news.changed_tables) {
    if (id > 0) queue_table(id);
  }
  plan_tidying(settings_.is_embedded ? 0ms : 200ms);
}

void mover_actor::on(horizon now) { collect_garbage_if_due(now); }

void mover_actor::on(job_released&& released) {
  garbage_.hold(released.session, std::move(released.ended.held));
  if (released.ended.left_garbage) garbage_.note_strays(released.now.next_job);
  collect_garbage_if_due(released.now);
  if (released.session == mover_session) end_tidying(released.ended);
}

void mover_actor::on(session_released released) {
  if (garbage_.hold(released.session, {}) > 0) garbage_.note_strays(released.now.next_job);
  collect_garbage_if_due(released.now);
}

void mover_actor::on(const nodes_changed& nodes) {
  const bool was_ready = nodes_.is_ready;
  nodes_ = nodes;
  if (was_ready || !nodes.is_ready) return;
  // A process that died may have left files behind, or missed a sweep.
  garbage_.note_strays(nodes.now.next_job);
  collect_garbage_if_due(nodes.now);
  if (settings_.is_embedded) return;
  queue_every_table();
  plan_tidying(1s);
}

void mover_actor::on(ask_if_idle question) {
  if (!turn_) send<control_interface>(0, question);
}

void mover_actor::collect_garbage_if_due(horizon now) {
  if (!nodes_.is_ready) return;
  if (auto due = garbage_.take_due(now.oldest_commit, now.first_live_job)) {
    due->shape = nodes_.shape;
    send<catalog_interface>(0, std::move(*due));
  }
}

void mover_actor::queue_table(object_id id) {
  if (std::ranges::count(untidy_, id) == 0) untidy_.push_back(id);
}

void mover_actor::queue_every_table() {
  untidy_.clear();
  for (const auto& [key, database] : latest_->databases) {
    for (const auto& each : objects_of(database)) untidy_.push_back(each.id);
  }
}

void mover_actor::plan_tidying(std::chrono::milliseconds delay) {
  if (turn_ || untidy_.empty()) return;
  turn_ = hold(0);
  after(delay, [this] { start_tidying(); });
}

bool mover_actor::needs_tidying(const table_version& table) const {
  if (table.definition.view_id != 0) return false;
  const auto is_behind = [&](const object_rule* view) {
    return schema::view_coverage(*view->materialized, *latest_).is_behind();
  };
  return !sql::binder::segments_to_tidy(table, sql::binder::tidiness::in_background, settings_.delta_limit)
              .empty() ||
         std::ranges::any_of(schema::views_over({table.definition.id}, *latest_), is_behind);
}

void mover_actor::start_tidying() {
  // Every table is looked at again once the nodes are back.
  while (!untidy_.empty() && nodes_.is_ready && !nodes_.is_resting) {
    tidying_ = untidy_.front();
    untidy_.pop_front();
    const table_ptr table = table_with_id(*latest_, tidying_);
    if (table && needs_tidying(*table)) return send<session_interface>(mover_session, tidy_table{tidying_});
  }
  turn_.reset();
}

void mover_actor::end_tidying(const job_ended& ended) {
  if (ended.fault && gave_way(ended.fault->number)) {
    queue_table(tidying_);
  } else if (ended.fault) {
    // The table waits until it next changes.
    os::log(os::log_level::warning, "control", ended.job,
            fmt::format("The tuple mover failed with error {}.", static_cast<int>(ended.fault->number)));
  }
  turn_.reset();
  plan_tidying(ended.fault ? 1000ms : 0ms);
}

}  // namespace sixty
