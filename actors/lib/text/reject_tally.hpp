#pragma once

#include <map>

#include "actors/lib/text/chunk_reader.hpp"

namespace sixty::text {

/// What is wrong with the row, where it is, and what to do about it.
std::string describe(const bad_row& row, const std::string& file);
/// What follows that, once there are too many.
std::string describe_excess(const reject_policy& policy, loader_rules rules);

/// Counts a load's rejects, which come in any order, and says when they fail it.
class reject_tally {
 public:
  reject_tally(reject_policy policy, loader_rules rules) : policy_(std::move(policy)), rules_(rules) {}

  void add(file_position chunk, const std::vector<bad_row>& rows);
  void chunk_done(file_position chunk, std::uint64_t good_rows);
  /// Checks a percentage over the chunks before `end`, all of which are done.
  void settle(file_position end);
  void settle_all();

  std::uint64_t count() const { return count_; }
  bool fails_load() const { return is_over_limit_ || fatal_; }
  /// The row to name: a bad row further on cannot take its place.
  file_position blamed() const { return (fatal_ ? *fatal_ : first_.value()).first; }
  /// Of that row, with what to do about it.
  std::string describe(const std::vector<input_file>& files) const;

 private:
  struct chunk_rejects {
    std::vector<std::uint64_t> lines;
    std::uint64_t good_rows = 0;
  };

  void check_share(std::uint64_t rows_read);

  reject_policy policy_;
  loader_rules rules_;
  std::uint64_t count_ = 0;
  std::optional<std::pair<file_position, bad_row>> first_;
  std::optional<std::pair<file_position, bad_row>> fatal_;
  bool is_over_limit_ = false;
  // For a percentage: the chunks that are not yet settled, and the rows of those that are.
  std::map<file_position, chunk_rejects> unsettled_;
  std::uint64_t rows_settled_ = 0;
  std::uint64_t rejects_settled_ = 0;
};

}  // namespace sixty::text
