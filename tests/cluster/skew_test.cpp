#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "actors/lib/system_views/skew.hpp"
#include "actors/lib/values/calendar.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;
using nlohmann::json;

namespace {

json report(const warehouse& running, words command) {
  command.insert(command.end(), {"--format", "json"});
  return json::parse(running.run(command).output);
}

void make(warehouse& running, const std::string& table, const std::string& distribution, int rows,
          const std::function<std::string(int)>& key) {
  running.rows(
      fmt::format("CREATE TABLE {} (id int, k varchar(9)) WITH (DISTRIBUTION = {})", table, distribution));
  running.fill(table, lines(rows, [&](int i) { return fmt::format("{},{}", i, key(i)); }));
}

std::string own_key(int i) { return std::to_string(i); }

}  // namespace

TEST_CASE("Waste is the room that the fullest distribution implies, less what is stored") {
  const system_views::waste lost({.rows = 480'000'000, .max_rows = 15'000'000}, 48);
  CHECK(std::tuple(lost.rows, lost.percent, lost.is_skewed) == std::tuple(240'000'000, 33.33, true));
  CHECK_FALSE(system_views::waste({.rows = 50, .max_rows = 50}, 60).is_skewed);
}

TEST_CASE("A trend projects when a distribution fills, with the skew and without") {
  const std::array<skew_sample, 2> samples{
      {{1, 0, 100'000, 1000, 30'000, 300}, {1, 10 * values::ticks_per_day, 200'000, 2000, 100'000, 1000}}};
  const system_views::skew_trend trend(samples, 4, 1700);
  CHECK(trend.is_rising);
  CHECK(trend.full_at == 20 * values::ticks_per_day);
  CHECK(trend.full_at_if_even == 58 * values::ticks_per_day);
}

TEST_CASE("Samples thin with age, and still span years") {
  std::vector<std::int64_t> times;
  for (int hour = 0; hour < 2 * 365 * 24; ++hour) {
    times.push_back(hour * (values::ticks_per_day / 24));
    for (const std::int64_t time : hour % 24 == 0 ? samples_to_forget(times) : std::vector<std::int64_t>()) {
      std::erase(times, time);
    }
  }
  CHECK(times.size() < 250);
  CHECK(times.front() == 0);
  CHECK(std::ranges::adjacent_find(times, [](auto earlier, auto later) {
          return later - earlier > 90 * values::ticks_per_day;
        }) == times.end());
}

TEST_CASE("sixty skew names each cause, and follows a table that worsens") {
  warehouse running("threads", {"distribution.capacity=1GiB"});
  make(running, "few", "HASH(k)", 20'000, [](int i) { return std::to_string(i % 3); });
  make(running, "nulls", "HASH(k)", 20'000, [](int i) { return i % 2 == 0 ? "" : own_key(i); });
  make(running, "tiny", "HASH(k)", 30, [](int /*i*/) { return "same"; });
  make(running, "heavy", "HASH(k)", 20'000, own_key);
  const auto figures = [&](const std::string& table) {
    return report(running, {"skew", table})["tables"].at(0);
  };
  CHECK(figures("heavy")["is_skewed"] == 0);
  running.fill("heavy", lines(20'000, [](int i) { return fmt::format("{},acme", i); }));
  REQUIRE(running.run({"stop"}).status == 0);
  running.start("threads", {"distribution.capacity=1GiB"});

  CHECK_THAT(figures("few")["cause"], Catch::Contains("too few values"));
  CHECK_THAT(figures("nulls")["cause"], Catch::Contains("NULL in 10,000 rows"));
  CHECK(figures("tiny")["is_skewed"] == 0);
  const json heavy = figures("dbo.heavy");
  CHECK_THAT(heavy["cause"], Catch::Contains("'acme'"));
  CHECK(heavy["wasted_rows"] == 60 * heavy["max_rows"].get<int>() - 40'000);
  CHECK(heavy["is_rising"] == 1);
  CHECK(heavy["full_at"] < heavy["full_at_if_even"]);
  CHECK(report(running, {"skew"})["total"]["rows"] == 80'030);
  CHECK_THAT(running.run({"skew"}).output, Catch::Contains("Its waste is rising"));
  CHECK_THAT(running.run({"skew", "heavvy'"}).errors, Catch::Contains("Error"));
}

TEST_CASE("The advisor co-locates joins, replicates the small, skips trifles, and predicts the saving") {
  warehouse running("threads");
  make(running, "facts", "ROUND_ROBIN", 120'000, [](int i) { return std::to_string(i % 5); });
  make(running, "[odd ]] name]", "ROUND_ROBIN", 60'000, own_key);
  make(running, "kinds", "ROUND_ROBIN", 3000, own_key);
  make(running, "trifles", "ROUND_ROBIN", 5, own_key);
  make(running, "paired", "ROUND_ROBIN", 9000, own_key);
  make(running, "unused", "ROUND_ROBIN", 100, own_key);
  const auto bytes_moved = [&](const std::string& label) {
    running.rows(fmt::format(R"(DECLARE @least int = 0, @most varchar(9);
      SELECT @most = MAX(o.k) FROM facts f JOIN [odd ]] name] o ON o.id = f.id WHERE f.id >= @least OPTION (LABEL = '{0}');
      SELECT MAX(t.k) FROM facts f JOIN trifles t ON t.id = f.id OPTION (LABEL = '{0}');
      SELECT COUNT(p.k) FROM facts f JOIN paired p ON p.id = f.id OPTION (LABEL = '{0}');
      SELECT SUM(f.id / 99 + d.id) FROM facts f JOIN kinds d ON d.k = f.k OPTION (LABEL = '{0}'))",
                             label));
    return std::stod(
        running.rows(fmt::format("SELECT SUM(bytes_moved) FROM sys.sixty_requests WHERE label = '{}'", label))
            .at(0));
  };
  const double before = bytes_moved("before");
  std::map<std::string, std::string> advised;
  double predicted = 0;
  CHECK_THAT(running.run({"advise"}).output,
             Catch::Contains("ALTER TABLE [dbo].[kinds] REBUILD WITH (DISTRIBUTION = REPLICATE);"));
  const json advice = report(running, {"advise"})["advice"];
  for (const auto& each : advice) {
    advised[each["table"]] = each["distribution"];
    predicted += each["bytes_saved"].get<double>();
    running.rows(each["script"]);
  }
  CHECK(advised == std::map<std::string, std::string>{{"dbo.facts", "HASH(id)"},
                                                      {"dbo.odd ] name", "HASH(id)"},
                                                      {"dbo.paired", "HASH(id)"},
                                                      {"dbo.kinds", "REPLICATE"}});
  const double after = bytes_moved("after");
  CHECK(after < before / 100);
  CHECK(predicted == Approx(before - after).epsilon(0.1));
  CHECK_THAT(running.run({"advise"}).output, !Catch::Contains("ALTER TABLE"));
}
