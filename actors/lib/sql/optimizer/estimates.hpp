#pragma once

#include <map>
#include <optional>
#include <vector>

#include "actors/lib/sql/ir/relation.hpp"

namespace sixty::sql::optimizer {

/// Guesses row counts from the statistics that every commit brings up to date.
class estimates {
 public:
  estimates(const bound_select& select, const column_types& types);

  /// The share of rows that pass, from 0 to 1.
  double selectivity(const std::vector<scalar>& conditions) const;
  /// Of an expression, among `rows` rows.
  double distinct_values(const scalar& expression, double rows) const;
  double groups(const std::vector<column_id>& keys, double rows) const;
  /// The bytes of a row, counting only the columns that the query uses.
  double row_width(const relation& rows) const;
  /// Not a guess: no value of a stored column has more units of its last place.
  std::optional<double> greatest_size(const scalar& expression) const;

  /// Nor is this, which is `any` for all but a stored column.
  std::uint8_t text_traits(const scalar& expression) const;

  struct heavy_value {
    std::uint64_t hash = 0;
    double share = 0;
  };
  /// The value, or NULL, that most of a column's rows have.
  heavy_value heaviest(const scalar& expression) const;

 private:
  struct column_facts {
    double distinct = 1;
    double null_share = 0;
    double width = 0;
    std::optional<std::pair<double, double>> bounds;
    const named_statistics* histogram = nullptr;
    sql_type type;
    double rows = 1;
    const column_statistics* stored = nullptr;
  };

  void survey(const relation& node);
  void add_facts(const op::scan& scan);
  static double equal_share(const column_facts& facts, const scalar& compared);
  static double share_below(const column_facts& facts, std::pair<double, double> bounds, double limit,
                            bool counts_equal);
  double selectivity(const scalar& condition) const;
  double comparison_selectivity(const scalar& comparison) const;
  const column_facts* facts_of(const scalar& expression) const;

  const column_types& types_;
  std::map<column_id, column_facts> facts_;
  /// The most distinct values that a computed column can have.
  std::map<column_id, double> computed_values_;
  column_set used_;
};

}  // namespace sixty::sql::optimizer
