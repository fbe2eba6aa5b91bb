#include <catch2/catch.hpp>

#include "tests/support/values.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

// Work is split among threads only past some thousands of rows, which the logic files never reach.
TEST_CASE("Whatever depends on order holds for results that several threads give") {
  constexpr int count = 600'000;
  const int nodes = GENERATE(1, 2);
  warehouse running(nodes == 1 ? "single" : "processes",
                    {"warehouse.distributions=2", "node.threads=4", fmt::format("compute.nodes={}", nodes)});
  running.rows("CREATE TABLE t (n int, s varchar(9)) WITH (DISTRIBUTION = HASH(s))");
  // Each number once, scattered.
  running.fill("t", lines(count, [](int i) { return fmt::format("{0},x{0:06}", i * 7919LL % count); }));

  const auto counts = [&](const std::string& query, int first, int last) {
    const words rows = running.rows(query);
    const int step = first <= last ? 1 : -1;
    int in_place = 0;
    while (in_place < std::ssize(rows) && rows[in_place] == std::to_string(first + step * in_place))
      ++in_place;
    CAPTURE(query);
    CHECK(std::ssize(rows) == std::abs(last - first) + 1);
    CHECK(in_place == std::ssize(rows));
  };
  counts("SELECT n FROM t ORDER BY n", 0, count - 1);
  counts("SELECT n FROM t ORDER BY s DESC", count - 1, 0);
  counts("SELECT DISTINCT n FROM t ORDER BY n", 0, count - 1);
  counts("SELECT TOP 500000 n FROM t ORDER BY n", 0, 499'999);
  counts("SELECT TOP 75 PERCENT n FROM t ORDER BY n", 0, 449'999);
  counts("SELECT TOP 400000 WITH TIES n FROM t ORDER BY n", 0, 399'999);
  counts("SELECT n FROM t ORDER BY n OFFSET 10 ROWS", 10, count - 1);
  counts("SELECT n FROM t ORDER BY n OFFSET 200000 ROWS FETCH NEXT 300000 ROWS ONLY", 200'000, 499'999);
  counts("SELECT ROW_NUMBER() OVER (ORDER BY s) FROM t ORDER BY n", 1, count);
  CHECK(running.rows("SELECT MIN(n), MAX(n) FROM (SELECT TOP 400000 n FROM t ORDER BY n DESC) d") ==
        words{"200000|599999"});
  CHECK(running.rows("DECLARE @last int; SELECT @last = n FROM t ORDER BY n; SELECT @last") ==
        words{"599999"});
  CHECK(running.rows("SELECT CHARINDEX('x500000', STRING_AGG(CAST(s AS varchar(max)), '') "
                     "WITHIN GROUP (ORDER BY n)) FROM t") == words{"3500001"});
}
