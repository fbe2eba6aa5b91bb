#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "actors/lib/sql/ir/relation.hpp"

namespace sixty::sql::optimizer {

/// A guess at one column, or one expression, of some rows.
struct column_profile {
  double distinct = 1;
  /// The values from which those are drawn. Conditions on other columns leave it as it is.
  double domain = 1;
  /// The scan or grouping that it comes from. Columns of one source are seldom independent.
  const relation* source = nullptr;
  double source_rows = 1;
  /// How many of the source's rows are still among these.
  double rows_left = 1;
  /// `distinct` comes from a table's statistics, and is not just an upper limit.
  bool is_counted = false;
  /// For a whole number: how far apart its values are, on average.
  double spacing = 1;
};

/// A guess at a relation's rows.
struct profile {
  double rows = 1;
  std::map<column_id, column_profile> columns;

  /// A column that it lacks is taken to be different in every row.
  column_profile of(column_id id) const;
  double groups(const column_list& keys) const;
};

/// The two sides of one of a join's equalities.
using key_profiles = std::array<column_profile, 2>;
/// One in so many pairs of rows agree on all the keys.
double key_values(std::span<const key_profiles> keys);

/// Guesses row counts from the statistics that every commit brings up to date.
class estimates {
 public:
  estimates(const bound_select& select, const column_types& types);

  /// Of any tree over the query's tables, with or without moves. It is worked out once for each node.
  const profile& profile_of(const relation_ptr& rows) const;
  column_profile profile_of(const scalar& expression, const profile& among) const;
  double rows_of(const relation_ptr& rows) const { return profile_of(rows).rows; }
  /// The share of rows that pass, from 0 to 1.
  double selectivity(std::span<const scalar> conditions, const profile& among) const;
  /// The bytes of a row, counting only the columns that the query uses after their scan.
  double row_width(const relation& rows) const;

  /// Not a guess: what a stored column's texts may have. It is `any` for other expressions.
  std::uint8_t text_traits(const scalar& expression) const;

  struct heavy_value {
    std::uint64_t hash = 0;
    double share = 0;
  };
  /// The value, or NULL, that most of a column's rows have.
  heavy_value heaviest(const scalar& expression) const;

  /// What a table's statistics say of one of its columns.
  struct column_facts {
    double distinct = 1;
    double null_share = 0;
    double width = 0;
    std::optional<std::pair<value, value>> bounds;
    const named_statistics* histogram = nullptr;
    sql_type type;
    double rows = 1;
    const column_statistics* stored = nullptr;
  };
  /// Null unless it is a stored column, or a key or a conversion of one that keeps every value.
  const column_facts* facts_of(const scalar& expression) const;
  /// The values of an expression that takes a part of a stored date, at dates spread over that column's
  /// range. Empty for any other expression.
  std::vector<value> sample_of(const scalar& expression) const;

 private:
  void add_facts(const op::scan& scan);
  /// Those of an external table's column, if CREATE STATISTICS has measured it.
  void add_measured_facts(const op::scan& scan, std::size_t position);

  const column_types& types_;
  std::map<column_id, column_facts> facts_;
  column_set used_;
  /// Those that are used by more than the conditions on their scan.
  column_set carried_;
  /// Later columns were added by the planner, which uses them all.
  column_id last_surveyed_ = 0;
  mutable std::map<relation_ptr, profile> profiles_;
};

}  // namespace sixty::sql::optimizer
