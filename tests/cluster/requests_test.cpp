#include <catch2/catch.hpp>

#include <future>

#include "messages/base/words.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

TEST_CASE("A request's steps, nodes and workers add up, and outlast a restart") {
  warehouse running("processes");
  running.rows("CREATE TABLE t (id int, k int) WITH (DISTRIBUTION = HASH(id))");
  running.fill("t", lines(5000, [](int i) { return fmt::format("{},{}", i, i); }) + "x,y\n",
               {"--max-rejects", "1", "--rejects", running.scratch.path() / "rejects.csv"});
  running.rows("CREATE TABLE u WITH (DISTRIBUTION = HASH(k)) AS SELECT * FROM t OPTION (LABEL = 'moved')");
  CHECK(running.ask("SELECT 1 / (id - 7) FROM t OPTION (LABEL = 'wrong')").fault);
  for (int runs = 0; runs < 2; ++runs) {
    CHECK(running.rows(
              R"(SELECT r.status, r.resource_class, s.operation_type, s.status, s.row_count, s.estimated_rows,
        (SELECT SUM(row_count) FROM sys.dm_pdw_sql_requests q WHERE q.request_id = s.request_id AND q.step_index = s.step_index),
        (SELECT SUM(rows_processed) FROM sys.dm_pdw_dms_workers w WHERE w.request_id = s.request_id AND w.step_index = s.step_index AND w.type = 'WRITER')
      FROM sys.dm_pdw_exec_requests r JOIN sys.dm_pdw_request_steps s ON s.request_id = r.request_id WHERE r.[label] = 'moved')") ==
          words{"Completed|smallrc|ShuffleMoveOperation|Complete|5000|5000|5000|5000"});
    CHECK(running.rows("SELECT r.status, e.type FROM sys.dm_pdw_exec_requests r JOIN sys.dm_pdw_errors e ON "
                       "e.error_id = r.error_id") == words{"Failed|Error 8134"});
    CHECK(running.rows("SELECT table_name, mode, status, rows_processed, rows_rejected, rows_inserted FROM "
                       "sys.pdw_loader_backup_runs") == words{"dbo.t|APPEND|COMPLETED|5001|1|5000"});
    REQUIRE(running.run({"stop"}).status == 0);
    running.start("processes");
  }
  CHECK(running.rows("SELECT COUNT(*) - COUNT(DISTINCT request_id) FROM sys.dm_pdw_exec_requests") ==
        words{"0"});
}

TEST_CASE("A call is a request that ends with what it runs, and a script's flow is none") {
  warehouse running("single");
  running.rows("CREATE PROC p AS BEGIN DECLARE @i int = 0; WHILE @i < 3 SET @i += 1; SELECT 1 / 0 END");
  running.rows("BEGIN TRY EXEC p END TRY BEGIN CATCH PRINT 'caught' END CATCH");
  CHECK(running.ask("SELEC 1 FROM").fault);
  CHECK(running.rows("SELECT COUNT(start_time) FROM sys.dm_pdw_exec_requests WHERE status = 'Running'") ==
        words{"1"});
  CHECK(running.rows("SELECT LEFT(command, 12), status FROM sys.dm_pdw_exec_requests WHERE session_id = "
                     "SESSION_ID() ORDER BY CAST(STUFF(request_id, 1, 3, '') AS bigint)") ==
        words{"CREATE PROC |Completed", "EXEC p|Failed", "SELECT 1 / 0|Failed", "SELEC 1 FROM|Failed",
              "SELECT COUNT|Completed", "SELECT LEFT(|Running"});
}

TEST_CASE("A request has its label even if it fails before it runs") {
  warehouse running("single");
  CHECK(running.ask("SELECT * FROM nowhere OPTION (LABEL = 'query')").fault);
  CHECK(running.ask("COPY INTO nowhere FROM 'none.csv' OPTION (LABEL = 'load')").fault);
  CHECK(running.rows("SELECT [label] FROM sys.dm_pdw_exec_requests WHERE status = 'Failed' ORDER BY 1") ==
        words{"load", "query"});
}

TEST_CASE("No password reaches the history") {
  warehouse running("single");
  running.rows("ALTER LOGIN sa WITH PASSWORD = 'hunter2 hunter2'");
  running.rows(
      "DECLARE @p varchar(99) = 'hunter2 hunter2'; EXEC ('ALTER LOGIN sa WITH PASSWORD = ''' + @p + '''')");
  CHECK(running.ask("ALTER LOGIN sa WITH PASSWORD 'hunter2 hunter2'").fault);
  CHECK(running.ask(std::string(300, '-') + "\nALTER LOGIN sa WITH PASSWORD 'hunter2 hunter2'").fault);
  CHECK(running.ask("COPY INTO nothing FROM 'https://host/file?sig=hunter2'").fault);
  CHECK_THAT(join(running.rows("SELECT command, error_message FROM sys.sixty_requests"), "\n"),
             Catch::Contains("ALTER LOGIN") && !Catch::Contains("hunter2"));
  REQUIRE(running.run({"stop"}).status == 0);
  CHECK_THAT(os::read_file(running.data / "history.db"),
             Catch::Contains("ALTER LOGIN") && !Catch::Contains("hunter2"));
}

TEST_CASE("Waits show who is blocked, and KILL ends a request or a session") {
  warehouse running("threads");
  running.rows("CREATE TABLE t (id int); INSERT t VALUES (1)");
  const auto [holder, waiter] = std::pair(running.connect(), running.connect());
  const std::string held_by = ask(*holder, "BEGIN TRAN; UPDATE t SET id = 2; SELECT SESSION_ID()").rows.at(0);
  const auto block = [&] {
    auto blocked = std::async([&] { return ask(*waiter, "UPDATE t SET id += 10"); });
    wait_until("it waits", [&] {
      return !running.rows("SELECT 1 FROM sys.dm_pdw_exec_requests WHERE status = 'Suspended'").empty() &&
             running.rows("SELECT 1 FROM sys.dm_pdw_waits").size() == 2;
    });
    return blocked;
  };
  auto first = block();
  CHECK(running.rows(
            "SELECT w.state, w.type, w.object_name, s.status, s.is_transactional FROM sys.dm_pdw_waits w "
            "JOIN sys.dm_pdw_exec_sessions s ON s.session_id = w.session_id ORDER BY 1") ==
        words{"Granted|ExclusiveUpdate|warehouse.dbo.t|IDLE|1",
              "Queued|ExclusiveUpdate|warehouse.dbo.t|ACTIVE|0"});
  running.rows(fmt::format(
      "KILL '{}'", running.rows("SELECT request_id FROM sys.dm_pdw_waits WHERE state = 'Queued'").at(0)));
  CHECK(first.get().fault->number == errc::cancelled);

  auto second = block();
  running.rows(fmt::format("KILL '{}'", held_by));
  CHECK_FALSE(second.get().fault);
  CHECK_THROWS_WITH(ask(*holder, "COMMIT"), Catch::Contains("KILL"));
  CHECK(
      running.rows(
          "SELECT id, (SELECT COUNT(*) FROM sys.dm_pdw_exec_sessions WHERE status = 'TERMINATED') FROM t") ==
      words{"11|1"});
  CHECK(running.ask(fmt::format("KILL '{}'", held_by)).fault->number == errc::unknown_session);
  CHECK(running.ask("DECLARE @own varchar(32) = SESSION_ID(); KILL @own").fault->number ==
        errc::cannot_kill_own);
}
