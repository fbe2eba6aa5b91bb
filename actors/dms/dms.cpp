#include "actors/dms/dms.hpp"

#include "actors/dms/table_rows.hpp"
#include "actors/lib/os/log.hpp"
#include "actors/lib/text/chunk_converter.hpp"
#include "messages/protocol/catalog.hpp"
#include "messages/protocol/door.hpp"
#include "messages/protocol/engine.hpp"
#include "messages/protocol/loader.hpp"
#include "messages/protocol/session.hpp"

namespace sixty {

struct dms_actor::producer {
  std::shared_ptr<const open_flow> spec;
  std::uint64_t first_turn = 0;
  /// A load's input is a chunk, and a move's is rows.
  text_chunk chunk;
  std::optional<batch> rows;
  std::shared_ptr<const schema::partition_finder> partitions;

  std::optional<text::chunk_converter> converter;
  std::vector<routed_batch> made;
  std::uint64_t rows_made = 0;

  std::optional<batch> marked;
  /// The rows wait for this many values of the identity column, until the first one's ordinal is granted.
  std::uint64_t wanted_identities = 0;
  std::optional<std::uint64_t> first_identity;

  void make(const node& home) {
    const flow_target& target = spec->target;
    if (first_identity) {
      rows = with_identities(*rows, target, *std::exchange(first_identity, std::nullopt));
    } else if (!rows) {
      if (!converter) {
        converter.emplace(
            chunk.text.view, chunk.header.first_line, chunk.header.format, target.columns,
            chunk.header.tolerance,
            chunk.header.has_field_blocks ? text::chunk_form::field_blocks : text::chunk_form::records);
      }
      // Short lines can make far more bytes of rows than of text.
      rows = converter->next_batch(2 * home.limits.chunk_size);
    } else if (target.marks_rows) {
      marked = take_marks(*rows);
    }
    wanted_identities = rows ? identities_wanted(*rows, target) : 0;
    if (wanted_identities > 0) return;
    const auto next = std::exchange(rows, std::nullopt);
    if (!next || next->rows == 0) return;
    check_nulls(*next, target);
    made = route(
        partitions
            ? with_partitions(*next, target, *partitions, spec->route.kind == routing_kind::round_robin)
            : *next,
        target.columns, spec->route, home.distributions, home.limits.batch_size(), first_turn + rows_made);
    rows_made += next->rows;
  }

  bool has_more() const { return converter && !converter->at_end(); }
};

dms_actor::dms_actor(actor_context context, node& home)
    : actor_of(std::move(context)), node_(home), chunk_credit_(home.limits.dms_mailbox_limit()) {
  counters().set_limit(home.limits.dms_mailbox_limit());
}

dms_actor::flow* dms_actor::find(const flow_id& id) {
  const auto found = flows_.find(id);
  return found == flows_.end() ? nullptr : &found->second;
}

dms_actor::flow* dms_actor::find_open(const flow_id& id) {
  flow* found = find(id);
  return found != nullptr && !found->inputs_expected ? found : nullptr;
}

void dms_actor::on(open_flow&& opening) {
  const flow_id id = opening.flow;
  flow& opened = flows_[id] = {.spec = std::make_shared<const open_flow>(std::move(opening))};
  if (const flow_target& target = opened.spec->target; target.partitions) {
    opened.partitions = std::make_shared<const schema::partition_finder>(
        *target.partitions, target.columns.at(target.position_of(target.partitions->column_id)).type);
  }
  if (opened.has_ticket()) return send<door_interface>(node_.id, admit_ticket{id, opened.spec->ticket});
  if (opened.is_load()) send<session_interface>(id.session, flow_opened{id});
}

void dms_actor::on(load_share&& share) {
  std::erase_if(loaders_, [](const auto& each) { return each.second.expired(); });
  const flow_id id = share.flow;
  loaders_[id] = node_.start_loader(std::move(share));
}

void dms_actor::on(const offer_chunk& offer) {
  if (find_open(offer.flow) == nullptr) return;
  chunk_credit_.ask({.flow = offer.flow, .bytes = offer.bytes});
  grant_chunks();
}

void dms_actor::grant_chunks() {
  while (const auto granted = chunk_credit_.next_grant()) {
    if (const flow* of = find(granted->flow))
      send<loader_interface>(of->spec->loader, chunk_credit{node_.id});
  }
  if (!chunk_credit_.has_requests() || std::exchange(watching_credit_, true)) return;
  // Loaders are users' processes, and can be suspended while they hold credit.
  after(std::chrono::seconds(1), [this] {
    watching_credit_ = false;
    chunk_credit_.set_aside_idle_credit();
    grant_chunks();
  });
}

void dms_actor::on(text_chunk&& chunk, receipt mail) {
  flow* into = find_open(chunk.flow);
  if (into == nullptr) return;
  if (chunk.header.sequence != into->inputs_received || !chunk_credit_.spend(chunk.flow, mail.bytes())) {
    abandon(chunk.flow, {errc::stream_broken, fmt::format("A chunk reached {} out of turn.", node_.name)});
    return;
  }
  const std::uint64_t first_turn = into->spec->route.first_turn + chunk.header.rows_before;
  accept(*into, std::make_shared<producer>(into->spec, first_turn, std::move(chunk)), std::move(mail));
}

void dms_actor::on(route_rows&& move, receipt mail) {
  flow* into = find(move.flow);
  if (into == nullptr) return;
  const auto& owners = into->spec->route.owners;
  // Only one node may have rows for a table, so each has to start where that has the fewest.
  const std::uint64_t start = into->spec->target.is_table
                                  ? into->spec->route.first_turn
                                  : move.flow.job + (std::ranges::find(owners, node_.id) - owners.begin());
  const std::uint64_t first_turn =
      start + std::exchange(into->rows_received, into->rows_received + move.rows.rows);
  accept(*into, std::make_shared<producer>(into->spec, first_turn, text_chunk(), std::move(move.rows)),
         std::move(mail));
}

void dms_actor::accept(flow& into, std::shared_ptr<producer> source, receipt mail) {
  const std::uint64_t sequence = into.inputs_received++;
  source->partitions = into.partitions;
  into.inputs.emplace(sequence, input{std::move(mail), std::move(source)});
  produce(into, sequence);
}

void dms_actor::produce(flow& of, std::uint64_t sequence) {
  offload(
      node_.pools.compute, [source = of.inputs.at(sequence).source, &home = node_] { source->make(home); },
      [this, id = of.spec->flow, sequence](const std::optional<error>& fault) {
        if (flow* still = find(id); still != nullptr && fault) {
          abandon(id, *fault);
        } else if (still != nullptr) {
          offer(*still, sequence);
        }
      });
}

void dms_actor::offer(flow& of, std::uint64_t sequence) {
  input& from = of.inputs.at(sequence);
  if (auto rejects = from.source->converter ? from.source->converter->take_rejects() : std::vector<bad_row>();
      !rejects.empty()) {
    from.rejects += rejects.size();
    send<loader_interface>(of.spec->loader, rows_rejected{node_.id, sequence, std::move(rejects)});
  }
  if (auto ids = std::exchange(from.source->marked, std::nullopt)) {
    of.marked += ids->rows;
    send<session_interface>(of.spec->flow.session, rows_marked{of.spec->flow, std::move(*ids)});
  }
  if (const std::uint64_t count = from.source->wanted_identities; count > 0) {
    const flow_target& target = of.spec->target;
    return send<catalog_interface>(0, reserve_identities{of.spec->flow, node_.id, sequence, target.table_id,
                                                         count, target.identities_used});
  }
  for (auto& [to, rows] : std::exchange(from.source->made, {})) {
    const auto [place, is_new] = of.streams.try_emplace(to);
    offer_batch offered{of.spec->flow, node_.id, rows.size()};
    if (const auto& owners = of.spec->route.owners; is_new) {
      offered.target = of.spec->target;
      offered.sharers = std::ranges::count(owners, owners.at(to));
    }
    send<distribution_interface>(of.address_of(to), std::move(offered));
    place->second.waiting.emplace_back(std::move(rows), sequence);
    ++from.unsent;
    ++batches_waiting_;
  }
  counters().set_waiting_for_credit(batches_waiting_ > 0);
  advance(of, sequence);
}

void dms_actor::on(const identities_granted& granted) {
  flow* of = find(granted.flow);
  if (of == nullptr) return;
  of->inputs.at(granted.input).source->first_identity = granted.first;
  produce(*of, granted.input);
}

void dms_actor::on(const batch_credit& credit) {
  flow* of = find(credit.flow);
  if (of == nullptr) return;
  stream& granted = of->streams.at(credit.distribution);
  auto [rows, sequence] = std::move(granted.waiting.front());
  granted.waiting.pop_front();
  granted.sent.rows += rows.rows;
  granted.bytes += rows.size();
  send<distribution_interface>(of->address_of(credit.distribution),
                               row_batch{credit.flow, node_.id, granted.sent.batches++, std::move(rows)});
  counters().set_waiting_for_credit(--batches_waiting_ > 0);
  --of->inputs.at(sequence).unsent;
  advance(*of, sequence);
}

void dms_actor::advance(flow& of, std::uint64_t sequence) {
  const input& current = of.inputs.at(sequence);
  if (current.unsent > 0) return;
  if (current.source->has_more()) {
    produce(of, sequence);
    return;
  }
  if (of.is_load()) {
    send<loader_interface>(
        of.spec->loader,
        chunk_done{node_.id, sequence, current.source->rows_made, current.source->converter->empty_rows(),
                   current.source->converter->null_rows(), current.rejects});
    chunk_credit_.give_back(current.mail.bytes());
  } else {
    send<engine_interface>(node_.id, rows_taken{of.spec->flow});
  }
  of.inputs.erase(sequence);
  grant_chunks();
  close_if_done(of);
}

void dms_actor::on(const close_flow& closing) {
  flow* of = find(closing.flow);
  if (of == nullptr) return;
  if (closing.inputs != of->inputs_received) {
    abandon(closing.flow,
            {errc::stream_broken, fmt::format("{} received {} chunks, but {} were sent.", node_.name,
                                              of->inputs_received, closing.inputs)});
    return;
  }
  if (of->has_ticket()) send<door_interface>(node_.id, revoke_ticket{closing.flow});
  of->inputs_expected = closing.inputs;
  of->figures = closing.figures;
  close_if_done(*of);
}

void dms_actor::close_if_done(flow& closing) {
  if (!closing.inputs_expected || !closing.inputs.empty()) return;
  for (const auto& [to, each] : closing.streams) {
    send<distribution_interface>(closing.address_of(to), end_stream{closing.spec->flow, node_.id, each.sent});
  }
  closing.unconfirmed = closing.streams.size();
  report_if_confirmed(closing);
}

void dms_actor::on(const stream_confirmed& confirmed) {
  if (flow* of = find(confirmed.flow)) {
    --of->unconfirmed;
    report_if_confirmed(*of);
  }
}

void dms_actor::report_if_confirmed(flow& closing) {
  if (closing.unconfirmed > 0) return;
  const flow_id id = closing.spec->flow;
  flow_closed report{id, node_.id, {}, std::move(closing.figures), closing.marked};
  for (const auto& [to, each] : closing.streams) report.sent.push_back({to, each.sent.rows, each.bytes});
  send<session_interface>(id.session, std::move(report));
  flows_.erase(id);
}

void dms_actor::abandon(flow_id id, error cause) {
  os::log(os::log_level::warning, node_.name, id.job,
          fmt::format("A flow failed with error {}.", static_cast<int>(cause.number)));
  // First, so that the door has lost the ticket by the time that the client hears.
  on(release_job{id.job, id.step});
  send<session_interface>(id.session, abort_job{id.job, std::move(cause), id.step});
}

void dms_actor::on(const release_job& job) {
  for (const auto& [id, alive] : loaders_) {
    if (job.covers(id)) send<loader_interface>(loader_address(node_.id, id), job);
  }
  chunk_credit_.release(job);
  std::erase_if(flows_, [&](const auto& entry) {
    const auto& [id, ending] = entry;
    if (!job.covers(id)) return false;
    if (ending.has_ticket()) send<door_interface>(node_.id, revoke_ticket{id});
    for (const auto& [sequence, each] : ending.inputs) {
      if (ending.is_load()) chunk_credit_.give_back(each.mail.bytes());
      batches_waiting_ -= each.unsent;
    }
    // An offer of ours may reach a distribution after the session's release has, so one follows it down the
    // stream.
    for (const auto& [to, each] : ending.streams) {
      send<distribution_interface>(ending.address_of(to), release_job{id.job, id.step});
    }
    return true;
  });
  counters().set_waiting_for_credit(batches_waiting_ > 0);
  grant_chunks();
}

}  // namespace sixty
