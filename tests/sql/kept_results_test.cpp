// Materialized views and cached results, beside the queries that they stand for.

#include <fmt/format.h>

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>
#include <random>

#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

namespace {

const std::string tables = R"(
  CREATE TABLE sales (id int NOT NULL, shop int, day int NOT NULL, kind varchar(9), qty int)
  WITH (DISTRIBUTION = HASH(id), PARTITION (day RANGE RIGHT FOR VALUES (2, 4)));
  CREATE TABLE aside (id int NOT NULL, shop int, day int NOT NULL, kind varchar(9), qty int)
  WITH (DISTRIBUTION = HASH(id), PARTITION (day RANGE RIGHT FOR VALUES (2, 4)));
  CREATE TABLE shops (shop int, town int) WITH (DISTRIBUTION = REPLICATE);
  INSERT shops SELECT value, value % 3 FROM GENERATE_SERIES(0, 8))";

const std::string views = R"(
  EXEC ('CREATE MATERIALIZED VIEW by_shop WITH (DISTRIBUTION = HASH(shop)) AS SELECT shop, day, kind, SUM(qty) AS total,
    MIN(qty) AS least, MAX(qty) AS most, VARP(qty) AS spread FROM dbo.sales GROUP BY shop, day, kind');
  EXEC ('CREATE MATERIALIZED VIEW by_town WITH (DISTRIBUTION = ROUND_ROBIN) AS SELECT town, AVG(id) AS mean
    FROM dbo.sales s JOIN dbo.shops h ON h.shop = s.shop WHERE qty > 10 GROUP BY town');
  EXEC ('CREATE MATERIALIZED VIEW whole WITH (DISTRIBUTION = ROUND_ROBIN) AS SELECT MAX(id) AS last FROM dbo.sales');
  ALTER DATABASE CURRENT SET RESULT_SET_CACHING ON)";

const words questions{
    "SELECT shop, day, UPPER(kind), total, least, most FROM by_shop",
    std::string(
        "SELECT COUNT(*), COUNT(qty), AVG(qty), MIN(qty), CAST(ROUND(VAR(qty), 2) AS float) FROM sales WHERE "
        "shop > 3"),
    "SELECT day % 2, COUNT(DISTINCT kind), MAX(qty) FROM sales GROUP BY day % 2",
    "SELECT town, SUM(qty) FROM sales s JOIN shops h ON h.shop = s.shop WHERE kind = 'A' GROUP BY town",
    "SELECT * FROM by_town",
    "SELECT SUM(id) FROM shops h, sales s WHERE qty > 10 AND s.shop = h.shop",
    "SELECT * FROM whole"};

/// FORCE ORDER keeps a query from the views.
void check_questions(warehouse& running) {
  for (const auto& each : questions) {
    CAPTURE(each);
    words kept = running.rows(each);
    words read = running.rows(
        fmt::format("SET RESULT_SET_CACHING OFF; {} OPTION (FORCE ORDER); SET RESULT_SET_CACHING ON", each));
    std::ranges::sort(kept);
    std::ranges::sort(read);
    REQUIRE(kept == read);
  }
}

bool plan_reads(warehouse& running, const std::string& query, const std::string& name) {
  return running.rows("EXPLAIN " + query).at(0).find(name) != std::string::npos;
}

void load_sales(const warehouse& running, int first, int count, const words& flags = {}) {
  running.fill("sales",
               lines(count,
                     [&](int i) {
                       return fmt::format("{},{},{},{},{}", first + i, i % 11, i % 6, "aAb"[i % 3], i % 97);
                     }),
               flags);
}

}  // namespace

TEST_CASE("Views and cached results agree with their queries after random changes") {
  const auto [topology, settings] = GENERATE(table<std::string, words>(
      {{"single", {with_deltas}}, {"threads", {"compute.nodes=3", "warehouse.distributions=6"}}}));
  warehouse running(topology, settings);
  running.rows(tables);
  running.rows(views);
  const words changes{
      "INSERT sales VALUES ({0}, NULL, {1}, NULL, NULL)",
      "INSERT sales SELECT value, value % 9, value % 6, 'a', value % {0} FROM GENERATE_SERIES(1, {0})",
      "UPDATE sales SET qty += {1}, day = {1} WHERE id % 7 = {1}",
      "DELETE sales WHERE qty = (SELECT MAX(qty) FROM sales) OR id % 50 = {1}",
      std::string("MERGE sales USING (SELECT {0} AS id) s ON sales.id = s.id WHEN MATCHED THEN DELETE WHEN "
                  "NOT MATCHED "
                  "THEN INSERT VALUES (s.id, 1, 1, 'b', 50);"),
      "UPDATE shops SET town = {1} WHERE shop = {0} % 9",
      "INSERT shops VALUES ({1}, 7)",
      "ALTER TABLE sales SWITCH PARTITION {2} TO aside PARTITION {2} WITH (TRUNCATE_TARGET = ON)",
      "ALTER TABLE aside SWITCH PARTITION {2} TO sales PARTITION {2} WITH (TRUNCATE_TARGET = ON)",
      "TRUNCATE TABLE sales WITH (PARTITIONS ({2}))",
      "ALTER INDEX ALL ON sales REORGANIZE WITH (COMPRESS_ALL_ROW_GROUPS = ON)",
      "ALTER TABLE sales REBUILD",
      "IF @@TRANCOUNT = 0 BEGIN TRAN ELSE COMMIT",
      "IF @@TRANCOUNT > 0 ROLLBACK"};
  std::mt19937 chance(20);
  const auto below = [&](std::size_t limit) { return static_cast<int>(chance() % limit); };
  for (int round = 0; round < 120; ++round) {
    const std::string change =
        fmt::format(fmt::runtime(changes[below(changes.size())]), 1 + below(3000), below(6), 1 + below(3));
    CAPTURE(topology, round, change);
    if (round % 15 == 0) {
      running.rows("IF @@TRANCOUNT > 0 COMMIT");
      load_sales(running, below(3000), 4000, round % 60 == 30 ? words{"--mode", "reload"} : words());
    }
    running.rows(change);
    check_questions(running);
  }
  running.rows("IF @@TRANCOUNT > 0 COMMIT");
  load_sales(running, 0, 40'000);
  CHECK(plan_reads(running, questions[1], "by_shop"));
  CHECK(plan_reads(running, questions[5], "by_town"));
  check_questions(running);
  CHECK(running.rows("SELECT SIGN(COUNT(*)) FROM sys.dm_pdw_exec_requests WHERE result_cache_hit = 1") ==
        words{"1"});
}

TEST_CASE("A view stays right while several sessions write, and is stored by the load that outdates it") {
  warehouse running("processes");
  running.rows(tables);
  running.rows(views);
  std::vector<std::unique_ptr<process>> writers;
  for (const char* change :
       {"INSERT sales SELECT value, @n, 1, 'a', value FROM GENERATE_SERIES(1, 3000)",
        "INSERT sales SELECT value, 2, @n, 'b', 20 FROM GENERATE_SERIES(1, 900)",
        "DELETE sales WHERE id % 20 = @n", "UPDATE shops SET town += 1 WHERE shop = @n"}) {
    writers.push_back(running.launch(
        {"sql", "-q", fmt::format("DECLARE @n int = 0; WHILE @n < 12 BEGIN {}; SET @n += 1 END", change)}));
  }
  for (const auto& each : writers) CHECK(each->finish().status == 0);
  check_questions(running);
  load_sales(running, 0, 100'000, {"--mode", "reload"});
  CHECK_FALSE(plan_reads(running, "SELECT SUM(qty) FROM sales", "[sales]"));
  CHECK(running.run({"check"}).status == 0);
}

TEST_CASE("A view's large parts are spread and its small ones are not, and both join rightly") {
  warehouse running("threads");
  running.rows(tables);
  load_sales(running, 0, 300'000);
  running.rows(
      "CREATE MATERIALIZED VIEW by_id WITH (DISTRIBUTION = HASH(id)) AS SELECT id, SUM(qty) AS total FROM "
      "dbo.sales GROUP BY id");
  const std::string query =
      "SELECT COUNT(*), SUM(total) FROM by_id v JOIN (SELECT DISTINCT id FROM sales WHERE day = 1) s ON s.id "
      "= v.id";
  CHECK(plan_reads(running, query, "[by_id]"));
  CHECK_FALSE(plan_reads(running, query, "SHUFFLE_MOVE"));
  load_sales(running, 0, 40'000);
  CHECK(plan_reads(running, query, "SHUFFLE_MOVE"));
  CHECK(running.rows(query) == running.rows(query + " OPTION (FORCE ORDER)"));
}

TEST_CASE("Policies, masks, views and switches outlast a restart, a backup and a restore") {
  warehouse first("threads");
  first.rows(tables);
  load_sales(first, 0, 50'000);
  first.rows(views);
  first.rows(R"(CREATE USER ann WITHOUT LOGIN; GRANT SELECT ON shops (town) TO ann;
    ALTER TABLE shops ALTER COLUMN town ADD MASKED WITH (FUNCTION = 'random(5, 5)');
    EXEC ('CREATE FUNCTION dbo.low (@n int) RETURNS TABLE WITH SCHEMABINDING AS RETURN SELECT 1 AS ok WHERE @n < 2');
    CREATE SECURITY POLICY p ADD FILTER PREDICATE dbo.low(shop) ON dbo.shops)");
  warehouse restored;
  REQUIRE(first.run({"backup", first.scratch.path() / "backup"}).status == 0);
  REQUIRE(restored.run({"restore", first.scratch.path() / "backup"}).status == 0);
  REQUIRE(first.run({"stop"}).status == 0);
  for (warehouse* each : {&first, &restored}) {
    each->start("single");
    CHECK_FALSE(plan_reads(*each, "SELECT SUM(qty) FROM sales", "[sales]"));
    check_questions(*each);
    CHECK(each->rows("SELECT is_result_set_caching_on FROM sys.databases WHERE name = DB_NAME()") ==
          words{"1"});
    CHECK(each->rows("EXECUTE AS USER = 'ann'; SELECT town FROM shops") == words{"5", "5"});
    CHECK(each->ask("SELECT shop FROM shops").fault.value().number == errc::column_permission_denied);
  }
}

TEST_CASE("The advisor and EXPLAIN propose a view that the queries then use") {
  warehouse running("single");
  running.rows(tables);
  load_sales(running, 0, 200'000);
  const std::string query =
      "SELECT town, SUM(qty * 2) FROM sales s JOIN shops h ON h.shop = s.shop WHERE day = 3 GROUP BY town";
  CHECK_THAT(running.rows("EXPLAIN WITH_RECOMMENDATIONS " + query).at(0),
             Catch::Contains("CREATE MATERIALIZED VIEW [dbo].[sales_by_town_day]"));
  const auto advice = [&] {
    return nlohmann::json::parse(running.run({"advise", "--format", "json"}).output)["advice"];
  };
  running.rows(query);
  CHECK(advice().empty());
  running.rows(query);
  const nlohmann::json advised = advice().at(0);
  CHECK(advised["seconds_saved"] > 0);
  running.rows(advised["script"]);
  CHECK_FALSE(plan_reads(running, query, "[sales]"));
  CHECK(advice().empty());
  // The advisor works on what its caller may see, which lacks the view.
  CHECK_FALSE(
      running
          .ask("CREATE USER ann WITHOUT LOGIN; GRANT SELECT ON sales TO ann; GRANT SELECT ON shops TO ann; "
               "GRANT VIEW DATABASE STATE TO ann; EXECUTE AS USER = 'ann'; EXEC sp_sixty_advise")
          .fault);
}

TEST_CASE("A cached result needs no slot, and the cache keeps within its bound") {
  warehouse running("single", {"node.memory=256MiB"});
  running.rows(R"(CREATE TABLE t (n int); INSERT t SELECT value FROM GENERATE_SERIES(1, 9000);
    ALTER DATABASE CURRENT SET RESULT_SET_CACHING ON)");
  for (int i = 0; i < 12; ++i) running.rows(fmt::format("SELECT REPLICATE('x', 300 + n % {}) FROM t", i + 1));
  const int kilobytes = std::stoi(running.rows("DBCC SHOWRESULTCACHESPACEUSED").at(0));
  CHECK((kilobytes > 8000 && kilobytes <= 16'384));
  const std::string batch = "SELECT SUM(n) FROM t OPTION (LABEL = 'x');";
  CHECK(running.rows(batch + batch +
                     "SELECT result_cache_hit, SIGN(COALESCE(resource_allocation_percentage, 0)) FROM "
                     "sys.dm_pdw_exec_requests WHERE [label] = 'x' ORDER BY 1") == words{"0|1.00", "1|0.00"});
}
