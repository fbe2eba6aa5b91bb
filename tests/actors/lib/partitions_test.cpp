#include <catch2/catch.hpp>

#include "actors/lib/schema/partitions.hpp"
#include "tests/support/values.hpp"

using namespace sixty;
using namespace sixty::test;

TEST_CASE("A column's rows are in the partitions that each value alone is in") {
  const sql_type type = type_named(GENERATE("tinyint", "bigint", "decimal(30,0)"));
  partitioning rule{1, GENERATE(false, true)};
  std::vector<std::vector<value>> rows;
  for (int i = 0; i < 600; ++i) rows.push_back({i % 7 == 0 ? value() : value::of_exact(i % 50)});
  const batch all = batch_of({&type, 1}, rows);
  for (int count = 0; count < 20; ++count) {
    const schema::partition_finder finder(rule, type);
    std::vector<std::uint32_t> expected;
    expected.reserve(rows.size());
    for (const auto& row : rows) expected.push_back(finder.of(row[0]));
    CHECK(finder.of_rows(all.columns[0], all.rows) == expected);
    rule.boundaries.push_back(std::to_string(2 * count));
  }
}
