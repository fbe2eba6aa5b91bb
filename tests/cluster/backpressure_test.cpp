#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include <set>

#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;
using Catch::Contains;

namespace {

constexpr std::uint64_t mailbox_limit = 16 * kibibyte;

std::ptrdiff_t count_filled(const std::vector<actor_metrics>& distributions,
                            std::uint64_t actor_metrics::* bytes) {
  return std::ranges::count_if(distributions,
                               [&](const auto& each) { return each.*bytes > mailbox_limit * 3 / 4; });
}

void fill_numbers(warehouse& running, int count) {
  running.rows("CREATE TABLE numbers (n int, padding char(100))");
  running.fill("numbers", lines(count, [](int n) { return fmt::format("{0},{0}", n); }));
}

}  // namespace

TEST_CASE("A sorted file fills one mailbox to its bound and holds the loader back, but not a query") {
  warehouse running(
      GENERATE("single", "processes"),
      {"loader.chunk_size=4KiB", "distribution.mailbox_limit=16KiB", "distribution.write_limit=8KiB"});
  running.rows(
      "CREATE TABLE trips (ticket int, card int) WITH (DISTRIBUTION = HASH(card)) CREATE TABLE small (n "
      "int)");
  running.fill("small", "7\n8\n");
  const std::string sorted = running.scratch.write(
      "sorted.csv", lines(300'000, [](int n) { return fmt::format("{},{}", n, 7 + n / 100'000); }));
  const auto loader = running.launch({"load", sorted, "--table", "trips", "--read", "sequential"});
  wait_until("the loader waits for credit", [&] {
    return running.metrics("loader").back().credit_wait_ms > 500 &&
           count_filled(running.metrics("distribution"), &actor_metrics::queued_bytes) == 1;
  });
  const auto distributions = running.metrics("distribution");
  CHECK(count_filled(distributions, &actor_metrics::peak_queued_bytes) == 1);
  CHECK(std::ranges::max(distributions, {}, &actor_metrics::peak_queued_bytes).peak_queued_bytes <=
        mailbox_limit);
  CHECK(std::ranges::max(distributions, {}, &actor_metrics::peak_depth).peak_depth >= 6);
  CHECK(running.metrics("loader").back().processed_bytes < 200 * kibibyte);
  CHECK(running.metrics("dms").at(1).credit_wait_ms > 0);
  CHECK_THAT(running.run({"top"}).output, Contains("█") || Contains("▇"));
  // Its shuffle sends the 7 to the very distribution that is full.
  CHECK(running.rows("SELECT n, COUNT(*) FROM small GROUP BY n ORDER BY n") == words{"7|1", "8|1"});
  CHECK_FALSE(loader->has_ended());
}

TEST_CASE("A shuffled file spreads evenly, and every process's actors are in the metrics") {
  warehouse running("processes", {"loader.chunk_size=16KiB", "distribution.mailbox_limit=16KiB",
                                  "distribution.write_limit=1MiB"});
  running.rows("CREATE TABLE trips (ticket int, card int) WITH (DISTRIBUTION = HASH(card))");
  running.fill("trips", lines(100'000, [](int n) { return fmt::format("{},{}", n, n % 400); }));
  std::map<std::string, std::set<std::string>> nodes_of_role;
  std::uint64_t bytes = 0;
  const auto report = nlohmann::json::parse(running.run({"metrics", "--format", "json"}).output);
  for (const auto& actor : report["actors"]) {
    nodes_of_role[actor["role"]].insert(actor["node"]);
    CHECK(actor["queued_bytes"] == 0);
    if (actor["role"] != "distribution") continue;
    bytes += actor["processed_bytes"].get<std::uint64_t>();
    CHECK(actor["processed_bytes"] < 800'000 / 20);
  }
  CHECK(bytes == 800'000);
  CHECK(nodes_of_role["distribution"].size() == 5);
  for (const char* role : {"control", "cluster", "mover", "history", "catalog", "loader"})
    CHECK(nodes_of_role[role].size() == 1);
}

TEST_CASE("A client that stops reading holds no thread, and reads its snapshot to the end") {
  warehouse running(GENERATE("single", "processes"), {"node.threads=1"});
  fill_numbers(running, 100'000);
  const auto stalled = running.connect();
  std::size_t rows = stalled->ask<protocol::row_values>(protocol::sql{"SELECT * FROM numbers"}).rows.size();
  wait_until("the engine waits for credit",
             [&] { return running.metrics("engine").at(1).credit_wait_ms > 100; });
  CHECK(running.rows("SELECT COUNT(DISTINCT n) FROM numbers") == words{"100000"});
  running.rows("DROP TABLE numbers");

  stalled->send(more_rows());
  for (std::optional<protocol::reply> reply; !reply || !std::holds_alternative<job_done>(*reply);) {
    reply = stalled->receive(std::chrono::seconds(1));
    if (const auto* more = reply ? std::get_if<protocol::row_values>(&*reply) : nullptr) {
      rows += more->rows.size();
      stalled->send(more_rows());
    }
  }
  CHECK(rows == 100'000);
  wait_until("the dropped table's files are gone", [&] { return running.segment_files().empty(); });
}

TEST_CASE("A move far larger than its share of memory spills, and ordered streams merge") {
  warehouse running("processes", {"node.memory=128MiB", "node.threads=1", "compute.nodes=2"});
  fill_numbers(running, 600'000);
  running.rows("CREATE TABLE wanted (n int) WITH (DISTRIBUTION = HASH(n))");
  running.fill("wanted", lines(600'000, [](int n) { return std::to_string(n); }));
  CHECK(
      running.rows(
          "SELECT COUNT(*), SUM(CAST(a.padding AS bigint)) FROM numbers a LEFT JOIN wanted b ON a.n = b.n") ==
      words{"600000|179999700000"});
  const words descending = running.rows("SELECT n FROM numbers WHERE n < 200000 ORDER BY n DESC");
  CHECK(descending.size() == 200'000);
  CHECK(
      std::ranges::is_sorted(descending, std::greater(), [](const std::string& n) { return std::stoi(n); }));
}
