// A link that comes back after a gap delivers what follows the gap, which may be that a step has ended.
#include <catch2/catch.hpp>

#include "messages/base/one_of.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

namespace {

constexpr int rounds = 40;

struct lossy_warehouse {
  lossy_warehouse() {
    ::setenv("SIXTY_LOSE_EVERY", "23", 1);
    running.start("processes", {"warehouse.distributions=4", "compute.nodes=2"});
    ::unsetenv("SIXTY_LOSE_EVERY");
    insist(
        "CREATE TABLE t WITH (DISTRIBUTION = HASH(id)) AS SELECT value AS id, 0 AS n FROM GENERATE_SERIES(1, "
        "100)");
  }

  /// Runs it again for as long as a lost frame fails it.
  answer insist(const std::string& batch) {
    answer got;
    wait_until(batch, [&] {
      got = running.ask(batch);
      return !got.fault ||
             !is_one_of(got.fault->number, errc::node_lost, errc::stream_broken, errc::not_ready);
    });
    return got;
  }

  scratch_folder files;
  warehouse running;
};

}  // namespace

TEST_CASE_METHOD(lossy_warehouse, "A lost frame never leaves rows of a DELETE behind") {
  for (int round = 1; round <= rounds; ++round) {
    REQUIRE(!insist(fmt::format("DELETE t WHERE id % 100 = {}", round)).fault);
    REQUIRE(insist("SELECT COUNT(*) FROM t").rows == words{std::to_string(100 - round)});
  }
}

TEST_CASE_METHOD(lossy_warehouse, "A lost frame never leaves a node's files out of an export") {
  insist(fmt::format("CREATE EXTERNAL DATA SOURCE here WITH (LOCATION = '{}')", files.path().string()));
  insist("CREATE EXTERNAL FILE FORMAT pq WITH (FORMAT_TYPE = PARQUET)");
  for (int round = 0; round < rounds; ++round) {
    REQUIRE(!insist(fmt::format("CREATE EXTERNAL TABLE e{0} WITH (LOCATION = 'e{0}', DATA_SOURCE = here, "
                                "FILE_FORMAT = pq) AS SELECT * FROM t",
                                round))
                 .fault);
    REQUIRE(insist(fmt::format("SELECT COUNT(*) FROM e{}", round)).rows == words{"100"});
  }
}
