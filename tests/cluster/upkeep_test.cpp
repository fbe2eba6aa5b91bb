#include <catch2/catch.hpp>

#include <csignal>

#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;
using Catch::Contains;

namespace {

std::string numbered(int count, int batch = 1) {
  return lines(count, [=](int i) { return fmt::format("{},{}", i, batch); });
}

std::set<fs::path> files_of(const warehouse& running) {
  const auto files = running.segment_files();
  return {files.begin(), files.end()};
}

}  // namespace

TEST_CASE("Small changes, new columns and SWITCH rewrite no file, and all outlast a crash") {
  warehouse running("single", {with_deltas, "warehouse.distributions=2"});
  running.rows(
      "CREATE TABLE t (id int, batch int) WITH (DISTRIBUTION = HASH(id), PARTITION (batch RANGE LEFT FOR "
      "VALUES (1))); CREATE TABLE u (id int, batch int) WITH (DISTRIBUTION = HASH(id))");
  running.fill("t", numbered(200'000) + numbered(50'000, 2));
  const auto before = files_of(running);
  REQUIRE(before.size() == 4);
  running.rows(
      "UPDATE t SET batch = 0 WHERE id < 100 AND batch = 1; DELETE t WHERE id % 1000 = 999; ALTER TABLE t "
      "SWITCH PARTITION 2 TO u;"
      "ALTER TABLE t ADD n int NOT NULL DEFAULT 3, gone int; INSERT t VALUES (-1, 1, 4, 5); ALTER TABLE t "
      "DROP COLUMN gone;"
      "CREATE TABLE counted (id bigint IDENTITY, v int); INSERT counted VALUES (1); BEGIN TRAN; INSERT "
      "counted VALUES (2); DELETE u");
  CHECK(files_of(running) == before);
  running.server().signal(SIGKILL);
  running.server().finish();
  running.start("single", {"warehouse.distributions=2"});
  CHECK(running.rows("SELECT COUNT(*), SUM(batch), SUM(n), (SELECT COUNT(*) FROM u) FROM t") ==
        words{"199801|199701|599404|49950"});
  CHECK(running.rows("INSERT counted VALUES (3); SELECT id FROM counted ORDER BY v") == words{"1", "3"});
}

TEST_CASE("Files go once nothing can read them, and no sooner") {
  warehouse running("threads");
  running.rows("CREATE TABLE t (id int, batch int) WITH (DISTRIBUTION = HASH(id))");
  running.fill("t", numbered(6000));
  const auto loaded = files_of(running);
  running.rows("DELETE t WHERE id >= 3000");
  wait_until("the deleted rows are purged", [&] {
    return std::ranges::none_of(loaded, [](const fs::path& each) { return fs::exists(each); });
  });
  CHECK(running.segment_files().size() == 60);

  auto other = running.connect();
  REQUIRE_FALSE(ask(*other, "SELECT * INTO #copy FROM t; BEGIN TRAN; INSERT t SELECT * FROM t").fault);
  // A failed write has the nodes sweep for strays.
  CHECK(running.ask("CREATE TABLE u (n int NOT NULL); INSERT u SELECT NULLIF(id, 7) FROM t").fault);
  running.rows("WAITFOR DELAY '00:00:00.3'");
  CHECK(
      ask(*other, "SELECT COUNT(*), SUM(id) FROM (SELECT id FROM t UNION ALL SELECT id FROM #copy) a").rows ==
      words{"9000|13495500"});
  REQUIRE_FALSE(ask(*other, "ROLLBACK").fault);
  wait_until("the rollback's files are gone", [&] { return running.segment_files().size() == 120; });
  other.reset();
  wait_until("the temporary table's files are gone", [&] { return running.segment_files().size() == 60; });
}

TEST_CASE("Single rows become files once they outgrow the catalog") {
  warehouse running("single", {"control.delta_limit=2KiB"});
  running.rows(
      "CREATE TABLE t (id int, pad char(100)) WITH (DISTRIBUTION = REPLICATE); DECLARE @i int = 0; WHILE @i "
      "< 25 BEGIN INSERT t VALUES (@i, ''); SET @i += 1 END");
  wait_until("the deltas are compressed", [&] { return running.segment_files().size() == 1; });
  CHECK(running.rows("SELECT COUNT(*), SUM(id) FROM t") == words{"25|300"});
}

TEST_CASE("A filter on a batch id reads only that batch's segments") {
  warehouse running("single");
  running.rows("CREATE TABLE t (id int, batch smallint) WITH (DISTRIBUTION = HASH(id))");
  for (const int batch : {1, 2, 3}) running.fill("t", numbered(2000, batch));
  CHECK(running.rows("DECLARE @batch bigint = 2; SELECT COUNT(*) FROM t WHERE batch IN (@batch, 9)") ==
        words{"2000"});
  const job_status asked = running.session().ask<jobs_report>(protocol::jobs()).jobs.back();
  CHECK(std::pair(asked.segments_read, asked.segments_skipped) ==
        std::pair<std::uint64_t, std::uint64_t>(60, 120));
}

TEST_CASE("An upsert changes the columns that its files have, all or nothing") {
  warehouse running("threads");
  running.rows(
      "CREATE TABLE t (n int IDENTITY, code varchar(3), price int, note varchar(9) DEFAULT 'new'); INSERT t "
      "VALUES ('a', 1, 'kept'), (NULL, 2, 'kept')");
  const words upsert{"--mode", "upsert", "--key", "code", "--id", "monday"};
  CHECK_THAT(running.load("t", "code,price\nb,1\nB,2\n", upsert).errors,
             Contains("have the same key: ") && Contains("Nothing was loaded"));
  running.fill("t", "code,price\nA,10\n,20\nb,30\nb,30\n", upsert);
  CHECK_THAT(running.load("t", "code,price\nc,0\n", upsert).output, Contains("Nothing was loaded"));
  running.fill("t", "77,d,40,given\n", {"--keep-identity"});
  running.fill("t", "1,e,50,ignored\n");
  const std::string file = running.scratch.write("dw.txt", "78|e|60|by key\r\n");
  CHECK(running
            .run({"dwloader", "-i", file, "-T", "dbo.t", "-M", "upsert", "-K", "code", "-R",
                  running.scratch.path() / "bad"})
            .status == 0);
  CHECK(running.rows("SELECT * FROM t ORDER BY n") ==
        words{"1|a|10|kept", "2|NULL|20|kept", "3|b|30|new", "77|d|40|given", "78|e|60|by key"});
}
