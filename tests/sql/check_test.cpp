#include <catch2/catch.hpp>

#include "messages/base/words.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

namespace {

/// Each finding as "kind|batch|line|number".
words check(warehouse& running, const words& batches, const std::string& rules = "sixty") {
  std::string call = "EXEC sp_sixty_check_script '" + rules + "'";
  for (const auto& each : batches) call += ", '" + replace_all(each, "'", "''") + "'";
  words found = running.rows(call);
  for (auto& row : found) row.resize(row.rfind('|'));
  return found;
}

words only(const std::string& kind, words found) {
  std::erase_if(found, [&](const std::string& row) { return !row.starts_with(kind); });
  for (auto& row : found) row.erase(0, kind.size() + 1);
  return found;
}

}  // namespace

TEST_CASE("A check knows what no script can make, and what this one makes later") {
  warehouse running("single");
  const auto faults_in = [&](const words& batches) { return only("fault", check(running, batches)); };
  CHECK(faults_in({"SELECT * FROM elsewhere, sys.tables, sysobjects"}).empty());
  CHECK(
      faults_in({"SELECT * FROM sys.tabels", "SELECT * FROM elsewhere JOIN INFORMATION_SCHEMA.NOPE ON 1 = 1",
                 "IF EXISTS (SELECT * FROM sys.nope(1)) PRINT 1", "SELECT *\nFROM sys.query_store_wait_stats",
                 "EXEC ('SELECT * FROM elsewhere, sys.nope')"}) ==
      words{"1|1|208", "2|1|208", "3|1|208", "4|2|160000", "5|1|208"});
  CHECK(faults_in({"CREATE PROC sp_a AS EXEC sp_b; EXEC etl.sp_c; EXEC sp_d", "CREATE PROC sp_b AS PRINT 1",
                   "sp_e"}) == words{"1|1|160000", "3|1|160000"});
  CHECK(faults_in({"CREATE TABLE t (a int); EXEC sp_rename 't.a', 'b', 'COLUMN'; SELECT b FROM t",
                   "SELECT a FROM t", "TRUNCATE TABLE elsewhere; ALTER TABLE elsewhere ADD n int"}) ==
        words{"2|1|207"});
}

TEST_CASE("A check lists every name that it could not resolve, and no other") {
  warehouse running("single");
  running.rows("CREATE TABLE t (a int)");
  const auto unresolved_in = [&](const words& batches) {
    return only("unresolved", check(running, batches));
  };
  CHECK(unresolved_in(
            {"WITH c AS (SELECT a FROM t) INSERT target\nSELECT dbo.f(a)\nFROM c, STRING_SPLIT('', ','), x\n"
             "WHERE EXISTS (SELECT * FROM other.dbo.y)"}) ==
        words{"1|1|208", "1|2|208", "1|3|208", "1|4|911"});
  CHECK(unresolved_in({"UPDATE u SET a = 1 FROM t u\nJOIN x ON 1 = 1"}) == words{"1|2|208"});
  CHECK(unresolved_in({"EXEC dbo.p", "GRANT SELECT ON t TO nobody", "TRUNCATE TABLE x"}) ==
        words{"1|1|2812", "2|1|15151", "3|1|208"});
  CHECK(unresolved_in({"IF OBJECT_ID('x') IS NOT NULL DROP TABLE x; DROP TABLE IF EXISTS x\nDROP TABLE x"}) ==
        words{"1|2|3701"});
  SECTION("What the script makes is not missing, even if its definition could not be checked") {
    CHECK(check(running, {"SELECT * INTO made FROM x\nSELECT * FROM made\nDROP TABLE made"}) ==
          words{"unresolved|1|1|208", "partial|1|1|208", "partial|1|2|208"});
    CHECK(unresolved_in({"CREATE PROC p AS SELECT 1 AS a INTO made", "EXEC p; SELECT * FROM made"}).empty());
  }
  SECTION("A procedure may use a table that is made after it") {
    CHECK(check(running, {"CREATE PROC p AS SELECT a FROM later\nSELECT b FROM later",
                          "CREATE TABLE later (a int)"}) == words{"fault|1|2|207"});
    CHECK(unresolved_in({"CREATE PROC p AS SELECT a FROM never"}) == words{"1|1|208"});
  }
}

TEST_CASE("A check goes as far as it can without a schema, a table or a variable's value") {
  warehouse running("single");
  running.rows(
      "CREATE TABLE t (a int); EXEC ('CREATE VIEW v AS SELECT a FROM t'); EXEC ('CREATE PROC p @n int AS "
      "PRINT @n')");
  CHECK(check(running, {"CREATE TABLE mart.t (a int)\nSELECT a FROM mart.t\nSELECT b FROM mart.t"}) ==
        words{"unresolved|1|1|2760", "fault|1|3|207"});
  CHECK(check(running, {"USE other\nCREATE TABLE u (a int)\nSELECT b FROM u"}, "synapse") ==
        words{"unresolved|1|1|911", "fault|1|3|207"});
  CHECK(only("fault", check(running, {"SELECT CAST(a AS integral) FROM x"})) == words{"1|1|2715"});
  CHECK(check(running, {"CREATE VIEW v AS SELECT b FROM t"}) == words{"fault|1|1|207"});
  CHECK(check(running,
              {"DECLARE @n int; EXEC p @n\nEXEC p @m = @n\nINSERT t VALUES (@n, @n)\nSET ROWCOUNT @n"}) ==
        words{"fault|1|2|8145", "fault|1|3|213", "partial|1|4|8116"});
  CHECK(only("fault", check(running, {"SELECT TOP (-1) 'a@b' FROM t"})).size() == 1);
  CHECK(running.rows("SELECT SCHEMA_ID('mart'), DB_ID('other'), COUNT(*) FROM v") == words{"NULL|NULL|0"});
}

TEST_CASE("A check follows dynamic SQL that is made of literals") {
  warehouse running("single");
  CHECK(check(running,
              {"EXEC ('CREATE SCHEMA s'); EXEC ('CREATE VIEW s.v AS ' + 'SELECT 1 AS a')\nSELECT a FROM s.v\n"
               "EXEC ('\n\nSELECT b FROM s.v; SELECT FRUITLESS()')\nEXEC ('SELECT FROM')"}) ==
        words{"fault|1|3|207", "fault|1|3|195", "fault|1|6|102"});
  CHECK(check(running, {"DECLARE @n int; EXEC sp_executesql N'SELECT @m, nope', N'@m int', @n"}) ==
        words{"fault|1|1|207"});
  CHECK(
      only("partial",
           check(running, {"DECLARE @text nvarchar(9); EXEC (@text); EXEC sp_executesql @text; EXEC @text"}))
          .size() == 3);
  CHECK(check(running, {"EXEC ('SELECT CHOOSE(1, 2)')"}, "synapse") == words{"fault|1|1|160015"});
}

TEST_CASE("sixty sql --check names what is missing once, and --require-names fails on it") {
  const warehouse unstarted;
  const std::string script =
      unstarted.scratch.write("night.sql", "PRINT 1\nGO\nSELECT * FROM dbo.Sales\nDELETE dbo.sales\n");
  const outcome lenient = unstarted.run({"sql", "--check", script});
  CHECK(lenient.status == 0);
  CHECK(lenient.output.empty());
  CHECK_THAT(lenient.errors, Catch::Contains("night.sql:3: Invalid object name 'dbo.Sales'.") &&
                                 !Catch::Contains("night.sql:4") && Catch::Contains("2 statements"));
  const outcome required = unstarted.run({"sql", "--check", "--require-names", script});
  CHECK(required.status == 1);
  CHECK_THAT(required.output,
             Catch::Contains("night.sql:3: Invalid") && Catch::Contains("night.sql:4: Invalid"));
}
