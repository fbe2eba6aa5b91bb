#include <catch2/catch.hpp>

#include <csignal>
#include <regex>
#include <thread>

#include "messages/base/words.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

namespace {

const std::string total = "SELECT COUNT(*), SUM(CAST(a.n AS bigint)) FROM t a JOIN t b ON a.k = b.n";
const words right_total{"20000|199990000"};

void fill(warehouse& running) {
  running.rows("CREATE TABLE t (n int, k int) WITH (DISTRIBUTION = HASH(n))");
  running.fill("t", lines(20'000, [](int i) { return fmt::format("{},{}", i, i * 7 % 20'000); }));
}

std::vector<pid_t> compute_processes(warehouse& running) {
  std::vector<pid_t> ids;
  for (const auto& each : running.status().nodes) {
    if (each.role == "compute") ids.push_back(static_cast<pid_t>(each.pid));
  }
  return ids;
}

/// A query of many rows that stays on the engines, since its client has stopped reading.
class held_query {
 public:
  held_query(warehouse& running, std::string text) : reader_(running.connect()) {
    reader_->send(protocol::sql{std::move(text)});
    while (!std::holds_alternative<result_columns>(next())) {
    }
  }

  std::size_t count_rows() {
    std::size_t rows = 0;
    for (protocol::reply reply; !std::holds_alternative<job_done>(reply = next());) {
      if (const auto* more = std::get_if<protocol::row_values>(&reply)) {
        rows += more->rows.size();
        reader_->send(more_rows());
      }
    }
    return rows;
  }

 private:
  protocol::reply next() {
    protocol::reply reply;
    wait_until("the query goes on", [&] {
      auto got = reader_->receive(std::chrono::seconds(1));
      if (got) reply = std::move(*got);
      return got.has_value();
    });
    return reply;
  }

  std::unique_ptr<connection> reader_;
};

}  // namespace

TEST_CASE("Scaling copies nothing, ends no load or query, and outlasts a restart") {
  const std::string topology = GENERATE("processes", "threads");
  warehouse running(topology);
  fill(running);
  running.rows("CREATE TABLE piped (n int) WITH (DISTRIBUTION = HASH(n))");
  const auto files = running.segment_files();
  const pid_t last = compute_processes(running).back();

  const auto load = running.launch({"load", "-", "--table", "piped"});
  load->feed("1\n2\n");
  wait_until("the load runs", [&] {
    return !running.rows("SELECT 1 FROM sys.pdw_loader_backup_runs WHERE status = 'RUNNING'").empty();
  });
  held_query reader(running, "SELECT a.n, REPLICATE('x', 500) FROM t a JOIN t b ON a.k = b.n");

  for (const std::size_t nodes : {2, 7, 3}) {
    REQUIRE(running.run({"scale", std::to_string(nodes)}).status == 0);
    CHECK(compute_processes(running).size() == nodes);
    CHECK(running.rows(total) == right_total);
    CHECK(running.metrics("distribution").size() >= 61);
  }
  CHECK(running.segment_files() == files);
  load->feed("3\n");
  CHECK(load->finish().status == 0);
  CHECK(reader.count_rows() == 20'000);
  if (topology == "processes") wait_until("the fourth node has ended", [&] { return !is_running(last); });

  running.rows("ALTER DATABASE warehouse MODIFY (SERVICE_OBJECTIVE = 'DW1000c')");
  CHECK(running.rows("SELECT DISTINCT state_desc FROM sys.dm_operation_status") == words{"COMPLETED"});
  CHECK_THAT(running.run({"scale", "61"}).errors, Catch::Contains("only 60 distributions"));
  running.server().signal(SIGKILL);
  running.start(topology);
  CHECK(running.rows("SELECT service_objective, (SELECT COUNT(*) FROM sys.dm_pdw_nodes), (SELECT SUM(n) FROM "
                     "piped) FROM sys.database_service_objectives") == words{"DW1000c|3|6"});
}

TEST_CASE("A node that mends its store keeps the queries that it is running") {
  warehouse running("processes");
  running.rows("CREATE TABLE t (n int) WITH (DISTRIBUTION = HASH(n))");
  running.fill("t", lines(30, [](int n) { return std::to_string(n); }));
  held_query reader(running, "SELECT REPLICATE('x', 500) FROM t a, t b, t c");
  for (int id = 1; id <= 60; ++id) {
    if (const fs::path folder = running.data / "store" / std::to_string(id); fs::is_empty(folder)) {
      fs::remove(folder);
    }
  }
  // This has every node look at its store.
  REQUIRE(running.run({"scale", "5"}).status == 0);
  CHECK(reader.count_rows() == 27'000);
}

TEST_CASE("A query of the system views ends while the control node keeps trying its store") {
  warehouse running("single");
  REQUIRE(running.run({"stop"}).status == 0);
  fs::remove(running.data / "store" / "owner");
  os::replace_file(running.data / "store" / "1" / "a stranger's", "x");
  const auto server = running.launch({"start", "--any-ports"});
  wait_until("the store is refused",
             [&] { return server->errors().find("cannot use its store") != std::string::npos; });
  const auto refusals = [&] { return split(server->errors(), '\n').size(); };

  held_query reader(running,
                    "WITH t AS (SELECT TOP 20 name FROM sys.types) "
                    "SELECT a.name + REPLICATE('x', 100) FROM t a, t b, t c, t d");
  wait_until("it has tried again", [&, before = refusals()] { return refusals() > before + 1; });
  CHECK(reader.count_rows() == 160'000);
}

TEST_CASE("A pause lets a job finish, and ends the compute processes") {
  warehouse running("processes");
  fill(running);
  const auto before = compute_processes(running);
  const auto job = running.launch(
      {"sql", "-q", "SELECT COUNT(*) FROM t; WAITFOR DELAY '00:00:02'; DELETE t WHERE n = -1"});
  wait_until("it waits", [&] {
    return !running.rows("SELECT 1 FROM sys.sixty_running_requests WHERE command LIKE 'WAITFOR%'").empty();
  });
  REQUIRE(running.run({"pause"}).status == 0);
  CHECK(job->finish().status == 0);
  CHECK(std::ranges::none_of(before, is_running));
  CHECK(running.status().state == "paused");
  CHECK(running.run({"status"}).status == 0);
  CHECK(running.ask(total).fault.value().number == errc::paused);
  CHECK(running.rows("SELECT name FROM sys.tables") == words{"t"});
  REQUIRE(running.run({"resume"}).status == 0);
  CHECK(running.rows(total) == right_total);
}

TEST_CASE("An idle warehouse pauses, and the next query resumes it") {
  warehouse running("processes", {"compute.pause_after=3s"});
  fill(running);
  wait_until("it has paused", [&] { return running.status().state == "paused"; });
  CHECK(running.rows(total) == right_total);
}

TEST_CASE("A statement outlives a node that dies or hangs under it, and is applied once") {
  const int signal = GENERATE(SIGKILL, SIGSTOP);
  warehouse running("processes");
  fill(running);
  const pid_t victim = compute_processes(running)[1];
  ::kill(victim, SIGSTOP);
  const auto reader = running.launch({"sql", "--format", "csv", "-q", total});
  const auto writer = running.launch(
      {"sql", "-q", "BEGIN TRAN; SELECT * INTO copied FROM t; INSERT copied SELECT * FROM t; COMMIT"});
  wait_until("both are on the nodes", [&] {
    return running.rows("SELECT 1 FROM sys.dm_pdw_resource_waits WHERE state = 'Granted'").size() == 2;
  });
  ::kill(victim, signal);
  CHECK_THAT(reader->finish().output, Catch::EndsWith("20000,199990000\n"));
  CHECK(writer->finish().status == 0);
  CHECK(running.rows("SELECT COUNT(*) FROM copied") == words{"40000"});
  CHECK_FALSE(is_running(victim));
}

TEST_CASE("A session that was idle through a restart is told that its connection was lost") {
  warehouse running("single");
  // The warehouse's own route does not outlast a restart.
  const data_folder folder(running.data);
  socket_context context;
  connection idle(context, {folder.socket_prefix()}, {});
  running.server().signal(SIGKILL);
  running.start("single");
  idle.send(protocol::sql{"SELECT 1"});
  // Long enough for the new process to answer, if ZeroMQ were to connect again.
  std::this_thread::sleep_for(std::chrono::milliseconds(600));
  CHECK_THROWS_WITH(idle.poll(), Catch::Contains("was lost"));
}

TEST_CASE("After a crash, a client can ask what became of its job") {
  warehouse running("single");
  const auto submit = [&](const std::string& batch) {
    return std::to_string(std::stoull(running.run({"sql", "--detach", "-q", batch}).output));
  };
  const std::string whole = submit("CREATE TABLE t (n int)");
  REQUIRE(running.run({"wait", whole}).status == 0);
  const std::string none = submit("BEGIN TRAN; INSERT t VALUES (1); WAITFOR DELAY '01:00'");
  const std::string half = submit("PRINT 1;\nINSERT t VALUES (2);\nWAITFOR DELAY '01:00'");
  wait_until("it has committed", [&] { return running.rows("SELECT n FROM t") == words{"2"}; });
  running.server().signal(SIGKILL);
  running.start("single");
  CHECK(running.run({"wait", whole}).status == 0);
  CHECK_THAT(running.run({"wait", none}).errors, Catch::Contains("committed nothing"));
  CHECK_THAT(running.run({"wait", half}).errors, Catch::Contains("1 commit, the last at line 2"));
}

TEST_CASE("A load of files outlives a lost node, and loads each row once") {
  warehouse running("processes", {"distribution.write_limit=16KiB"});
  running.rows("CREATE TABLE t (n int) WITH (DISTRIBUTION = HASH(n))");
  const std::string file =
      running.scratch.write("rows.csv", lines(300'000, [](int i) { return std::to_string(i); }));
  const auto loader = running.launch({"load", file, "--table", "t"});
  wait_until("rows are on their way", [&] {
    return std::ranges::any_of(running.metrics("distribution"),
                               [](const actor_metrics& each) { return each.depth > 0; });
  });
  ::kill(compute_processes(running).at(0), SIGKILL);
  const outcome done = loader->finish();
  CHECK(done.status == 0);
  CHECK_THAT(done.errors, Catch::Contains("read again"));
  CHECK(running.rows("SELECT COUNT(*), COUNT(DISTINCT n) FROM t") == words{"300000|300000"});
}

TEST_CASE("The nodes of one machine share its memory anew when it scales") {
  warehouse running(GENERATE("threads", "processes"));
  const auto shares = [&] {
    std::vector<double> found;
    const std::string log = running.server().errors();
    const std::regex line(R"(compute1.* Its memory is now ([0-9.]+) ([MG])iB)");
    for (std::sregex_iterator each(log.begin(), log.end(), line); each != std::sregex_iterator(); ++each)
      found.push_back(std::stod((*each)[1]) * ((*each)[2] == "G" ? 1024 : 1));
    return found;
  };
  REQUIRE(running.run({"scale", "8"}).status + running.run({"scale", "4"}).status == 0);
  wait_until("it has its share back", [&] { return shares().size() == 2; });
  CHECK(shares()[1] / shares()[0] == Approx(2).epsilon(0.1));
}
