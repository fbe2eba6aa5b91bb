#include "actors/control/load_run.hpp"

#include "actors/common/secrets.hpp"
#include "actors/distribution/interface.hpp"
#include "actors/dms/interface.hpp"

namespace sixty {
namespace {

routing routing_for(const table_definition& table, cluster_shape shape) {
  if (table.distribution == distribution_kind::replicate) {
    return {routing_kind::copy, {}, {table.home_distribution(shape.distributions)}};
  }
  routing route{table.distribution == distribution_kind::hash ? routing_kind::hash
                                                              : routing_kind::round_robin};
  for (const std::int32_t id : table.hash_columns) route.keys.push_back(table.position_of(id));
  return route;
}

void check_rows(std::string_view where, std::uint64_t found, std::uint64_t expected) {
  if (found != expected) {
    fail(errc::stream_broken, "{} has {} rows, but {} were sent.", where, found, expected);
  }
}

}  // namespace

load_run::load_run(job_link& link, const found_table& target, std::uint64_t chunk_size,
                   std::vector<load_door> doors)
    : link_(link),
      flow_(link.reserve_steps(1)),
      grant_{target.name(), target.table->definition.columns, random_token(32), chunk_size, std::move(doors)},
      nodes_opening_(link.shape.nodes),
      nodes_closing_(link.shape.nodes),
      change_{target.table->definition.id} {
  const open_flow opening{flow_,
                          {change_.table_id, grant_.columns},
                          routing_for(target.table->definition, link.shape),
                          grant_.ticket};
  for (node_id node = 1; node <= link.shape.nodes; ++node) link.session.send<dms_interface>(node, opening);
}

void load_run::on(const flow_opened& opened) {
  if (opened.flow == flow_ && --nodes_opening_ == 0) link_.tell_client(grant_);
}

void load_run::on(const load_totals& totals) {
  if (nodes_opening_ > 0 || rows_read_ || totals.chunks.size() != link_.shape.nodes) {
    fail(errc::bad_message, "The load's totals came out of turn, or do not list every node.");
  }
  rows_read_ = totals.rows;
  for (node_id node = 1; node <= link_.shape.nodes; ++node) {
    link_.session.send<dms_interface>(node, close_flow{flow_, totals.chunks[node - 1]});
  }
}

void load_run::on(const flow_closed& closed) {
  if (closed.flow != flow_) return;
  for (const auto& [to, rows] : closed.sent) rows_sent_[to] += rows;
  if (--nodes_closing_ > 0) return;
  std::uint64_t total = 0;
  for (const auto& [to, rows] : rows_sent_) total += rows;
  check_rows("The load", total, rows_read_.value_or(0));
  for (const auto& [to, rows] : rows_sent_) link_.session.send<distribution_interface>(to, seal_flow{flow_});
}

void load_run::on(segments_sealed&& sealed) {
  if (sealed.flow != flow_) return;
  const distribution_id from = sealed.segments.at(0).file.distribution;
  std::uint64_t stored = 0;
  for (auto& each : sealed.segments) stored += change_.segments.emplace_back(std::move(each)).rows;
  check_rows(fmt::format("Distribution {}", from), stored, rows_sent_.at(from));
  rows_sent_.erase(from);
}

std::optional<change::add_segments> load_run::take_change() {
  if (nodes_closing_ > 0 || !rows_sent_.empty()) return std::nullopt;
  return std::move(change_);
}

}  // namespace sixty
