#include <catch2/catch.hpp>

#include <csignal>

#include "messages/base/words.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

namespace {

const std::string two_logins = R"(
  CREATE TABLE pay (id int, amount int) WITH (DISTRIBUTION = HASH(id)); CREATE TABLE notes (n int);
  CREATE LOGIN ann WITH PASSWORD = 'hunter two'; CREATE USER ann; GRANT INSERT ON notes TO ann;
  CREATE LOGIN bob WITH PASSWORD = 'swordfish')";

}  // namespace

TEST_CASE("Loads, reports and operations over TCP are guarded as statements are") {
  warehouse running("threads");
  running.rows(two_logins);
  running.server().signal(SIGKILL);
  running.start("threads");
  const auto as_ann = [&](const words& arguments) { return running.run_as("ann", "hunter two", arguments); };
  const std::string file = running.scratch.write("rows.csv", "1\n");
  CHECK(as_ann({"load", file, "--table", "notes"}).status == 0);
  for (const words& refused : std::vector<words>{{"load", file, "--table", "pay"},
                                                 {"load", file, "--table", "notes", "--mode", "reload"},
                                                 {"load", file, "--table", "made", "--create"},
                                                 {"sql", "-q", "COPY INTO notes FROM '" + file + "'"},
                                                 {"metrics"},
                                                 {"stop"},
                                                 {"scale", "2"},
                                                 {"pause"},
                                                 {"check"},
                                                 {"backup", running.scratch.path() / "copy"}}) {
    CAPTURE(refused);
    CHECK_THAT(as_ann(refused).errors, Catch::Contains("permission") && Catch::Contains("denied"));
  }
  CHECK_THAT(as_ann({"status"}).output, Catch::Contains("running") && !Catch::Contains("token"));
  CHECK_THAT(as_ann({"skew"}).output, Catch::Contains("notes") && !Catch::Contains("pay"));

  const std::string job = running.run({"sql", "--detach", "-q", "WAITFOR DELAY '01:00'"}).output;
  const std::string id = job.substr(0, job.size() - 1);
  CHECK_THAT(as_ann({"jobs"}).output, Catch::Contains("into notes") && !Catch::Contains("WAITFOR"));
  CHECK_THAT(as_ann({"cancel", id}).errors, Catch::Contains("There is no job"));
  CHECK_THAT(as_ann({"sql", "-q", "KILL 'QID" + id + "'"}).errors, Catch::Contains("6106"));
  CHECK(running.run({"cancel", id}).status == 0);

  CHECK_THAT(running.run_as("bob", "swordfish", {"sql", "-q", "SELECT 1"}).errors, Catch::Contains("4060"));
  CHECK(running
            .run_as("bob", "swordfish",
                    {"sql", "--database", "master", "-q",
                     "ALTER LOGIN bob WITH PASSWORD = 'new' OLD_PASSWORD = 'swordfish'"})
            .status == 0);
  CHECK_THAT(running.run_as("bob", "swordfish", {"status"}).errors, Catch::Contains("18456"));
  running.rows("ALTER LOGIN ann DISABLE");
  CHECK_THAT(as_ann({"sql", "-q", "SELECT 1"}).errors, Catch::Contains("disabled"));
}

TEST_CASE("A login that is disabled, dropped or denied loses its connections, jobs and locks") {
  const std::string barring =
      GENERATE("ALTER LOGIN ann DISABLE", "DROP LOGIN ann", "DENY CONNECT SQL TO ann");
  warehouse running("single");
  running.rows(
      "CREATE LOGIN ann WITH PASSWORD = 'swordfish'; CREATE USER ann FOR LOGIN ann; CREATE TABLE t (n int); "
      "GRANT INSERT ON t TO ann");
  const status_report report = running.status();
  const auto idle = running.launch({"sql", "--format", "json", "--server", report.endpoints.client,
                                    "--server-key=" + report.server_key, "--user", "ann"},
                                   {"SIXTY_PASSWORD=swordfish"});
  idle->feed("BEGIN TRAN; INSERT t VALUES (1)\nGO\n");
  wait_until("it has inserted", [&] { return !idle->output().empty(); });
  const std::string job(
      trim(running.run_as("ann", "swordfish", {"sql", "--detach", "-q", "WAITFOR DELAY '01:00'"}).output));

  running.rows("USE master; " + barring + "; USE warehouse");
  CHECK_THAT(running.run({"wait", job}).errors, Catch::Contains("disabled or dropped"));
  CHECK(running.rows("SET LOCK_TIMEOUT 30000; SELECT COUNT(*) FROM t WITH (TABLOCKX)") == words{"0"});
  idle->feed("COMMIT\nGO\n");
  const outcome ended = idle->finish();
  CHECK(ended.status == 1);
  CHECK_THAT(ended.output + ended.errors, Catch::Contains("disabled or dropped"));
}

TEST_CASE("No password is kept or shown, however its statement is written") {
  warehouse running("single");
  std::string shown;
  for (const char* batch :
       {"CREATE LOGIN a WITH PASSWORD = 'hunter2'", "CREATE LOGIN b WITH PASSWORD 'hunter2'",
        "CREATE LOGIN c WITH PASSWORD = hunter2", "CREATE LOGIN d WITH PASSWORD = 'hunter2",
        "ALTER LOGIN a WITH PASSWORD = 'x' OLD_PASSWORD = 'hunter2!'",
        "DECLARE @p varchar(9) = 'hunter2'; EXEC ('CREATE LOGIN e WITH PASSWORD = ' + QUOTENAME(@p, "
        "CHAR(39)))",
        "CREATE PROC enrol @p varchar(9) AS EXEC ('CREATE LOGIN f WITH PASSWORD = ' + QUOTENAME(@p, "
        "CHAR(39)))",
        "EXEC enrol 'hunter2'"}) {
    shown += running.ask(batch).fault.value_or(error()).message;
  }
  CHECK(running.rows("SELECT name FROM sys.sql_logins ORDER BY 1") == words{"a", "e", "f", "sa"});
  shown += running.run({"jobs", "--format", "json"}).output +
           running.run({"sql", "-q", "SELECT * FROM sys.sixty_requests"}).output;
  running.run({"stop"});
  shown += running.server().errors() + os::read_file(running.data / "catalog.db") +
           os::read_file(running.data / "history.db");
  CHECK(shown.find("hunter2") == std::string::npos);
}

TEST_CASE("A request that does not fit is Suspended, and system views and KILL get through") {
  warehouse running("threads");
  running.rows(two_logins + R"(; GRANT CONTROL TO ann; EXEC sp_addrolemember 'xlargerc', 'ann';
    CREATE WORKLOAD GROUP brief WITH (MIN_PERCENTAGE_RESOURCE = 0, CAP_PERCENTAGE_RESOURCE = 10, REQUEST_MIN_RESOURCE_GRANT_PERCENT = 5, QUERY_EXECUTION_TIMEOUT_SEC = 1);
    CREATE WORKLOAD CLASSIFIER hurried WITH (WORKLOAD_GROUP = 'brief', MEMBERNAME = 'dbo', WLM_LABEL = 'hurry'))");
  running.fill("notes", lines(5000, [](int i) { return std::to_string(i); }));
  const std::string endless = "SELECT MAX(a.n ^ b.n ^ c.n) FROM notes a, notes b, notes c";
  const auto first =
      running.launch({"sql", "-q", "EXECUTE AS USER = 'ann'; " + endless + " OPTION (LABEL = 'first')"});
  const auto state_of = [&](const std::string& label) {
    return running.rows("SELECT status FROM sys.dm_pdw_exec_requests WHERE [label] = '" + label + "'");
  };
  wait_until("the first runs", [&] {
    return !running.rows("SELECT 1 FROM sys.dm_pdw_resource_waits WHERE state = 'Granted'").empty();
  });
  const auto second = running.launch(
      {"sql", "-q", "EXECUTE AS USER = 'ann'; SELECT COUNT(*) FROM notes OPTION (LABEL = 'second')"});
  wait_until("the second waits", [&] { return state_of("second") == words{"Suspended"}; });
  CHECK(
      running.rows(
          "SELECT state, concurrency_slots_used, resource_class FROM sys.dm_pdw_resource_waits ORDER BY 1") ==
      words{"Granted|56|xlargerc", "Queued|56|xlargerc"});
  running.rows(
      "DECLARE @id varchar(20) = (SELECT request_id FROM sys.dm_pdw_exec_requests WHERE [label] = 'first'); "
      "KILL @id");
  CHECK(second->finish().status == 0);
  CHECK(running.ask(endless + " OPTION (LABEL = 'hurry')").fault.value().number == errc::timed_out);
}

TEST_CASE("A check runs nothing, and lists every problem with its file and line") {
  const warehouse unstarted;
  const std::string script =
      unstarted.scratch.write("night.sql", R"(CREATE TABLE t (id int, note varchar(max));
INSERT t VALUES (1, 'a'), (2, 'b');
GO
DECLARE back SCROLL CURSOR FOR SELECT 1
SELECT nothing FROM t
SELECT FRUITLESS(id), COUNT(*), ROW_NUMBER() OVER (ORDER BY id) FROM elsewhere
CREATE TABLE u (shape geometry)
GO
CREATE PROCEDURE p AS
  WAITFOR DELAY '01:00';
  SELECT TOP 1 id INTO #few FROM t;
  UPDATE #few SET id = 1 OUTPUT inserted.id;
)");
  const auto lines_found = [&](words flags) {
    flags.insert(flags.begin(), {"sql", "--check", script});
    const outcome checked = unstarted.run(flags);
    CHECK(checked.status == 1);
    std::string found;
    for (std::size_t at = 0; (at = checked.output.find("night.sql:", at)) != std::string::npos;) {
      found += " " + std::to_string(std::stoi(checked.output.substr(at += 10)));
    }
    return found;
  };
  CHECK(lines_found({}) == " 4 5 6 7");
  CHECK(lines_found({"--strict"}) == " 1 2 4 5 6 7 10 12");
  CHECK(unstarted.run({"sql", "--check", "--strict", "-q", "SELECT id FROM elsewhere"}).status == 0);
  CHECK_THAT(unstarted.run({"sql", "-q", "SELECT * FROM t"}).errors, Catch::Contains("208"));
}

TEST_CASE("An upsert needs no more than the rights to read and change rows, with an identity or without") {
  warehouse running("single");
  running.rows(
      "CREATE TABLE plain (k varchar(9), n int); CREATE TABLE counted (id int IDENTITY, k varchar(9), n int);"
      "CREATE LOGIN ann WITH PASSWORD = 'swordfish'; CREATE USER ann FOR LOGIN ann;"
      "GRANT SELECT, INSERT, UPDATE ON SCHEMA::dbo TO ann");
  const auto upsert = [&](const std::string& table, const std::string& text, words flags = {}) {
    flags.insert(flags.begin(), {"load", running.scratch.write("rows.csv", text), "--table", table, "--mode",
                                 "upsert", "--key", "k"});
    return running.run_as("ann", "swordfish", flags);
  };
  for (const std::string table : {"plain", "counted"}) {
    CHECK(upsert(table, "k,n\na,1\n").status == 0);
    CHECK(upsert(table, "k,n\na,2\nb,3\n").status == 0);
    CHECK(running.rows("SELECT k, n FROM " + table + " ORDER BY k") == words{"a|2", "b|3"});
  }
  CHECK(upsert("counted", "id,k,n\n900,c,4\n", {"--keep-identity"}).status == 0);
  CHECK(running.rows("SELECT id FROM counted WHERE k = 'c'") == words{"900"});
  CHECK_THAT(upsert("plain", "k,n\n5%,1\n5%,2\n").errors, Catch::Contains("same key: 5%."));
}
