#pragma once

#include "actors/lib/sql/binder/bind_statement.hpp"
#include "actors/session/job_link.hpp"
#include "actors/session/statement_run.hpp"

namespace sixty {

/// Has the nodes read all of a table's files, and gathers what is wrong with them.
class checksum_run : public statement_run {
 public:
  checksum_run(job_link& link, const table_version& table, std::shared_ptr<std::vector<std::string>> faults);

  using statement_run::on;
  void on(const segments_checked& checked) override;
  std::optional<statement_outcome> take_outcome() override;

 private:
  flow_id flow_;
  std::size_t awaited_ = 0;
  std::shared_ptr<std::vector<std::string>> faults_;
};

/// Counts each segment's rows by the distribution that they belong on, and compares that with the catalog.
class placement_check {
 public:
  explicit placement_check(table_ptr table)
      : table_(std::move(table)), counted_(table_->segments.size()), misplaced_(counted_) {}

  sql::binder::bound_query query(const snapshot& view) const;
  void take(const batch& rows);
  std::vector<std::string> faults() const;

 private:
  table_ptr table_;
  // By segment.
  std::vector<std::uint64_t> counted_;
  std::vector<std::uint64_t> misplaced_;
};

}  // namespace sixty
