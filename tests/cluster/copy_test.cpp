#include <catch2/catch.hpp>

#include "messages/base/words.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;
using Catch::Contains;

TEST_CASE("COPY INTO maps fields, fills in defaults, cuts off surplus digits and keeps its rejects") {
  warehouse running("processes");
  running.rows("CREATE TABLE t (id int, name varchar(9), price decimal(5,2), day date, other int)");
  fs::create_directories(running.scratch.path() / "in/deep");
  running.scratch.write("in/a.csv", "h\r\n1.999;1;;31/01/2024 23:59;z\r\nx;2;b;;z\r\n");
  running.scratch.write("in/deep/b.csv", "h\r\n3;3;'';;z\r\n");
  const std::string copy = fmt::format(
      "COPY INTO t (id 2, name DEFAULT 'none' 3, price 1, day 4) FROM '{0}/in/*.csv' WITH (FIRSTROW = 2, "
      "FIELDTERMINATOR = '0x3B', FIELDQUOTE = '0x27', DATEFORMAT = 'dmy', ERRORFILE = '{0}/errors'",
      running.scratch.path().string());
  CHECK_THAT(running.ask(copy + ")").fault.value().message,
             Contains("a.csv, line 3, field 1") && Contains("Nothing was loaded"));
  const answer done = running.ask(copy + ", MAXERRORS = 1); SELECT * FROM t ORDER BY id");
  CHECK(done.rows == words{"1|none|1.99|2024-01-31|NULL", "3||3.00|NULL|NULL"});
  CHECK_THAT(done.messages.at(0), Contains("Loaded 2 rows into dbo.t, and rejected 1"));
  CHECK(std::ranges::count(fs::recursive_directory_iterator(running.scratch.path() / "errors/_rejectedrows"),
                           ".Txt", [](const auto& entry) { return entry.path().extension(); }) == 4);
  for (const char* unsupported : {"'https://x.example/c?sig=hidden'", "'/a' WITH (FILE_TYPE = 'ORC')"}) {
    const error refused = running.ask(fmt::format("COPY INTO t FROM {}", unsupported)).fault.value();
    CHECK(refused.number == errc::unsupported);
    CHECK_THAT(refused.message + running.run({"jobs"}).output, !Contains("hidden"));
  }
}

TEST_CASE("Parquet is loaded by both doors, and can make its table") {
  warehouse running("single");
  running.rows(
      "CREATE TABLE a (n bigint, s nvarchar(20), d decimal(20,3), day date, b varbinary(4), f float, ok bit) "
      "WITH (DISTRIBUTION = REPLICATE);"
      "INSERT a VALUES (1, N'Zoë \"q\",' + CHAR(10), -1.5, '2024-02-29', 0x00FF, 1e-7, 1), (2, '', NULL, "
      "NULL, 0x, NULL, 0), (NULL, NULL, NULL, NULL, NULL, NULL, NULL)");
  const std::string bytes = os::read_file(running.segment_files().at(0));
  const std::string path = running.scratch.write("rows[1].parquet", bytes);
  running.rows(
      fmt::format("COPY INTO b FROM '{}' WITH (FILE_TYPE = 'PARQUET', AUTO_CREATE_TABLE = 'ON'); SELECT * "
                  "INTO c FROM a WHERE 1 = 0",
                  path));
  CHECK(running.run({"load", path, "--table", "c"}).errors.empty());
  CHECK(running.run({"load", path, "--table", "d", "--create"}).errors.empty());
  for (const char* table : {"b", "c", "d"}) {
    CHECK(running.rows(fmt::format("SELECT * FROM {} ORDER BY 1", table)) ==
          running.rows("SELECT * FROM a ORDER BY 1"));
  }
  CHECK_THAT(
      running.run({"load", running.scratch.write("cut.parquet", bytes.substr(0, 99)), "--table", "c"}).errors,
      Contains("damaged or cut off"));
}

TEST_CASE("Over TCP, COPY INTO reads only within the import folders and the folders of URLs") {
  warehouse running;
  const fs::path root = running.scratch.path();
  for (const char* folder : {"in", "lake", "private"}) {
    fs::create_directory(root / folder);
    running.scratch.write(fmt::format("{}/n.csv", folder), "1\n");
  }
  fs::create_symlink(root / "private/n.csv", root / "in/link.csv");
  running.start("single",
                {fmt::format("copy.import_folders=['{}/in']", root.string()),
                 fmt::format("copy.url_prefixes=['https://acct.example/c={}/lake']", root.string())});
  running.rows("CREATE TABLE t (n int)");
  const status_report status = running.status();
  const auto errors = [&](const std::string& source) {
    return running
        .run({"sql", "--server", status.endpoints.client, "--server-key=" + status.server_key, "-q",
              "COPY INTO t FROM " + replace_all(source, "~", root.string())},
             {"SIXTY_PASSWORD=" + sa_password})
        .errors;
  };
  CHECK_THAT(errors("'~/in/n.csv', 'https://acct.example/c/'"), Contains("Loaded 2 rows"));
  for (const char* outside :
       {"'~/private/n.csv'", "'~/private/none'", "'~/in/link.csv'", "'~/in/'", "'~/in/../private/*'",
        "'~/*/n.csv'", "'https://acct.example/c/../private/n.csv'",
        "'~/in/n.csv' WITH (ERRORFILE = '~/private')"}) {
    CAPTURE(outside);
    CHECK_THAT(errors(outside), Contains("Error 229"));
  }
  CHECK(running.rows(fmt::format("COPY INTO t FROM '{}/private'; SELECT COUNT(*) FROM t", root.string())) ==
        words{"3"});
}
