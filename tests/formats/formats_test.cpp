#include <catch2/catch.hpp>

#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

TEST_CASE("A data folder of every released format opens whole") {
  const std::string archive =
      GENERATE("format_1.tar.gz", "format_2.tar.gz", "format_3.tar.gz", "format_4.tar.gz", "format_5.tar.gz",
               "format_6.tar.gz", "format_7.tar.gz", "format_8.tar.gz");
  warehouse old;
  fs::create_directory(old.data);
  REQUIRE(
      process({"/bin/tar", "-xzf", sources() / "tests/formats" / archive, "-C", old.data}).finish().status ==
      0);
  old.start("threads", {fmt::format("copy.url_prefixes=['https://acct.blob.core.windows.net/lake={}']",
                                    old.scratch.path().string())});
  CHECK(old.rows("SELECT * FROM shop.sales ORDER BY id") ==
        words{"1|Zoë|1.25|2024-02-29 10:00:00.1234567 +02:00", "2|NULL|NULL|NULL",
              "3|nut|-7.50|0001-01-01 00:00:00.0000000 +00:00"});
  // These read one distribution each, so they pass only while the hash stays what it was.
  CHECK(old.rows("SELECT id FROM shop.sales WHERE item = N'ZOË'") == words{"1"});
  CHECK(old.rows("SELECT id FROM shop.sales WHERE item = 'nut'") == words{"3"});
  CHECK(old.rows("SELECT * FROM priced") == words{"1"});
  CHECK(old.rows("DBCC SHOW_STATISTICS (shop.sales, prices)") == words{"NULL|0|1|0|1", "1.25|0|1|0|1"});
  CHECK(old.rows("SELECT DATABASEPROPERTYEX('warehouse', 'Collation')") ==
        words{"SQL_Latin1_General_CP1_CI_AS"});
  CHECK_FALSE(old.ask("DROP INDEX by_price ON shop.sales").fault);
  CHECK(old.run_as("sa", sa_password, {"sql", "-q", "SELECT 1"}).status == 0);
  if (archive < "format_3") return;
  CHECK(old.rows("EXEC shop.add_order; SELECT * FROM shop.orders ORDER BY id") ==
        words{"10|1|new", "14|8|new", "16|5|new"});
  CHECK(old.rows("SELECT rows FROM sys.partitions WHERE object_id = OBJECT_ID('shop.orders') ORDER BY "
                 "partition_number") == words{"1", "2"});
  CHECK(old.rows("SELECT rows_inserted FROM sys.pdw_loader_backup_runs") == words{"1"});
  CHECK(old.rows("SELECT MAX(rows) FROM sys.sixty_skew_history WHERE table_name = 'shop.sales'") ==
        words{"3"});
  if (archive < "format_4") return;
  const outcome clerks =
      old.run_as("clerk", "battery staple",
                 {"sql", "-q", "SELECT * FROM shop.orders OPTION (LABEL = 'x'); SELECT * FROM shop.sales"});
  CHECK_THAT(clerks.errors, Catch::Contains("denied on the object 'sales'"));
  CHECK(old.rows("SELECT group_name, importance FROM sys.dm_pdw_exec_requests WHERE [label] = 'x'") ==
        words{"tills|high"});
  if (archive < "format_6") return;
  CHECK(old.rows("SELECT day FROM shop.days UNION ALL SELECT -day FROM shop.old_days ORDER BY 1") ==
        words{"-2", "1", "3"});
  if (archive < "format_7") return;
  old.scratch.write("outside", "n|s\n1|a\nbad|b\n");
  CHECK(old.rows("OPEN MASTER KEY DECRYPTION BY PASSWORD = 'a master phrase'; SELECT * FROM shop.outside") ==
        words{"1|a"});
  if (archive < "format_8") return;
  CHECK_THAT(old.rows("EXPLAIN SELECT COUNT(*) FROM shop.staff HAVING MAX(pay) > 0").at(0),
             Catch::Contains("top_pay"));
  CHECK(old.rows("SELECT * FROM top_pay") == words{"900"});
  CHECK(old.rows("EXECUTE AS USER = 'clerk'; SELECT name FROM shop.staff") == words{"xxxx"});
  CHECK(old.ask("SELECT pay FROM shop.staff").fault.value().number == errc::column_permission_denied);
}

TEST_CASE("A backup that has no number is restored, and stays when another is added to its folder") {
  const warehouse old;
  const fs::path unpacked = old.scratch.path();
  REQUIRE(process({"/bin/tar", "-xzf", sources() / "tests/formats/backup_1.tar.gz", "-C", unpacked})
              .finish()
              .status == 0);
  const auto count_in = [&](const std::string& number) {
    const warehouse target;
    REQUIRE(target.run({"restore", unpacked / "backup", "--number", number}).status == 0);
    return target.run({"sql", "--format", "csv", "-q", "SELECT COUNT(*) n FROM kept"}).output;
  };
  CHECK(count_in("1") == "n\n3\n");
  REQUIRE(old.run({"sql", "-q", "TRUNCATE TABLE kept"}).status +
              old.run({"backup", unpacked / "backup"}).status ==
          0);
  CHECK(count_in("1") == "n\n3\n");
  CHECK(count_in("2") == "n\n0\n");
  // An older release would take it for the latest.
  CHECK_FALSE(fs::exists(unpacked / "backup/catalog.db"));
  REQUIRE(old.run({"backup", unpacked / "backup", "--keep-days", "0"}).status == 0);
  CHECK_FALSE(fs::exists(unpacked / "backup/backups/1"));
  CHECK(count_in("3") == "n\n0\n");
}

TEST_CASE("Tables that were stored under the earlier order of text give right answers") {
  warehouse old;
  fs::create_directory(old.data);
  const auto archive = sources() / "tests/formats/text_order.tar.gz";
  REQUIRE(process({"/bin/tar", "-xzf", archive, "-C", old.data}).finish().status == 0);
  // Run by itself, a command comes before the tuple mover can put any row in its place.
  const auto printed = [&](const std::string& batch) {
    const outcome ended = old.run({"sql", "--format", "csv", "-q", batch});
    CHECK(ended.status == 0);
    return ended.output;
  };
  const auto words_where = [](const std::string& condition) {
    return fmt::format("(SELECT STRING_AGG(w, ' ') WITHIN GROUP (ORDER BY w, LEN(w)) FROM words WHERE {})",
                       condition);
  };

  SECTION("Queries") {
    CHECK_THAT(printed(fmt::format("SELECT {}, {}, {}, {}, (SELECT MIN(c) FROM codes WHERE c < 'b')",
                                   words_where("w < N'con'"), words_where("w BETWEEN N'coo' AND N'd'"),
                                   words_where("w = N'STRASSE'"), words_where("w > N'x' AND w <> N'x2'"))),
               Catch::Contains("cob,coop co-op co-z,Straße strasse,x² -z,Škoda"));
  }
  SECTION("TRUNCATE takes the rows that now belong in the partition") {
    CHECK_THAT(
        printed("DECLARE @first int = 1; TRUNCATE TABLE words WITH (PARTITIONS (@first TO 2)); SELECT " +
                words_where("1 = 1") + ", 0"),
        Catch::Contains("\nco-op co-z Straße strasse x² -z,0"));
  }
  SECTION("So does SWITCH") {
    CHECK_THAT(
        printed("CREATE TABLE moved (c varchar(9)) WITH (DISTRIBUTION = REPLICATE);"
                "BEGIN TRAN; ALTER TABLE codes SWITCH PARTITION 1 TO moved; COMMIT;"
                "SELECT STRING_AGG(c, ' ') WITHIN GROUP (ORDER BY c), (SELECT MIN(c) FROM codes) FROM moved"),
        Catch::Contains("\nŠkoda a,z"));
  }
  SECTION("The tuple mover puts the rows in their partitions") {
    old.start("threads");
    wait_until("the rows are in their partitions", [&] {
      return old.rows(
                 "SELECT rows FROM sys.partitions WHERE object_id = OBJECT_ID('words') ORDER BY "
                 "partition_number") == words{"2", "2", "4", "2"};
    });
    CHECK(old.rows("SELECT w FROM words WHERE w = 'CO-OP'") == words{"co-op"});
    CHECK(old.rows("SELECT COUNT(DISTINCT OBJECT_ID(name)) FROM sys.tables WHERE name LIKE 'stra%'") ==
          words{"2"});
  }
}

TEST_CASE(
    "Released segments of every type and encoding read as they did, from a data folder and from its backup") {
  warehouse old;
  const fs::path unpacked = old.scratch.path();
  REQUIRE(process({"/bin/tar", "-xzf", sources() / "tests/formats/segments_1.tar.gz", "-C", unpacked})
              .finish()
              .status == 0);
  const warehouse restored;
  REQUIRE(restored.run({"restore", unpacked / "backup"}).status == 0);
  for (const warehouse* each : {&std::as_const(old), &restored}) {
    CHECK(each->segment_files().size() >= 2);
    const outcome rows = each->run(
        {"sql", "--format", "csv", "-q", "SELECT * FROM plain ORDER BY n; SELECT * FROM packed ORDER BY n"});
    const outcome sum = process({"/usr/bin/sha256sum", old.scratch.write("rows.csv", rows.output)}).finish();
    CHECK(sum.output.substr(0, 64) + "\n" == os::read_file(unpacked / "rows.sha256"));
  }
}

TEST_CASE("A released store opens, and is restored as of an earlier time") {
  warehouse running;
  const fs::path unpacked = running.scratch.path();
  REQUIRE(process({"/bin/tar", "-xzf", sources() / "tests/formats/store_1.tar.gz", "-C", unpacked})
              .finish()
              .status == 0);
  const warehouse restored;
  const std::string time = os::read_file(unpacked / "before_drop").substr(0, 26);
  REQUIRE(restored.run({"restore", unpacked / "store", "--at", time}).status == 0);
  CHECK_THAT(
      restored.run({"sql", "--format", "csv", "-q", "SELECT n, (SELECT COUNT(*) FROM large) FROM gone"})
          .output,
      Catch::Contains("7,9000"));

  running.start("single", {"store.url=" + (unpacked / "store").string()});
  CHECK(running.rows("SELECT COUNT(*), SUM(IIF(noise = HASHBYTES('SHA2_256', CAST(n AS varchar(9))), 1, 0)), "
                     "OBJECT_ID('gone') FROM large") == words{"9001|9000|NULL"});
}
