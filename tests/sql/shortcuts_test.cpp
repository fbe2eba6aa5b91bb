#include <catch2/catch.hpp>

#include "messages/base/words.hpp"
#include "tests/support/values.hpp"
#include "tests/support/warehouse.hpp"

// What makes queries faster must leave their answers alone.
using namespace sixty;
using namespace sixty::test;

namespace {

std::string random_change(dice& roll) {
  return fmt::format(fmt::runtime(roll.pick(
                         {"DELETE t WHERE a % 97 = {}", "UPDATE t SET b = b + 1 WHERE a = {}",
                          "INSERT t (a, b, s) SELECT a + 7, b, s FROM t WHERE a % 50 = {}",
                          "ALTER TABLE t ADD c{0} int NOT NULL DEFAULT {0}", "ALTER INDEX ALL ON t REBUILD",
                          "BEGIN TRAN; DELETE t WHERE b < {}; ROLLBACK"})),
                     roll.below(50));
}

}  // namespace

TEST_CASE("Answers are the same from columns in memory as from a cold start, after any change") {
  const int seed = GENERATE(1, 2);
  dice roll(seed);
  warehouse cached(seed == 1 ? "single" : "processes", {"warehouse.distributions=32", "node.memory=1GiB"});
  warehouse plain("single", {"warehouse.distributions=1"});
  const std::string rows = lines(4000, [&](int i) {
    return fmt::format("{},{},{}", i, roll.one_in(9) ? "" : std::to_string(roll.below(99)),
                       roll.pick({"", "a", "B", "é"}));
  });
  for (warehouse* each : {&cached, &plain}) {
    each->rows("CREATE TABLE t (a int, b decimal(9,1), s varchar(9)) WITH (DISTRIBUTION = HASH(a))");
    each->fill("t", rows);
  }
  const auto compare = [&](const std::string& after) {
    for (const std::string& query :
         words{"SELECT COUNT(*), SUM(a) FROM t", "SELECT s, COUNT(b), SUM(b) FROM t GROUP BY s ORDER BY s",
               fmt::format("SELECT * FROM t WHERE a IN ({}, {}) ORDER BY 1, 2, 3", roll.below(4000),
                           roll.below(50)),
               "SELECT COUNT(*), MAX(x.b) FROM t x JOIN t y ON x.b = y.a"}) {
      CAPTURE(seed, after, query);
      REQUIRE(cached.rows(query) == plain.rows(query));
    }
  };

  compare("nothing");
  for (int round = 0; round < 14; ++round) {
    const std::string change = random_change(roll);
    CHECK(cached.ask(change).fault.has_value() == plain.ask(change).fault.has_value());
    if (round % 5 == 4) {
      REQUIRE(plain.run({"stop"}).status == 0);
      plain.start("single", {"warehouse.distributions=1"});
    }
    compare(change);
  }
}

TEST_CASE("A self-join that a query repeats keeps its two sides apart") {
  warehouse running("single");
  running.rows("CREATE TABLE t (a int, b int, c int) WITH (DISTRIBUTION = REPLICATE)");
  running.fill("t", lines(100'000, [&](int i) { return fmt::format("{},{},{}", i, i + 1, 10 * i); }));
  const auto half = [](const char* column) {
    return fmt::format("SELECT x.c, y.{} FROM t x JOIN t y ON y.a = x.b WHERE x.c < 30 AND y.c < 30", column);
  };
  CHECK(running.rows(half("a") + " UNION ALL " + half("b") + " ORDER BY 1, 2") ==
        words{"0|1", "0|2", "10|2", "10|3"});
}

TEST_CASE("A grouping that a query repeats is read once on one node, and near twins are kept apart") {
  dice roll(1);
  warehouse fused("single", {"warehouse.distributions=4"});
  warehouse moved("processes", {"warehouse.distributions=4"});
  const std::string rows = lines(300, [&](int i) {
    return fmt::format("{},{},{},{}", i, roll.below(9), roll.one_in(7) ? "" : std::to_string(roll.below(9)),
                       roll.pick({"a", "A", "b", ""}));
  });
  for (warehouse* each : {&fused, &moved}) {
    for (const char* table : {"t", "u"}) {
      each->rows(fmt::format(
          "CREATE TABLE {} (id int, a int, b int, s varchar(9)) WITH (DISTRIBUTION = HASH(id))", table));
      each->fill(table, rows);
    }
    each->rows("DELETE u WHERE id % 5 = 0");
  }

  const std::vector<words> choices{
      {"x.a", "x.b", "x.a % 3", "x.a % 4"},
      {"SUM(x.b)", "SUM(x.a)", "SUM(DISTINCT x.b)", "MAX(x.b)", "COUNT(x.b)", "COUNT(*)", "SUM(x.b * 2)"},
      {"t x", "u x", "t x JOIN t y ON y.id = x.b", "t x JOIN t y ON x.id = y.b",
       "t x LEFT JOIN u y ON y.id = x.b", "t x JOIN u y ON y.id = x.b",
       "(SELECT a, b, MIN(id) AS id, MAX(s) AS s FROM t GROUP BY a, b) x"},
      {"1 = 1", "x.id < 100", "x.id < 200", "x.id <= 100", "x.s = 'a'",
       "x.s = 'a' COLLATE Latin1_General_BIN2", "x.a IN (SELECT COUNT(*) FROM u WHERE id < 30 GROUP BY b)"}};
  const auto grouping = [](const words& parts) {
    return fmt::format("SELECT {0} AS k, {1} AS v, MIN(x.id) AS w FROM {2} WHERE {3} GROUP BY {0}", parts[0],
                       parts[1], parts[2], parts[3]);
  };
  for (int round = 0; round < 100; ++round) {
    words first;
    for (const words& each : choices) first.push_back(each[roll.below(each.size())]);
    words second = first;
    const std::size_t changed = roll.below(choices.size());
    if (roll.one_in(2)) second[changed] = choices[changed][roll.below(choices[changed].size())];
    const std::string query = fmt::format(
        "WITH p AS ({}), q AS ({}) {}", grouping(first), grouping(second),
        roll.pick(
            {"SELECT k, v FROM p UNION ALL SELECT w, k FROM q ORDER BY 1, 2",
             "SELECT p.k, q.v FROM p JOIN q ON p.k = q.k + 1 ORDER BY 1, 2",
             "SELECT k FROM p WHERE v = (SELECT MAX(v) FROM q) ORDER BY 1", "SELECT COUNT(*) FROM p, q",
             "SELECT k, (SELECT SUM(q.v) FROM q WHERE q.w < p.w) FROM p ORDER BY 1",
             "SELECT COUNT(w) FROM p UNION SELECT COUNT(w) FROM q UNION SELECT MAX(v) FROM p ORDER BY 1"}));
    CAPTURE(query);
    REQUIRE(fused.rows(query) == moved.rows(query));
  }

  CHECK(fused.rows("WITH p AS (SELECT a, MAX(NEWID()) AS g FROM t GROUP BY a) "
                   "SELECT COUNT(*) FROM p JOIN p q ON p.g = q.g") == words{"0"});
  fused.rows(
      "WITH p AS (SELECT a, SUM(b) AS v FROM t GROUP BY a) SELECT a FROM p WHERE v = (SELECT MAX(v) FROM p)");
  CHECK(fused.session().ask<jobs_report>(protocol::jobs()).jobs.back().segments_read == 4);
}

TEST_CASE("Text compares alike whether or not its column is known to be plain") {
  dice roll(1);
  warehouse running("single", {"warehouse.distributions=2", with_deltas});
  const words spellings{"ab", "a", "b%", "", "AB", "A", "B-1", "aB", "ab ", " a", "á", "a\tb"};
  for (int trial = 0; trial < 40; ++trial) {
    // Neighbours in that list are of a kind.
    const int first = roll.below(12);
    words held;
    for (int i = roll.below(4); i >= 0; --i) held.push_back("(N'" + spellings[(first + i) % 12] + "')");
    const std::string type =
        roll.pick({"varchar(4)", "char(4)", "nvarchar(4)", "varchar(4) COLLATE Latin1_General_CS_AS"});
    running.rows(fmt::format("DROP TABLE IF EXISTS t; CREATE TABLE t (s {}); INSERT t VALUES {}, (NULL)",
                             type, join(held, ", ")));
    for (const char* shape :
         {"SELECT COUNT(*) FROM t WHERE {0} = '{1}'", "SELECT COUNT(*) FROM t WHERE {0} <> N'{1}'",
          "SELECT COUNT(*) FROM t WHERE {0} IN ('{1}', 'Ab')", "SELECT COUNT(*) FROM t WHERE {0} LIKE '{1}'",
          "SELECT COUNT(*) FROM t WHERE {0} LIKE '%{1}%'",
          "SELECT COUNT(*) FROM t WHERE {0} NOT LIKE 'A%{1}'",
          "SELECT COUNT(*) FROM t WHERE SUBSTRING({0}, 1, 2) IN ('{1}', 'A')",
          "SELECT COUNT(*) FROM t WHERE LEFT({0}, 2) = '{1}'",
          "SELECT COUNT(*) FROM t WHERE SUBSTRING({0}, 2, 3) LIKE '{1}%'",
          "SELECT '[' + SUBSTRING({0}, 2, 9) + ']' COLLATE Latin1_General_BIN2 FROM t ORDER BY 1",
          "SELECT COUNT(DISTINCT {0}) FROM t", "SELECT COUNT(*) FROM t GROUP BY {0} ORDER BY 1"}) {
      const std::string& sought = spellings[roll.below(12)];
      const auto query = [&](const char* column) { return fmt::format(fmt::runtime(shape), column, sought); };
      CAPTURE(type, held, query("s"));
      REQUIRE(running.rows(query("s")) == running.rows(query("REVERSE(REVERSE(s))")));
    }
  }
}

TEST_CASE("A join where one key holds half the rows loads the nodes evenly") {
  warehouse running("threads");
  running.rows("CREATE TABLE sales (buyer int); CREATE TABLE buyers (id int)");
  running.fill("sales", lines(80'000, [](int i) { return std::to_string(i % 2 == 0 ? 7 : i); }));
  running.fill("buyers", lines(70'000, [](int i) { return std::to_string(i == 0 ? 7 : i); }));
  // Buyer 7 is listed twice, and has 40,001 sales. 34,999 other sales have a buyer, and 5,000 have none.
  const auto [kind, count] =
      GENERATE(table<std::string, std::string>({{"JOIN", "115001"}, {"LEFT JOIN", "120001"}}));
  CHECK(running.rows("SELECT COUNT(*) FROM sales " + kind +
                     " buyers ON id = buyer OPTION (LABEL = 'heavy')") == words{count});
  const words received = running.rows(
      "SELECT SUM(w.rows_processed) FROM sys.dm_pdw_dms_workers w JOIN sys.dm_pdw_exec_requests r "
      "ON r.request_id = w.request_id WHERE r.[label] = 'heavy' AND w.type = 'WRITER' AND w.pdw_node_id > 0 "
      "GROUP BY w.pdw_node_id ORDER BY 1");
  REQUIRE(received.size() == 4);
  CHECK(std::stod(received[3]) <= 1.3 * 150'000 / 4);
  CHECK(running.rows("SELECT COUNT(*) FROM sales FULL JOIN buyers ON id = buyer") == words{"155000"});
  CHECK(running.rows("SELECT COUNT(*) FROM buyers WHERE id IN (SELECT buyer FROM sales)") == words{"35001"});
}

TEST_CASE("A small table's keys go ahead of a large table's move") {
  warehouse running("threads");
  running.rows(
      "CREATE TABLE sales (buyer int); CREATE TABLE chosen (id int); INSERT chosen VALUES (1), (1), (-1), "
      "(NULL)");
  running.fill("sales", lines(150'000, [](int i) { return std::to_string(i / 3); }));
  const auto [query, answer] = GENERATE(table<std::string, std::string>(
      {{"SELECT COUNT(*) FROM chosen LEFT JOIN sales ON buyer = id", "8"},
       {"SELECT COUNT(*) FROM chosen WHERE NOT EXISTS (SELECT * FROM sales WHERE buyer = id)", "2"},
       {"SELECT COUNT(*) FROM chosen WHERE 0 = (SELECT COUNT(*) FROM sales WHERE buyer = id)", "2"}}));
  CHECK(running.rows(query + " OPTION (LABEL = 'few')") == words{answer});
  CHECK(std::stoi(running
                      .rows("SELECT SUM(w.rows_processed) FROM sys.dm_pdw_dms_workers w JOIN "
                            "sys.dm_pdw_exec_requests r "
                            "ON r.request_id = w.request_id WHERE r.[label] = 'few' AND w.type = 'WRITER'")
                      .at(0)) < 100);
}

TEST_CASE("Keys go ahead only as the join would compute them") {
  warehouse running("single");
  running.rows("CREATE TABLE large (id int); CREATE TABLE few (n int); INSERT few VALUES (0), (1), (2), (7)");
  running.fill("large", lines(150'000, [](int i) { return std::to_string(i); }));
  running.rows(
      "CREATE FUNCTION dbo.pick(@a int) RETURNS int AS BEGIN WHILE @a > 0 SET @a -= 1; "
      "RETURN ABS(CHECKSUM(NEWID()) % 70000) END");
  CHECK(running.rows("SELECT SUM(found) FROM (SELECT (SELECT COUNT(*) FROM large WHERE id = k) AS found "
                     "FROM (SELECT dbo.pick(n) AS k FROM few) picked) counted") == words{"4"});
  CHECK(std::stoi(running.rows("SELECT COUNT(DISTINCT dbo.pick(0)) FROM few").at(0)) > 1);
  CHECK(running.rows(
            "SELECT COUNT(*) FROM few WHERE 1 = (SELECT COUNT(*) FROM large WHERE n <> 0 AND id = 70 / n)") ==
        words{"3"});
}

TEST_CASE("Arithmetic on decimal columns gives what it gives on constants, around the edge of 64 bits") {
  dice roll(1);
  warehouse running("single", {"warehouse.distributions=2", with_deltas});
  const auto operand = [&] {
    const int precision = 1 + roll.below(20);
    const int scale = roll.below(precision + 1);
    const int digits = roll.below(2) == 0 ? precision - scale : roll.below(precision - scale + 1);
    return fmt::format("CAST('{}0{}.{}' AS decimal({}, {}))", roll.pick({"", "-"}), std::string(digits, '9'),
                       std::string(scale, '9'), precision, scale);
  };
  for (int trial = 0; trial < 60; ++trial) {
    const std::string a = operand();
    const std::string b = operand();
    running.rows(fmt::format("DROP TABLE IF EXISTS t; SELECT {} AS a, {} AS b INTO t", a, b));
    constexpr const char* shape =
        "SELECT {0} + {1}, {0} - {1} - 1, {0} * 0.5 * (1 - 0.25) + {1}, {0} * (1 - {1} * 0.001) FROM t";
    const std::string folded = fmt::format(shape, a, b);
    CAPTURE(folded);
    REQUIRE(running.rows(fmt::format(shape, "a", "b")) == running.rows(folded));
  }
}
