#pragma once

#include "actors/lib/functions/operations.hpp"
#include "messages/catalog/schema.hpp"
#include "messages/catalog/segment.hpp"

namespace sixty::schema {

/// Orders values of one type as T-SQL does.
class value_order {
 public:
  explicit value_order(const sql_type& type);

  /// What `is_less` compares. The value is not NULL.
  value key_of(const value& given) const;
  static bool is_less(const value& left, const value& right) {
    return std::tie(left.exact, left.real, left.bytes) < std::tie(right.exact, right.real, right.bytes);
  }

 private:
  layout held_;
  functions::kernel make_key_;
};

class partition_finder {
 public:
  partition_finder(const partitioning& rule, const sql_type& type);

  std::uint32_t of(const value& given) const { return given.null ? 1 : of_key(order_.key_of(given)); }
  std::uint32_t of_key(const value& key) const;
  /// For each row. Only this may be called by several threads at once.
  std::vector<std::uint32_t> of_rows(const column_view& column, std::size_t rows) const;

 private:
  sql_type type_;
  value_order order_;
  bool is_right_;
  std::vector<value> boundaries_;
  /// The same, if the column's values are ordered as integers of 64 bits are.
  std::vector<std::int64_t> integers_;
};

/// Earlier releases had another order of text. So the boundaries of a table that one partitioned on text have
/// to be sorted again, and until a segment of it is rewritten, its rows may belong in any partition.
void sort_boundaries(table_definition& table);
bool may_be_misplaced(const segment& stored, const table_definition& table);

}  // namespace sixty::schema
