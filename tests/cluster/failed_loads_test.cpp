#include <catch2/catch.hpp>

#include <csignal>

#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;
using Catch::Contains;

namespace {

std::string trips(int count) {
  return lines(count, [](int n) { return fmt::format("{},{},2.50", n, n % 400); });
}

/// A table with two rows, on nodes so small that a load starts writing segments almost at once.
struct small_table {
  small_table() {
    running.rows(
        "CREATE TABLE trips (ticket int NOT NULL, card int, fare decimal(6,2)) WITH (DISTRIBUTION = "
        "HASH(card))");
    running.fill("trips", trips(2));
  }

  /// It goes on until its input is closed.
  std::unique_ptr<process> begin_load() {
    auto loader = running.launch({"load", "-", "--table", "trips"});
    for (const std::string more = trips(100'000); running.segment_files().size() < 10;) loader->feed(more);
    return loader;
  }

  void check_unchanged() {
    running.wait_until_ready();
    CHECK(running.rows("SELECT COUNT(*), SUM(fare) FROM trips") == words{"2|5.00"});
    wait_until("the load's files are gone", [&] { return running.segment_files().size() == 2; });
    running.fill("trips", trips(50'000));
    CHECK(running.rows("SELECT COUNT(*) FROM trips") == words{"50002"});
  }

  const words settings{"node.memory=32MiB", "loader.chunk_size=64KiB"};
  warehouse running{"processes", settings};
};

}  // namespace

TEST_CASE_METHOD(small_table, "A bad row fails the load, and the first one is named") {
  const std::string late = running.scratch.write(
      "late.csv", "ticket,card,fare\n" + trips(300'000) + "1,n/a,1\n" + trips(9000) + ",1,1\n");
  const outcome failed =
      running.run({"load", running.scratch.write("good.csv", trips(10)), late, "--table", "trips"});
  CHECK(failed.status == 1);
  CHECK_THAT(failed.errors, Contains("Cannot load dbo.trips: 'n/a' is not a valid int (column card)") &&
                                Contains("late.csv, line 300002, field 2") &&
                                Contains("dbo.trips is unchanged"));
  CHECK_THAT(running.load("trips", ",1,1\n").errors, Contains("NOT NULL (column ticket)"));
  check_unchanged();
}

TEST_CASE_METHOD(small_table,
                 "Small files share chunks, and a bad row is still named by its own file and line") {
  words command{"load", "--table", "trips"};
  const auto add = [&](const std::string& rows) {
    command.push_back(running.scratch.write(fmt::format("f{}.csv", command.size() - 3), rows));
  };
  for (int file = 0; file < 12; ++file) {
    add("ticket,card,fare\n" + trips(5) +
        (file == 4 || file == 9 ? "1,n/a,1\n"
         : file == 6            ? "1,2,3.50"
                                : ""));
  }
  add("card,ticket,fare\n,1,1.50\n");
  CHECK_THAT(running.run(command).errors, Contains("f4.csv, line 7, field 2"));

  const std::string rejects = running.scratch.path() / "rejects.csv";
  command.insert(command.end(), {"--max-rejects", "2", "--rejects", rejects});
  CHECK(running.run(command).status == 0);
  CHECK_THAT(os::read_file(rejects), Contains("f4.csv,7,card") && Contains("f9.csv,7,card"));
  CHECK(running.rows("SELECT COUNT(*), COUNT(card), SUM(fare) FROM trips") == words{"64|63|160.00"});

  const std::string open = running.scratch.write("open.csv", "1,2,3\n1,2,\"3\n");
  const std::string closing = running.scratch.write("closing.csv", "1,2,3\n\"\n");
  CHECK_THAT(running.run({"load", open, closing, "--table", "trips"}).errors,
             Contains("never closed") && Contains("open.csv, line 2"));
}

TEST_CASE_METHOD(small_table, "Ctrl+C cancels a load, even one whose pipe is silent") {
  const auto loader = begin_load();
  CHECK(running.rows("SELECT COUNT(*) FROM trips") == words{"2"});
  loader->signal(SIGINT);
  wait_until("the loader ends", [&] { return loader->has_ended(); });
  CHECK(loader->finish().status == 1);
  CHECK_THAT(loader->errors(), Contains("cancelled") && Contains("unchanged"));
  check_unchanged();
}

TEST_CASE_METHOD(small_table, "Ctrl+C is not taken for the end of a pipe, whose writer it ends too") {
  for (int trial = 0; trial < 5; ++trial) {
    const auto loader = running.launch({"load", "-", "--table", "trips"});
    loader->feed(trips(100'000));
    loader->signal(SIGINT);
    CHECK(loader->finish().status == 1);
  }
  check_unchanged();
}

TEST_CASE_METHOD(small_table, "A killed loader leaves the table as it was") {
  begin_load()->signal(SIGKILL);
  check_unchanged();
}

TEST_CASE_METHOD(small_table, "A compute process that is killed or hangs fails the load, and comes back") {
  const int signal = GENERATE(SIGKILL, SIGSTOP);
  const auto loader = begin_load();
  const auto victim = static_cast<pid_t>(running.status().nodes.at(2).pid);
  ::kill(victim, signal);
  wait_until("the loader ends", [&] { return loader->has_ended(); });
  if (signal == SIGSTOP) ::kill(victim, SIGCONT);
  CHECK(loader->finish().status == 1);
  CHECK_THAT(loader->errors(), Contains("compute2") && Contains("unchanged"));
  wait_until("the cluster has settled", [&] { return !running.ask("SELECT COUNT(*) FROM trips").fault; });
  check_unchanged();
}

TEST_CASE_METHOD(small_table, "A killed control node leaves the table as it was") {
  const auto loader = begin_load();
  running.server().signal(SIGKILL);
  wait_until("the loader ends", [&] { return loader->has_ended(); });
  CHECK_THAT(loader->errors(), Contains("Nothing was loaded"));
  running.start("processes", settings);
  check_unchanged();
}

TEST_CASE_METHOD(small_table, "A table is dropped only once its load has ended") {
  const auto loader = begin_load();
  const auto dropper = running.launch(
      {"sql", "-q",
       "DROP TABLE trips; CREATE TABLE trips (ticket int NOT NULL, card int, fare decimal(6,2))"});
  wait_until("the DROP waits", [&] {
    return running.rows("SELECT type FROM sys.dm_pdw_waits WHERE state = 'Queued'") == words{"Exclusive"};
  });
  CHECK(loader->finish().status == 0);
  CHECK(dropper->finish().status == 0);
  running.fill("trips", trips(2));
  check_unchanged();
}

TEST_CASE_METHOD(small_table, "One load's failure does not harm another") {
  const auto loader = begin_load();
  CHECK(running.load("trips", "x,y,z\n").status == 1);
  running.fill("trips", trips(1));
  REQUIRE(loader->finish().status == 0);
  CHECK(running.rows("SELECT COUNT(*) % 100000, MIN(fare) FROM trips") == words{"3|2.50"});
}
