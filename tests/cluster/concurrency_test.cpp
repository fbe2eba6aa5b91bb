#include <catch2/catch.hpp>

#include <future>
#include <random>

#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

namespace {

std::optional<errc> fault_of(connection& session, const std::string& batch) {
  const auto fault = ask(session, batch).fault;
  return fault ? std::optional(fault->number) : std::nullopt;
}

}  // namespace

TEST_CASE("Others see a transaction's work only once it commits, and appends never wait") {
  warehouse running("threads");
  running.rows("CREATE TABLE t (id int); INSERT t VALUES (1); SET LOCK_TIMEOUT 0");
  auto other = running.connect();
  REQUIRE_FALSE(
      fault_of(*other, "BEGIN TRAN; UPDATE t SET id = 2; CREATE TABLE u (id int); SELECT 1 AS n INTO #own"));
  running.rows("INSERT t VALUES (10)");
  CHECK(running.rows("SELECT SUM(id), OBJECT_ID('u'), OBJECT_ID('tempdb..#own') FROM t") ==
        words{"11|NULL|NULL"});
  CHECK(ask(*other, "SELECT SUM(id) FROM t").rows == words{"12"});
  CHECK(fault_of(running.session(), "DELETE t") == errc::lock_timeout);
  CHECK(fault_of(running.session(), "DROP TABLE t") == errc::lock_timeout);

  // A dropped connection rolls back, and the update that waited for it then reads what is committed.
  auto waiting = std::async(
      [&] { return running.rows("SET LOCK_TIMEOUT -1; UPDATE t SET id += 100; SELECT SUM(id) FROM t"); });
  other.reset();
  CHECK(waiting.get() == words{"211"});
}

TEST_CASE("A deadlock rolls one transaction back, and the other goes on") {
  warehouse running("single");
  running.rows("CREATE TABLE a (n int); CREATE TABLE b (n int); INSERT a VALUES (0); INSERT b VALUES (0)");
  const auto other = running.connect();
  running.rows("BEGIN TRAN; UPDATE a SET n += 1");
  REQUIRE_FALSE(fault_of(*other, "BEGIN TRAN; UPDATE b SET n += 1"));
  auto first = std::async([&] { return fault_of(running.session(), "UPDATE b SET n += 1; COMMIT"); });
  const std::set outcomes{fault_of(*other, "UPDATE a SET n += 1; COMMIT"), first.get()};
  CHECK(outcomes == std::set<std::optional<errc>>{std::nullopt, errc::deadlock});
  CHECK(running.rows("SELECT a.n, b.n, @@TRANCOUNT FROM a, b") == words{"1|1|0"});
  CHECK(ask(*other, "SELECT @@TRANCOUNT").rows == words{"0"});
}

TEST_CASE("Every snapshot has the same total while transfers, loads and the tuple mover run") {
  const auto [topology, limit] =
      GENERATE(table<std::string, std::string>({{"threads", "4KiB"}, {"processes", "1"}}));
  warehouse running(topology, {"control.delta_limit=" + limit, "warehouse.distributions=6"});
  running.rows(
      "CREATE TABLE accounts (id int NOT NULL, balance int NOT NULL) WITH (DISTRIBUTION = HASH(id))");
  running.fill("accounts", lines(40, [](int i) { return fmt::format("{},100", i); }));
  const auto transfer = [&](unsigned seed) {
    std::mt19937 random(seed);
    const auto session = running.connect();
    std::vector<int> changes(40);
    for (int i = 0; i < 30; ++i) {
      const auto [from, to, amount, keeps] =
          std::tuple(random() % 40, random() % 40, static_cast<int>(random() % 50), random() % 4 > 0);
      const answer got =
          ask(*session,
              fmt::format("BEGIN TRAN; UPDATE accounts SET balance -= {2} WHERE id = {0}; MERGE accounts "
                          "USING (SELECT {1} AS id) s ON s.id = accounts.id "
                          "WHEN MATCHED THEN UPDATE SET balance += {2}; {3}; WAITFOR DELAY '00:00:00.0{4}'",
                          from, to, amount, keeps ? "COMMIT" : "ROLLBACK", random() % 90 + 10));
      if (got.fault) throw failure(*got.fault);
      changes[from] -= keeps ? amount : 0;
      changes[to] += keeps ? amount : 0;
    }
    return changes;
  };
  std::array transfers{std::async(transfer, 1), std::async(transfer, 2)};
  auto loads = std::async([&] {
    for (int i = 0; i < 12; ++i) {
      running.fill("accounts",
                   lines(60, [](int n) { return fmt::format("{},{}", 100 + n, n % 2 == 0 ? 7 : -7); }));
    }
  });
  const auto is_running = [](const auto& work) {
    return work.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
  };
  while (is_running(loads) || std::ranges::any_of(transfers, is_running)) {
    REQUIRE(running.rows("SELECT SUM(balance) FROM accounts") == words{"4000"});
  }
  loads.get();
  const std::array changes{transfers[0].get(), transfers[1].get()};
  words expected;
  for (int i = 0; i < 40; ++i) expected.push_back(std::to_string(100 + changes[0][i] + changes[1][i]));
  CHECK(running.rows("SELECT balance FROM accounts WHERE id < 100 ORDER BY id") == expected);
  // Unmerged, the loads and transfers would have left over a hundred.
  wait_until("the mover has merged the segments", [&] { return running.segment_files().size() < 6 * 8; });
  CHECK(running.rows("SELECT COUNT(*), SUM(balance) FROM accounts") == words{"760|4000"});
}

TEST_CASE("Cancelling ends an endless loop and a wait, even inside TRY") {
  warehouse running("single");
  for (const char* endless : {"WHILE 1 = 1 BEGIN TRY SELECT 1 / 0 END TRY BEGIN CATCH END CATCH",
                              "again: GOTO again", "WAITFOR DELAY '01:00'"}) {
    const job_id job = running.connect()->ask<job_started>(protocol::detach{{endless}}).job;
    CHECK(running.session().ask<job_status>(protocol::wait{job, true}).state == "cancelled");
  }
}

TEST_CASE("Sessions that take long to prepare a statement delay neither another session nor the metrics") {
  warehouse running("single");
  running.rows("CREATE TABLE t (id int)");
  // Each term is computed while the statement is bound.
  const std::string slow =
      "SELECT id FROM t WHERE id IN (" +
      lines(4000,
            [](int i) {
              return fmt::format(
                  "CHECKSUM(HASHBYTES('SHA2_512', REPLICATE(CAST('{}' AS varchar(max)), 250000))),", i);
            }) +
      "0)";
  // One for each of the threads that run the actors' turns.
  const auto [first, second] = std::pair(running.connect(), running.connect());
  auto one = std::async([&] { return ask(*first, slow); });
  auto other = std::async([&] { return ask(*second, slow); });
  const auto are_both_preparing = [&] {
    return running.rows(
               "SELECT COUNT(*) FROM sys.dm_pdw_exec_requests r WHERE status = 'Running' AND command LIKE "
               "'SELECT id FROM t%' AND NOT EXISTS (SELECT * FROM sys.dm_pdw_request_steps s WHERE "
               "s.request_id = r.request_id)") == words{"2"};
  };
  wait_until("both statements are being prepared", are_both_preparing);
  CHECK(running.rows("SELECT 1") == words{"1"});
  CHECK_FALSE(running.metrics("control").empty());
  CHECK(are_both_preparing());
  for (const auto& id : running.rows(
           "SELECT request_id FROM sys.dm_pdw_exec_requests WHERE command LIKE 'SELECT id FROM t%'")) {
    running.rows(fmt::format("KILL '{}'", id));
  }
  CHECK(one.get().fault.value_or(error()).number == errc::cancelled);
  CHECK(other.get().fault.value_or(error()).number == errc::cancelled);
}
