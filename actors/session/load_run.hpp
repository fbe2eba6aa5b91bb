#pragma once

#include "actors/host/node.hpp"
#include "actors/session/load_plan.hpp"
#include "actors/session/share_loaders.hpp"
#include "actors/session/statement_run.hpp"
#include "actors/session/table_write.hpp"

namespace sixty {

/// Control's side of a load. It opens the flow on every DMS, gives the client its ticket or starts the nodes'
/// own loaders and, once those have finished, closes the flow and has the segments sealed. The rows never
/// come this way.
class load_run : public statement_run {
 public:
  load_run(job_link& link, const load_plan& plan, object_id identity_counter, const node_limits& limits,
           std::vector<load_door> doors, std::optional<load_shares> shares);

  using statement_run::on;
  void on(const flow_opened& opened) override;
  void on(const flow_closed& closed) override;
  void on(segments_sealed&& sealed) override { write_->on(std::move(sealed)); }
  bool is_clients() const { return !loaders_; }
  bool has_flow(const flow_id& flow) const { return flow == flow_; }
  void finish(const load_totals& totals);
  void finish_share(std::uint32_t share, const finish_load& end);
  /// Throws unless the loader counted as many rows as were stored.
  std::optional<statement_outcome> take_outcome() override;

  /// Once it has its outcome.
  const load_totals& totals() const { return totals_.value(); }

 private:
  job_link& link_;
  flow_id flow_;
  load_grant grant_;
  std::optional<share_loaders> loaders_;
  std::size_t nodes_opening_;
  std::optional<load_totals> totals_;
  std::optional<table_write> write_;
};

}  // namespace sixty
