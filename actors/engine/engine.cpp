#include "actors/engine/engine.hpp"

#include <fcntl.h>

#include "actors/engine/step_runner.hpp"
#include "actors/lib/os/log.hpp"
#include "messages/protocol/distribution.hpp"
#include "messages/protocol/dms.hpp"
#include "messages/protocol/session.hpp"

namespace sixty {
namespace {

constexpr std::size_t returned_batch_size = 256 * kibibyte;
constexpr std::chrono::milliseconds interrupt_interval(10);
/// Threads beyond those of the admitted queries, for statements that wait for no turn.
constexpr std::size_t exempt_steps = 4;

}  // namespace

engine_actor::engine_actor(actor_context context, node& home)
    : actor_of(std::move(context)),
      node_(home),
      database_(std::make_unique<duck::database>(home)),
      pool_(home.limits.concurrent_queries() + exempt_steps) {}

engine_actor::~engine_actor() {
  while (!pool_.idle()) {
    for (const auto& runner : busy_) runner->interrupt();
    std::this_thread::sleep_for(interrupt_interval);
  }
}

engine_actor::running_step* engine_actor::find(const flow_id& flow) {
  const auto found = steps_.find(flow);
  return found == steps_.end() ? nullptr : &found->second;
}

void engine_actor::on(run_step&& request) {
  const flow_id flow = request.flow;
  running_step started{.is_move = request.work.move.has_value()};
  std::set<std::string> seen;
  for (const auto& input : request.work.inputs) {
    for (const auto& scanned : input.segments) {
      if (scanned.holder != node_.id && !node_.store.trusts(local_path(node_, scanned)) &&
          seen.insert(scanned.file.name).second) {
        started.missing.push_back({.file = scanned.file, .holder = scanned.holder});
      }
    }
  }
  if (request.work.move) {
    send<dms_interface>(node_.id, open_flow{flow, request.work.target, *request.work.move});
  }
  if (const auto fault = attempt([&] {
        started.runner = std::make_shared<step_runner>(*database_, node_, flow, std::move(request.work));
      })) {
    abandon(flow, *fault);
    return;
  }
  running_step& added = steps_[flow] = std::move(started);
  if (added.missing.empty()) {
    advance(flow, added);
  } else {
    request_piece(flow, added, 0);
  }
}

void engine_actor::request_piece(const flow_id& flow, const running_step& of, std::uint64_t offset) {
  const scanned_segment& wanted = of.missing.back();
  send<distribution_interface>(distribution_address(wanted.holder, wanted.file.distribution),
                               read_segment{flow, node_.id, wanted.file, offset});
}

fs::path engine_actor::draft_path(const flow_id& flow) const {
  return node_.store.copies() / storage::segment_store::name_for(flow, control_distribution, 0);
}

void engine_actor::on(segment_piece&& piece) {
  const running_step* of = find(piece.flow);
  if (of == nullptr) return;
  const scanned_segment wanted = of->missing.back();
  const std::uint64_t end = piece.offset + piece.bytes.view.size();
  const bool is_last = end >= wanted.file.bytes || piece.bytes.view.empty();
  offload(
      node_.pools.disk,
      [=, &home = node_, draft = draft_path(piece.flow)] {
        os::file(draft, O_WRONLY | O_CREAT | (piece.offset == 0 ? O_TRUNC : O_APPEND))
            .write(piece.bytes.view);
        if (is_last) home.store.adopt(draft, local_path(home, wanted), wanted.file);
      },
      [this, flow = piece.flow, end, is_last](const std::optional<error>& fault) {
        running_step* still = find(flow);
        if (still == nullptr) return;
        if (is_last) still->missing.pop_back();
        if (fault) {
          abandon(flow, *fault);
        } else if (still->missing.empty()) {
          advance(flow, *still);
        } else {
          request_piece(flow, *still, is_last ? 0 : end);
        }
      });
}

void engine_actor::on(const rows_taken& taken) {
  if (running_step* of = find(taken.flow)) {
    ++of->credit;
    advance(taken.flow, *of);
  }
}

void engine_actor::advance(const flow_id& flow, running_step& of) {
  if (of.credit > 0 && busy_.insert(of.runner).second) {
    --of.credit;
    auto rows = std::make_shared<std::optional<batch>>();
    // `busy_` keeps the runner alive, and the destructor waits for the task.
    offload(
        pool_,
        [rows, runner = of.runner.get(), size = of.is_move ? node_.limits.chunk_size : returned_batch_size] {
          *rows = runner->fetch(size);
        },
        [this, flow, rows, runner = std::weak_ptr(of.runner)](const std::optional<error>& fault) {
          busy_.erase(runner.lock());
          if (running_step* still = find(flow); still != nullptr && fault) {
            abandon(flow, *fault);
          } else if (still != nullptr) {
            pass_on(flow, *still, std::move(*rows));
          }
        });
  }
  note_waiting();
}

void engine_actor::note_waiting() {
  counters().set_waiting_for_credit(std::ranges::any_of(steps_, [&](const auto& entry) {
    return entry.second.credit == 0 && !busy_.contains(entry.second.runner);
  }));
}

void engine_actor::pass_on(const flow_id& flow, running_step& of, std::optional<batch> rows) {
  if (rows && of.is_move) send<dms_interface>(node_.id, route_rows{flow, *rows});
  if (rows && !of.is_move) {
    send<session_interface>(flow.session, returned_rows{flow, node_.id, of.batches_sent, *rows});
  }
  if (rows) ++of.batches_sent;
  if (!of.runner->at_end()) {
    advance(flow, of);
    return;
  }
  if (of.is_move) {
    send<dms_interface>(node_.id, close_flow{flow, of.batches_sent});
  } else {
    send<session_interface>(flow.session, return_ended{flow, node_.id, of.batches_sent});
  }
  steps_.erase(flow);
}

void engine_actor::on(sweep&& live) {
  if (duck::table_cache* cache = database_->cache()) cache->forget(live.dead);
  offload(
      node_.pools.disk,
      [&store = node_.store, live = std::move(live)] { store.collect_garbage(store.copies(), live); },
      [this](const std::optional<error>& fault) {
        if (fault) os::log(os::log_level::warning, node_.name, 0, fault->message);
      });
}

void engine_actor::abandon(flow_id flow, error cause) {
  send<session_interface>(flow.session, abort_job{flow.job, std::move(cause), flow.step});
  on(release_job{flow.job, flow.step});
}

void engine_actor::on(const release_job& job) {
  std::erase_if(steps_, [&](const auto& entry) {
    const auto& [flow, ending] = entry;
    if (!job.covers(flow)) return false;
    keep_interrupting(ending.runner);
    // The DMS may have had the release before it had our open_flow.
    if (ending.is_move) send<dms_interface>(node_.id, release_job{flow.job, flow.step});
    return true;
  });
  note_waiting();
}

void engine_actor::keep_interrupting(const std::weak_ptr<step_runner>& runner) {
  if (!busy_.contains(runner.lock())) return;
  runner.lock()->interrupt();
  after(interrupt_interval, [this, runner] { keep_interrupting(runner); });
}

}  // namespace sixty
