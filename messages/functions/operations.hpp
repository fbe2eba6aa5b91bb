#pragma once

#include <functional>
#include <span>
#include <vector>

#include "messages/base/fields.hpp"
#include "messages/values/value.hpp"

// T-SQL's scalar operations. The binder folds constants with them and the engine calls them for each row,
// so each meaning is written once.
namespace sixty {

enum class operation : std::uint8_t {
  /// With a style as its second argument, if it has one.
  cast,
  try_cast,
  /// A cast to text or binary that fails rather than cut anything off.
  store,
  /// Something that the engine's own comparison orders as T-SQL orders the value.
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
  /// Its argument is ignored. The engine needs one.
  new_guid,
  builtin,
};
constexpr operation last_value(operation /*tag*/) { return operation::builtin; }

struct signature {
  operation name = operation::cast;
  /// Of a builtin.
  std::string function;
  std::vector<sql_type> arguments;
  sql_type result;

  bool operator==(const signature&) const = default;
  SIXTY_FIELDS(name, function, arguments, result)
};

/// Computes one result from arguments none of which is NULL. It may keep state, so each thread needs its own.
using kernel = std::function<void(std::span<const value> arguments, value& out)>;

kernel make_kernel(const signature& call);

/// Whether values of the type need a comparison_key, or compare rightly as they are held.
bool needs_comparison_key(const sql_type& type);
sql_type comparison_key_type(const sql_type& type);

}  // namespace sixty
