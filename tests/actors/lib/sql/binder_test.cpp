#include <catch2/catch.hpp>
#include <map>
#include <string>
#include <vector>

#include "tests/support/pretend_warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

namespace {

pretend_warehouse make_shop() {
  pretend_warehouse shop;
  shop.define(
      "CREATE TABLE Sales (id bigint, store int, price decimal(9,2), code varchar(9), day date);"
      "CREATE TABLE Stores (id int, name nvarchar(20));"
      "CREATE USER ann WITHOUT LOGIN");
  shop.define("CREATE VIEW Named AS SELECT s.price, t.name FROM Sales s JOIN Stores t ON t.id = s.store");
  return shop;
}

error error_of(const pretend_warehouse& shop, const std::string& query, schema::identity who = {}) {
  return attempt([&] { shop.bind(query, who); }).value_or(error{errc::internal, "It was bound."});
}

/// The one comparison in a query's WHERE.
scalar comparison_in(const sql::binder::bound_query& bound) {
  const sql::relation* rows = bound.select.root.get();
  while (rows->as<sql::op::filter>() == nullptr) rows = rows->inputs.at(0).get();
  return rows->as<sql::op::filter>()->conditions.at(0);
}

}  // namespace

TEST_CASE("The binder gives each expression T-SQL's type") {
  const auto [expression, type] = GENERATE(table<std::string, std::string>({
      {"store / 2", "int"},
      {"store + id", "bigint"},
      {"store + code", "int"},
      {"2147483648", "decimal(10,0)"},
      {"price + store", "decimal(13,2)"},
      {"price * price", "decimal(19,4)"},
      {"price / price", "decimal(21,12)"},
      {"price * 1e0", "float"},
      {"code + N'ab'", "nvarchar(11)"},
      {"ISNULL(store, id)", "int"},
      {"COALESCE(store, id)", "bigint"},
      {"CASE WHEN id = 1 THEN NULL ELSE day END", "date"},
      {"SUM(price)", "decimal(38,2)"},
      {"AVG(store)", "int"},
      {"ROW_NUMBER() OVER (ORDER BY id)", "bigint"},
  }));
  CAPTURE(expression);
  const sql::binder::bound_query bound = make_shop().bind("SELECT " + expression + " FROM Sales");
  CHECK(bound.types[bound.select.outputs.at(0).id].name() == type);
}

TEST_CASE("The binder converts the side of lower precedence, and converts a constant at once") {
  const pretend_warehouse shop = make_shop();
  const scalar columns = comparison_in(shop.bind("SELECT 1 FROM Sales WHERE code = store"));
  CHECK(columns.operands.at(0).is_call(operation::cast));
  CHECK(columns.operands.at(0).type.name() == "int");
  CHECK(columns.operands.at(1).is_column());

  const scalar constant = comparison_in(shop.bind("SELECT 1 FROM Sales WHERE day = '2024-03-01'"));
  CHECK(constant.operands.at(0).is_column());
  CHECK(constant.operands.at(1).is_constant());
  CHECK(constant.operands.at(1).type.name() == "date");
}

TEST_CASE("The binder expands a star in order, and looks for a name in the nearest query first") {
  const pretend_warehouse shop = make_shop();
  const sql::binder::bound_query starred =
      shop.bind("SELECT n.*, T.ID FROM warehouse..stores t, dbo.Named n");
  std::vector<std::string> names;
  for (const auto& output : starred.select.outputs) names.push_back(output.name);
  CHECK(names == std::vector<std::string>{"price", "name", "ID"});

  const auto type_of = [&](const std::string& query) {
    const sql::binder::bound_query bound = shop.bind(query);
    return bound.types[bound.select.outputs.at(0).id].name();
  };
  CHECK(type_of("SELECT (SELECT TOP 1 id FROM Stores) FROM Sales") == "int");
  CHECK(type_of("SELECT (SELECT TOP 1 day FROM Stores) FROM Sales") == "date");
  CHECK(type_of("WITH Sales AS (SELECT day AS id FROM dbo.Sales) SELECT id FROM Sales") == "date");
}

TEST_CASE("The binder refuses a wrong name or type, and suggests the nearest name") {
  const auto [query, number, part] = GENERATE(table<std::string, int, std::string>({
      {"SELECT stor FROM Sales", 207, "Did you mean 'store'?"},
      {"SELECT 1 FROM Sale", 208, "Did you mean 'Sales'?"},
      {"SELECT UPPPER(code) FROM Sales", 195, "Did you mean 'UPPER'?"},
      {"SELECT id AS n FROM Sales\nWHERE n = 1", 207, "Line 2, column 7:"},
      {"SELECT id FROM Sales, Stores", 209, "'id'"},
      {"SELECT Sales.id FROM Sales s", 4104, "Sales"},
      {"SELECT id FROM Sales GROUP BY store", 8120, "id"},
      {"SELECT 1 FROM Sales WHERE day = store", 206, "date"},
      {"SELECT SUM(code) FROM Sales", 8117, "varchar"},
  }));
  CAPTURE(query);
  const error fault = error_of(make_shop(), query);
  CHECK(static_cast<int>(fault.number) == number);
  CHECK_THAT(fault.message, Catch::Contains(part));
}

TEST_CASE("The binder checks permissions") {
  pretend_warehouse shop = make_shop();
  const schema::identity ann = shop.user("ann");
  const auto is_denied = [&](const std::string& query) {
    return error_of(shop, query, ann).number == errc::permission_denied;
  };

  SECTION("A DENY beats a role's GRANT") {
    shop.define("CREATE ROLE readers; ALTER ROLE readers ADD MEMBER ann");
    shop.define("GRANT SELECT ON SCHEMA::dbo TO readers; DENY SELECT ON Sales TO ann");
    CHECK_NOTHROW(shop.bind("SELECT id FROM Stores", ann));
    CHECK(is_denied("SELECT id FROM Stores WHERE EXISTS (SELECT * FROM Sales)"));
  }
  SECTION("A view opens only the tables of its own owner") {
    shop.define("GRANT SELECT ON Named TO ann");
    CHECK_NOTHROW(shop.bind("SELECT price FROM Named", ann));
    CHECK(is_denied("SELECT price FROM Sales"));
    shop.define("CREATE USER bob WITHOUT LOGIN; ALTER AUTHORIZATION ON Sales TO bob");
    CHECK(is_denied("SELECT price FROM Named"));
  }
  SECTION("A change needs SELECT only if it reads a column") {
    shop.define("GRANT UPDATE ON Sales TO ann");
    CHECK_NOTHROW(shop.bind("UPDATE Sales SET price = 1", ann));
    CHECK(is_denied("UPDATE Sales SET price = price + 1"));
  }
  SECTION("Only a table that the user may know of is suggested") {
    CHECK_THAT(error_of(shop, "SELECT 1 FROM Sale", ann).message, !Catch::Contains("Sales"));
    shop.define("GRANT INSERT ON Sales TO ann");
    CHECK_THAT(error_of(shop, "SELECT 1 FROM Sale", ann).message, Catch::Contains("Sales"));
  }
}

TEST_CASE("The binder passes a lock hint on to every table behind a view or a common table") {
  using enum tsql::lock_hint;
  using hints = std::map<object_id, tsql::lock_hint>;
  const pretend_warehouse shop = make_shop();
  const object_id sales = shop.id_of("Sales");
  const object_id stores = shop.id_of("Stores");

  CHECK(shop.bind("SELECT 1 FROM Named WITH (NOLOCK)").lock_hints.empty());
  CHECK(shop.bind("SELECT 1 FROM Named WITH (HOLDLOCK)").lock_hints ==
        hints{{sales, shared}, {stores, shared}});
  // A table that is mentioned twice takes the stronger hint.
  CHECK(shop.bind("SELECT 1 FROM Sales WITH (XLOCK), Named WITH (HOLDLOCK)").lock_hints ==
        hints{{sales, exclusive}, {stores, shared}});
  CHECK(shop.bind("WITH c AS (SELECT id FROM Stores) SELECT 1 FROM Sales, c WITH (UPDLOCK)").lock_hints ==
        hints{{stores, exclusive}});
}
