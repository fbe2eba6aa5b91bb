#pragma once

#include "actors/lib/functions/expression_graph.hpp"
#include "actors/lib/vectors/column_store.hpp"

namespace sixty::functions {

/// What an expression of one column gives for each entry of that column's dictionary, or for each integer in
/// its range. It is filled once so many rows have come that it is likely to pay.
class value_table {
 public:
  value_table(const scalar& expression, std::size_t position);

  /// Whether it covers a column, of which this many more rows have come. It does not if some entry fails,
  /// since there may be no row that has that entry. Nor does it if it would take more than `room`.
  bool prepare(const column& outline, std::size_t rows, std::size_t room);
  std::size_t memory() const { return results_.memory(); }
  column look_up(const column& given, std::size_t rows);

 private:
  /// The codes whose entries have some property.
  struct code_set {
    const mask_byte* members = nullptr;
    /// Set if there are so few that comparing is faster than looking up.
    std::optional<std::vector<range_test>> runs;
    byte_buffer storage;
    byte_buffer found;
    byte_buffer in_run;

    void assign(std::size_t size, const auto& is_member);
    const mask_byte* apply(const column& codes, std::size_t rows);
  };

  bool prepare_range(const column& outline, std::size_t rows);
  bool fill(const column& entries, std::size_t size);
  bool fill_from(const column& entries, std::size_t size);

  const scalar& expression_;
  std::size_t position_;
  std::size_t room_ = 0;
  std::unique_ptr<expression_graph> graph_;
  graph_node* root_ = nullptr;

  /// Of the dictionary that was last seen, or 0 for a range.
  std::uint64_t source_ = 0;
  /// The entry after the last of these is for NULL.
  std::optional<vectors::value_range> range_;
  std::size_t rows_without_ = 0;
  bool is_filled_ = false;
  bool has_failed_ = false;

  vectors::column_store results_;
  vectors::dictionary dictionary_;
  std::size_t first_null_ = 0;
  code_set true_codes_;
  code_set null_codes_;
  byte_buffer codes_;
  vectors::column_buffer flat_;
};

}  // namespace sixty::functions
