#pragma once

#include "actors/lib/sql/optimizer/estimates.hpp"

namespace sixty::sql::optimizer {

/// T-SQL gives a product of two decimals the digits of both, which soon takes 128 bits and is several times
/// slower. Where the columns' bounds prove that 64 bits are enough, this computes it in those.
class narrowing {
 public:
  narrowing(column_types& types, const estimates& facts) : types_(types), facts_(facts) {}

  /// The same columns. Each that can be is computed narrow first, and then widened.
  relation_ptr compute(op::compute wide, relation_ptr input);
  /// A sum does not need the wide value.
  void use_in_sums(op::aggregate& aggregate, const relation& input) const;

 private:
  struct bounded {
    scalar value;
    /// No value has more units of its last place.
    double size = 0;
  };

  /// The same value in 64 bits, if it is sure to fit.
  std::optional<bounded> narrowed(const scalar& expression) const;
  std::optional<bounded> narrowed_arithmetic(const scalar& call) const;
  std::optional<bounded> narrowed_choice(const scalar& choice) const;

  column_types& types_;
  const estimates& facts_;
  std::map<column_id, column_id> narrow_of_;
};

}  // namespace sixty::sql::optimizer
