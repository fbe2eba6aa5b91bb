// What the logic files cannot show: messages, the check of a script, and the ids of a large catalog.

#include <catch2/catch.hpp>

#include <set>

#include "actors/lib/sql/binder/shown_ids.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

TEST_CASE("PRINT writes a date in the session's language") {
  warehouse running("single");
  CHECK(running.ask("SET LANGUAGE German; PRINT CAST('20231005' AS datetime)").messages.back() ==
        "Okt  5 2023 12:00AM");
}

TEST_CASE("PRINT cuts text by its type, and shows binary in hex") {
  warehouse running("single");
  CHECK(running
            .ask("PRINT 0x0AFF; PRINT REPLICATE(CAST('a' AS varchar(max)), 9000);"
                 "PRINT REPLICATE(CAST('b' AS nvarchar(max)), 9000)")
            .messages == words{"0x0AFF", std::string(8000, 'a'), std::string(4000, 'b')});
}

TEST_CASE("A check knows what no script can make, and what this one makes later") {
  warehouse running("single");
  const auto faults_in = [&](const std::string& batches) {
    words faults = running.rows("EXEC sp_sixty_check_script 'sixty', " + batches);
    std::erase_if(faults, [](const std::string& row) { return row.find("|NULL|") != std::string::npos; });
    for (auto& row : faults) row.resize(row.rfind('|'));
    return faults;
  };
  CHECK(faults_in("'SELECT * FROM elsewhere, sys.tables, sysobjects'").empty());
  CHECK(
      faults_in("'SELECT * FROM sys.tabels', 'SELECT * FROM elsewhere JOIN INFORMATION_SCHEMA.NOPE ON 1 = 1',"
                "'IF EXISTS (SELECT * FROM sys.nope(1)) PRINT 1'") == words{"1|1|208", "2|1|208", "3|1|208"});
  CHECK(
      faults_in("'CREATE PROC sp_a AS EXEC sp_b; EXEC etl.sp_c; EXEC sp_d', 'CREATE PROC sp_b AS PRINT 1'") ==
      words{"1|1|160000"});
  CHECK(faults_in("'CREATE TABLE t (a int); EXEC sp_rename ''t.a'', ''b'', ''COLUMN''; SELECT b FROM t',"
                  "'SELECT a FROM t', 'TRUNCATE TABLE elsewhere; ALTER TABLE elsewhere ADD n int'") ==
        words{"2|1|207"});
}

TEST_CASE("Schemas keep distinct ids below the fixed roles', however many objects came before them") {
  database_entry database;
  for (const object_id id : {3, 16378, 16379, 16382, 16383, 32757, 1'000'000}) {
    database.schemas[std::to_string(id)] = {id, std::to_string(id)};
  }
  std::set<object_id> shown;
  for (const auto& [key, schema] : database.schemas) shown.insert(sql::binder::shown_id(schema, database));
  CHECK(shown.size() == database.schemas.size());
  CHECK(*shown.begin() == 5);
  CHECK(*shown.rbegin() == 16383);
}
