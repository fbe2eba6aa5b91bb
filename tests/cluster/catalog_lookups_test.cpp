#include <catch2/catch.hpp>

#include "messages/base/words.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

namespace {

struct varied_catalog {
  varied_catalog() {
    for (const char* batch : {"CREATE SCHEMA other", "CREATE TABLE plain (a int, b int)",
                              "CREATE TABLE other.t (c int CONSTRAINT Fallback DEFAULT 1)",
                              "CREATE TABLE t (id int IDENTITY NOT NULL, day int CONSTRAINT old_name DEFAULT "
                              "3, CONSTRAINT its_key PRIMARY KEY "
                              "NONCLUSTERED (id) NOT ENFORCED) WITH (PARTITION (day RANGE FOR VALUES (4))); "
                              "CREATE STATISTICS t ON t (day)",
                              "EXEC sp_rename 'old_name', 'fallback', 'OBJECT'; CREATE TABLE moved (n int "
                              "CONSTRAINT travels DEFAULT 1)",
                              "ALTER SCHEMA other TRANSFER moved", "CREATE VIEW v AS SELECT a FROM plain",
                              "CREATE PROC p @t int AS SELECT 1",
                              "CREATE USER reader WITHOUT LOGIN; GRANT SELECT ON other.t TO reader"}) {
      running.rows(batch);
    }
  }

  /// In the second form of the query, `{0}` and `{1}` wrap a comparison so that the binder makes no use of
  /// it.
  void check_both_ways(const std::string& query) {
    const auto sorted = [&](std::string_view before, std::string_view after) {
      words rows = running.rows(fmt::format(fmt::runtime(query), before, after));
      std::ranges::sort(rows);
      return rows;
    };
    INFO(query);
    const words rows = sorted("", "");
    CHECK(rows == sorted("NOT (NOT (", "))"));
    rows_seen += rows.size();
  }

  warehouse running{"single"};
  std::size_t rows_seen = 0;
};

}  // namespace

TEST_CASE_METHOD(varied_catalog, "A lookup in any system view gives what reading all of it does") {
  if (GENERATE(false, true)) running.start("single");
  const words keys = running.rows(
      "SELECT SCHEMA_NAME(o.schema_id) + '.' + o.name + ' WHERE {0}' + c.name + IIF(c.system_type_id = 56, "
      "' IN (OBJECT_ID(''t''), OBJECT_ID(''v''), OBJECT_ID(''p''), OBJECT_ID(''other.fallback''), "
      "OBJECT_ID(''sys.tables''))', "
      "' IN (''T '', ''fallback'', ''its_key'', ''travels'', ''p'', ''a'', ''dbo'', ''tables'')') + '{1}' "
      "FROM sys.system_objects o JOIN sys.system_columns c ON c.object_id = o.object_id "
      "WHERE (c.name LIKE '%name' AND c.system_type_id = 231 OR c.name IN ('id', 'object_id', "
      "'parent_object_id', 'parent_obj') AND c.system_type_id = 56) "
      "AND o.name NOT LIKE 'dm[_]%' AND o.name NOT LIKE 'sixty%'");
  REQUIRE(keys.size() > 100);
  for (const auto& each : keys) check_both_ways("SELECT * FROM " + each);
  CHECK(rows_seen > 200);
}

TEST_CASE_METHOD(varied_catalog,
                 "Lookups in system views hold through joins, and hide what the user may not see") {
  if (GENERATE(false, true)) running.rows("EXECUTE AS USER = 'reader'");
  for (const char* join : {"JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"}) {
    for (const char* rest :
         {"ON c.object_id = o.object_id WHERE {0}o.name = 't'{1}",
          "ON c.object_id = o.object_id AND {0}o.name = 't'{1}",
          "ON c.object_id = o.object_id AND {0}c.object_id = OBJECT_ID('other.t'){1}",
          "ON c.object_id = o.parent_object_id WHERE {0}'fallback' = o.name{1}",
          "ON c.column_id = 1 WHERE {0}o.parent_object_id = 0{1} AND {0}c.object_id = OBJECT_ID('t'){1}",
          "ON c.object_id = o.object_id WHERE {0}o.name = 't'{1} OR c.name = 'a'"}) {
      check_both_ways(
          fmt::format("SELECT o.name, c.name, OBJECT_NAME(c.object_id), OBJECT_NAME(o.parent_object_id), "
                      "COL_NAME(c.object_id, 1) FROM sys.objects o {} sys.columns c {}",
                      join, rest));
    }
  }
  check_both_ways(
      "SELECT b.name FROM sys.objects a JOIN sys.objects b ON a.parent_object_id = b.parent_object_id WHERE "
      "{0}a.name = 't'{1}");
  check_both_ways("SELECT c.name FROM sys.tables t, (SELECT * FROM sys.columns) c WHERE {0}t.name = 't'{1}");
  check_both_ways("SELECT name FROM sys.tables WHERE {0}name = N'ť' COLLATE Latin1_General_CI_AI{1}");
  CHECK(rows_seen > 20);
}

TEST_CASE_METHOD(varied_catalog, "A lookup in a system view describes no other table") {
  running.rows(
      "SELECT c.name FROM sys.columns c JOIN sys.tables t ON t.object_id = c.object_id WHERE t.name = "
      "'plain' "
      "OPTION (LABEL = 'lookup')");
  CHECK(
      running.rows("SELECT MAX(o.row_count) FROM sys.sixty_request_operators o JOIN sys.sixty_requests r ON "
                   "r.request_id = o.request_id WHERE r.[label] = 'lookup'") == words{"2"});
  running.rows("CREATE DATABASE loose COLLATE Latin1_General_CI_AI");
  CHECK(
      running.rows("USE loose; CREATE TABLE café (a int); SELECT name FROM sys.tables WHERE name = 'cafe'") ==
      words{"café"});
}
