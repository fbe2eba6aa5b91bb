#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "messages/base/fields.hpp"
#include "messages/types/value.hpp"

// The one tree for expressions, from the binder to the nodes.
namespace sixty {

enum class operation : std::uint8_t {
  /// With a style as its second argument, if it has one.
  cast,
  try_cast,
  /// A cast to text or binary that fails rather than cut anything off.
  store,
  /// Bytes or a number that order, as they are held, as T-SQL orders the value.
  comparison_key,
  /// The same, but it also tells equal values apart, so that MIN and MAX pick one spelling.
  total_order_key,
  add,
  subtract,
  multiply,
  divide,
  modulo,
  bit_and,
  bit_or,
  bit_xor,
  negate,
  concatenate,
  like,
  /// One more than its first argument. It fails past its second, unless that is 0.
  next_round,
  /// Its argument is ignored.
  new_guid,
  /// A function that a user wrote. It alone is given NULLs.
  routine,
  builtin,
};
constexpr operation last_value(operation /*tag*/) { return operation::builtin; }

enum class scalar_kind : std::uint8_t {
  column,
  constant,
  /// `called` on the operands.
  call,
  /// Conditions and results in turn, then the result for no condition.
  choice,
  coalesce,
  /// A key, then constant keys and their values in turn. NULL if the key is not among them.
  lookup,
  // Conditions. The operands of a comparison or list have one type, which compares rightly as it is held.
  comparison,
  same,
  in_list,
  is_null,
  conjunction,
  disjunction,
  negation,
};

enum class comparator : std::uint8_t { equal, not_equal, less, less_or_equal, greater, greater_or_equal };
constexpr scalar_kind last_value(scalar_kind /*tag*/) { return scalar_kind::negation; }
constexpr comparator last_value(comparator /*tag*/) { return comparator::greater_or_equal; }

struct routine_step;

/// Names one column of a query, from the scan or computation that makes it to wherever it is used.
/// In a step's operators it is a position, and in a routine the number of a variable.
using column_id = std::uint32_t;

/// Where a text's collation comes from. The stronger source wins where two meet.
enum class collation_source : std::uint8_t { literal, column, explicit_clause };
constexpr collation_source last_value(collation_source /*tag*/) { return collation_source::explicit_clause; }

/// What typing needs to know of how an expression was written. Two that differ only in these have the same
/// value.
struct scalar_notes {
  collation_source collated_by = collation_source::literal;
  /// The bare word NULL, which takes its type from whatever it meets.
  bool is_untyped = false;
  /// The word DEFAULT, which is otherwise as NULL is.
  bool is_default = false;
  /// A number as it was written, and not one that was computed.
  bool is_literal = false;
  /// By T-SQL's rules for the columns of a new table, which are stricter than the truth.
  bool is_never_null = false;
  /// T-SQL has it as a sql_variant, whose base type is known and is the expression's type.
  bool is_variant = false;
  SIXTY_FIELDS(collated_by, is_untyped, is_default, is_literal, is_never_null, is_variant)
};

/// The steps of a user's function. A call's `function` already tells one from another.
struct routine_body {
  std::string name;
  std::shared_ptr<const std::vector<routine_step>> steps;
  SIXTY_FIELDS(name, steps)
};

/// A bound expression: every name is resolved, and every conversion is an explicit call.
struct scalar {
  scalar_kind kind = scalar_kind::constant;
  sql_type type;
  std::vector<scalar> operands;
  column_id column = 0;
  value constant;
  operation called = operation::cast;
  /// Its name, if a built-in function is called.
  std::string function;
  comparator compared_by = comparator::equal;
  /// The column is an enclosing query's.
  bool is_outer = false;
  scalar_notes notes;
  /// The nodes in this tree.
  std::size_t size = 1;
  routine_body routine;

  bool is_constant() const { return kind == scalar_kind::constant; }
  bool is_column() const { return kind == scalar_kind::column; }
  bool is_call(operation name) const { return kind == scalar_kind::call && called == name; }
  /// Whether the two compute the same. `notes` and `routine` do not count.
  bool operator==(const scalar& other) const;
  SIXTY_FIELDS(kind, type, operands, column, constant, called, function, compared_by, is_outer, notes, size,
               routine)
};

/// A routine's first variables are its arguments, and the others start as NULL.
struct routine_step {
  enum class kind : std::uint8_t { assign, jump_unless, finish };

  kind what = kind::finish;
  /// The variable, or the step.
  std::uint32_t target = 0;
  scalar given;
  SIXTY_FIELDS(what, target, given)
};

/// What a call computes, apart from the values that it is given.
struct signature {
  operation name = operation::cast;
  /// A builtin's name.
  std::string function;
  std::vector<sql_type> arguments;
  sql_type result;
};

signature signature_of(const scalar& call);

}  // namespace sixty
