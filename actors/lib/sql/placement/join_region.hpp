#pragma once

#include <bitset>
#include <map>

#include "actors/lib/sql/optimizer/conditions.hpp"

namespace sixty::sql::placer {

inline constexpr std::size_t most_region_inputs = 256;
/// Some of a region's inputs, by position.
using input_set = std::bitset<most_region_inputs>;

inline bool includes(const input_set& whole, const input_set& part) { return (part & ~whole).none(); }

/// Joins that can be done in many orders, with the filters and computations between them taken apart.
struct join_region {
  struct input {
    relation_ptr rows;
    /// Set for the right input of a join other than an inner one. It can only be joined whole, as the right
    /// input, and to rows that include `needs`.
    std::optional<op::join> attached_by;
    input_set needs;
    /// That join, as it was written.
    relation_ptr written;
  };

  /// It is tested as soon as its inputs have been joined.
  struct condition {
    scalar test;
    input_set inputs;
  };

  /// It may be computed at any time after its inputs have been joined.
  struct computation {
    op::compute columns;
    input_set inputs;
  };

  std::vector<input> inputs;
  /// These two are in the order in which the query would have come to them.
  std::vector<condition> conditions;
  std::vector<computation> computations;

  /// Those that give the columns of an expression.
  input_set inputs_of(const scalar& expression) const;

  std::map<column_id, std::size_t> input_of_column;
};

/// Whether it is a join that can move, or a filter on one.
bool starts_region(const relation& node);
join_region region_of(const relation_ptr& top);

}  // namespace sixty::sql::placer
