#include <catch2/catch.hpp>

#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;
using Catch::Contains;

TEST_CASE("EXPLAIN shows the moves of a statement, and does not run it") {
  warehouse running("threads");
  running.rows(
      "CREATE TABLE a (id int, other int) WITH (DISTRIBUTION = HASH(id));"
      "CREATE TABLE b (id int) WITH (DISTRIBUTION = HASH(id)); INSERT a VALUES (1, 2); INSERT b VALUES (2)");
  const auto plan = [&](const std::string& statement) { return running.rows("EXPLAIN " + statement).at(0); };
  CHECK_THAT(plan("SELECT 1 FROM a JOIN b ON a.id = b.id"), Contains("\"RETURN\"") && !Contains("_MOVE"));
  CHECK_THAT(plan("SELECT 1 FROM a INNER REDISTRIBUTE JOIN b ON a.other = b.id"),
             Contains("SHUFFLE_MOVE") && Contains("<shuffle_columns>other;"));
  CHECK_THAT(plan("SELECT 1 FROM a INNER REPLICATE JOIN b ON a.other = b.id"), Contains("BROADCAST_MOVE"));
  CHECK_THAT(plan("SELECT 1 FROM a WHERE id < 2 AND '</sql>' <> ''"), Contains("'&lt;/sql&gt;'"));
  CHECK_THAT(plan("INSERT b SELECT other FROM a"), Contains("SHUFFLE_MOVE"));
  CHECK(running.rows("SELECT COUNT(*) FROM b") == words{"1"});
}

TEST_CASE("A histogram tells the planner of a frequent value, and survives a restart") {
  warehouse running("threads");
  running.rows("CREATE TABLE t (id int, kind int) WITH (DISTRIBUTION = HASH(id))");
  running.fill("t", lines(10'000, [](int i) { return fmt::format("{},{}", i, i < 1000 ? i : 5000); }));
  const auto moved = [&](const std::string& condition) {
    return running
        .rows("EXPLAIN CREATE TABLE u WITH (DISTRIBUTION = HASH(kind)) AS SELECT * FROM t WHERE " + condition)
        .at(0);
  };
  CHECK_THAT(moved("kind = 5000"), !Contains("output_rows=\"9000\""));
  running.rows("CREATE STATISTICS kinds ON t (kind)");
  REQUIRE(running.run({"stop"}).status == 0);
  running.start("threads");
  CHECK_THAT(moved("kind = 5000"), Contains("output_rows=\"9000\""));
  CHECK_THAT(moved("kind < 5000"), Contains("output_rows=\"1000\""));
  const words steps = running.rows("DBCC SHOW_STATISTICS (t, kinds) WITH HISTOGRAM");
  CHECK(steps.size() <= 200);
  CHECK_THAT(steps.back(), Catch::StartsWith("5000|40|9000|40|1"));
}
