#pragma once

#include <vector>

#include "actors/lib/vectors/chunk.hpp"
#include "messages/batch/row_order.hpp"

// Sort keys compare with NULL lowest, -0.0 equal to 0.0, and text by its bytes.
namespace sixty::exec {

/// Negative, zero or positive. The columns are of one type, in any form and layout.
int compare_values(const vectors::column& left, std::size_t left_row, const vectors::column& right,
                   std::size_t right_row);

/// A copy of one row's keys, which others can be held against.
class key_bound {
 public:
  /// The order has to outlast it.
  explicit key_bound(std::span<const merge_key> order) : order_(order) {}

  void set(vectors::chunk& rows, std::size_t row);
  void clear() { keys_.clear(); }
  bool is_set() const { return !keys_.empty(); }
  const vectors::column& key(std::size_t index) const { return keys_[index].view(); }

  /// The rows that come before it. It fetches each key only for the rows that those before leave undecided.
  vectors::row_list rows_before(vectors::chunk& rows, bool takes_equal);

 private:
  std::span<const merge_key> order_;
  std::vector<vectors::constant_column> keys_;
  vectors::chunk undecided_;
  byte_buffer before_;
  byte_buffer equal_;
  byte_buffer kept_;
  byte_buffer tied_;
  byte_buffer found_;
};

}  // namespace sixty::exec
