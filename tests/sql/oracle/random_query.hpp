#pragma once

#include <string>

#include "tests/support/values.hpp"

namespace sixty::test {

/// Writes random queries that mean the same in T-SQL and in SQLite. Where the two spell something
/// differently, the text has `<<one|other>>`.
///
/// Every table and every subquery has the same columns, so any can stand in for any other: `k` and `n` are
/// ints, `b` is a bigint with extreme values, `s` is text, `d` a date, `m` a decimal (in SQLite, its
/// hundredths) and `f` a float whose sums are exact.
class random_query {
 public:
  explicit random_query(unsigned seed) : roll_(seed) {}

  std::string write();

 private:
  using aliases = std::vector<std::string>;

  std::string rows(int depth);
  std::string source(int depth, const std::string& alias);
  std::string joined(int depth);
  std::string grouped(int depth);
  std::string windowed(int depth);
  std::string with_subquery(int depth);
  std::string select_list(const aliases& from, const std::string& instead_of_n = {});
  std::string expression(char column, const aliases& from, int depth);
  std::string constant(char column);
  std::string condition(const aliases& from, int depth);
  std::string correlation(const std::string& left, const std::string& right);
  std::string new_alias() { return "t" + std::to_string(++aliases_); }

  dice roll_;
  int aliases_ = 0;
  bool has_common_table_ = false;
};

std::string in_tsql(const std::string& text);
std::string in_sqlite(const std::string& text);

}  // namespace sixty::test
