// Warehouses that have a store.url.
#include <catch2/catch.hpp>

#include <fcntl.h>

#include <csignal>

#include "actors/lib/store/cached_copy.hpp"
#include "messages/base/words.hpp"
#include "tests/support/test_store.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;
using Catch::Contains;

namespace {

const std::string total = "SELECT COUNT(*), SUM(CAST(n AS bigint)) FROM t JOIN one ON k = 1";

void fill(warehouse& running) {
  running.rows(
      "CREATE TABLE t (n int) WITH (DISTRIBUTION = HASH(n)); CREATE TABLE one (k int) WITH (DISTRIBUTION = "
      "REPLICATE); INSERT one VALUES (1)");
  running.fill("t", lines(5000, [](int i) { return std::to_string(i); }));
}

std::string printed(const warehouse& stopped, const std::string& batch) {
  const outcome ended = stopped.run({"sql", "--format", "csv", "-q", batch});
  return ended.status == 0 ? std::string(trim(ended.output.substr(ended.output.find('\n')))) : ended.errors;
}

struct folder_store {
  std::ptrdiff_t count(const std::string& part) const {
    return std::distance(fs::directory_iterator(root / part), {});
  }

  scratch_folder scratch;
  fs::path root = scratch.path() / "store";
  std::string setting = "store.url=" + root.string();
};

void check_outlasts_its_nodes(const std::string& url) {
  auto first = std::make_unique<warehouse>("processes", words{"store.url=" + url});
  fill(*first);
  first->rows(
      "DELETE t WHERE n < 10; CREATE LOGIN ann WITH PASSWORD = 'a long Passphrase 1'; CREATE USER ann; "
      "CREATE MASTER KEY; CREATE STATISTICS s ON t (n)");
  first->rows(
      "CREATE STATISTICS u ON t (n); BEGIN TRAN; DROP STATISTICS t.s, t.u; CREATE STATISTICS u ON t (n); "
      "CREATE STATISTICS s ON t (n); COMMIT");
  const std::string key = first->status().server_key;
  CHECK_FALSE(fs::exists(first->data / "catalog.db"));
  first->server().signal(SIGKILL);
  first.reset();

  warehouse second("threads", {"store.url=" + url, "node.cache=1"});
  CHECK(second.rows(total) == words{"4990|12497455"});
  CHECK(std::distance(fs::directory_iterator(second.data / "cache/control"), {}) < 10);
  CHECK(second.status().server_key == key);
  CHECK(second.run_as("ann", "a long Passphrase 1", {"sql", "-q", "SELECT 1"}).status == 0);
  CHECK_FALSE(
      second.ask("CREATE DATABASE SCOPED CREDENTIAL c WITH IDENTITY = 'a', SECRET = 'b'; DROP STATISTICS t.s")
          .fault);
  CHECK(second.run({"check"}).status == 0);
  REQUIRE(second.run({"backup", second.scratch.path() / "copy"}).status + second.run({"stop"}).status == 0);
  CHECK(printed(second, "DELETE t WHERE n < 20; " + total) == "4980,12497310");

  const warehouse restored;
  REQUIRE(restored.run({"restore", second.scratch.path() / "copy"}).status == 0);
  CHECK(printed(restored, total) == "4990,12497455");
}

void check_outlasts_its_nodes(store_kind kind) {
  const test_store store(kind);
  const lent_variables given(store.variables());
  check_outlasts_its_nodes(store.url("warehouse"));
}

}  // namespace

TEST_CASE("A warehouse in a shared folder outlasts its data folders") {
  check_outlasts_its_nodes(folder_store().root.string());
}

TEST_CASE("A warehouse in Azure outlasts its data folders") { check_outlasts_its_nodes(store_kind::azure); }

TEST_CASE("A warehouse in S3 outlasts its data folders") {
  if (conda_program("minio")) check_outlasts_its_nodes(store_kind::s3);
}

TEST_CASE("A node's copies of segments may be damaged or deleted, and the store's may not") {
  const folder_store store;
  warehouse running("single", {store.setting});
  fill(running);
  for (const auto& each : fs::directory_iterator(running.data / "cache/control")) fs::resize_file(each, 9);
  CHECK(running.rows("DBCC DROPCLEANBUFFERS; " + total) == words{"5000|12497500"});
  fs::remove_all(running.data / "cache");
  CHECK(running.rows("DBCC DROPCLEANBUFFERS; " + total) == words{"5000|12497500"});

  const fs::path spoilt = fs::directory_iterator(store.root / "segments")->path();
  fs::resize_file(spoilt, 9);
  CHECK_THAT(running.run({"check"}).output, Contains(spoilt.filename()));
  fs::remove_all(running.data / "cache");
  CHECK_THAT(running.ask("DBCC DROPCLEANBUFFERS; " + total).fault.value().message, Contains("is damaged"));
}

TEST_CASE("A cold scan fetches and checks only the blocks that it needs") {
  const folder_store store;
  warehouse running("single", {store.setting});
  fill(running);
  // Too large for a pack.
  running.rows(
      "CREATE TABLE wide WITH (DISTRIBUTION = REPLICATE) AS SELECT a.n, HASHBYTES('SHA2_512', CONCAT(a.n, ' "
      "', "
      "b.n)) AS noise, 1 AS last FROM t a JOIN t b ON b.n < 120");
  fs::path large;
  for (const auto& each : fs::directory_iterator(store.root / "segments")) {
    if (each.file_size() > 30 * mebibyte) large = each;
  }
  const auto cached = [&] {
    std::uint64_t bytes = 0;
    for (const auto& each : fs::directory_iterator(running.data / "cache/control"))
      bytes += storage::bytes_on_disk(each);
    return bytes;
  };
  const std::string narrow = "SELECT SUM(n), SUM(last) FROM wide";
  const std::string whole = "DBCC DROPCLEANBUFFERS; SELECT COUNT(DISTINCT noise) FROM wide";
  running.run({"stop"});
  fs::remove_all(running.data / "cache");
  running.start("single", {store.setting});
  CHECK(running.rows(narrow) == words{"1499700000|600000"});
  CHECK(cached() < fs::file_size(large) / 10);
  CHECK(running.rows(whole) == words{"600000"});

  const auto spoil = [](const fs::path& path) { os::file(path, O_WRONLY).write_at(3 * mebibyte, "spoilt"); };
  for (const auto& each : fs::directory_iterator(running.data / "cache/control")) spoil(each);
  CHECK(running.rows(whole) == words{"600000"});

  spoil(large);
  running.run({"stop"});
  running.start("single", {store.setting});
  CHECK(running.rows(whole) == words{"600000"});
  fs::remove_all(running.data / "cache");
  CHECK(running.rows(narrow) == words{"1499700000|600000"});
  CHECK_THAT(running.ask(whole).fault.value().message, Contains(large.filename()) && Contains("is damaged"));
}

TEST_CASE("A small load is one object for each node, which lasts for as long as any of it is needed") {
  const folder_store store;
  const words settings{store.setting, "store.retention=0"};
  warehouse running("threads", settings);
  running.rows(
      "CREATE TABLE t (n int) WITH (DISTRIBUTION = HASH(n), PARTITION (n RANGE RIGHT FOR VALUES (30))); "
      "CREATE "
      "TABLE one WITH (DISTRIBUTION = REPLICATE) AS SELECT 1 AS k");
  running.fill("t", lines(5000, [](int i) { return std::to_string(i); }));
  CHECK(store.count("segments") == 5);
  running.rows("BEGIN TRAN; INSERT t SELECT n FROM t; ROLLBACK");
  wait_until("what was rolled back has gone", [&] { return store.count("segments") == 5; });

  // Most of the segments go, and the rest stay where they are.
  running.rows("DELETE t WHERE n >= 10");
  CHECK(running.run({"backup", running.scratch.path() / "copy"}).status == 0);
  running.run({"stop"});
  fs::remove_all(running.data / "cache");
  running.start("single", settings);
  CHECK(running.rows(total) == words{"10|45"});
  running.rows("DROP TABLE t");
  wait_until("its packs have gone", [&] { return store.count("segments") == 1; });

  const folder_store other;
  const warehouse restored;
  REQUIRE(restored.run({"restore", running.scratch.path() / "copy"}).status == 0);
  REQUIRE(restored.run({"move", other.root}).status == 0);
  CHECK(printed(restored, total) == "10,45");
}

TEST_CASE("A driver gets an error when its control node dies, and reconnects to the standby") {
  const folder_store store;
  warehouse first("single", {store.setting});
  fill(first);
  const warehouse second;
  const auto standby = second.launch({"start", "--any-ports", "--set", store.setting});
  wait_until("it stands by", [&] { return standby->errors().find("Standing by") != std::string::npos; });
  const outcome ran = process({"/usr/bin/python3", sources() / "tests/clients/across_takeover.py", program(),
                               first.data, second.data, std::to_string(first.server().id())},
                              {"PASSWORD=" + sa_password})
                          .finish();
  CAPTURE(ran.errors, standby->errors());
  CHECK(ran.status == 0);
}

TEST_CASE("A standby takes over from a control node that is paused, which then answers and commits nothing") {
  const folder_store store;
  warehouse first("single", {store.setting});
  fill(first);
  warehouse second;
  const auto standby = second.launch({"start", "--any-ports", "--set", store.setting});
  wait_until("it stands by", [&] { return standby->errors().find("Standing by") != std::string::npos; });
  CHECK_THAT(printed(second, total), Contains("is standing by"));
  first.rows("DELETE t WHERE n >= 100");

  first.server().signal(SIGSTOP);
  wait_until("it has taken over", [&] { return second.run({"status"}).status == 0; });
  CHECK(printed(second, "DELETE t WHERE n >= 10; " + total) == "10,45");
  first.session().send(protocol::sql{GENERATE("INSERT t VALUES (1000)", "SELECT 1")});
  first.server().signal(SIGCONT);
  std::optional<protocol::reply> reply;
  wait_until("the connection is dropped", [&] {
    return attempt([&] { reply = first.session().receive(std::chrono::seconds(1)); }) || reply;
  });
  CHECK_FALSE(reply);

  wait_until("the first stands by",
             [&] { return first.server().errors().find("Standing by") != std::string::npos; });
  REQUIRE(second.run({"stop"}).status == 0);
  wait_until("the first leads again", [&] { return first.run({"status"}).status == 0; });
  CHECK(printed(first, total) == "10,45");
  CHECK_THAT(printed(second, total), Contains("is running elsewhere"));
}

TEST_CASE("A store is restored as of any time within its retention, and then frees its space") {
  const folder_store store;
  warehouse running("single", {store.setting});
  fill(running);
  const auto now = [&] {
    return running.rows("WAITFOR DELAY '00:00:00.01'; SELECT SYSUTCDATETIME(); WAITFOR DELAY '00:00:00.01'")
        .at(0);
  };
  const auto restored = [&](const std::string& time) {
    const warehouse target;
    const outcome done = target.run({"restore", store.root, "--at", time});
    return done.status == 0 ? printed(target, total) : done.errors;
  };
  const std::string loaded = now();
  running.rows("UPDATE t SET n = 1");
  const std::string updated = now();
  running.rows("DROP TABLE t");
  wait_until("the space is counted", [&] {
    return running.rows("SELECT SIGN(MAX(held_bytes)) FROM sys.sixty_restore_points") == words{"1"};
  });
  CHECK(running.rows(
            "SELECT DISTINCT status FROM sys.pdw_loader_backup_runs WHERE operation_type = 'BACKUP'") ==
        words{"COMPLETED"});
  CHECK(restored(loaded) == "5000,12497500");
  CHECK(restored(updated) == "5000,5000");
  CHECK_THAT(restored(now()), Contains("Invalid object name 't'"));
  CHECK_THAT(restored("2020-01-01"), Contains("reaches back only to"));

  running.run({"stop"});
  running.start("single", {store.setting, "store.retention=0"});
  wait_until("only what is needed is left", [&] {
    return store.count("segments") == 1 && store.count("checkpoints") == 1 && store.count("log") <= 3;
  });
  CHECK_THAT(restored(loaded), Contains("reaches back only to"));
  running.run({"stop"});
  CHECK(warehouse("single", {store.setting}).rows("SELECT * FROM one") == words{"1"});
}

TEST_CASE("A warehouse is moved into a store, but never over another or with a damaged segment") {
  const folder_store store;
  warehouse own("single");
  fill(own);
  own.rows("CREATE MASTER KEY");
  CHECK_THAT(own.run({"move", store.root}).errors, Contains("Stop it first"));
  own.run({"stop"});
  CHECK_THAT(own.run({"start", "--any-ports", "--set", store.setting}).errors, Contains("sixty move"));

  const fs::path segment = own.segment_files().at(0);
  const std::string bytes = os::read_file(segment);
  os::replace_file(segment, "damaged");
  CHECK_THAT(own.run({"move", store.root}).errors,
             Contains(segment.filename()) && Contains("Nothing was moved"));
  CHECK_THAT(warehouse().run({"start", "--any-ports", "--set", store.setting}).errors,
             Contains("segments but no catalog"));
  os::replace_file(segment, bytes);
  REQUIRE(own.run({"move", store.root}).status == 0);
  // As if it had died just before its end.
  fs::remove(own.data / "store.url");
  fs::rename(own.data / "catalog.db.moved", own.data / "catalog.db");
  REQUIRE(own.run({"move", store.root}).status == 0);
  fs::remove_all(own.data / "store");
  CHECK(printed(own, "CREATE DATABASE SCOPED CREDENTIAL c WITH IDENTITY = 'a', SECRET = 'b'; SELECT 1") ==
        "1");
  CHECK(printed(own, total) == "5000,12497500");

  const warehouse other;
  REQUIRE(printed(other, "SELECT 1") == "1");
  CHECK_THAT(other.run({"move", store.root}).errors, Contains("has a warehouse already"));
  CHECK(warehouse("single", {store.setting}).rows(total) == words{"5000|12497500"});
}

TEST_CASE("A store whose log is damaged, or lacks a record, is not opened") {
  const folder_store store;
  {
    warehouse running("single", {store.setting});
    fill(running);
    running.run({"stop"});
  }
  const auto refusal = [&] {
    return warehouse().run({"start", "--any-ports", "--set", store.setting}).errors;
  };
  const fs::path record = store.root / "log/000000000004";
  fs::resize_file(record, fs::file_size(record) - 1);
  CHECK_THAT(refusal(), Contains(record.string() + " is damaged"));
  fs::remove(record);
  CHECK_THAT(refusal(), Contains(record.string() + " is missing"));
}

TEST_CASE("A shared folder that has gone is not made anew") {
  const folder_store store;
  warehouse running("single", {store.setting});
  fill(running);
  fs::rename(store.root, store.scratch.path() / "unmounted");
  CHECK(running.run({"sql", "-q", "DELETE one"}).status == 1);
  CHECK_THAT(running.server().finish().errors, Contains("Check that it is mounted"));
}

TEST_CASE("A node waits for a store that is failing as it starts") {
  test_store store(store_kind::azure);
  const lent_variables given(store.variables());
  const lent_variables impatient({"SIXTY_STORE_TIMEOUT=0.3"});
  warehouse running("single", {"store.url=" + store.url("warehouse")});
  fill(running);
  running.run({"stop"});
  store.behave(R"({"busy_every": 1})");
  const auto server = running.launch({"start", "--any-ports"});
  wait_until("it tries again", [&] { return server->errors().find("starts again") != std::string::npos; });
  store.behave();
  wait_until("it is ready", [&] { return running.run({"status"}).status == 0; });
  CHECK(printed(running, total) == "5000,12497500");
}
