#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include <csignal>
#include <set>

#include "messages/base/words.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;
using Catch::Contains;

TEST_CASE("No process outlives the one that launched it") {
  const int signal = GENERATE(SIGTERM, SIGINT, SIGKILL);
  warehouse running("processes");
  const auto status = nlohmann::json::parse(running.run({"status", "--format", "json"}).output);
  CHECK(status["state"] == "running");
  CHECK(status["nodes"][0]["role"] == "control");
  CHECK(status["nodes"][4]["distributions"].size() == 15);
  std::set<pid_t> ids;
  for (const auto& node : status["nodes"]) ids.insert(node["pid"].get<pid_t>());
  CHECK(ids.size() == 5);

  running.server().signal(signal);
  CHECK(running.server().finish().status == (signal == SIGKILL ? 128 + SIGKILL : 0));
  if (signal == SIGKILL) {
    wait_until("its children have ended", [&] { return std::ranges::none_of(ids, is_running); });
  }
  CHECK(std::ranges::none_of(ids, is_running));
  CHECK(running.run({"status"}).status == 1);
}

TEST_CASE("What was acknowledged survives a crash, under any topology") {
  warehouse running("threads");
  running.rows("CREATE SCHEMA s; CREATE TABLE s.t (n int) WITH (DISTRIBUTION = HASH(n))");
  running.fill("s.t", lines(1000, [](int n) { return std::to_string(n); }));
  for (const char* topology : {"processes", "single"}) {
    running.server().signal(SIGKILL);
    running.server().finish();
    running.start(topology);
    CHECK(running.rows("SELECT COUNT(*), SUM(a.n) FROM s.t a JOIN s.t b ON a.n = b.n + 0") ==
          words{"1000|499500"});
  }
  CHECK_THAT(running.run({"start", "--any-ports"}).errors, Contains("already running"));
}

TEST_CASE("A folder keeps the shape and defaults that it was made with") {
  warehouse running("appliance");
  running.rows("CREATE TABLE copied (n int); CREATE TABLE dealt (n int) WITH (DISTRIBUTION = ROUND_ROBIN)");
  CHECK(running.rows("DBCC PDW_SHOWSPACEUSED (copied)").back() == "0|0|0|0|0|6|-1");
  CHECK(running.run({"stop"}).status == 0);

  running.fill("dealt", lines(96, [](int n) { return std::to_string(n); }));
  CHECK(split(running.run({"sql", "--format", "csv", "-q", "DBCC PDW_SHOWSPACEUSED (dealt)"}).output, '\n')
            .at(48)
            .starts_with("2,"));
  const outcome refused = running.run({"start", "--any-ports", "--config", sources() / "config/single.toml"});
  CHECK(refused.status == 1);
  CHECK_THAT(refused.errors, Contains("single.toml, line 6: warehouse.distributions was fixed as 48"));
}

TEST_CASE("A compute process is restarted even if the topology file has gone") {
  const warehouse folder;
  const std::string config = folder.scratch.write("my.toml", "[compute]\nnodes = 2\nplacement = 'processes'");
  const auto server = folder.launch({"start", "--any-ports", "--config", config});
  const auto ready_node = [&] {
    const outcome asked = folder.run({"status", "--format", "json"});
    return asked.status == 0 ? nlohmann::json::parse(asked.output)["nodes"][2]["pid"].get<pid_t>() : 0;
  };
  pid_t first = 0;
  wait_until("it is ready", [&] { return (first = ready_node()) != 0; });
  fs::remove(config);
  ::kill(first, SIGKILL);
  wait_until("another has taken its place", [&] { return !std::set{0, first}.contains(ready_node()); });
  CHECK_FALSE(server->has_ended());
}

TEST_CASE("A store whose catalog is missing is not swept away") {
  warehouse folder("single");
  folder.rows("CREATE TABLE t (n int); INSERT t VALUES (1)");
  REQUIRE(folder.run({"stop"}).status == 0);
  fs::remove(folder.data / "catalog.db");
  CHECK_THAT(folder.run({"sql", "-q", "SELECT 1"}).errors, Contains("has a store but no catalog"));
  CHECK(folder.segment_files().size() == 1);
}

TEST_CASE("A damaged segment is an error, not a wrong answer") {
  const std::string distribution = GENERATE("HASH(n)", "REPLICATE");
  warehouse running("single");
  running.rows("CREATE TABLE u (n int) INSERT u VALUES (1) CREATE TABLE t (n int) WITH (DISTRIBUTION = " +
               distribution + ")");
  running.fill("t", lines(1000, [](int n) { return std::to_string(n * n); }));
  REQUIRE(running.run({"stop"}).status == 0);
  const fs::path victim =
      std::ranges::max(running.segment_files(), {}, [](const fs::path& each) { return fs::file_size(each); });
  std::string bytes = os::read_file(victim);
  bytes[40] ^= 1;
  os::replace_file(victim, bytes);

  running.start("processes");
  CHECK(running.ask("SELECT SUM(t.n) FROM t LEFT JOIN u ON u.n = t.n").fault.value_or(error()).number ==
        errc::damaged_segment);
  CHECK(running.ask("SELECT SUM(t.n) FROM u LEFT JOIN t ON u.n = t.n").fault.value_or(error()).number ==
        errc::damaged_segment);
  CHECK(running.rows("SELECT COUNT(*) FROM u") == words{"1"});
}

TEST_CASE("A small write that has NULLs for only some distributions is there after a restart") {
  const warehouse stopped;
  REQUIRE(stopped
              .run({"sql", "-q",
                    "CREATE TABLE t (k int, n int, s varchar(9)) WITH (DISTRIBUTION = HASH(k)); "
                    "INSERT t VALUES (1, NULL, 'a'), (2, 2, NULL), (3, 3, 'c'), (4, 4, 'd')"})
              .status == 0);
  CHECK(stopped.run({"sql", "--format", "csv", "-q", "SELECT SUM(n) n, COUNT(s + '') s FROM t"}).output ==
        "n,s\n9,3\n");
}
