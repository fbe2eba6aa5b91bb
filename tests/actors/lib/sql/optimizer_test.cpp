#include <catch2/catch.hpp>

#include <ctime>

#include "actors/lib/sql/placement/plan.hpp"
#include "messages/base/words.hpp"
#include "tests/support/pretend_warehouse.hpp"

using namespace sixty;
using namespace sixty::sql;

namespace {

const test::pretend_warehouse& shop() {
  static const test::pretend_warehouse made = [] {
    test::pretend_warehouse shop;
    shop.add_table(
        "Sales (id int NOT NULL, store int, item int, buyer int, n int, note varchar(9)) "
        "WITH (DISTRIBUTION = HASH(id))",
        2'000'000, {{"id", 2'000'000}, {"store", 400}, {"item", 100'000}, {"buyer", 50'000}, {"n", 10}});
    shop.add_table("Refunds (sale int, item int, n int) WITH (DISTRIBUTION = HASH(sale))", 200'000,
                   {{"sale", 200'000}, {"item", 80'000}, {"n", 10}});
    shop.add_table("Items (id int, kind int, name varchar(9)) WITH (DISTRIBUTION = HASH(id))", 100'000,
                   {{"id", 100'000}, {"kind", 1000}});
    shop.add_table("Buyers (id int, town int, name varchar(9)) WITH (DISTRIBUTION = HASH(id))", 50'000,
                   {{"town", 20}});
    shop.add_table("Stores (id int, town int, name varchar(9)) WITH (DISTRIBUTION = REPLICATE)", 400,
                   {{"town", 20}});
    shop.add_table("Towns (id int, name varchar(9)) WITH (DISTRIBUTION = REPLICATE)", 20);
    return shop;
  }();
  return made;
}

/// Computes and moves are left out. A filter is a ? for each of its conditions, after its input.
std::string outline(const relation& rows) {
  constexpr std::array joins{"inner", "left", "full", "semi", "anti", "mark", "single"};
  if (const auto* scan = rows.as<op::scan>()) return scan->table->definition.name;
  if (rows.inputs.empty()) return rows.as<op::values>() != nullptr ? "values" : "row";
  std::vector<std::string> inputs;
  inputs.reserve(rows.inputs.size());
  for (const auto& input : rows.inputs) inputs.push_back(outline(*input));
  const auto called = [&](std::string_view name) { return fmt::format("{}({})", name, join(inputs, " ")); };
  if (const auto* filter = rows.as<op::filter>())
    return inputs[0] + std::string(filter->conditions.size(), '?');
  if (const auto* join = rows.as<op::join>()) return called(joins.at(static_cast<std::size_t>(join->kind)));
  const auto* groups = rows.as<op::aggregate>();
  if (groups != nullptr && groups->rule != plan_rule::split_aggregate) return called("group");
  if (rows.as<op::window>() != nullptr) return called("window");
  if (rows.as<op::top>() != nullptr) return called("top");
  return rows.as<op::union_all>() != nullptr ? called("union") : inputs[0];
}

placed plan_of(const std::string& query, std::uint32_t nodes = 1) {
  return placer::query_planner(shop().bind(query), {nodes, 60}).rows();
}

void check_outlines(std::uint32_t nodes, std::initializer_list<std::pair<const char*, const char*>> cases) {
  for (const auto& [query, expected] : cases) {
    CAPTURE(query);
    CHECK(outline(*plan_of(query, nodes).root) == expected);
  }
}

}  // namespace

TEST_CASE("Conditions are tested as early as they may be") {
  check_outlines(
      1,
      {
          {"SELECT * FROM (SELECT UPPER(name) AS u FROM Items) d WHERE u = 'A'", "Items?"},
          {"SELECT * FROM (SELECT store, COUNT(*) AS c FROM Sales GROUP BY store) d WHERE store = 1 AND c > "
           "2",
           "group(Sales?)?"},
          {"SELECT note FROM Sales GROUP BY note HAVING note = 'a'", "group(Sales?)"},
          {"SELECT note FROM Sales GROUP BY note HAVING ASCII(note) = 97", "group(Sales)?"},
          {"SELECT note FROM Sales GROUP BY note HAVING note COLLATE Latin1_General_BIN2 = 'a'",
           "group(Sales)?"},
          {"SELECT n FROM Sales GROUP BY n HAVING 10 / n = 1", "group(Sales)?"},
          {"SELECT * FROM (SELECT n, store, RANK() OVER (PARTITION BY store ORDER BY id) AS r FROM Sales) d "
           "WHERE store = 1 AND n = 2",
           "window(Sales?)?"},
          {"SELECT * FROM (SELECT TOP 5 id FROM Towns ORDER BY id) d WHERE id > 2", "top(Towns)?"},
          {"SELECT * FROM (SELECT 's' AS k, n FROM Sales UNION ALL SELECT 'r', n FROM Refunds) d WHERE k = "
           "'R' AND n = 1",
           "union(Refunds?)"},
          {"SELECT * FROM (SELECT n FROM Sales WHERE n < 3 UNION ALL SELECT n FROM Refunds) d WHERE n >= 3",
           "union(Refunds?)"},
          {"SELECT * FROM (SELECT CAST(s.note AS int) AS c FROM Sales s JOIN Stores t ON t.id = s.store) d "
           "WHERE c > 5",
           "inner(Sales Stores)?"},
          {"SELECT 1 FROM Stores t LEFT JOIN Towns w ON w.id = t.town AND w.name = 'a' AND t.name = 'b' "
           "WHERE t.id > 1",
           "left(Stores? Towns?)"},
          {"SELECT 1 FROM Sales s, Stores t WHERE s.store = t.id AND (s.n = 1 AND t.town = 1 OR s.n = 2 AND "
           "t.town = 2)",
           "inner(Sales? Stores?)"},
          {"SELECT 1 FROM Sales WHERE n = 1 AND n = 1 AND 2 > 1", "Sales?"},
          {"SELECT 1 FROM Sales s JOIN Stores t ON t.id = s.store WHERE s.n = 1 AND s.n = 2", "values"},
      });
}

TEST_CASE("What is known of one side of an equality is said of the other") {
  check_outlines(
      1,
      {
          {"SELECT 1 FROM Sales s JOIN Stores t ON t.id = s.store WHERE t.id IN (1, 2)",
           "inner(Sales? Stores?)"},
          {"SELECT 1 FROM Sales s JOIN (SELECT * FROM Stores WHERE id < 9) t ON t.id = s.store",
           "inner(Sales? Stores?)"},
          {"SELECT 1 FROM Stores t LEFT JOIN Sales s ON t.id = s.store WHERE t.id = 1",
           "left(Stores? Sales?)"},
          {"SELECT 1 FROM Stores t LEFT JOIN Sales s ON t.id = s.store AND s.store = 1",
           "left(Stores Sales?)"},
          {"SELECT 1 FROM Stores t WHERE NOT EXISTS (SELECT 1 FROM Sales WHERE store = t.id AND store = 1)",
           "anti(Stores Sales?)"},
      });
}

TEST_CASE("A join keeps unmatched rows only if they can be in the result") {
  check_outlines(
      1, {
             {"SELECT 1 FROM Sales s LEFT JOIN Stores t ON t.id = s.store WHERE t.town = 1",
              "inner(Sales Stores?)"},
             {"SELECT 1 FROM Sales s LEFT JOIN Stores t ON t.id = s.store WHERE ISNULL(t.town, 0) = 1",
              "inner(Sales Stores?)"},
             {"SELECT 1 FROM Sales s LEFT JOIN Stores t ON t.id = s.store WHERE ISNULL(t.town, 1) = 1",
              "left(Sales Stores)?"},
             {"SELECT 1 FROM Sales s LEFT JOIN Stores t ON t.id = s.store WHERE t.town = 1 OR s.n = 1",
              "left(Sales Stores)?"},
             {"SELECT 1 FROM Sales s LEFT JOIN Stores t ON t.id = s.store JOIN Towns w ON w.id = t.town",
              "inner(Sales inner(Stores Towns))"},
             {"SELECT 1 FROM Sales s FULL JOIN Stores t ON t.id = s.store WHERE t.town = 1",
              "left(Stores? Sales)"},
             {"SELECT t.id FROM Stores t LEFT JOIN Sales s ON t.id = s.store WHERE s.store IS NULL",
              "anti(Stores Sales)"},
             {"SELECT t.id FROM Stores t LEFT JOIN Sales s ON t.id = s.store WHERE s.id IS NULL",
              "anti(Stores Sales)"},
             {"SELECT t.id FROM Stores t LEFT JOIN Sales s ON t.id = s.store WHERE s.note IS NULL",
              "left(Stores Sales)?"},
         });
}

TEST_CASE("Work whose result is known or unread is not done") {
  check_outlines(1, {
                        {"SELECT t.id FROM Stores t LEFT JOIN (SELECT store, COUNT(*) AS c FROM Sales GROUP "
                         "BY store) g ON g.store = t.id",
                         "Stores"},
                        {"SELECT t.id FROM Stores t LEFT JOIN (SELECT store, n FROM Sales GROUP BY store, n) "
                         "g ON g.store = t.id",
                         "left(Stores group(Sales))"},
                        {"SELECT id FROM (SELECT id, RANK() OVER (ORDER BY n) AS r FROM Sales) d", "Sales"},
                        {"SELECT COUNT(*), MAX(n) FROM Sales", "row"},
                        {"SELECT COUNT(*), MAX(note) FROM Sales", "group(Sales)"},
                        {"SELECT TOP 5 UPPER(note) FROM Sales ORDER BY n", "top(Sales)"},
                        {"SELECT TOP 5 UPPER(note) FROM Sales ORDER BY 1", "Sales"},
                        {"SELECT TOP 5 * FROM (SELECT n, UPPER(note) AS u FROM Sales UNION ALL SELECT id, "
                         "name FROM Items) d ORDER BY n",
                         "union(top(Sales) Items)"},
                    });
}

TEST_CASE("Joins are ordered by cost") {
  check_outlines(
      1,
      {
          {"SELECT 1 FROM Towns w, Sales s, Stores t WHERE s.store = t.id AND t.town = w.id AND w.name = 'a'",
           "inner(Sales inner(Stores Towns?))"},
          {"SELECT 1 FROM Sales s JOIN Buyers b ON b.id = s.buyer JOIN Items i ON i.id = s.item WHERE i.kind "
           "= 1",
           "inner(Buyers inner(Sales Items?))"},
          {"SELECT u FROM (SELECT s.item, UPPER(b.name) AS u FROM Sales s JOIN Buyers b ON b.id = s.buyer) d "
           "JOIN Items i ON i.id = d.item WHERE i.kind = 1",
           "inner(Buyers inner(Sales Items?))"},
          {"SELECT b.name FROM Sales s LEFT JOIN Buyers b ON b.id = s.buyer JOIN Items i ON i.id = s.item "
           "WHERE i.kind = 1",
           "left(inner(Sales Items?) Buyers)"},
          {"SELECT 1 FROM Sales s JOIN Stores t ON t.id = s.store WHERE t.town IN (SELECT id FROM Towns "
           "WHERE name = 'a')",
           "inner(Sales semi(Stores Towns?))"},
          // It must not meet the stores that the join drops.
          {"SELECT (SELECT name FROM Towns WHERE id = t.town) FROM Sales s JOIN Stores t ON t.id = s.store",
           "single(inner(Sales Stores) Towns)"},
          {"SELECT 1 FROM Sales s JOIN Stores t ON s.store = t.id JOIN Towns w ON t.town = w.id OPTION "
           "(FORCE ORDER)",
           "inner(inner(Sales Stores) Towns)"},
          {"SELECT 1 FROM Sales s JOIN Items i ON i.id = s.item OR i.id = s.buyer",
           "union(inner(Sales Items) inner(Sales Items))"},
          {"SELECT 1 FROM Sales s JOIN Items i ON i.id = s.item OR i.id < s.buyer", "inner(Sales Items)"},
      });
}

TEST_CASE("Rows are made fewer before they are joined or moved") {
  check_outlines(
      4,
      {
          {"SELECT t.name, SUM(s.n) FROM Sales s JOIN Stores t ON t.id = s.store GROUP BY t.name",
           "group(inner(group(Sales) Stores))"},
          {"SELECT t.name, SUM(s.n * t.town) FROM Sales s JOIN Stores t ON t.id = s.store GROUP BY t.name",
           "group(inner(Sales Stores))"},
          {"SELECT b.id, COUNT(s.n) FROM Buyers b LEFT JOIN Sales s ON b.id = s.buyer GROUP BY b.id",
           "group(left(Buyers group(Sales)))"},
          {"SELECT b.id, SUM(ISNULL(s.n, 1)) FROM Buyers b LEFT JOIN Sales s ON b.id = s.buyer GROUP BY b.id",
           "group(left(Buyers Sales))"},
          {"SELECT (SELECT MAX(n) FROM Sales WHERE item = i.id) FROM Items i WHERE kind = 1",
           "left(Items? group(semi(Sales Items?)))"},
          {"SELECT i.name FROM (SELECT item FROM Sales GROUP BY item) g LEFT JOIN Items i ON i.id = g.item "
           "AND kind = 1",
           "left(group(Sales) Items?)"},
      });
}

TEST_CASE("Subqueries and common tables do not hold back the conditions on them") {
  check_outlines(1,
                 {{"SELECT 1 FROM Sales s JOIN Stores t ON t.id = s.store WHERE t.town = (SELECT id FROM "
                   "Towns WHERE name = 'a')",
                   "single(inner(Sales inner(Stores group(Towns?))) Towns?)?"},
                  {"WITH u AS (SELECT 's' AS k, n, COUNT(*) AS c FROM Sales GROUP BY n UNION ALL SELECT 'r', "
                   "n, COUNT(*) FROM Refunds GROUP BY n) "
                   "SELECT a.c, b.c, c.c, d.c FROM u a, u b, u c, u d WHERE a.k = 's' AND b.k = 's' AND c.k "
                   "= 'r' AND d.k = 'r' AND a.n = 1 AND b.n = 2 AND c.n = 1 AND d.n = 2 OPTION (FORCE ORDER)",
                   R"(inner(inner(inner(union(group(Sales?))?? union(group(Sales?))??) )"
                   R"(union(group(Refunds?))??) union(group(Refunds?))??))"}});
  check_outlines(4, {{"SELECT 1 FROM Items i WHERE NOT EXISTS (SELECT 1 FROM Sales WHERE buyer = i.id)",
                      "anti(Items group(Sales))"}});
}

TEST_CASE("Estimates follow keys through filters, joins and groupings") {
  const auto [query, rows] = GENERATE(table<const char*, double>({
      {"SELECT 1 FROM Sales s JOIN Items i ON i.id = s.item WHERE i.kind = 1", 2000},
      {"SELECT 1 FROM Sales s JOIN Items i ON i.id = s.item WHERE i.kind = 1 AND s.store = 1", 5},
      {"SELECT 1 FROM Sales s JOIN Refunds r ON r.sale = s.id AND r.item = s.item", 200'000},
      {"SELECT 1 FROM Sales WHERE store IN (SELECT id FROM Stores WHERE town = 1)", 100'000},
      {"SELECT t.id, t.name FROM Sales s JOIN Stores t ON t.id = s.store WHERE t.town = 1 GROUP BY t.id, "
       "t.name",
       20},
      {"SELECT DISTINCT store, n FROM Sales WHERE n IN (1, 2)", 800},
  }));
  CAPTURE(query);
  CHECK(plan_of(query).rows == Approx(rows).epsilon(0.35));
}

TEST_CASE("Planning grows gently") {
  std::string chain = "SELECT 1 FROM Items t0";
  std::string star = chain;
  for (int i = 1; i <= 250; ++i) {
    chain += fmt::format(" JOIN Items t{0} ON t{0}.id = t{1}.id", i, i - 1);
    star += fmt::format(" {1} JOIN Stores t{0} ON t{0}.id = t{2}.{3}", i, i % 3 == 0 ? "LEFT" : "", i / 2,
                        i < 2 ? "kind" : "town");
  }
  std::string terms = "SELECT 1 FROM Sales s JOIN Items i ON i.id = s.item WHERE 1 = 0";
  for (int i = 0; i < 2000; ++i) terms += fmt::format(" OR (s.n = {0} AND i.kind = {0})", i);
  std::string applies = "SELECT t40.n FROM (SELECT id AS n FROM Stores) t0";
  for (int i = 1; i <= 40; ++i) {
    applies += fmt::format(" CROSS APPLY (SELECT MAX(id) AS n FROM Stores WHERE id < t{}.n) t{}", i - 1, i);
  }
  for (const std::string& query : {chain + " WHERE t0.id < 9", star, terms, applies}) {
    const std::clock_t start = std::clock();
    CHECK(plan_of(query, 4).rows >= 1);
    // This leaves room for the sanitizers.
    CHECK(std::clock() - start < 5 * CLOCKS_PER_SEC);
  }
}
