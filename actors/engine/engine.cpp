#include "actors/engine/engine.hpp"

#include <fcntl.h>
#include <malloc.h>

#include <set>

#include "actors/lib/exec/step_run.hpp"
#include "actors/lib/os/log.hpp"
#include "actors/lib/store/shared_segments.hpp"
#include "messages/base/words.hpp"
#include "messages/protocol/distribution.hpp"
#include "messages/protocol/dms.hpp"
#include "messages/protocol/session.hpp"

namespace sixty {
namespace {

constexpr std::size_t returned_batch_size = 256 * kibibyte;
/// Beyond the admitted queries, for statements that wait for no turn.
constexpr std::size_t exempt_steps = 4;
constexpr std::size_t segments_fetched_at_once = 32;

}  // namespace

engine_actor::engine_actor(actor_context context, node& home)
    : actor_of(std::move(context)),
      node_(home),
      moved_(home.moved, home.spill),
      cache_(home.limits.engine_memory()),
      memory_(home.limits.engine_memory(), [this](std::uint64_t left) { cache_.set_limit(left); }),
      fetching_(home.pools.compute, segments_fetched_at_once),
      disk_(home.pools.compute, home.limits.threads),
      // Every step's workers have threads at once, so a short query never queues behind long ones.
      workers_(home.pools.compute, home.limits.threads * (home.limits.concurrent_queries() + exempt_steps)),
      short_steps_(home.pools.compute, workers_.size(), os::pace::prompt) {}

engine_actor::~engine_actor() {
  for (const auto& [flow, each] : steps_) each.run->cancel();
}

fs::path engine_actor::local_path(const scanned_segment& segment) const {
  return segment.holder == node_.id ? node_.store.path_of(segment.file)
                                    : node_.store.copies() / segment.file.name;
}

exec::segment_access engine_actor::segment_access() {
  if (node_.shared != nullptr) {
    return {[this](const scanned_segment& each) {
              return cache_.open({}, each.file, node_.shared->open(each.file));
            },
            [this](std::function<void()> task) { fetching_.submit(std::move(task)); },
            node_.shared->capacity() / 4};
  }
  return {[this](const scanned_segment& segment) {
    const fs::path path = local_path(segment);
    checked_.verify(path, segment.file);
    return cache_.open(path, segment.file);
  }};
}

std::shared_ptr<exec::step_run> engine_actor::make_run(const flow_id& flow, step work, bool is_short) {
  std::vector<std::shared_ptr<const exec::moved_set>> moved;
  for (const auto& input : work.inputs) {
    auto& rows = moved.emplace_back();
    if (!input.moved_by_step) continue;
    rows = moved_.read({flow.job, *input.moved_by_step, flow.session});
    if (rows->rows() != input.moved_rows) {
      fail(errc::stream_broken, "{} holds {} moved rows, but {} were sent.", node_.name, rows->rows(),
           input.moved_rows);
    }
  }
  exec::step_surroundings surroundings{memory_, node_.spill, node_.limits.threads,
                                       work.move ? node_.limits.chunk_size : returned_batch_size};
  surroundings.segments = segment_access();
  surroundings.submit = [&lane = is_short ? short_steps_ : workers_](std::function<void()> task) {
    lane.submit(std::move(task));
  };
  surroundings.give_rows = [this, flow](batch rows) {
    after({}, [this, flow, rows = std::move(rows)] { pass_on(flow, rows); });
  };
  surroundings.end = [this, flow](std::optional<error> fault, std::vector<operator_figures> figures) {
    after({}, [this, flow, fault = std::move(fault), figures = std::move(figures)] {
      if (!fault) return end(flow, figures);
      if (find(flow) != nullptr) abandon(flow, *fault);
    });
  };
  surroundings.files = {&cache_, node_.name, memory_.limit() / 4, node_.limits.threads};
  surroundings.report = [this, flow](file_reports reports) {
    after({}, [this, flow, reports = std::move(reports)] {
      send<session_interface>(flow.session, files_done{flow, reports});
    });
  };
  return std::make_shared<exec::step_run>(std::move(work), std::move(moved), std::move(surroundings));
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
      if (node_.shared == nullptr && scanned.holder != node_.id && !checked_.trusts(local_path(scanned)) &&
          seen.insert(scanned.file.name).second) {
        started.missing.push_back({.file = scanned.file, .holder = scanned.holder});
      }
    }
  }
  if (request.work.move) {
    send<dms_interface>(node_.id, open_flow{flow, request.work.target, *request.work.move});
  }
  if (const auto fault =
          attempt([&] { started.run = make_run(flow, std::move(request.work), request.is_short); })) {
    abandon(flow, *fault);
    return;
  }
  running_step& added = steps_[flow] = std::move(started);
  if (added.missing.empty()) {
    added.run->start();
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
      disk_,
      [=, &checked = checked_, draft = draft_path(piece.flow), path = local_path(wanted)] {
        os::file(draft, O_WRONLY | O_CREAT | (piece.offset == 0 ? O_TRUNC : O_APPEND))
            .write(piece.bytes.view);
        if (is_last) checked.adopt(draft, path, wanted.file);
      },
      [this, flow = piece.flow, end, is_last](const std::optional<error>& fault) {
        running_step* still = find(flow);
        if (still == nullptr) return;
        if (is_last) still->missing.pop_back();
        if (fault) {
          abandon(flow, *fault);
        } else if (still->missing.empty()) {
          still->run->start();
        } else {
          request_piece(flow, *still, is_last ? 0 : end);
        }
      });
}

void engine_actor::on(const rows_taken& taken) {
  if (const running_step* of = find(taken.flow)) of->run->add_credit();
  note_waiting();
}

void engine_actor::on(keep_moved&& moved) {
  const flow_id flow = moved.flow;
  const auto spill =
      moved_.add(flow, moved.distribution, std::move(moved.rows), moved.budgeted, moved.job_memory);
  const auto reply = [this, flow, from = moved.distribution, is_awaited = moved.budgeted == 0] {
    if (is_awaited) send<distribution_interface>(distribution_address(node_.id, from), moved_spilled{flow});
  };
  if (!spill) return reply();
  offload(
      disk_, [spill] { spill->write(); },
      [this, flow, spill, reply](const std::optional<error>& fault) {
        fault ? abandon(flow, *fault) : moved_.finish(*spill);
        reply();
      });
}

void engine_actor::on(const segments_written& written) {
  if (node_.shared != nullptr) return;
  for (const auto& each : written.files) checked_.trust(node_.store.path_of(each));
}

void engine_actor::on(pack_segments&& share) {
  const flow_id flow = share.flow;
  auto& gathered = packs_[flow];
  gathered.push_back(std::move(share));
  if (gathered.size() < gathered[0].senders) return;
  const auto shares = std::make_shared<std::vector<pack_segments>>(std::move(packs_.extract(flow).mapped()));
  offload(
      node_.pools.disk,
      [shares, &store = *node_.shared] {
        std::vector<std::pair<segment_file*, std::string_view>> files;
        for (pack_segments& each : *shares) {
          for (std::uint64_t offset = 0; segment& made : each.segments) {
            files.emplace_back(&made.file, each.bytes.view.substr(offset, made.file.bytes));
            offset += made.file.bytes;
          }
        }
        store.publish_pack(files);
      },
      [this, flow, shares](const std::optional<error>& fault) {
        if (fault) return abandon(flow, *fault);
        for (pack_segments& each : *shares)
          send<session_interface>(flow.session, segments_sealed{flow, std::move(each.segments)});
      });
}

void engine_actor::on(set_memory share) {
  node_limits limits = node_.limits;
  limits.memory = share.bytes;
  if (limits.engine_memory() == memory_.limit()) return;
  memory_.set_limit(limits.engine_memory());
  node_.moved.set_limit(limits.moved_rows_memory());
  node_.encoding.set_limit(limits.encoding_memory());
  node_.write_buffers = limits.write_buffer_memory();
  os::log(os::log_level::info, node_.name, 0,
          fmt::format("Its memory is now {}.", readable_size(share.bytes)));
}

void engine_actor::note_waiting() {
  counters().set_waiting_for_credit(std::ranges::any_of(
      steps_, [](const auto& entry) { return entry.second.run->is_waiting_for_credit(); }));
}

void engine_actor::pass_on(const flow_id& flow, const batch& rows) {
  running_step* of = find(flow);
  if (of == nullptr) return;
  if (of->is_move) {
    send<dms_interface>(node_.id, route_rows{flow, rows});
  } else {
    send<session_interface>(flow.session, returned_rows{flow, node_.id, of->batches_sent, rows});
  }
  ++of->batches_sent;
  note_waiting();
}

void engine_actor::end(const flow_id& flow, std::vector<operator_figures> figures) {
  running_step* of = find(flow);
  if (of == nullptr) return;
  if (of->is_move) {
    send<dms_interface>(node_.id, close_flow{flow, of->batches_sent, std::move(figures)});
  } else {
    send<session_interface>(flow.session, return_ended{flow, node_.id, of->batches_sent, std::move(figures)});
  }
  let_go(std::move(of->run));
  steps_.erase(flow);
  note_waiting();
}

void engine_actor::let_go(std::shared_ptr<exec::step_run> run) {
  run->cancel();
  workers_.submit([run = std::move(run)]() mutable {
    const bool is_memory_short = run->has_spilled();
    run.reset();
    // Each thread's arena would otherwise keep its own peak, and together they pass the budget.
    if (is_memory_short) ::malloc_trim(0);
  });
}

void engine_actor::on(sweep&& live) {
  for (const auto& name : live.dead) cache_.forget(name);
  checked_.forget(live);
  moved_.release_before(live.first_live_job);
  std::erase_if(packs_, [&](const auto& entry) { return entry.first.job < live.first_live_job; });
  offload(
      node_.pools.disk,
      [&home = node_, live = std::move(live)] {
        home.shared != nullptr ? home.shared->forget(live.dead)
                               : storage::collect_garbage(home.store.copies(), live);
      },
      [this](const std::optional<error>& fault) {
        if (fault) os::log(os::log_level::warning, node_.name, 0, fault->message);
      });
}

void engine_actor::abandon(flow_id flow, error cause) {
  send<session_interface>(flow.session, abort_job{flow.job, std::move(cause), flow.step});
  on(release_job{flow.job, flow.step});
}

void engine_actor::on(const release_job& job) {
  moved_.release(job);
  for (auto& [flow, ending] : steps_) {
    if (!job.covers(flow)) continue;
    let_go(std::move(ending.run));
    // The DMS may have had the release before it had our open_flow.
    if (ending.is_move) send<dms_interface>(node_.id, release_job{flow.job, flow.step});
  }
  const auto is_released = [&](const auto& entry) { return job.covers(entry.first); };
  std::erase_if(steps_, is_released);
  std::erase_if(packs_, is_released);
  note_waiting();
}

}  // namespace sixty
