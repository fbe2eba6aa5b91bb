#pragma once

#include <map>

#include "actors/lib/sql/binder/bind_statement.hpp"
#include "actors/session/job_link.hpp"
#include "actors/session/statement_run.hpp"

namespace sixty {

/// The end of any write to a table: once every DMS has closed the flow, the distributions that got rows seal
/// them.
class table_write {
 public:
  table_write(job_link& link, flow_id flow, std::size_t senders, const sql::binder::bound_write& write);

  /// Throws if the ids of deleted rows have not all arrived.
  void on(const flow_closed& closed);
  /// Throws unless the segments have all the rows that were sent.
  void on(segments_sealed&& sealed);

  bool is_sealed() const { return senders_ == 0 && rows_sent_.empty(); }
  std::uint64_t rows() const { return rows_; }
  void on(const rows_marked& marked);
  /// Once it is sealed.
  statement_outcome take_outcome();

 private:
  job_link& link_;
  flow_id flow_;
  sql::binder::bound_write write_;
  std::size_t senders_;
  std::uint64_t delta_limit_;
  std::uint64_t rows_ = 0;
  std::uint64_t bytes_ = 0;
  /// Of the distributions that have rows and have not yet sealed them.
  std::map<distribution_id, std::uint64_t> rows_sent_;
  std::vector<segment> segments_;
  /// By the segment's place in the table.
  std::map<std::size_t, row_marks> marks_;
  std::uint64_t rows_changed_ = 0;
  /// The ids that have arrived, and those that the nodes say they sent.
  std::uint64_t marks_received_ = 0;
  std::uint64_t marks_sent_ = 0;
};

}  // namespace sixty
