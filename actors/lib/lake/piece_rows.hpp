#pragma once

#include <functional>
#include <span>

#include "actors/lib/vectors/column.hpp"
#include "messages/batch/batch.hpp"

namespace sixty::lake {

/// False if no row is wanted whose columns are within those ranges.
using range_test = std::function<bool(std::span<const std::optional<vectors::value_range>>)>;

/// Some of a piece's rows, in the columns that the scan wants.
struct piece_part {
  /// 0 at the end.
  std::size_t rows = 0;
  /// If it is unset, each column is decoded when it is asked for.
  std::optional<batch> whole;
};

/// Gives the rows of one piece of a file. For one thread at a time.
class piece_rows {
 public:
  virtual ~piece_rows() = default;

  virtual piece_part next(const range_test& may_pass) = 0;
  /// Of a part that is not whole.
  virtual std::shared_ptr<const vectors::column> read(std::size_t column) = 0;
};

}  // namespace sixty::lake
