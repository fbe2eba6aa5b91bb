#pragma once

#include <map>
#include <optional>

#include "actors/control/binder/names.hpp"
#include "actors/control/job_link.hpp"
#include "messages/changes.hpp"

namespace sixty {

/// Control's side of a load. It opens the flow on every DMS, gives the client its ticket and, once the loader
/// has finished, closes the flow and has the segments sealed. The rows never come this way.
class load_run {
 public:
  load_run(job_link& link, const found_table& target, std::uint64_t chunk_size, std::vector<load_door> doors);

  void on(const flow_opened& opened);
  void on(const load_totals& totals);
  void on(const flow_closed& closed);
  void on(segments_sealed&& sealed);

  /// Set once the loader's, the DMS actors' and the segments' counts of rows all agree.
  std::optional<change::add_segments> take_change();
  const std::string& table_name() const { return grant_.table; }

 private:
  job_link& link_;
  flow_id flow_;
  load_grant grant_;
  std::size_t nodes_opening_;
  std::size_t nodes_closing_;
  std::optional<std::uint64_t> rows_read_;
  /// Of the distributions that have rows and have not yet sealed them.
  std::map<distribution_id, std::uint64_t> rows_sent_;
  change::add_segments change_;
};

}  // namespace sixty
