#include <catch2/catch.hpp>

#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

namespace {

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

TEST_CASE("The console's tabs work in Chromium") {
  warehouse running("processes", {"loader.chunk_size=8KiB", "distribution.mailbox_limit=32KiB",
                                  "distribution.write_limit=64KiB"});
  const std::string one_key = running.scratch.write(
      "one_key.csv", lines(1'000'000, [](int i) { return fmt::format("{},{}", i, i % 4 == 0 ? i : 7); }));
  drive(running, "tour.js", {one_key});
}

TEST_CASE("The console's editor runs the text that is meant, once, in the database that it shows") {
  warehouse running("single");
  drive(running, "editor.js");
}

TEST_CASE("The console's editor says what became of a run") {
  warehouse running("single");
  drive(running, "outcomes.js");
}

TEST_CASE("The console's Cancel ends the request that it was aimed at, or says why not") {
  warehouse running("single");
  drive(running, "cancel.js");
}

TEST_CASE("The console's tokens open only what they are for, and a login leaves nothing behind") {
  warehouse running("single");
  drive(running, "access.js");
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
