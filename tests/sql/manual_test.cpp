#include <catch2/catch.hpp>

#include "actors/lib/sql/binder/functions.hpp"
#include "messages/base/words.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

TEST_CASE("The manual lists exactly the functions that the binder has") {
  std::string manual = os::read_file(sources() / "docs/sql.md");
  std::ranges::replace(manual, '\n', ' ');
  const std::string section = "## Functions  " + join(sql::binder::function_names(), ", ") + "  ";
  CAPTURE(section);
  CHECK(manual.find(section) != std::string::npos);
}
