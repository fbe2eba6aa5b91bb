#include "actors/distribution/distribution.hpp"

#include <fcntl.h>

#include "actors/lib/os/fault_point.hpp"
#include "actors/lib/os/log.hpp"
#include "actors/lib/segment/column_encoder.hpp"
#include "actors/lib/store/shared_segments.hpp"
#include "messages/protocol/dms.hpp"
#include "messages/protocol/session.hpp"

namespace sixty {
namespace {

constexpr std::uint64_t largest_row_group = 8 * mebibyte;
/// A query for one partition skips the other row groups of a shared segment, so they are small.
constexpr std::uint64_t shared_column_chunk = 128 * kibibyte;
constexpr std::uint64_t segment_piece_size = 2 * mebibyte;

}  // namespace

distribution_actor::distribution_actor(actor_context context, node& home)
    : actor_of(std::move(context)),
      node_(home),

      credit_(home.limits.mailbox_limit) {
  counters().set_limit(home.limits.mailbox_limit);
}

distribution_actor::inbound* distribution_actor::find(const flow_id& flow) {
  const auto found = flows_.find(flow);
  return found == flows_.end() ? nullptr : &found->second;
}

void distribution_actor::on(offer_batch&& offer) {
  if (offer.target && !flows_.contains(offer.flow)) {
    inbound& opened = flows_[offer.flow];
    opened.target = std::move(*offer.target);
    if (auto& rule = opened.target.partitions) {
      opened.divider.emplace(std::exchange(rule, std::nullopt)->boundaries.size() + 1);
    }
    buffer_size_ = node_.write_buffers / offer.sharers;
  }
  if (inbound* into = find(offer.flow)) {
    into->received.try_emplace(offer.sender);
    credit_.ask({offer.flow, offer.sender, offer.bytes}, !into->target.is_table);
    grant_credit();
  }
}

std::uint64_t distribution_actor::row_group_size(const flow_target& target) const {
  return std::min(buffer_size_, (target.is_archive ? 8 : 1) * largest_row_group);
}

// Rows that are sorted in one lot need no spill and no merge.
std::uint64_t distribution_actor::most_to_buffer(const flow_target& target) const {
  return target.order.empty() ? row_group_size(target) : std::min(buffer_size_, 8 * largest_row_group);
}

table_writer& distribution_actor::writer_for(const flow_id& flow, std::uint32_t partition) {
  const auto open = [this, flow, partition](auto /*ordinal*/) { return open_segment(flow, partition); };
  return flows_.at(flow).writers.try_emplace(partition, open).first->second;
}

std::unique_ptr<parquet::row_sorter> distribution_actor::sorter_for(const flow_target& target,
                                                                    std::uint32_t partition) {
  std::vector<sql_type> types = types_of(target.columns);
  std::vector<merge_key> order = target.order;
  std::uint64_t size = row_group_size(target);
  if (partition == no_partition) {
    order.insert(order.begin(), {types.size()});
    types.push_back(sql_type::of(type_id::int_));
    if (!target.is_archive) size = std::min(size, types.size() * shared_column_chunk);
  }
  if (order.empty()) return nullptr;
  return std::make_unique<parquet::row_sorter>(std::move(types), std::move(order), size, node_.spill);
}

segment_writer_ptr distribution_actor::open_segment(const flow_id& flow, std::uint32_t partition) {
  inbound& of = flows_.at(flow);
  const fs::path folder = node_.shared != nullptr ? node_.store.copies() : node_.store.folder_of(id());
  return std::make_shared<parquet::segment_writer>(
      folder / storage::segment_store::name_for(flow, id(), of.segments_opened++), id(), of.target.columns,
      sorter_for(of.target, partition), of.target.is_archive);
}

void distribution_actor::grant_credit() {
  while (const auto granted = credit_.next_grant()) {
    send<dms_interface>(granted->sender, batch_credit{granted->flow, id()});
  }
}

void distribution_actor::on(row_batch&& next, receipt mail) {
  inbound* into = find(next.flow);
  if (into == nullptr) return;
  stream_totals& received = into->received[next.sender];
  if (next.sequence != received.batches || !credit_.spend(next.flow, mail.bytes())) {
    abandon(next.flow, {errc::stream_broken, fmt::format("Rows reached distribution {} out of turn.", id())});
    return;
  }
  received = {received.batches + 1, received.rows + next.rows.rows};
  if (!into->target.is_table) {
    hand_over(next.flow, *into, std::move(next.rows), std::move(mail));
    return;
  }
  ++into->in_backlog;
  backlog_.push_back({next.flow, std::move(next.rows), std::move(mail), clock::now()});
  take_in_backlog();
}

void distribution_actor::hand_over(const flow_id& flow, inbound& into, batch rows, receipt mail) {
  const std::uint64_t memory = memory_of(rows);
  const bool has_room = node_.moved.try_take(memory);
  send<engine_interface>(
      node_.id, keep_moved{flow, id(), std::move(rows), into.target.job_memory, has_room ? memory : 0});
  if (!has_room) return into.spilling.push_back(std::move(mail));
  credit_.give_back(receipt(std::move(mail)).bytes());
  grant_credit();
}

void distribution_actor::on(const moved_spilled& spilled) {
  inbound* of = find(spilled.flow);
  if (of == nullptr || of->spilling.empty()) return;
  credit_.give_back(of->spilling.back().bytes());
  of->spilling.pop_back();
  grant_credit();
  confirm_streams(spilled.flow, *of);
}

void distribution_actor::on(const end_stream& ending) {
  inbound* of = find(ending.flow);
  if (of == nullptr || of->received[ending.sender] != ending.sent) {
    abandon(ending.flow,
            {errc::stream_broken, fmt::format("Rows for distribution {} were lost on the way.", id())});
    return;
  }
  of->unconfirmed.push_back(ending.sender);
  confirm_streams(ending.flow, *of);
}

void distribution_actor::confirm_streams(const flow_id& flow, inbound& of) {
  if (!of.spilling.empty()) return;
  for (const node_id sender : std::exchange(of.unconfirmed, {})) {
    send<dms_interface>(sender, stream_confirmed{flow});
    of.received.erase(sender);
  }
  // The engine has the moved rows, and another node's stream would open the flow again.
  if (!of.target.is_table && of.received.empty()) flows_.erase(flow);
}

bool distribution_actor::is_due(const arrival& next) {
  if (node_.limits.write_limit == 0) return true;
  const std::chrono::duration<double> cost(static_cast<double>(next.mail.bytes()) /
                                           static_cast<double>(node_.limits.write_limit));
  const auto due = std::max(last_taken_, next.time) + std::chrono::duration_cast<clock::duration>(cost);
  const auto wait = due - clock::now();
  if (wait <= clock::duration::zero()) {
    last_taken_ = due;
    return true;
  }
  if (!std::exchange(timer_is_set_, true)) {
    // Short, so that the wait of a batch whose load is cancelled does not delay the next load.
    after(std::min<clock::duration>(wait, std::chrono::milliseconds(100)), [this] {
      timer_is_set_ = false;
      take_in_backlog();
    });
  }
  return false;
}

void distribution_actor::take_in_backlog() {
  while (!backlog_.empty() && blocking_writes_ == 0 && is_due(backlog_.front())) {
    const flow_id flow = backlog_.front().flow;
    inbound& into = flows_.at(flow);
    batch& rows = backlog_.front().rows;
    if (const std::uint32_t partition = into.divider ? into.divider->add(rows) : 1;
        partition != no_partition) {
      writer_for(flow, partition).add(std::move(rows));
    }
    credit_.give_back(backlog_.front().mail.bytes());
    backlog_.pop_front();
    --into.in_backlog;
    make_room();
    if (const auto sealing = into.seal) on(*sealing);
  }
  grant_credit();
}

void distribution_actor::make_room() {
  while (true) {
    std::uint64_t total = 0;
    // With no partition, it is a divider.
    std::tuple<std::uint64_t, flow_id, std::optional<std::uint32_t>> fullest;
    const auto count = [&](const decltype(fullest)& buffer) {
      total += std::get<0>(buffer);
      fullest = std::max(fullest, buffer);
    };
    for (const auto& [flow, each] : flows_) {
      if (each.divider) count({each.divider->buffered_bytes(), flow, std::nullopt});
      for (const auto& [partition, writer] : each.writers) count({writer.buffered_bytes(), flow, partition});
    }
    const auto [bytes, flow, partition] = fullest;
    if (bytes == 0 || (total < buffer_size_ && bytes < most_to_buffer(flows_.at(flow).target))) return;
    if (!partition) return divide(flow, false);
    write_row_group(flow, *partition);
  }
}

void distribution_actor::divide(const flow_id& flow, bool is_last) {
  inbound& of = flows_.at(flow);
  const std::uint64_t bytes = of.divider->buffered_bytes();
  const auto groups = std::make_shared<std::map<std::uint32_t, std::vector<batch>>>();
  of.is_dividing = true;
  ++blocking_writes_;
  offload(
      node_.pools.compute,
      [groups, rows = of.divider->take(!is_last && 2 * bytes >= row_group_size(of.target))] {
        *groups = rows.divide();
      },
      [this, flow, groups, most_to_hold = is_last ? 0 : bytes / 2](const std::optional<error>& fault) {
        --blocking_writes_;
        if (find(flow) != nullptr) fault ? abandon(flow, *fault) : take_divided(flow, *groups, most_to_hold);
        take_in_backlog();
      },
      os::urgency::frees_memory);
}

void distribution_actor::take_divided(const flow_id& flow,
                                      std::map<std::uint32_t, std::vector<batch>>& groups,
                                      std::uint64_t most_to_hold) {
  inbound& of = flows_.at(flow);
  of.is_dividing = false;
  std::uint64_t undecided = 0;
  for (const batch& each : groups[no_partition]) undecided += memory_of(each);
  for (auto& [partition, batches] : groups) {
    // Where rows come in order, the few that are left are the start of the next large partition.
    const bool are_held = partition == no_partition && undecided <= most_to_hold;
    for (batch& each : batches) {
      are_held ? of.divider->hold(std::move(each)) : writer_for(flow, partition).add(std::move(each));
    }
  }
  make_room();
  if (const auto sealing = of.seal) on(*sealing);
}

void distribution_actor::write_row_group(const flow_id& flow, std::uint32_t partition) {
  auto [segment, writer, batches, bytes, is_whole] = flows_.at(flow).writers.at(partition).take_row_group();
  const bool has_budget = node_.encoding.try_take(bytes);
  if (!has_budget) ++blocking_writes_;
  offload(
      node_.pools.compute,
      [writer = writer, batches = std::move(batches), is_whole = is_whole] {
        writer->append(batches, is_whole);
      },
      [this, flow, partition, segment = segment, bytes = bytes,
       has_budget](const std::optional<error>& fault) {
        if (has_budget) {
          node_.encoding.give_back(bytes);
        } else {
          --blocking_writes_;
        }
        if (inbound* still = find(flow); still != nullptr && fault) {
          abandon(flow, *fault);
        } else if (still != nullptr) {
          still->writers.at(partition).row_group_written(segment);
          finish_segments(flow);
        }
        take_in_backlog();
      },
      os::urgency::frees_memory);
}

void distribution_actor::on(const seal_flow& sealing) {
  inbound* of = find(sealing.flow);
  if (of == nullptr) {
    abandon(sealing.flow,
            {errc::stream_broken, fmt::format("Distribution {} no longer has its rows.", id())});
    return;
  }
  of->seal = sealing;
  if (of->in_backlog > 0 || of->is_dividing) return;
  if (sealing.as_delta && of->segments_opened == 0) return give_deltas(sealing.flow, *of);
  if (of->divider && of->divider->buffered_bytes() > 0) return divide(sealing.flow, true);
  for (auto& [partition, writer] : of->writers) {
    writer.seal();
    while (writer.buffered_bytes() > 0) write_row_group(sealing.flow, partition);
  }
  finish_segments(sealing.flow);
}

void distribution_actor::give_deltas(const flow_id& flow, inbound& of) {
  segments_sealed sealed{flow};
  for (batch& each : of.divider ? of.divider->take(false).batches : std::vector<batch>()) {
    writer_for(flow, no_partition).add(std::move(each));
  }
  for (const auto& [partition, writer] : of.writers) {
    segment& made = sealed.segments.emplace_back(segment{.partition = partition});
    batch rows = concatenate(writer.buffered());
    if (partition == no_partition) {
      std::vector<batch> sorted;
      sorter_for(of.target, partition)->sort({&rows, 1}, [&](const batch& next) { sorted.push_back(next); });
      rows = concatenate(sorted);
      made.add_runs(rows.columns.back(), rows.rows);
      rows.columns.pop_back();
    }
    made.file = {id(), storage::segment_store::name_for(flow, id(), of.segments_opened++), rows.size()};
    made.rows = rows.rows;
    made.describe(parquet::encode_row_group(of.target.columns, {&rows, 1}).statistics);
    made.delta = std::make_shared<const batch>(std::move(rows));
  }
  send<session_interface>(flow.session, std::move(sealed));
  flows_.erase(flow);
}

bool distribution_actor::is_packed(const inbound& of) const {
  return node_.shared != nullptr && of.seal && of.seal->pack_senders > 0 && !of.seal->as_delta;
}

void distribution_actor::finish_segments(const flow_id& flow) {
  inbound& of = flows_.at(flow);
  for (auto& [partition, table] : of.writers) {
    while (const auto writer = table.take_segment_to_finish()) {
      offload(
          node_.pools.disk,
          [writer, shared = node_.shared, waits_for_pack = is_packed(of)] {
            if (shared == nullptr) return writer->finish();
            writer->finish([&](const fs::path& written, const segment_file& file) {
              if (!waits_for_pack) shared->publish(written, file);
            });
          },
          [this, flow, partition = partition](const std::optional<error>& fault) {
            if (inbound* still = find(flow); still != nullptr && fault) {
              abandon(flow, *fault);
            } else if (still != nullptr) {
              still->writers.at(partition).segment_finished();
              finish_segments(flow);
            }
          });
    }
  }
  if (!std::ranges::all_of(of.writers, [](const auto& each) { return each.second.is_done(); })) return;
  segments_sealed sealed{flow};
  segments_written written;
  std::vector<fs::path> paths;
  for (const auto& [partition, table] : of.writers) {
    for (const auto& writer : table.writers()) {
      sealed.segments.emplace_back(writer->keep()).partition = partition;
      written.files.push_back(sealed.segments.back().file);
      paths.push_back(writer->path());
    }
  }
  os::fault_point("segments-sealed");
  if (is_packed(of)) {
    hand_to_pack({flow, of.seal->pack_senders, std::move(sealed.segments)}, std::move(paths));
  } else {
    send<engine_interface>(node_.id, std::move(written));
    send<session_interface>(flow.session, std::move(sealed));
  }
  flows_.erase(flow);
}

void distribution_actor::hand_to_pack(pack_segments share, std::vector<fs::path> files) {
  const auto bytes = std::make_shared<std::string>();
  offload(
      node_.pools.disk,
      [bytes, files = std::move(files)] {
        for (const auto& each : files) {
          *bytes += os::read_file(each);
          fs::remove(each);
        }
      },
      [this, bytes,
       own = std::make_shared<pack_segments>(std::move(share))](const std::optional<error>& fault) {
        if (fault) return abandon(own->flow, *fault);
        own->bytes = {*bytes, bytes};
        send<engine_interface>(node_.id, std::move(*own));
      });
}

void distribution_actor::on(const read_segment& wanted) {
  auto piece = std::make_shared<byte_buffer>();
  offload(
      node_.pools.disk,
      [piece, wanted, &home = node_] {
        const fs::path path = home.store.path_of(wanted.file);
        if (wanted.offset == 0 && home.shared == nullptr) storage::check_segment(path, wanted.file);
        const os::readable_ptr source = home.shared != nullptr
                                            ? os::readable_ptr(home.shared->open(wanted.file))
                                            : std::make_shared<os::file>(path, O_RDONLY);
        piece->resize(source->read_at(wanted.offset, piece->extend(segment_piece_size), segment_piece_size));
      },
      [this, piece, wanted](const std::optional<error>& fault) {
        if (fault) return abandon(wanted.flow, *fault);
        const segment_piece read{wanted.flow, wanted.offset, {piece->view(), piece}};
        wanted.reader ? send<engine_interface>(*wanted.reader, read)
                      : send<session_interface>(wanted.flow.session, read);
      });
}

void distribution_actor::on(check_segments&& wanted) {
  const auto checked = std::make_shared<segments_checked>(wanted.flow);
  offload(
      node_.pools.disk,
      [checked, files = std::move(wanted.files), &home = node_] {
        for (const auto& each : files) {
          if (auto fault = attempt([&] {
                home.shared != nullptr ? home.shared->check(each)
                                       : storage::check_segment(home.store.path_of(each), each);
              })) {
            checked->faults.push_back(std::move(fault->message));
          }
        }
      },
      [this, checked](const std::optional<error>& fault) {
        fault ? abandon(checked->flow, *fault) : send<session_interface>(checked->flow.session, *checked);
      });
}

void distribution_actor::on(sweep&& live) {
  offload(
      node_.pools.disk,
      [&store = node_.store, id = id(), live = std::move(live)] {
        storage::collect_garbage(store.folder_of(id), live);
      },
      [this](const std::optional<error>& fault) {
        if (fault) os::log(os::log_level::warning, node_.name, 0, fault->message);
      });
}

void distribution_actor::abandon(flow_id flow, error cause) {
  os::log(os::log_level::warning, node_.name, flow.job, cause.message);
  send<session_interface>(flow.session, abort_job{flow.job, std::move(cause), flow.step});
  on(release_job{flow.job, flow.step});
}

void distribution_actor::on(const release_job& job) {
  credit_.release(job);
  std::erase_if(backlog_, [&](const arrival& each) {
    if (job.covers(each.flow)) credit_.give_back(each.mail.bytes());
    return job.covers(each.flow);
  });
  std::erase_if(flows_, [&](const auto& entry) {
    if (!job.covers(entry.first)) return false;
    // Rows that were handed over may have reached the engine after its own release.
    if (!entry.second.target.is_table)
      send<engine_interface>(node_.id, release_job{entry.first.job, entry.first.step});
    for (const receipt& each : entry.second.spilling) credit_.give_back(each.bytes());
    return true;
  });
  take_in_backlog();
}

}  // namespace sixty
