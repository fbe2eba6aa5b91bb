#pragma once

#include <map>

#include "actors/control/job_link.hpp"

namespace sixty {

/// The end of any write to a table: once every DMS has closed the flow, the distributions that got rows seal
/// them.
class table_write {
 public:
  /// `held` is what the table's deltas take already.
  table_write(job_link& link, flow_id flow, std::size_t senders, std::uint64_t held);

  void on(const flow_closed& closed);
  /// Throws unless the segments have all the rows that were sent.
  void on(segments_sealed&& sealed);

  bool is_sealed() const { return senders_ == 0 && rows_sent_.empty(); }
  std::uint64_t rows() const { return rows_; }
  std::vector<segment> take_segments() { return std::move(segments_); }

 private:
  job_link& link_;
  flow_id flow_;
  std::size_t senders_;
  std::uint64_t delta_limit_;
  std::uint64_t rows_ = 0;
  std::uint64_t bytes_ = 0;
  /// Of the distributions that have rows and have not yet sealed them.
  std::map<distribution_id, std::uint64_t> rows_sent_;
  std::vector<segment> segments_;
};

}  // namespace sixty
