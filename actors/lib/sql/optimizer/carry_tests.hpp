#pragma once

#include "actors/lib/sql/optimizer/conditions.hpp"

namespace sixty::sql::optimizer {

/// Equalities, and comparisons with constants, that hold for some rows. It keeps only the first fifty or
/// so, and points into the conditions that it is given.
class known_facts {
 public:
  void add(const condition_list& conditions);
  /// Of those conditions, just the ones that `rows` can compute.
  void add(const condition_list& conditions, const relation& rows);
  /// Those that every row of `rows` has passed.
  void add(const relation& rows);

  /// The expressions that equal `term`, starting with itself.
  std::vector<const scalar*> equal_to(const scalar& term) const;
  const std::vector<const scalar*>& tests() const { return tests_; }
  const std::vector<const scalar*>& equalities() const { return equalities_; }

 private:
  void add(const scalar& condition, const column_set* visible);
  void gather(const relation& rows, const column_set* visible);
  bool is_full() const;

  std::vector<const scalar*> equalities_;
  std::vector<const scalar*> tests_;
};

/// CarryTests says of one side of a join's equality what is known of the other: with a.k = b.k and a.k < 5,
/// b.k < 5. `later` are the conditions above the join. It gives the new conditions of each input.
///
/// Nothing is carried to a side whose unmatched rows are kept. In
///   SELECT * FROM Stores t LEFT JOIN Sales s ON s.store = t.id AND s.store = 10
/// every store comes back, and not just store 10.
std::array<condition_list, 2> carry_tests(const op::join& join, const relation& left, const relation& right,
                                          const condition_list& later);

}  // namespace sixty::sql::optimizer
