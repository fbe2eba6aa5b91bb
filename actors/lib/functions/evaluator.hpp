#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <span>

#include "actors/lib/vectors/chunk.hpp"
#include "messages/plan/scalar.hpp"

// Works out expressions for a chunk of rows at a time. An expression's columns are positions in the chunk.
// These classes keep state, so each thread needs its own.
namespace sixty::functions {

/// The values made for a chunk of several rows would take too much memory. Try again with fewer rows.
struct chunk_too_large : std::exception {};

/// Hears how many bytes of computed text are held, and says whether they may be. A refusal has the rows taken
/// fewer at a time, and is an error for a single row.
using memory_gate = std::function<bool(std::size_t)>;
/// For work that is not a part of a step, and so has no budget.
bool allows_a_few_values(std::size_t bytes);

class evaluator {
 public:
  /// The expressions have to outlast it. What several of them share is computed once.
  explicit evaluator(std::span<const scalar> expressions, memory_gate gate = allows_a_few_values);
  evaluator(evaluator&& other) noexcept;
  ~evaluator();

  /// A column for each expression: flat, constant or coded. A condition gives 1, 0 or NULL. They are valid
  /// until the next call, while `rows` is. It throws T-SQL's errors, and `chunk_too_large`.
  std::span<const vectors::column> evaluate(vectors::chunk& rows);
  /// Ends the results early, and frees their texts if they are long.
  void forget_results();
  std::size_t text_memory() const;

 private:
  struct state;
  std::unique_ptr<state> state_;
};

/// Finds the rows for which all of some conditions hold. A condition that can fail is tested only on the rows
/// that have passed all those before it.
class row_filter {
 public:
  /// The conditions have to outlast it.
  explicit row_filter(std::span<const scalar> conditions, memory_gate gate = allows_a_few_values);
  row_filter(row_filter&& other) noexcept;
  ~row_filter();

  /// In rising order, and valid until the next call. It never throws `chunk_too_large`.
  vectors::row_list select(vectors::chunk& rows);

 private:
  struct state;
  std::unique_ptr<state> state_;
};

/// False only if no values of its columns make it an error.
bool can_fail(const scalar& expression);
/// False only if the condition holds for no row, given that each column's values that are not NULL lie in its
/// range, where one is known.
bool may_hold(const scalar& condition, std::span<const std::optional<vectors::value_range>> ranges);

}  // namespace sixty::functions
