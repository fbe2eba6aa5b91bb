#include <catch2/catch.hpp>

#include <fstream>
#include <random>

#include "messages/base/words.hpp"
#include "tests/support/other_engine.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;
using Catch::Contains;

namespace {

struct lake {
  explicit lake(const std::string& topology = "threads", const words& settings = {})
      : running(topology, settings) {
    running.rows(
        fmt::format("CREATE EXTERNAL DATA SOURCE here WITH (LOCATION = '{0}'); CREATE EXTERNAL DATA SOURCE "
                    "hadoop WITH (TYPE = HADOOP, LOCATION = '{0}')",
                    folder.path().string()));
    running.rows("CREATE EXTERNAL FILE FORMAT pq WITH (FORMAT_TYPE = PARQUET)");
    format("csv", "FIELD_TERMINATOR = ',', STRING_DELIMITER = '\"'");
  }

  std::string write(const std::string& name, std::string_view content) const {
    fs::create_directories((folder.path() / name).parent_path());
    return folder.write(name, content);
  }
  void format(const std::string& name, const std::string& options) {
    running.rows(
        fmt::format("CREATE EXTERNAL FILE FORMAT {} WITH (FORMAT_TYPE = DELIMITEDTEXT, FORMAT_OPTIONS ({}))",
                    name, options));
  }
  /// Makes the table e anew.
  void define(const std::string& columns, const std::string& location, const std::string& format,
              const std::string& more = "") {
    running.rows(fmt::format(
        "IF OBJECT_ID('e') IS NOT NULL DROP EXTERNAL TABLE e; CREATE EXTERNAL TABLE e ({}) WITH (LOCATION = "
        "'{}', FILE_FORMAT = {}, {})",
        columns, location, format, more.starts_with("DATA") ? more : "DATA_SOURCE = here" + more));
  }
  static std::string export_of(const std::string& name, const std::string& format, const std::string& query) {
    return fmt::format(
        "CREATE EXTERNAL TABLE {0} WITH (LOCATION = '{0}', DATA_SOURCE = here, FILE_FORMAT = {1}) AS {2}",
        name, format, query);
  }
  /// The rows, or else the error.
  std::string get(const std::string& batch = "SELECT * FROM e ORDER BY 1") {
    const answer got = running.ask(batch);
    return got.fault ? got.fault->message : join(got.rows, " ");
  }

  scratch_folder folder;
  warehouse running;
  other_engine duck;
};

/// Rows whose quoted fields hold what looks like more rows, so that no guess at a cut can be trusted.
std::string misleading_rows(int count, std::uint32_t seed) {
  std::mt19937 random(seed);
  const words insides{"plain",    "\"a,b\"", "\"x\n7,y\n8,z\"", "\"\n\"", "\"\"\"\n9,\"\"q\"\"\n\"",
                      "\",\r\n\""};
  return lines(count, [&](int i) {
    const bool is_long = seed % 2 == 0 && i % 500 == 0;
    return fmt::format(
        "{},{}", i,
        is_long ? '"' + lines(6000, [](int) { return "1,a"; }) + '"' : insides[random() % insides.size()]);
  });
}

}  // namespace

TEST_CASE("An external table of text follows its format, and is read anew by each query") {
  lake at;
  at.format("piped", "FIRST_ROW = 2, DATE_FORMAT = 'dd/MM/yyyy', USE_TYPE_DEFAULT = TRUE");
  at.write("t/a.txt", "n|s|d\r\n1|\"a\"|02/03/2024\r\n||\r\n");
  at.write("t/_hidden/b.txt", "no");
  at.define("n int, s varchar(9), d date", "/t/", "piped");
  CHECK(at.get() == "0||1900-01-01 1|\"a\"|2024-03-02");
  at.write("t/deep/c.txt", "n|s|d\n3|NULL|2024-12-31\n");
  CHECK(at.get("SELECT COUNT(*), MAX(d), COUNT(s) FROM e") == "3|2024-12-31|3");
  CHECK(at.get("CREATE TABLE c WITH (DISTRIBUTION = HASH(n)) AS SELECT * FROM e; SELECT SUM(e.n) FROM e JOIN "
               "c ON c.n = e.n") == "4");
  CHECK(at.get("CREATE STATISTICS s ON e (n); SELECT name FROM sys.stats WHERE object_id = OBJECT_ID('e') "
               "AND user_created = 1") == "s");
  CHECK(at.get("SELECT t.name, location, is_external FROM sys.external_tables x JOIN sys.tables t ON "
               "t.object_id = x.object_id") == "e|/t/|1");
  CHECK(at.get("SELECT field_terminator, first_row FROM sys.external_file_formats WHERE name = 'piped'") ==
        "||2");

  for (const char* change :
       {"INSERT e (n) VALUES (1)", "UPDATE e SET n = 1", "DELETE e", "TRUNCATE TABLE e",
        "CREATE INDEX i ON e (n)", "ALTER TABLE e ADD x int", "COPY INTO e FROM '/none'"}) {
    CHECK_THAT(at.get(change), Contains("external"));
  }
  CHECK_THAT(at.running.load("e", "1,a,2024-01-01\n").errors, Contains("external"));
  CHECK_THAT(at.get("DROP EXTERNAL FILE FORMAT piped"), Contains("'e'") || Contains("dbo.e"));
  CHECK_THAT(at.get("CREATE EXTERNAL FILE FORMAT o WITH (FORMAT_TYPE = ORC)"), Contains("ORC"));

  at.running.run({"stop"});
  at.running.start("single");
  CHECK(at.get("SELECT COUNT(*) FROM e") == "3");
  at.define("n int", "misspelt", "csv");
  CHECK_THAT(at.get(), Contains("There is nothing at"));
  CHECK(fs::exists(at.folder.path() / "t/a.txt"));
}

TEST_CASE("Reject rules hold over all of an external table's files, whichever columns are read") {
  lake at;
  at.write("t/a.csv", "1,1\n2,x\n3,3\n");
  at.write("t/b.csv", "4,4\n5\n");
  const auto count_with = [&](const std::string& rules) {
    at.define("a int, b int", "t", "csv", rules);
    return at.get("SELECT COUNT(*), SUM(a) FROM e");
  };
  CHECK_THAT(count_with(""), Contains(".csv, line 2"));
  CHECK_THAT(count_with(", REJECT_VALUE = 1"), Contains("REJECT_VALUE"));
  CHECK(count_with(", REJECT_TYPE = VALUE, REJECT_VALUE = 2") == "3|8");
  CHECK(count_with(", REJECT_TYPE = PERCENTAGE, REJECT_VALUE = 40, REJECT_SAMPLE_VALUE = 5") == "3|8");
  CHECK_THAT(count_with(", REJECT_TYPE = PERCENTAGE, REJECT_VALUE = 39, REJECT_SAMPLE_VALUE = 5"),
             Contains("39%"));
  CHECK(count_with(", REJECT_VALUE = 2, REJECTED_ROW_LOCATION = '/bad'") == "3|8");
  std::string kept;
  for (const auto& each : fs::recursive_directory_iterator(at.folder.path() / "bad/_rejectedrows")) {
    if (each.is_regular_file()) kept += os::read_file(each.path());
  }
  CHECK_THAT(kept, Contains("2,x\n") && Contains("b.csv"));
}

TEST_CASE("Files that are cut among the nodes give the rows and the lines that whole ones do") {
  lake at("threads", {"compute.nodes=5", "loader.chunk_size='16KiB'"});
  at.running.rows("CREATE TABLE t (n int, s varchar(max)) WITH (HEAP)");
  at.define("n int, s varchar(max)", "a.csv", "csv");
  const std::string totals = "SELECT COUNT(*), SUM(n), SUM(DATALENGTH(s)) FROM ";
  for (const std::uint32_t seed : {1, 2, 3, 4}) {
    CAPTURE(seed);
    const std::string text = misleading_rows(20'000, seed);
    const std::string copy =
        fmt::format("TRUNCATE TABLE t; COPY INTO t FROM '{}'; ", at.write("a.csv", text));
    at.running.rows("TRUNCATE TABLE t");
    at.running.fill("t", text);
    const std::string expected = at.get(totals + "t");
    CHECK_THAT(expected, Catch::StartsWith("20000|199990000|"));
    CHECK(at.get(copy + totals + "t") == expected);
    CHECK(at.get(totals + "e") == expected);
    CHECK(at.running.rows("SELECT n FROM e").size() == 20'000);

    at.write("a.csv", text + "oops,\n1,a\n");
    const std::string place = fmt::format("a.csv, line {}, field 1", std::ranges::count(text, '\n') + 1);
    CHECK_THAT(at.get(copy), Contains(place));
    CHECK_THAT(at.get(totals + "e"), Contains(place));
  }
}

TEST_CASE("An external table of Parquet reads only the folders, groups and columns that it needs") {
  lake at;
  for (const int year : {2023, 2024}) {
    at.write(
        fmt::format("t/year={}/a.parquet", year),
        at.duck.copy("SELECT 'v' || i % 7 AS s, i::INTEGER n, (i / 4)::DECIMAL(9, 2) d, DATE '2020-01-01' + "
                     "(i % 9)::INTEGER AS day, CASE WHEN i % 2 = 0 THEN i END even FROM range(30000) r(i)",
                     "FORMAT parquet, ROW_GROUP_SIZE 4096"));
  }
  at.define("n bigint, s nvarchar(5), d decimal(12, 3), day date, even int, absent int, year int", "t", "pq");
  CHECK(at.get("SELECT * FROM e WHERE n = 29999 ORDER BY year") ==
        "29999|v4|7499.750|2020-01-03|NULL|NULL|2023 29999|v4|7499.750|2020-01-03|NULL|NULL|2024");
  CHECK(at.get("SELECT COUNT(*), COUNT(even), COUNT(DISTINCT s) FROM e WHERE d < 100 AND s <> 'V1'") ==
        "686|344|6");
  CHECK(at.get("SELECT COUNT(*) FROM e WHERE even IS NULL") == "30000");

  at.write("t/year=2022/a.parquet", "PAR1 damaged");
  CHECK(at.get("SELECT COUNT(*) FROM e WHERE year > 2022") == "60000");
  CHECK_THAT(at.get("SELECT COUNT(*) FROM e"), Contains("year=2022/a.parquet"));

  // Only the later groups have values that do not fit.
  at.define("n int, s varchar(1)", "u", "pq");
  at.write("u/a.parquet",
           at.duck.copy("SELECT i::INTEGER n, IF(i < 4096, 'a', 'long') s FROM range(50000) r(i)",
                        "FORMAT parquet, ROW_GROUP_SIZE 4096"));
  CHECK(at.get("SELECT SUM(n), MAX(s) FROM e WHERE n < 10") == "45|a");
  CHECK(at.get("SELECT MAX(n) FROM e") == "49999");
  CHECK_THAT(at.get("SELECT MAX(s) FROM e"), Contains("a.parquet"));

  at.define("first int, second varchar(9)", "u", "pq", "DATA_SOURCE = hadoop");
  CHECK(at.get("SELECT MAX(first), MAX(second) FROM e") == "49999|long");
}

TEST_CASE("What could be misread in an external table is read rightly, or refused") {
  lake at;
  at.write("c/r=EU/a.csv", "1\n");
  at.write("c/r=eu/a.csv", "2\n");
  at.define("n int, r nvarchar(5)", "c", "csv");
  CHECK(at.get("SELECT n FROM e WHERE r COLLATE Latin1_General_BIN = 'eu'") == "2");
  at.define("n int, r nvarchar(5)", "c/*.cvs", "csv");
  CHECK_THAT(at.get(), Contains("There is nothing at"));

  at.write("s/y=2024/a.csv", "2,b\n1,a,2020\n3,c,2021\n");
  at.define("a int, b char(1), y int", "s", "csv", ", REJECT_VALUE = 5");
  CHECK(at.get() == "1|a|2020 3|c|2021");

  const std::string file = at.write("p/a.parquet", at.duck.copy("SELECT 1 AS id"));
  at.define("idd int", "p", "pq");
  CHECK_THAT(at.get(), Contains("none of the table's columns"));
  at.define("id int", "p", "pq");
  CHECK(at.get() == "1");
  const auto written = fs::last_write_time(file);
  std::ofstream(file, std::ios::in) << at.duck.copy("SELECT 2 AS id");
  fs::last_write_time(file, written);
  CHECK(at.get() == "2");

  CHECK_THAT(at.get("CREATE EXTERNAL FILE FORMAT f WITH (FORMAT_TYPE = DELIMITEDTEXT, FORMAT_OPTIONS "
                    "(DATE_FORMAT = 'yyyyMMddHHmmss'))"),
             Contains("DATE_FORMAT"));
  for (const char* mistyped : {"COPY INTO e FROM '/a' WITH (CREDENTIAL = (IDENTITY = 'a', SECERT = 'hush'))",
                               "COPY INTO e FROM 'http://key:hush@127.0.0.1:9/a'",
                               "CREATE EXTERNAL DATA SOURCE s WITH (LOCATION = 'AccountKey=hush')",
                               "CREATE DATABASE SCOPED CREDENTIAL c WITH IDENTITY = 'a', SECRET = ‘hush’"}) {
    CAPTURE(mistyped);
    CHECK_THAT(at.running.ask(mistyped).fault.value().message + at.running.run({"jobs"}).output +
                   at.get("SELECT command FROM sys.dm_pdw_exec_requests"),
               !Contains("hush"));
  }
}

TEST_CASE("All of an export's files count a column's times in one unit") {
  lake at("processes");
  at.running.rows("CREATE TABLE t (n int) WITH (DISTRIBUTION = HASH(n))");
  at.running.fill("t", lines(400'000, [](int i) { return std::to_string(i); }));
  CHECK(at.get(lake::export_of("out", "pq",
                               "SELECT CAST(IIF(n = 1, '2024-01-01 10:00:00.1234567', '2024-01-01') AS "
                               "datetime2) fine, CAST('9999-12-31' AS datetime2) far FROM t") +
               "; SELECT COUNT(*), MAX(fine) FROM out") == "400000|2024-01-01 10:00:00.1234567");
  CHECK(at.duck.copy(fmt::format("SELECT count(DISTINCT file_name) > 1, count(DISTINCT logical_type) FROM "
                                 "parquet_schema('{}/out/*') WHERE name = 'fine'",
                                 at.folder.path().string()),
                     "HEADER false") == "true,1\n");
}

TEST_CASE("What CREATE EXTERNAL TABLE AS SELECT writes is read back unchanged, by another engine too") {
  lake at(GENERATE("single", "processes"));
  at.running.rows(
      "CREATE TABLE t (n int, b bit, ti tinyint, big bigint, d decimal(30, 4), m money, f float, r real, day "
      "date, tm time(7), dt datetime, d2 datetime2(7), "
      "dto datetimeoffset(3), g uniqueidentifier, s nvarchar(20), c char(3), bin varbinary(4)) WITH "
      "(DISTRIBUTION = HASH(n));"
      "INSERT t VALUES (1, 1, 255, -9223372036854775807, -12345678901234567890.1234, 1.0001, 1e-300, 0.1, "
      "'0001-01-02', '23:59:59.1234567', '2024-02-03 04:05:06.007',"
      "'2024-02-03 04:05:06.1234567', '2024-02-03 04:05:06.123 -05:30', "
      "'00112233-4455-6677-8899-AABBCCDDEEFF', N'Zoë \"q\",' + CHAR(10), 'a', 0x00FF);"
      "INSERT t (n, s, bin) VALUES (2, '', 0x); INSERT t (n) VALUES (3); INSERT t (n, s) VALUES (4, 'NULL')");
  at.format("european",
            "FIELD_TERMINATOR = '~~', STRING_DELIMITER = '\"', FIRST_ROW = 3, DATE_FORMAT = 'dd.MM.yyyy', "
            "ENCODING = 'UTF16'");
  at.running.rows(
      "CREATE EXTERNAL FILE FORMAT zipped WITH (FORMAT_TYPE = DELIMITEDTEXT, FORMAT_OPTIONS "
      "(STRING_DELIMITER = '\"'), DATA_COMPRESSION = 'org.apache.hadoop.io.compress.GzipCodec')");
  const std::string expected = at.get("SELECT * FROM t ORDER BY n");
  for (const std::string format : {"pq", "csv", "european", "zipped"}) {
    CAPTURE(format);
    CHECK(at.get(lake::export_of(format, format, "SELECT * FROM t") + "; SELECT * FROM " + format +
                 " ORDER BY n") == expected);
    CHECK(at.get(lake::export_of(format + "0", format, "SELECT * FROM t WHERE n < 0") +
                 "; SELECT COUNT(*) FROM " + format + "0") == "0");
  }
  CHECK(
      at.duck.copy(
          fmt::format("SELECT typeof(d), typeof(day), typeof(dt), d, day FROM '{}/pq/*.parquet' WHERE n = 1",
                      at.folder.path().string()),
          "HEADER false") == "\"DECIMAL(30,4)\",DATE,TIMESTAMP,-12345678901234567890.1234,0001-01-02\n");

  CHECK_THAT(at.get("DROP EXTERNAL TABLE pq; " + lake::export_of("pq", "pq", "SELECT n FROM t")),
             Contains("has files already"));
  at.format("bare", "FIELD_TERMINATOR = ','");
  CHECK_THAT(at.get(lake::export_of("failed", "bare", "SELECT n, s FROM t")), Contains("STRING_DELIMITER"));
  CHECK(at.get("SELECT OBJECT_ID('failed')") == "NULL");
  CHECK(std::distance(fs::directory_iterator(at.folder.path()), {}) == 8);
}

TEST_CASE("External objects need their permissions, and a secret needs a master key") {
  lake at("single");
  at.write("t/a.csv", "1\n");
  at.define("n int", "t", "csv");
  const std::string credential = "CREATE DATABASE SCOPED CREDENTIAL c WITH IDENTITY = 'any', SECRET = 'a2V5'";
  CHECK_THAT(at.get(credential), Contains("CREATE MASTER KEY"));
  CHECK(at.get("CREATE MASTER KEY; " + credential +
               "; SELECT name, credential_identity FROM sys.database_scoped_credentials") == "c|any");
  CHECK_THAT(at.get("DROP MASTER KEY"), Contains("'c'"));
  CHECK_THAT(
      at.get(
          "CREATE EXTERNAL TABLE up (n int) WITH (LOCATION = '../t', DATA_SOURCE = here, FILE_FORMAT = csv)"),
      Contains(".."));

  at.running.rows(
      "CREATE USER ann WITHOUT LOGIN; GRANT CREATE TABLE, ALTER ANY SCHEMA TO ann; EXECUTE AS USER = 'ann'");
  for (const std::string& denied :
       words{"SELECT * FROM e", "DROP EXTERNAL DATA SOURCE hadoop", "DROP DATABASE SCOPED CREDENTIAL c",
             "CREATE EXTERNAL FILE FORMAT f WITH (FORMAT_TYPE = PARQUET)",
             lake::export_of("mine", "pq", "SELECT 1 AS n")}) {
    CAPTURE(denied);
    CHECK_THAT(at.get(denied), Contains("permission"));
  }
  CHECK(at.get("SELECT COUNT(*) FROM sys.database_scoped_credentials") == "0");
  at.running.rows(
      "REVERT; GRANT SELECT ON e TO ann; GRANT ALTER ANY EXTERNAL DATA SOURCE TO ann; EXECUTE AS USER = "
      "'ann'");
  CHECK(at.get() == "1");
  CHECK_THAT(at.get("CREATE EXTERNAL DATA SOURCE disk WITH (LOCATION = '/etc')"),
             Contains("copy.import_folders"));
}
