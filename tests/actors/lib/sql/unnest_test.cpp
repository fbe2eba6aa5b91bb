#include "actors/lib/sql/optimizer/unnest.hpp"

#include <catch2/catch.hpp>

#include "actors/lib/sql/explain/plan_query.hpp"
#include "actors/lib/sql/optimizer/repeats.hpp"
#include "messages/base/words.hpp"
#include "tests/support/pretend_warehouse.hpp"

using namespace sixty;
namespace op = sql::op;

namespace {

const test::pretend_warehouse& shop() {
  static const test::pretend_warehouse made = [] {
    test::pretend_warehouse tables;
    tables.add_table("Sales (id int, store int, code varchar(9)) WITH (DISTRIBUTION = HASH(id))", 1'000'000);
    tables.add_table("Refunds (sale int, amount int) WITH (DISTRIBUTION = HASH(sale))", 900'000);
    tables.add_table("Stores (id int, name varchar(9)) WITH (DISTRIBUTION = REPLICATE)", 400);
    tables.define("CREATE VIEW Refunded AS SELECT id, amount FROM Sales JOIN Refunds ON sale = id");
    tables.define("CREATE VIEW Codes AS SELECT UPPER(code) AS code FROM Sales");
    tables.define("CREATE USER clerk WITHOUT LOGIN; CREATE USER auditor WITHOUT LOGIN");
    tables.define(
        "GRANT SELECT ON Refunded TO clerk; GRANT SELECT ON Codes TO clerk; GRANT SELECT TO auditor");
    return tables;
  }();
  return made;
}

/// Leaves out computations and filters, and writes what is shared just once.
std::string shape_of(const sql::relation& rows, std::set<const sql::relation*>& seen) {
  if (const auto* scan = rows.as<op::scan>()) return scan->table->definition.name;
  if (rows.as<op::shared>() != nullptr && !seen.insert(rows.inputs[0].get()).second) return "again";
  std::vector<std::string> inputs;
  inputs.reserve(rows.inputs.size());
  for (const auto& input : rows.inputs) inputs.push_back(shape_of(*input, seen));
  if (rows.as<op::compute>() != nullptr || rows.as<op::filter>() != nullptr) return inputs[0];
  constexpr std::array joins{"inner", "left", "full", "semi", "anti", "mark", "single"};
  constexpr std::array nodes{"",      "row",    "values", "",      "",      "expand", "",       "apply",
                             "group", "window", "top",    "union", "round", "shared", "barrier"};
  const auto* join = rows.as<op::join>();
  const std::string name =
      join != nullptr ? joins.at(static_cast<std::size_t>(join->kind)) : nodes.at(rows.node.index());
  return inputs.empty() ? name : fmt::format("{}({})", name, sixty::join(inputs, " "));
}

std::string shape_of(const std::string& query, schema::identity who = {}) {
  auto bound = shop().bind(query, who);
  sql::optimizer::unnest(bound.select, bound.types);
  sql::optimizer::share_repeats(bound.select, bound.types);
  CHECK(bound.select.root->outer.empty());
  std::set<const sql::relation*> seen;
  return shape_of(*bound.select.root, seen);
}

std::size_t steps_of(const std::string& query) {
  return sql::explain::plan_query(shop().bind(query), {4, 60}, sql::placer::plan_reader::person).steps.size();
}

}  // namespace

TEST_CASE("A subquery becomes the cheapest join that is right") {
  const auto [query, shape] = GENERATE(table<const char*, const char*>({
      {"SELECT (SELECT id + 1 WHERE id > 1) FROM Sales ORDER BY (SELECT NULL)", "Sales"},
      {"SELECT n FROM Sales CROSS APPLY (VALUES (id + 1)) v (n)", "Sales"},
      {"SELECT n FROM Sales OUTER APPLY (VALUES (id), (store)) v (n)", "inner(Sales values)"},
      {"SELECT value FROM Sales OUTER APPLY STRING_SPLIT(code, ',')", "expand(Sales)"},
      {"SELECT 1 FROM Sales WHERE EXISTS (SELECT 1 FROM Refunds WHERE sale = id AND amount <> store)",
       "semi(Sales Refunds)"},
      {"SELECT 1 FROM Sales WHERE store = 1 OR id IN (SELECT sale FROM Refunds)", "mark(Sales Refunds)"},
      {"SELECT 1 FROM Sales WHERE id NOT IN (SELECT sale FROM Refunds)",
       "mark(anti(anti(Sales Refunds) top(Refunds)) top(Refunds))"},
      {"SELECT (SELECT AVG(amount) / 2 FROM Refunds WHERE sale = id) FROM Sales",
       "left(Sales group(Refunds))"},
      {"SELECT (SELECT COUNT(*) FROM Sales WHERE (code = name AND store = 1) OR (code = name AND store = 2)) "
       "FROM Stores",
       "left(Stores group(Sales))"},
      {"SELECT (SELECT TOP 1 amount FROM Refunds WHERE sale = id ORDER BY amount) FROM Sales",
       "left(Sales window(Refunds))"},
      {"SELECT (SELECT MAX(amount) FROM Refunds) FROM Sales", "inner(Sales group(Refunds))"},
      {"SELECT (SELECT amount FROM Refunds) FROM Sales", "single(Sales Refunds)"},
      // What can fail is computed only for the rows that an outer row wants.
      {"SELECT (SELECT SUM(1 / amount) FROM Refunds WHERE sale = id) FROM Sales",
       "left(Sales group(semi(Refunds Sales)))"},
      {"SELECT (SELECT COUNT(*) FROM Refunds WHERE sale < id) FROM Stores",
       "left(Stores group(inner(group(Stores) Refunds)))"},
      {"SELECT (SELECT COUNT(*) FROM Refunds WHERE sale < n) FROM (SELECT CHECKSUM(NEWID()) n FROM Stores) t",
       "left(shared(Stores) group(inner(group(again) Refunds)))"},
  }));
  CAPTURE(query);
  CHECK(shape_of(query) == shape);
}

TEST_CASE("What a query repeats is computed once, if that pays") {
  const std::string totals = "WITH t AS (SELECT store, COUNT(*) n FROM Sales GROUP BY store) ";
  const std::string twice = totals + "SELECT store FROM t WHERE n = (SELECT MAX(n) FROM t)";
  CHECK(shape_of(twice) == "inner(shared(group(Sales)) group(again))");
  CHECK(shape_of("SELECT 1 FROM Refunded a JOIN Refunded b ON a.amount = b.amount") ==
        "inner(shared(inner(Sales Refunds)) again)");
  CHECK(shape_of("SELECT 1 FROM Codes a JOIN Codes b ON a.code = b.code") == "inner(Sales Sales)");
  CHECK(shape_of("WITH t AS (SELECT 1 what, COUNT(*) n FROM Sales UNION ALL SELECT 2, COUNT(*) FROM Refunds) "
                 "SELECT 1 FROM t a, t b WHERE a.what = 1 AND b.what = 2") ==
        "inner(union(group(Sales) group(Refunds)) union(group(Sales) group(Refunds)))");
  CHECK(shape_of("SELECT COUNT(*) FROM Sales GROUP BY ROLLUP (store, code)") ==
        "union(shared(group(Sales)) shared(group(again)) group(again))");
}

TEST_CASE("A barrier stands only between a reader and rows that are hidden from them") {
  CHECK(shape_of("SELECT * FROM Refunded", shop().user("clerk")) == "barrier(inner(Sales Refunds))");
  CHECK(shape_of("SELECT * FROM Refunded", shop().user("auditor")) == "inner(Sales Refunds)");
  CHECK(shape_of("SELECT * FROM Codes", shop().user("clerk")) == "Sales");
}

TEST_CASE("Long chains of subqueries and wide cubes are planned") {
  std::string values = "SELECT 1";
  for (int i = 0; i < 210; ++i)
    values += fmt::format(", (SELECT COUNT(*) FROM Stores WHERE id = s.id + {})", i);
  CHECK(steps_of(values + " FROM Sales s") == 1);

  std::string chain = "SELECT t40.n FROM (SELECT id n FROM Stores) t0";
  for (int i = 1; i <= 40; ++i) {
    chain += fmt::format(" CROSS APPLY (SELECT MAX(id) n FROM Stores WHERE id < t{}.n) t{}", i - 1, i);
  }
  CHECK(steps_of(chain) < 200);

  std::vector<std::string> keys(12);
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = fmt::format("store % {}", i + 2);
  CHECK(steps_of(fmt::format("SELECT COUNT(*) FROM Sales GROUP BY CUBE ({})", join(keys, ", "))) <= 3);
}
