#include "actors/control/load_run.hpp"

#include "actors/common/secrets.hpp"
#include "actors/control/planner/plan.hpp"
#include "actors/dms/interface.hpp"

namespace sixty {

load_run::load_run(job_link& link, const found_table& target, std::uint64_t chunk_size,
                   std::vector<load_door> doors)
    : link_(link),
      flow_(link.reserve_steps(1)),
      table_id_(target.table->definition.id),
      grant_{target.name(), target.table->definition.columns, random_token(32), chunk_size, std::move(doors)},
      nodes_opening_(link.shape.nodes),
      write_(link, flow_, link.shape.nodes, target.table->delta_bytes) {
  const open_flow opening{flow_, target_for(target.table->definition),
                          routing_for(target.table->definition, link.shape), grant_.ticket};
  for (node_id node = 1; node <= link.shape.nodes; ++node) link.session.send<dms_interface>(node, opening);
}

void load_run::on(const flow_opened& opened) {
  if (opened.flow == flow_ && --nodes_opening_ == 0) link_.tell_client(grant_);
}

void load_run::finish(const load_totals& totals) {
  if (nodes_opening_ > 0 || rows_read_ || totals.chunks.size() != link_.shape.nodes) {
    fail(errc::bad_message, "The load's totals came out of turn, or do not list every node.");
  }
  rows_read_ = totals.rows;
  for (node_id node = 1; node <= link_.shape.nodes; ++node) {
    link_.session.send<dms_interface>(node, close_flow{flow_, totals.chunks[node - 1]});
  }
}

std::optional<std::vector<change::any>> load_run::take_outcome() {
  if (!write_.is_sealed()) return std::nullopt;
  if (write_.rows() != rows_read_) {
    fail(errc::stream_broken, "{} rows were stored, but {} were read.", write_.rows(),
         rows_read_.value_or(0));
  }
  return {{change::add_segments{table_id_, write_.take_segments()}}};
}

}  // namespace sixty
