#pragma once

#include "actors/lib/exec/worker.hpp"
#include "actors/lib/functions/evaluator.hpp"

namespace sixty::exec {

/// A scan's conditions and key filters, cheapest first.
class scan_tests {
 public:
  scan_tests(const worker& self, const physical::scan& plan, std::size_t width);

  /// Whether a test reads that column.
  bool reads(std::size_t column) const { return is_read_[column]; }
  /// False if no row can pass whose columns are within those ranges.
  bool may_pass(std::span<const std::optional<vectors::value_range>> ranges) const;
  /// The places of the rows that pass, valid until the next call. `is_live` has 0 for each deleted row, and
  /// is null if there is none.
  vectors::row_list select(vectors::chunk& rows, const std::uint8_t* is_live);

 private:
  struct key_test {
    physical::filter_link link;
    /// Of late.
    double passing_share = 0;
  };

  void test_keys(vectors::chunk& rows, key_test& test);
  /// The rows that have passed so far.
  vectors::chunk& survivors(vectors::chunk& rows);
  void narrow(vectors::row_list passed);
  void drop_deleted(const std::uint8_t* is_live);

  const worker& worker_;
  const physical::scan& plan_;
  std::vector<bool> is_read_;
  std::vector<scalar> cheap_conditions_;
  std::vector<scalar> costly_conditions_;
  std::optional<functions::row_filter> cheap_;
  std::optional<functions::row_filter> costly_;
  std::vector<key_test> key_tests_;
  std::size_t chunks_seen_ = 0;

  std::size_t all_rows_ = 0;
  vectors::row_list passed_;
  vectors::chunk survivors_;
  byte_buffer passed_rows_;
  byte_buffer found_;
};

}  // namespace sixty::exec
