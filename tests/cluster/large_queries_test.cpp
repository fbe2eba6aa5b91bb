#include <catch2/catch.hpp>

#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

TEST_CASE("A shuffle of five times the nodes' memory completes") {
  warehouse running("threads", {"compute.nodes=2", "warehouse.distributions=4", "node.memory=64MiB"});
  running.rows(
      "CREATE TABLE t (id int, pad char(1000)) WITH (DISTRIBUTION = ROUND_ROBIN); CREATE TABLE keys (id int) "
      "WITH (DISTRIBUTION = HASH(id))");
  running.fill("t", lines(700'000, [](int i) { return fmt::format("{},x", i); }));
  running.fill("keys", lines(1000, [](int i) { return std::to_string(700 * i); }));
  CHECK(running.rows(
            "SELECT COUNT(*), SUM(DATALENGTH(pad)) FROM t INNER REDISTRIBUTE JOIN keys ON keys.id = t.id") ==
        words{"1000|1000000"});
}

TEST_CASE("A table with a key has each segment sorted by it, though a segment is more than memory holds") {
  warehouse running("single", {"warehouse.distributions=1", "node.memory=32MiB", "node.threads=1"});
  running.rows("CREATE TABLE t (kind varchar(9), n int, pad char(99)) WITH (CLUSTERED INDEX (kind, n DESC))");
  const auto kind_of = [](int n) { return words{"b", "", "C", "a"}[n % 4]; };
  constexpr int count = 200'000;
  running.fill("t", lines(count, [&](int i) {
                 const int n = static_cast<int>(i * 7919L % count);
                 return fmt::format("{},{},", kind_of(n), n);
               }));
  words expected;
  for (const int remainder : {1, 3, 0, 2}) {
    for (int n = count - 4 + remainder; n >= 0; n -= 4) expected.push_back(std::to_string(n));
  }
  // One thread reads one segment in the order in which it is stored.
  CHECK((running.rows("SELECT n FROM t") == expected));
}
