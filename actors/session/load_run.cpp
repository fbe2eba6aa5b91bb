#include "actors/session/load_run.hpp"

#include <numeric>

#include "actors/lib/os/secrets.hpp"
#include "actors/lib/sql/placement/plan.hpp"
#include "messages/protocol/dms.hpp"

namespace sixty {

load_run::load_run(job_link& link, const load_plan& plan, object_id identity_counter,
                   const node_limits& limits, std::vector<load_door> doors, std::optional<load_shares> shares)
    : link_(link), flow_(link.reserve_steps(1)), nodes_opening_(link.shape.nodes) {
  if (shares) loaders_.emplace(std::move(*shares), link.shape, flow_);
  open_flow opening{flow_, sql::placer::target_for(*plan.write.table),
                    sql::placer::routing_for(*plan.write.table, link.shape),
                    is_clients() ? os::random_token(32) : ""};
  opening.route.owners = link.shape.owners();
  opening.target.columns = plan.columns;
  opening.target.table_id = identity_counter;
  if (plan.is_reload) opening.target.identities_used = 0;
  grant_ = {plan.name,
            plan.columns,
            opening.ticket,
            limits.chunk_size,
            std::move(doors),
            opening.route.keys,
            link.shape.distributions,
            limits.mailbox_limit,
            plan.table->definition.identity.value_or(identity_rule()).column_id};
  write_.emplace(link, flow_, link.shape.nodes, plan.write);
  const auto nodes = link.shape.members();
  for (const node_id node : nodes) {
    opening.loader = is_clients() ? flow_.job : loaders_->loader_of(node);
    link.session.send<dms_interface>(node, opening);
  }
  link.recorder.start_step(0, nodes);
}

void load_run::on(const flow_opened& opened) {
  if (opened.flow != flow_ || --nodes_opening_ > 0) return;
  is_clients() ? link_.client.tell(grant_) : loaders_->start(link_.session, grant_);
}

void load_run::finish_share(std::uint32_t share, const finish_load& end) {
  if (const auto totals = loaders_->note_end(share, end)) finish(*totals);
}

void load_run::on(const flow_closed& closed) {
  if (closed.flow == flow_) link_.recorder.note_sent(closed, link_.shape);
  write_->on(closed);
}

void load_run::finish(const load_totals& totals) {
  if (nodes_opening_ > 0 || totals_ || totals.chunks.size() != link_.shape.nodes) {
    fail(errc::bad_message, "The load's totals came out of turn, or do not list every node.");
  }
  totals_ = totals;
  for (std::size_t i = 0; const node_id node : link_.shape.members()) {
    link_.session.send<dms_interface>(node, close_flow{flow_, totals.chunks[i++]});
  }
}

std::optional<statement_outcome> load_run::take_outcome() {
  if (!write_->is_sealed()) return std::nullopt;
  if (write_->rows() != totals().rows) {
    fail(errc::stream_broken, "{} rows were stored, but {} were read.", write_->rows(), totals().rows);
  }
  link_.recorder.end_step();
  return write_->take_outcome();
}

}  // namespace sixty
