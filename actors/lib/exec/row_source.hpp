#pragma once

#include <memory>

#include "actors/lib/exec/query_context.hpp"
#include "actors/lib/vectors/chunk.hpp"
#include "messages/plan/operators.hpp"

namespace sixty::exec {

/// One worker's copy of an operator. Its caller pulls chunks from it, so a step that has no credit simply is
/// not called, and holds no thread. It never waits for another worker. The plan outlasts it.
class row_source {
 public:
  virtual ~row_source() = default;

  /// Starts it from the beginning, whether or not it had ended. It is called for each partition and each
  /// round of a recursion, so it should be cheap and keep its buffers. It opens an input only when it is
  /// about to read that.
  virtual void open() = 0;
  /// At least one row, valid until the next call. Null at the end, by when it has given back its memory.
  virtual vectors::chunk* next() = 0;
};

using source_ptr = std::unique_ptr<row_source>;

/// An operator's input, and the types of its columns.
struct typed_source {
  source_ptr rows;
  std::span<const sql_type> types;
};

}  // namespace sixty::exec
