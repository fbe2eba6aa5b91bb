#include <catch2/catch.hpp>

#include <fcntl.h>
#include <csignal>
#include "actors/catalog/sqlite.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

namespace {

void flip_a_byte(const fs::path& path) {
  std::string bytes = read_file(path);
  bytes[bytes.size() / 3] ^= 1;
  file(path, O_WRONLY).write(bytes);
}

}  // namespace

TEST_CASE("A backup is of one moment, copies only what is new, and opens on other nodes") {
  warehouse running("processes");
  running.rows(
      "CREATE TABLE t (n int, s varchar(9)) WITH (DISTRIBUTION = HASH(n, s)); CREATE TABLE moves (n int); "
      "CREATE USER ann WITHOUT LOGIN");
  running.fill("t", lines(5000, [](int i) { return fmt::format("{},{}", i, i % 3 == 0 ? "" : "x"); }));
  const fs::path copy = running.scratch.path() / "copy";
  CHECK_THAT(running.run({"backup", copy}).errors, Catch::Contains("60 segment files copied"));
  CHECK_THAT(running.run({"backup", copy}).errors, Catch::Contains(" 0 segment files copied"));
  CHECK_THAT(running.run({"backup", running.scratch.path()}).errors,
             Catch::Contains("neither empty nor a backup"));

  const auto writer = running.launch({"sql", "-q",
                                      "WHILE 1 = 1 BEGIN BEGIN TRAN; DELETE TOP (1) t; INSERT moves VALUES "
                                      "(1); COMMIT; ALTER INDEX ALL ON moves REBUILD END"});
  wait_until("it writes", [&] { return running.rows("SELECT 1 FROM moves").size() > 2; });
  REQUIRE(running.run({"backup", copy}).status == 0);
  writer->signal(SIGINT);
  CHECK_THAT(running.run({"restore", copy}).errors, Catch::Contains("is running"));

  warehouse restored;
  REQUIRE(restored.run({"restore", copy}).status == 0);
  CHECK_THAT(restored.run({"restore", copy}).errors, Catch::Contains("has a warehouse already"));
  restored.start("threads", {"compute.nodes=7"});
  CHECK(restored.rows(
            "SELECT (SELECT COUNT(*) FROM t) + COUNT(*), SIGN(COUNT(*)), SIGN(USER_ID('ann')) FROM moves") ==
        words{"5000|1|1"});
  CHECK(restored.run({"check"}).status == 0);
  CHECK_THAT(restored.run({"backup", copy}).errors, Catch::Contains("another warehouse"));

  flip_a_byte(fs::directory_iterator(copy / "store/1")->path());
  const warehouse spoilt;
  CHECK_THAT(spoilt.run({"restore", copy}).errors, Catch::Contains("damaged"));
  CHECK_FALSE(fs::exists(spoilt.data / "catalog.db"));
}

TEST_CASE("A segment that is damaged or lost after it was read fails its queries, and a check names each") {
  warehouse running("threads");
  running.rows("CREATE TABLE t (n int) WITH (DISTRIBUTION = HASH(n))");
  running.fill("t", lines(5000, [](int i) { return std::to_string(i); }));
  CHECK(running.rows("SELECT SUM(n) FROM t") == words{"12497500"});
  const auto files = running.segment_files();
  flip_a_byte(files[0]);
  CHECK_THAT(running.ask("SELECT SUM(n) FROM t").fault.value().message, Catch::Contains("is damaged"));
  fs::remove(files[1]);
  const outcome checked = running.run({"check"});
  CHECK(checked.status == 1);
  CHECK_THAT(checked.output, Catch::Contains(files[0].filename()) && Catch::Contains("is missing"));
  CHECK(running.run({"backup", running.scratch.path() / "copy"}).status == 1);
  CHECK(running.rows("SELECT 1 AS n INTO u; SELECT n FROM u") == words{"1"});
}

TEST_CASE("A check finds rows that are on the wrong distribution") {
  const warehouse stopped;
  REQUIRE(
      stopped.run({"sql", "-q", "CREATE TABLE t (n int) WITH (DISTRIBUTION = HASH(n)); INSERT t VALUES (7)"})
          .status == 0);
  sqlite::database(stopped.data / "catalog.db")
      .run("UPDATE segments SET distribution = distribution % 60 + 1");
  CHECK_THAT(stopped.run({"check"}).output, Catch::Contains("1 row whose key belongs elsewhere"));
}
