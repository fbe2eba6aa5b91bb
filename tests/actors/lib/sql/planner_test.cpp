#include <catch2/catch.hpp>

#include "actors/lib/sql/explain/plan_query.hpp"
#include "actors/lib/sql/parser/parser.hpp"
#include "actors/lib/sql/placement/plan.hpp"
#include "messages/base/words.hpp"
#include "tests/support/pretend_warehouse.hpp"

using namespace sixty;

namespace {

test::pretend_warehouse make_shop() {
  test::pretend_warehouse shop;
  shop.add_table("Sales (id bigint, store int, day date, code varchar(9)) WITH (DISTRIBUTION = HASH(id))",
                 1'000'000);
  shop.add_table("Refunds (sale int, store int, amount decimal(9,2)) WITH (DISTRIBUTION = HASH(sale))",
                 900'000);
  shop.add_table("Visits (sale bigint, store int) WITH (DISTRIBUTION = ROUND_ROBIN)", 1'000'000);
  shop.add_table("Stores (id int, region int) WITH (DISTRIBUTION = ROUND_ROBIN)", 400);
  shop.add_table("Regions (id int) WITH (DISTRIBUTION = REPLICATE)", 10);
  shop.add_table("Stock (store int, day datetime2) WITH (DISTRIBUTION = HASH(store, day))", 900'000);
  shop.add_table("Targets (store bigint, day date) WITH (DISTRIBUTION = HASH(store, day))", 900'000);
  return shop;
}

sql::placer::query_plan plan_of(const std::string& query) {
  static const test::pretend_warehouse shop = make_shop();
  return sql::explain::plan_query(shop.bind(query), {4, 60});
}

std::string moves_of(const std::string& query) {
  std::vector<std::string> kinds;
  const sql::placer::query_plan plan = plan_of(query);
  for (const auto& each : plan.steps) {
    if (const auto& move = each.work.move) {
      kinds.emplace_back(move->kind == routing_kind::hash ? "shuffle"
                         : move->targets.size() > 1       ? "broadcast"
                                                          : "gather");
    }
  }
  return join(kinds, " ");
}

}  // namespace

TEST_CASE("Rows move only where the query needs them to") {
  const auto [query, moves] = GENERATE(table<const char*, const char*>({
      {"SELECT TOP 5 * FROM Sales ORDER BY day", ""},
      {"SELECT SUM(store) FROM Sales", "gather"},
      {"SELECT SUM(id) FROM Regions", ""},
      {"SELECT id, store, COUNT(*) FROM Sales GROUP BY store, id", ""},
      {"SELECT store, AVG(id) FROM Sales GROUP BY store", "shuffle"},
      {"SELECT COUNT(DISTINCT id) FROM Sales", "gather"},
      {"SELECT COUNT(DISTINCT store) FROM Sales", "shuffle gather"},
      // A conversion that keeps every value keeps the hash.
      {"SELECT 1 FROM Sales s JOIN Refunds r ON r.sale = s.id", ""},
      {"SELECT 1 FROM Sales s FULL JOIN Refunds r ON r.sale = s.id", ""},
      {"SELECT 1 FROM Stock a, Targets b WHERE a.day = b.day AND a.store = b.store", ""},
      {"SELECT 1 FROM Stock a JOIN Targets b ON a.store = b.store", "shuffle shuffle"},
      {"SELECT 1 FROM Sales s JOIN Refunds r ON r.sale + 1 = s.id", "shuffle"},
      {"SELECT 1 FROM Sales s JOIN Visits v ON v.sale = s.id", "shuffle"},
      {"SELECT 1 FROM Sales s JOIN Stores t ON t.id = s.store", "broadcast"},
      {"SELECT 1 FROM Sales s JOIN Regions r ON r.id = s.store", ""},
      {"SELECT r.sale FROM Sales s JOIN Refunds r ON r.sale = s.id GROUP BY r.sale", ""},
      // An unmatched row's NULL is not where NULLs hash to.
      {"SELECT r.sale FROM Sales s LEFT JOIN Refunds r ON r.sale = s.id GROUP BY r.sale", "shuffle"},
      // A side whose unmatched rows are kept is never on every node.
      {"SELECT 1 FROM Stores t LEFT JOIN Sales s ON t.id = s.id", "shuffle"},
      {"SELECT 1 FROM Regions r LEFT JOIN Sales s ON r.id = s.id", "shuffle"},
      // Its keys go ahead instead, unless reading it twice could give other rows.
      {"SELECT 1 FROM Stores t LEFT JOIN Visits v ON t.id = v.sale", "shuffle broadcast shuffle"},
      {"SELECT 1 FROM Stores t LEFT JOIN Visits v ON t.id + CHECKSUM(NEWID()) = v.sale", "shuffle shuffle"},
      {"SELECT 1 FROM Stores a FULL JOIN Stores b ON a.id < b.id", "gather gather"},
      {"SELECT 1 FROM Sales s WHERE EXISTS (SELECT 1 FROM Refunds r WHERE r.sale = s.id)", ""},
      {"SELECT RANK() OVER (PARTITION BY id ORDER BY day) FROM Sales", ""},
      {"SELECT RANK() OVER (PARTITION BY store ORDER BY day) FROM Sales", "shuffle"},
      {"SELECT RANK() OVER (ORDER BY day) FROM Sales", "gather"},
      {"SELECT id FROM Sales UNION ALL SELECT sale FROM Visits", ""},
      // A filter makes its table small before the move is chosen.
      {"SELECT 1 FROM Sales s JOIN Visits v ON v.store = s.store WHERE s.id = 7", "broadcast"},
  }));
  CAPTURE(query);
  CHECK(moves_of(query) == moves);
}

TEST_CASE("A move carries only the columns that are needed") {
  const auto plan = plan_of(
      "SELECT s.code FROM Sales s JOIN Visits v ON v.sale = s.id WHERE v.store <> 1 AND s.code <> 'it''s'");
  REQUIRE(plan.steps.size() == 2);
  CHECK(plan.steps[0].types == std::vector{sql_type::of(type_id::bigint)});
}

TEST_CASE("A cancel stops parsing, binding and planning") {
  const std::string query = "SELECT COUNT(*) FROM Sales s JOIN Refunds r ON s.store = r.store";
  const test::pretend_warehouse shop = make_shop();
  std::stop_source job;
  auto bound = shop.bind(query, {}, job.get_token());
  job.request_stop();
  const auto is_stopped = [](const auto& stage) {
    return attempt(stage).value_or(error()).number == errc::cancelled;
  };
  CHECK(is_stopped([&] { tsql::parse_batch(query, {}, true, job.get_token()); }));
  CHECK(is_stopped([&] { shop.bind(query, {}, job.get_token()); }));
  CHECK(is_stopped([&] { sql::explain::plan_query(std::move(bound), {4, 60}); }));
}
