#include <catch2/catch.hpp>

#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

namespace {

const words slow_disks{"loader.chunk_size=8KiB", "distribution.mailbox_limit=32KiB",
                       "distribution.write_limit=64KiB"};

void drive(warehouse& running, const std::string& script, const words& more = {}) {
  words command{"node", sources() / "tests/clients/console" / script, running.status().endpoints.console,
                program(), running.data};
  command.insert(command.end(), more.begin(), more.end());
  const outcome driven = process(command).finish();
  CAPTURE(driven.errors);
  CHECK(driven.status == 0);
}

std::string secret_in(const fs::path& path) {
  const std::string text = os::read_file(path);
  return text.substr(0, text.find('\n'));
}

}  // namespace

TEST_CASE("The console says what holds a load or a request up") {
  warehouse running("processes", slow_disks);
  const std::string one_key = running.scratch.write(
      "one_key.csv", lines(1'000'000, [](int i) { return fmt::format("{},{}", i, i % 4 == 0 ? i : 7); }));
  drive(running, "live.js", {one_key});
}

TEST_CASE("The console shows a lost node, a frozen warehouse and a session that has ended") {
  warehouse running("processes");
  drive(running, "outages.js");
}

TEST_CASE("The console shows a standby") {
  const scratch_folder store;
  const std::string setting = "store.url=" + store.path().string();
  warehouse running("processes", {setting});
  const warehouse second;
  const auto standby = second.launch({"start", "--any-ports", "--set", setting});
  drive(running, "outages.js", {"standby"});
}

TEST_CASE("The console finds the most wasteful of many tables, and shows all about it") {
  warehouse running("processes");
  drive(running, "tables.js");
}

TEST_CASE("The console's editor runs the text that is meant, once, in the database that it shows") {
  warehouse running("processes");
  drive(running, "editor.js");
}

TEST_CASE("The console's editor says what became of a run") {
  warehouse running("processes");
  drive(running, "outcomes.js");
}

TEST_CASE("The console shows a run's output in order, and downloads whole results") {
  warehouse running("processes");
  drive(running, "results.js");
}

TEST_CASE("The console's history finds a request, and its plan says what cost most") {
  warehouse running("processes", {"node.memory=128MiB"});
  drive(running, "history.js");
}

TEST_CASE("The console loads a file that is dropped on it") {
  warehouse running("processes", slow_disks);
  drive(running, "uploads.js");
}

TEST_CASE("The console's Cancel ends the request that it was aimed at, or says why not") {
  warehouse running("processes");
  drive(running, "cancel.js");
}

TEST_CASE("The console's tokens open only what they are for, and a login leaves nothing behind") {
  warehouse running("processes");
  drive(running, "access.js");
}

TEST_CASE("The console speaks TLS when it is not on loopback") {
  warehouse running("processes", {"console.host=0.0.0.0"});
  drive(running, "tls.js");
}

TEST_CASE("The console's tokens are in no log, and a folder that lacks one for metrics gets it") {
  warehouse running("processes");
  const std::string link = running.status().endpoints.console;
  REQUIRE(running.run({"stop"}).status == 0);
  running.server().finish();
  REQUIRE(fs::remove(running.data / "metrics.token"));

  running.start("processes");
  const std::string token = secret_in(running.data / "console.token");
  const std::string metrics_token = secret_in(running.data / "metrics.token");
  CHECK_THAT(link, Catch::EndsWith(token));
  CHECK(metrics_token != token);
  CHECK_THAT(running.run({"status"}).output, Catch::Contains(token));
  REQUIRE(running.run({"stop"}).status == 0);
  const outcome logged = running.server().finish();
  CHECK_THAT(logged.output,
             Catch::Contains("The console is at http://127.0.0.1:") && Catch::Contains("sixty status"));
  CHECK_THAT(logged.output + logged.errors, !Catch::Contains(token) && !Catch::Contains(metrics_token));
}

TEST_CASE("The console's link is printed to a terminal") {
  const warehouse unstarted;
  process terminal({"python3", "-uc", "import pty, sys; pty.spawn(sys.argv[1:])", program(), "start",
                    "--data", unstarted.data, "--any-ports"});
  wait_until("the link is printed", [&] { return terminal.output().find("/?token=") != std::string::npos; });
  REQUIRE(unstarted.run({"stop"}).status == 0);
  CHECK_THAT(terminal.finish().output, Catch::Contains(secret_in(unstarted.data / "console.token")));
}
