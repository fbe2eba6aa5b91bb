#include <catch2/catch.hpp>
#include <csignal>
#include <nlohmann/json.hpp>

#include "tests/support/other_engine.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;
using Catch::Contains;

namespace {

struct exporting {
  outcome write(const std::string& name, const std::string& query, words flags = {}) const {
    flags.insert(flags.begin(), {"sql", "-q", query, "--output", folder.path() / name});
    return running.run(flags);
  }
  std::string read(const std::string& name) const { return os::read_file(folder.path() / name); }
  std::string seen_by_other(const std::string& select, const std::string& name) const {
    return other_engine().copy(fmt::format("{} FROM '{}'", select, (folder.path() / name).string()),
                               "FORMAT csv, HEADER false, DELIMITER '|'");
  }

  warehouse running{"single"};
  scratch_folder folder;
};

}  // namespace

TEST_CASE_METHOD(exporting, "Another program reads an exported Parquet file's values with their types") {
  const outcome done =
      write("a.parquet",
            R"(SELECT CAST(1 AS bit) b, CAST(200 AS tinyint) t, CAST(-1.5 AS decimal(3,1)) d, $12.3456 m,
      CAST('2024-02-29' AS date) day, CAST('23:59:59.999999' AS time) at_time, CAST('1899-12-31 23:59:59.997' AS datetime) old,
      CAST('9999-12-31 23:59:59.999999' AS datetime2) far, CAST('1969-12-31 23:59:59.1234567' AS datetime2) fine,
      CAST('6F9619FF-8B86-D011-B42D-00C04FC964FF' AS uniqueidentifier) id, N'é' [a name], CAST(NULL AS datetime2) nothing,
      CAST(5 AS sql_variant) v)");
  REQUIRE(done.status == 0);
  CHECK(seen_by_other("SELECT typeof(COLUMNS(*))", "a.parquet") ==
        "BOOLEAN|UTINYINT|DECIMAL(3,1)|DECIMAL(19,4)|DATE|TIME|TIMESTAMP|TIMESTAMP|TIMESTAMP_NS|VARCHAR|"
        "VARCHAR|TIMESTAMP|VARCHAR\n");
  CHECK(seen_by_other("SELECT *", "a.parquet") ==
        "true|200|-1.5|12.3456|2024-02-29|23:59:59.999999|1899-12-31 23:59:59.997|9999-12-31 23:59:59.999999|"
        "1969-12-31 23:59:59.1234567|6F9619FF-8B86-D011-B42D-00C04FC964FF|é||5\n");

  REQUIRE(write("b.parquet", "SELECT CAST('1970-01-01 02:00:01 +02:00' AS datetimeoffset) z").status == 0);
  CHECK(seen_by_other("SELECT typeof(z), epoch_us(z)", "b.parquet") == "TIMESTAMP WITH TIME ZONE|1000000\n");
  REQUIRE(write("c.parquet", "SELECT 1.25 n WHERE 1 = 0").status == 0);
  CHECK(seen_by_other("SELECT count(*), typeof(max(n))", "c.parquet") == "0|DECIMAL(3,2)\n");
}

TEST_CASE_METHOD(exporting, "A large export keeps its order, and a digit that only its last row has") {
  running.rows("CREATE TABLE t (n int)");
  running.fill("t", lines(400'000, [](int n) { return std::to_string(n); }));
  const std::string query =
      "SELECT n, CONCAT('text ', n) word, CAST(IIF(n = 399999, '2024-01-01 00:00:00.0000001', '2024-01-01') "
      "AS datetime2) seen FROM t ORDER BY n";
  REQUIRE(write("a.parquet", query).status == 0);
  CHECK(seen_by_other(
            "SELECT count(*) FILTER (n = file_row_number AND word = 'text ' || n), min(seen), max(seen)",
            "a.parquet") == "400000|2024-01-01 00:00:00|2024-01-01 00:00:00.0000001\n");
  for (const std::string name : {"a.csv.gz", "a.tsv.zst"}) {
    REQUIRE(write(name, query).status == 0);
    CHECK(seen_by_other("SELECT count(*), max(word)", name) == "400000|text 99999\n");
  }
}

TEST_CASE_METHOD(exporting,
                 "Text files are written as their names say, and for a spreadsheet no text is a formula") {
  const std::string query = "SELECT '=1+1' [@a], 'x;=y' b, -2.5 c, '-3' d, NULL e, 'p,q' f";
  write("a.TSV", query);
  CHECK(read("a.TSV") == "@a\tb\tc\td\te\tf\n=1+1\tx;=y\t-2.5\t-3\t\tp,q\n");
  write("a.csv", query, {"--spreadsheet"});
  CHECK(read("a.csv") ==
        "\xEF\xBB\xBF\"'@a\",\"b\",\"c\",\"d\",\"e\",\"f\"\n\"'=1+1\",\"x;=y\",-2.5,\"-3\",,\"p,q\"\n");
  write("a.json", "PRINT 1\nGO\nSELECT 3 n\nGO\nPRINT 2");
  CHECK(nlohmann::json::parse(read("a.json"))["results"][0]["rows"][0][0] == 3);
  for (const std::string name : {"a.txt", "a.parquet.gz", "gz"}) CHECK(write(name, query).status == 2);
  CHECK(write("a.json", query, {"--spreadsheet"}).status == 2);
}

TEST_CASE_METHOD(exporting, "An export that fails leaves the earlier file, and nothing else") {
  const std::string far_and_fine =
      "SELECT CAST(v AS datetime2) t FROM (VALUES ('0001-01-01'), ('2024-01-01 00:00:00.0000001')) x (v)";
  const auto [query, complaint] =
      GENERATE_COPY(table<std::string, std::string>({{"SELECT 1 n\nGO\nTHROW 50000, 'later', 1", "later"},
                                                     {"SELECT 1 n SELECT 2 n", "second result"},
                                                     {"PRINT 1", "no result"},
                                                     {"SELECT 1", "Column 1 has no name"},
                                                     {"SELECT 1 n, 2 N", "same name"},
                                                     {far_and_fine, "0001-01-01"}}));
  folder.write("a.parquet", "earlier");
  const outcome done = write("a.parquet", query);
  CHECK(done.status == 1);
  CHECK_THAT(done.errors, Contains(complaint));
  CHECK(read("a.parquet") == "earlier");
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE_METHOD(exporting, "An export that is ended by a signal leaves nothing") {
  const auto command = running.launch({"sql", "--output", folder.path() / "a.csv"});
  command->feed("PRINT 'begun'\nGO\n");
  wait_until("the first batch has run", [&] { return !command->errors().empty(); });
  REQUIRE(!fs::is_empty(folder.path()));
  command->signal(SIGTERM);
  CHECK(command->finish().status == 128 + SIGTERM);
  CHECK(fs::is_empty(folder.path()));
}
