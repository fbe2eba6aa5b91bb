#include <catch2/catch.hpp>

#include <future>

#include "messages/base/words.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

namespace {

/// 100,000 rows of 600 bytes, of which half have the key 0.
void make_wide_table(warehouse& running) {
  running.rows("CREATE TABLE t (id int, k int, s varchar(600)) WITH (DISTRIBUTION = ROUND_ROBIN)");
  running.fill("t", lines(100'000, [](int i) {
                 return fmt::format("{},{},{:06}{}", i, i % 2 == 0 ? 0 : i, i * 7919LL % 100'000,
                                    std::string(594, 'x'));
               }));
}

std::uint64_t peak_memory(const process& server) {
  const std::string status = os::read_file(fmt::format("/proc/{}/status", server.id()));
  return std::stoull(status.substr(status.find("VmHWM:") + 6)) * kibibyte;
}

const std::vector<std::pair<std::string, std::string>> hungry_queries{
    {"SELECT COUNT(*), MAX(n) FROM (SELECT s, COUNT(*) n FROM t GROUP BY s) g", "100000|1"},
    {"SELECT COUNT(*), SUM(CAST(LEN(b.s) AS bigint)) FROM t a JOIN t b ON a.s = b.s", "100000|60000000"},
    {"SELECT COUNT(*), COUNT(DISTINCT b.s) FROM t a LEFT JOIN t b ON b.k = a.id", "149999|100000"},
    {"SELECT LEFT(s, 6) FROM t ORDER BY s OFFSET 99999 ROWS", "099999"},
    {"SELECT MAX(n), COUNT(l) FROM (SELECT ROW_NUMBER() OVER (PARTITION BY k ORDER BY s) n, "
     "LAG(s) OVER (PARTITION BY k ORDER BY s) l FROM t) w",
     "50000|49999"}};

}  // namespace

TEST_CASE("Joins, groupings, sorts and windows that do not fit in memory all finish, several at once") {
  warehouse running("single", {"warehouse.distributions=4", "node.memory=64MiB"});
  make_wide_table(running);
  std::vector<std::future<answer>> answers;
  answers.reserve(hungry_queries.size());
  for (const auto& each : hungry_queries) {
    answers.push_back(std::async(std::launch::async,
                                 [session = running.connect(), &each] { return ask(*session, each.first); }));
  }
  for (std::size_t i = 0; i < answers.size(); ++i) {
    const answer given = answers[i].get();
    CAPTURE(hungry_queries[i].first, given.fault.value_or(error()).message);
    CHECK(given.rows == words{hungry_queries[i].second});
  }
}

TEST_CASE("A statement that would spill past node.spill_limit fails, and gives its disk back") {
  warehouse running("single", {"warehouse.distributions=4", "node.memory=64MiB", "node.spill_limit=200KiB"});
  make_wide_table(running);
  for (int attempt = 0; attempt < 2; ++attempt) {
    const answer refused = running.ask(hungry_queries[3].first);
    REQUIRE(refused.fault);
    CHECK(refused.fault->number == errc::spill_full);
    CHECK_THAT(refused.fault->message, Catch::Contains("node.spill_limit"));
  }
  CHECK(running.rows("SELECT COUNT(DISTINCT k) FROM t") == words{"50001"});
}

TEST_CASE("Long computed values are made a few at a time") {
  warehouse running("single", {"warehouse.distributions=1", "node.memory=128MiB"});
  running.rows("CREATE TABLE t (n int)");
  running.fill("t", lines(400, [](int i) { return std::to_string(1'000'000 + i); }));
  const std::uint64_t before = peak_memory(running.server());
  CHECK(running.rows("SELECT MAX(LEN(REVERSE(REPLICATE(CAST('x' AS varchar(max)), n)))) FROM t") ==
        words{"1000399"});
  // All of them would take twice this, even without a sanitizer's own memory.
  CHECK(peak_memory(running.server()) - before < 390 * mebibyte);
}

TEST_CASE("Long computed values count against the budget, whatever makes them") {
  warehouse running("single", {"warehouse.distributions=1", "node.memory=256MiB"});
  running.rows("CREATE TABLE t (n int)");
  running.fill("t", lines(3, [](int i) { return std::to_string(2'000'000 + i); }));
  const std::uint64_t before = peak_memory(running.server());
  const auto text = [](int more) {
    return fmt::format("REPLICATE(CAST('a,' AS varchar(max)), n + {})", more);
  };
  std::string deep = text(0);
  std::string wide = "0";
  std::string all_at_once = "'a', 'b'";
  std::string conditions = "n > 0";
  for (int i = 0; i < 61; ++i) {
    deep = fmt::format("REVERSE({})", deep);
    wide += fmt::format(" + LEN({})", text(i));
    all_at_once += ", " + text(i);
    conditions += fmt::format(" AND LEN(SUBSTRING({0}, 2, n)) + LEN({1}) > 0", text(0), text(i));
  }
  CHECK(running.rows(fmt::format("SELECT MAX(LEFT({}, 3)) FROM t", deep)) == words{",a,"});
  CHECK(running.rows(fmt::format("SELECT MIN({}) FROM t", wide)) == words{"244003660"});
  CHECK(running.rows("SELECT COUNT(*) FROM t WHERE " + conditions) == words{"3"});
  CHECK(running.rows(fmt::format("SELECT COUNT(*), MAX(value) FROM t CROSS APPLY STRING_SPLIT({}, ',')",
                                 text(0))) == words{"6000006|a"});
  CHECK(running.rows(fmt::format("SELECT MAX(CHARINDEX(STR(n), {})) FROM t",
                                 replace_all(deep, "n + 0", "2000000"))) == words{"0"});
  CHECK(running.rows(fmt::format("SELECT {}", replace_all(wide, "n + ", "2000000 + "))) ==
        words{"244003660"});
  const auto number_of = [&](const std::string& computed) {
    return running.ask(fmt::format("SELECT MAX(LEN({})) FROM t", computed)).fault.value_or(error()).number;
  };
  CHECK(number_of(fmt::format("CONCAT({})", all_at_once)) == errc::out_of_memory);
  CHECK(number_of(fmt::format("CONCAT({})", join(words(200, text(0)), ", "))) == errc::overflow);
  CHECK(number_of(fmt::format("PATINDEX(REPLACE({}, ',', '_'), 'a')", text(0))) == errc::truncated);
  CHECK(number_of(fmt::format("CONCAT(n, {})", replace_all(all_at_once, "n + ", "2000000 + "))) ==
        errc::out_of_memory);
  // A sanitizer holds on to freed memory, which this leaves room for.
  CHECK(peak_memory(running.server()) - before < 600 * mebibyte);
}

TEST_CASE("TOP ends the numbering of billions of cross-joined rows") {
  warehouse running(GENERATE("single", "threads"), {"node.spill_limit=0"});
  CHECK(running.rows(
            "WITH a AS (SELECT 1 x UNION ALL SELECT 1), b AS (SELECT 1 x FROM a, a o), c AS (SELECT 1 x FROM "
            "b, b o), "
            "d AS (SELECT 1 x FROM c, c o), e AS (SELECT 1 x FROM d, d o), f AS (SELECT 1 x FROM e, e o) "
            "SELECT TOP 3 ROW_NUMBER() OVER (ORDER BY (SELECT NULL)) FROM f") == words{"1", "2", "3"});
  running.rows("CREATE TABLE t (n int) WITH (DISTRIBUTION = HASH(n))");
  running.fill("t", lines(65'536, [](int i) { return std::to_string(i); }));
  CHECK(running.rows("SELECT TOP 3 ROW_NUMBER() OVER (ORDER BY (SELECT NULL)) FROM t, t u") ==
        words{"1", "2", "3"});
  CHECK(running.rows("SELECT n FROM (SELECT ROW_NUMBER() OVER (ORDER BY (SELECT NULL)) n FROM t, t u) d "
                     "WHERE n <= 2 ORDER BY n") == words{"1", "2"});
}

TEST_CASE("Each operator's rows are shown") {
  warehouse running(GENERATE("single", "processes"), {"warehouse.distributions=8"});
  running.rows("CREATE TABLE t (n int) WITH (DISTRIBUTION = HASH(n))");
  running.fill("t", lines(20'000, [](int i) { return std::to_string(i % 100); }));
  CHECK(running
            .rows("SELECT TOP 50 n, COUNT(*) FROM t WHERE n % 2 = 0 GROUP BY n ORDER BY n OPTION (LABEL = "
                  "'shown')")
            .size() == 50);
  CHECK(running.rows(
            "SELECT o.operator, o.row_count FROM sys.sixty_request_operators o JOIN sys.sixty_requests r "
            "ON r.request_id = o.request_id WHERE r.[label] = 'shown' AND o.operator IN ('Aggregate', 'Scan "
            "[t]') "
            "ORDER BY o.operator_index") == words{"Aggregate|50", "Scan [t]|10000"});
}

TEST_CASE("Window functions in the order of one text share a sort") {
  warehouse running("single");
  running.rows(
      "SELECT ROW_NUMBER() OVER (ORDER BY s), LAG(s) OVER (ORDER BY s) FROM (VALUES ('é'), ('A')) v (s)");
  CHECK(running.rows("SELECT COUNT(*) FROM sys.sixty_request_operators WHERE operator = 'Window'") ==
        words{"1"});
}
