#pragma once

#include <deque>
#include <random>

#include "actors/lib/vectors/chunk.hpp"
#include "actors/lib/vectors/column_store.hpp"
#include "messages/plan/scalar.hpp"

// Seeded expressions and rows for them, with values at the edges of each layout and type.
namespace sixty::functions::test {

scalar column_of(std::uint32_t position, const sql_type& type);
scalar constant_of(value given, const sql_type& type);
scalar call_of(operation name, const sql_type& type, std::vector<scalar> operands, std::string function = {});
scalar comparison_of(scalar left, comparator by, scalar right);

class random_table {
 public:
  const std::vector<std::vector<value>>& rows() const { return rows_; }
  const std::vector<std::optional<vectors::value_range>>& ranges() const { return ranges_; }
  void fill(vectors::chunk& into) const;

 private:
  friend class random_expressions;

  std::vector<std::vector<value>> rows_;
  std::vector<std::optional<vectors::value_range>> ranges_;
  std::vector<vectors::column> columns_;
  std::deque<vectors::column_store> stores_;
  std::deque<vectors::dictionary> dictionaries_;
  std::deque<byte_buffer> buffers_;
};

class random_expressions {
 public:
  explicit random_expressions(unsigned seed) : random_(seed) {}

  sql_type any_type();
  scalar of_type(const sql_type& type, int depth);
  scalar condition(int depth);
  /// For the columns that the expressions so far have, each in some form and layout.
  random_table table(std::size_t most_rows);

 private:
  std::uint64_t below(std::uint64_t limit) { return random_() % limit; }
  sql_type number_type();
  sql_type exact_type();
  int128 edge_of(const sql_type& type);
  value any_value(const sql_type& type);
  scalar leaf(const sql_type& type);
  scalar arithmetic(const sql_type& type, int depth);
  scalar function(const sql_type& type, int depth);
  scalar branches(const sql_type& type, int depth);
  scalar routine(const sql_type& type, int depth);
  scalar in_list(const sql_type& type, int depth);
  std::vector<value> values_of(const sql_type& type, std::size_t count);
  vectors::column stored(std::span<const value> given, const sql_type& type, random_table& table);

  std::mt19937_64 random_;
  std::vector<sql_type> columns_;
  /// To be used again, as common subexpressions.
  std::vector<scalar> made_;
};

}  // namespace sixty::functions::test
