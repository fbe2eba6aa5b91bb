#pragma once

#include <memory>
#include <span>
#include <vector>

#include "actors/lib/functions/evaluator.hpp"
#include "actors/lib/vectors/buffers.hpp"

namespace sixty::functions {

/// A kernel throws `chunk_too_large` rather than make more bytes of text than this for several rows.
inline constexpr std::size_t most_text_for_a_chunk = 4 * mebibyte;

struct kernel_input {
  /// Each is flat or constant. Integers come in any layout.
  std::span<const vectors::column> operands;
  /// At most `chunk_rows`.
  std::size_t rows = 0;
  /// 1 for each row with a NULL operand, or null if none has one. Such a row's result is NULL, and it must
  /// not fail.
  const std::uint8_t* nulls = nullptr;
};

/// What keeps computed texts, until its next call or until it is told to drop them.
class text_holder {
 public:
  virtual ~text_holder() = default;
  virtual std::size_t text_memory() const { return 0; }
  virtual void drop_texts() {}
};

/// A row function's arguments and result keep their room for the next row, unless it is much.
inline void drop_long_text(value& used) {
  if (used.bytes.capacity() > 16 * kibibyte) std::string().swap(used.bytes);
}

/// One operation on whole columns, which gives NULL wherever an operand is NULL.
class vector_kernel : public text_holder {
 public:
  /// A flat column, with its NULLs. It lies in the kernel's own buffers or in the input's, until the next
  /// call.
  virtual vectors::column run(const kernel_input& input) = 0;
};

/// A kernel for an expression, and the parts of that expression whose values it wants. They need not be its
/// own operands: a comparison of two comparison keys may ask for the two texts.
struct chosen_kernel {
  /// Null if the family has none for the expression.
  std::unique_ptr<vector_kernel> kernel;
  std::vector<const scalar*> operands;
};

/// Comparison keys and comparisons of them, LIKE, concatenation, casts from text to text, and the functions
/// of text, JSON and digests.
chosen_kernel choose_text_kernel(const scalar& expression);
/// Functions of dates and times, FORMAT, and casts that involve a date or time, or text and a number.
chosen_kernel choose_conversion_kernel(const scalar& expression);

}  // namespace sixty::functions
