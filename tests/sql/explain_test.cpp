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

TEST_CASE("On a terminal, EXPLAIN is a tree that says why each move is needed") {
  warehouse running("threads");
  running.rows(
      "CREATE TABLE a (id int, other int) WITH (DISTRIBUTION = HASH(id)); INSERT a VALUES (1, 2), (2, 2)");
  const std::string command =
      fmt::format("{} sql --data {} -q 'EXPLAIN SELECT other, COUNT(*) FROM a WHERE id > 1 GROUP BY other'",
                  std::string(program()), running.data.string());
  CHECK_THAT(process({"/usr/bin/script", "-qec", command, "/dev/null"}).finish().output,
             Contains("└─ SHUFFLE_MOVE on [other], about 1 row: each group's rows have to meet") &&
                 Contains("Scan [a], hashed on [id]: 2 rows, reading 1 of 2 segments") &&
                 !Contains("dsql_query"));
}

TEST_CASE("REDUCE sends one side's keys ahead, and a hint that has no effect says so") {
  warehouse running("threads");
  running.rows(
      "CREATE TABLE a (id int); CREATE TABLE b (id int); INSERT a VALUES (1); INSERT b VALUES (1), (2)");
  CHECK_THAT(running.rows("EXPLAIN SELECT 1 FROM a LEFT REDUCE JOIN b ON a.id = b.id").at(0),
             Contains("BROADCAST_MOVE") && Contains("SEMI JOIN"));
  CHECK(running.ask("SELECT id FROM a OPTION (MAXDOP 1)").messages ==
        words{"The hint MAXDOP 1 has no effect in sixty."});
}
