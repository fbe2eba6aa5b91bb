#include <catch2/catch.hpp>

#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

TEST_CASE("CASE keeps a bad value from a conversion, though the value is in a segment's dictionary") {
  warehouse running("single", {"warehouse.distributions=1"});
  running.rows("CREATE TABLE t (s varchar(9))");
  running.fill("t", lines(50'000, [](int i) { return i % 100 == 0 ? "n/a" : std::to_string(i % 2); }));
  CHECK(running.rows("SELECT SUM(CASE WHEN ISNUMERIC(s) = 1 THEN CAST(s AS int) END) FROM t") ==
        words{"25000"});
  CHECK(running.rows("SELECT SUM(CAST(s AS int)) FROM t WHERE s <> 'n/a'") == words{"25000"});
}
