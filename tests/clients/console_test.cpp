#include <catch2/catch.hpp>

#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

TEST_CASE("The console works in Chromium, and answers no one without its token") {
  warehouse running("processes", {"loader.chunk_size=8KiB", "distribution.mailbox_limit=32KiB",
                                  "distribution.write_limit=64KiB"});
  const std::string link = running.status().endpoints.console;
  CHECK_THAT(running.server().output(), Catch::Contains(link));
  CHECK_THAT(running.server().errors(), !Catch::Contains(link.substr(link.find('='))));
  const std::string one_key = running.scratch.write(
      "one_key.csv", lines(1'000'000, [](int i) { return fmt::format("{},{}", i, i % 4 == 0 ? i : 7); }));
  const outcome driven =
      process({"node", sources() / "tests/clients/drive_console.js", link, program(), running.data, one_key})
          .finish();
  CAPTURE(driven.errors);
  CHECK(driven.status == 0);
}
