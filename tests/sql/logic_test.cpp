// Runs the .test files beside this one. Records are separated by blank lines, and # starts a comment:
//   statement ok | statement error NUMBER [words of the message]    then SQL
//   load TABLE                                                      then the lines of a file
//   query [rowsort] [RULES]                                         then SQL, ----, and rows joined by |
//   plan RULES                                                      then SQL, which is planned and not run
// RULES are uses=RULE,... never=RULE,... rows=TABLE:COUNT,... as tests/support/plan_rules.hpp explains. They
// see the tables that the file has made so far with a `statement ok` of one CREATE TABLE on each line.
#include <catch2/catch.hpp>

#include "messages/base/words.hpp"
#include "tests/support/plan_rules.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

namespace {

void run_record(warehouse& running, const words& record, words& tables) {
  const auto head = split(record[0], ' ');
  const auto rule = std::ranges::find(record, "----");
  const std::string body = join({record.begin() + 1, rule}, "\n");
  CAPTURE(body);
  if (head[0] == "load") {
    running.fill(std::string(head.at(1)), body + "\n");
    return;
  }
  const std::size_t rules_checked = check_plan_rules(head, tables, body);
  if (head[0] == "plan") {
    CHECK(rules_checked > 0);
    return;
  }
  answer got = running.ask(body);
  const std::string said =
      got.fault ? fmt::format("{} {}", static_cast<int>(got.fault->number), got.fault->message) : "no error";
  if (record[0].starts_with("statement error ")) {
    CHECK_THAT(said, Catch::StartsWith(std::string(head[2]) + " ") &&
                         Catch::Contains(join({head.begin() + 3, head.end()}, " ")));
    return;
  }
  CHECK(said == "no error");
  if (record[0] == "statement ok") {
    constexpr std::string_view create = "CREATE TABLE ";
    for (const auto& line : record) {
      if (line.starts_with(create)) tables.push_back(line.substr(create.size()));
    }
    return;
  }
  REQUIRE((head[0] == "query" && rule != record.end()));
  words expected(rule + 1, record.end());
  if (std::ranges::count(head, "rowsort") > 0) {
    std::ranges::sort(got.rows);
    std::ranges::sort(expected);
  }
  CHECK(got.rows == expected);
}

}  // namespace

TEST_CASE("SQL logic files pass on every topology") {
  const auto [topology, settings] =
      GENERATE(table<std::string, words>({{"single", {with_deltas}},
                                          {"single", {}},
                                          {"threads", {"compute.nodes=3", "control.delta_limit=60"}},
                                          {"processes", {}}}));
  int records = 0;
  for (const auto& entry : fs::directory_iterator(sources() / "tests/sql")) {
    if (entry.path().extension() != ".test") continue;
    CAPTURE(topology, settings, entry.path().filename());
    warehouse running(topology, settings);
    words record;
    words tables;
    const std::string text = os::read_file(entry.path()) + "\n";
    for (const auto line : split(text, '\n')) {
      if (!line.empty() && !line.starts_with('#')) record.emplace_back(line);
      if (!line.empty() || record.empty()) continue;
      run_record(running, std::exchange(record, {}), tables);
      ++records;
    }
  }
  CHECK(records > 100);
}
