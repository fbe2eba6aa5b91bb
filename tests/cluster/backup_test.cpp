#include <fcntl.h>
#include <catch2/catch.hpp>

#include <csignal>

#include "actors/lib/sqlite/sqlite.hpp"
#include "messages/base/words.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

namespace {

void flip_a_byte(const fs::path& path) {
  std::string bytes = os::read_file(path);
  bytes[bytes.size() / 3] ^= 1;
  os::file(path, O_WRONLY).write(bytes);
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

TEST_CASE("Earlier backups stay until their days are over, and each can be restored") {
  warehouse running("single", {"warehouse.distributions=1"});
  const fs::path copy = running.scratch.path() / "odd ?#% name";
  const auto back_up = [&](int rows, words flags = {}) {
    running.rows("DROP TABLE IF EXISTS t; CREATE TABLE t (n int)");
    running.fill("t", lines(rows, [](int i) { return std::to_string(i); }));
    flags.insert(flags.begin(), {"backup", copy});
    REQUIRE(running.run(flags).status == 0);
  };
  const auto restored = [&](words flags) {
    const warehouse target;
    flags.insert(flags.begin(), {"restore", copy});
    const outcome done = target.run(flags);
    return done.status != 0 ? done.errors
                            : target.run({"sql", "--format", "csv", "-q", "SELECT COUNT(*) n FROM t"}).output;
  };
  const auto numbers = [&] {
    const std::string listed = running.run({"backup", copy, "--list", "--format", "csv"}).output;
    std::string found;
    for (const auto line : split(listed, '\n'))
      found += line.empty() || !is_digit(line[0]) ? "" : line.substr(0, 1);
    return found;
  };
  const auto date = [&](int number, const std::string& time) {
    os::replace_file(copy / "backups" / std::to_string(number) / "taken", time);
  };
  const auto segment_files = [&] { return std::distance(fs::directory_iterator(copy / "store/1"), {}); };

  for (const int rows : {1, 2, 3}) back_up(rows);
  CHECK(numbers() == "123");
  CHECK(restored({}) == "n\n3\n");
  CHECK(restored({"--number", "1"}) == "n\n1\n");
  CHECK_THAT(restored({"--number", "4"}), Catch::Contains("There is no backup 4"));
  date(1, "2020-01-01 10:00:00.000");
  date(2, "2020-01-02 10:00:00.000");
  CHECK(restored({"--at", "2020-01-02T10:00Z"}) == "n\n2\n");
  CHECK(restored({"--at", "2020-01-02T10:30+01:00"}) == "n\n1\n");
  CHECK_THAT(restored({"--at", "2020-01-01"}), Catch::Contains("No backup had been taken"));
  CHECK_THAT(restored({"--at", "02/01/2020"}), Catch::Contains("--at takes a time"));

  // The folder remembers its days.
  back_up(4, {"--keep-days", "50000"});
  back_up(5);
  CHECK(numbers() == "12345");
  // Number 2 is old, but it was the latest until a moment ago.
  back_up(6, {"--keep-days", "7"});
  CHECK(numbers() == "23456");
  CHECK(segment_files() == 5);
  CHECK(restored({"--number", "2"}) == "n\n2\n");
  back_up(7, {"--keep-days", "0"});
  CHECK(numbers() == "67");
  CHECK(segment_files() == 2);

  // Nothing is cleared away while it is unknown what a backup needs.
  os::replace_file(copy / "backups/7/catalog.db", "spoilt");
  CHECK_THAT(running.run({"backup", copy}).errors, Catch::Contains("Backup 7 is damaged"));
  CHECK(restored({"--number", "6"}) == "n\n6\n");
}

TEST_CASE("A backup is refused if it would replace a segment of an earlier one") {
  const warehouse stopped;
  const fs::path copy = stopped.scratch.path() / "copy";
  const fs::path aside = stopped.scratch.path() / "aside";
  const auto load_and_back_up = [&](int step) {
    stopped.fill("t", lines(400'000, [&](int i) { return std::to_string(i * step); }));
    return stopped.run({"backup", copy}).errors;
  };
  REQUIRE(stopped.run({"sql", "-q", "CREATE TABLE t (n int) WITH (DISTRIBUTION = REPLICATE)"}).status == 0);
  fs::copy(stopped.data, aside, fs::copy_options::recursive);
  CHECK_THAT(load_and_back_up(1), Catch::Contains("as number 1"));
  fs::remove_all(stopped.data);
  fs::rename(aside, stopped.data);
  CHECK_THAT(load_and_back_up(2), Catch::Contains("another copy of this warehouse"));
  CHECK(warehouse().run({"restore", copy}).status == 0);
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
