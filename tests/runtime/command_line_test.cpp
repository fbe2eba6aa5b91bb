#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "runtime/cli/progress_bar.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;
using Catch::Contains;

TEST_CASE("Commands run a warehouse inside themselves when none is started") {
  warehouse folder;
  // Too long for a socket's path, and with all that a pattern or SQL could trip on.
  folder.data /= std::string(120, 'd') + "/it's [a] *=?é";
  const outcome made =
      folder.run({"sql", "-q", "CREATE TABLE t (a int, b varchar(9))"}, {"SIXTY_SA_PASSWORD="});
  CHECK(made.status == 0);
  CHECK_THAT(made.errors, Contains("password"));
  CHECK_THAT(folder.load("t", "1,x\n2,\"\"\n3,\n4,\"a,\"\"b\"\"\"\n").output,
             Contains("Loaded 4 rows into dbo.t"));

  const outcome csv =
      folder.run({"sql", "--format", "csv", "-q", "SELECT * FROM t ORDER BY a"}, {"SIXTY_SA_PASSWORD="});
  CHECK(csv.output == "a,b\n1,x\n2,\"\"\n3,\n4,\"a,\"\"b\"\"\"\n");
  CHECK(csv.errors.empty());
  CHECK(folder.run({"status"}).status == 1);

  folder.start("processes");
  CHECK(folder.run({"sql", "-q", "SELECT TOP 2 a AS number, b + N'\x1B' AS text FROM t ORDER BY a"}).output ==
        "number  text\n------  -----\n     1  x\\x1B\n     2  \\x1B\n(2 rows)\n");
  CHECK(folder.run({"stop"}).status == 0);
  CHECK(folder.run({"sql", "-q", "DROP TABLE t"}).status == 0);
  CHECK(folder.segment_files().empty());
}

TEST_CASE("A second command waits for one that holds the folder") {
  const warehouse folder;
  const auto first = folder.launch({"sql"});
  first->feed("SELECT 'held'\nGO\n");
  wait_until("the first has answered", [&] { return !first->output().empty(); });
  const auto second = folder.launch({"sql", "-q", "SELECT * FROM t"});
  wait_until("the second says that it waits", [&] { return second->errors().starts_with("Waiting"); });
  first->feed("CREATE TABLE t (a int)\n");
  CHECK(first->finish().status == 0);
  CHECK(second->finish().status == 0);
}

TEST_CASE("JSON has a line for each batch, as soon as it ends") {
  const warehouse folder;
  const auto client = folder.launch({"sql", "--format", "json", "--keep-going"});
  client->feed("SELECT 3 AS n, 12.50, CAST(1 AS bit), 0.5e0, NULL, 0x1F; SELECT 'a\"' WHERE 1 = 0\nGO\n");
  wait_until("the first line is out", [&] { return client->output().ends_with('\n'); });
  const auto first = nlohmann::json::parse(client->output());
  CHECK(first["results"][0]["columns"][0].dump() == R"({"name":"n","type":"int"})");
  CHECK(first["results"][0]["rows"].dump() == R"([[3,"12.50",1,0.5,null,"0x1F"]])");
  CHECK(first["results"][1]["rows"].empty());
  CHECK(first["error"].is_null());

  client->feed("SELECT 'never closed\ngo\n\nGO\n");
  const outcome done = client->finish();
  CHECK(done.status == 1);
  CHECK_THAT(done.output, Contains(R"("error": {"number": 105)") &&
                              Catch::EndsWith("{\"results\": [], \"messages\": [], \"error\": null}\n"));
}

TEST_CASE("Scripts have GO, variables and byte order marks, and stop at the first error") {
  const warehouse folder;
  const std::string script = folder.scratch.write(
      "script.sql",
      "\xEF\xBB\xBF:setvar who \"a b\"\r\nSELECT '$(who) $(N)' AS x\r\n/*\r\nGO\r\n*/\r\ngo 2 -- "
      "twice\r\n\r\nSELECT nothing\r\nGO\r\nSELECT 'late' AS x");
  const outcome stopped = folder.run({"sql", script, "-v", "n=1", "--format", "csv"});
  CHECK(stopped.status == 1);
  CHECK(stopped.output == "x\na b 1\n\nx\na b 1\n");
  CHECK_THAT(stopped.errors, Contains("Error 207: Line 2, column 8") &&
                                 Contains("script.sql, the batch that starts at line 7"));
  CHECK_THAT(folder.run({"sql", script, "-v", "n=1", "--keep-going"}).output, Contains("late"));
  CHECK_THAT(folder.run({"sql", script}).errors, Contains("The variable N is not defined"));

  std::string wide = "\xFF\xFE";
  for (const char c : std::string("SELECT 6 * 7")) wide += {c, '\0'};
  CHECK_THAT(folder.run({"sql", folder.scratch.write("wide.sql", wide)}).output, Contains("42"));
}

TEST_CASE("Wrong usage exits with 2, and failure with 1") {
  const warehouse folder;
  for (const words& arguments : {words{},
                                 {"dance"},
                                 {"load", "file"},
                                 {"sql", "--format", "xml"},
                                 {"sql", "--server", "host:1"},
                                 {"load", "file", "--table", "t", "--delimiter", ""}}) {
    CHECK(folder.run(arguments).status == 2);
  }
  CHECK(folder.run({"--help"}).status == 0);
  CHECK(folder.run({"status"}).status == 1);
  CHECK_FALSE(fs::exists(folder.data));
  CHECK_THAT(folder.run({"load", "missing.csv", "--table", "t"}).errors,
             Contains("missing.csv: No such file"));
  CHECK_THAT(folder.load("t", "1\n").errors, Contains("Error 208") && Contains("CREATE TABLE"));
  CHECK_THAT(folder.run({"sql", "--database", "other", "-q", "SELECT 1"}).errors, Contains("Error 911"));
}

TEST_CASE("The progress bar has the rate and the time left") {
  CHECK(cli::progress_line({25 * mebibyte, 100 * mebibyte, 1234, 25}, 64) ==
        "██░░░░░░  25%  1,234 rows  1.0 MiB/s  1:15 left");
  CHECK(cli::progress_line({2 * mebibyte, std::nullopt, 1, 1}, 80) == "2.0 MiB  1 row  2.0 MiB/s");
}

TEST_CASE("The demo shows both loads, runs a join and leaves nothing behind") {
  const warehouse folder;
  const outcome tour = folder.run({"demo"}, {"TMPDIR=" + folder.scratch.path().string()});
  CHECK(tour.status == 0);
  CHECK_THAT(tour.output, Contains("·█") && Contains("Harbour     375223  1106594.70") &&
                              Contains("load sales.csv --table sales"));
  CHECK(fs::is_empty(folder.scratch.path()));
}
