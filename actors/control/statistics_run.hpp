#pragma once

#include "actors/control/query_run.hpp"

namespace sixty {

/// CREATE STATISTICS, or UPDATE STATISTICS of one name: a query whose rows become a histogram.
class statistics_run : public query_run {
 public:
  /// Null if there is nothing to measure.
  static std::unique_ptr<statistics_run> start(job_link& link, const tsql::measure_statement& written,
                                               const object_names& objects, const session_facts& session);

  statistics_run(job_link& link, query_plan plan, change::set_statistics made)
      : query_run(link, std::move(plan)), made_(std::move(made)) {}

  void deliver() override;
  std::optional<std::vector<change::any>> take_outcome() override;

 private:
  void add_step(const batch& rows, std::size_t row);

  change::set_statistics made_;
  std::uint64_t values_so_far_ = 0;
};

}  // namespace sixty
