#pragma once

#include "actors/control/binder/names.hpp"
#include "actors/control/statement_run.hpp"
#include "actors/control/table_write.hpp"

namespace sixty {

/// Control's side of a load. It opens the flow on every DMS, gives the client its ticket and, once the loader
/// has finished, closes the flow and has the segments sealed. The rows never come this way.
class load_run : public statement_run {
 public:
  load_run(job_link& link, const found_table& target, std::uint64_t chunk_size, std::vector<load_door> doors);

  using statement_run::on;
  void on(const flow_opened& opened) override;
  void on(const flow_closed& closed) override { write_.on(closed); }
  void on(segments_sealed&& sealed) override { write_.on(std::move(sealed)); }
  void finish(const load_totals& totals);
  /// Throws unless the loader counted as many rows as were stored.
  std::optional<std::vector<change::any>> take_outcome() override;

  const std::string& table_name() const { return grant_.table; }

 private:
  job_link& link_;
  flow_id flow_;
  object_id table_id_;
  load_grant grant_;
  std::size_t nodes_opening_;
  std::optional<std::uint64_t> rows_read_;
  table_write write_;
};

}  // namespace sixty
