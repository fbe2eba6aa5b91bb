#include <catch2/catch.hpp>

#include <csignal>

#include "messages/base/words.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;
using Catch::Contains;

namespace {

const std::string endless = "SELECT COUNT(*) FROM n a, n b, n c, n d WHERE a.n + b.n + c.n + d.n < 0";

struct busy_warehouse {
  busy_warehouse() {
    running.rows("CREATE TABLE n (n int)");
    running.fill("n", lines(10'000, [](int n) { return std::to_string(n); }));
  }

  void wait_for_state(const std::string& state) {
    wait_until("the job is " + state, [&] {
      const auto last = running.session().ask<jobs_report>(protocol::jobs()).jobs.back();
      return last.command == endless && last.state == state;
    });
  }

  warehouse running{"processes", {"node.threads=1", "compute.nodes=2", "node.memory=256MiB"}};
};

}  // namespace

TEST_CASE_METHOD(busy_warehouse, "A detached job can be listed, awaited and cancelled") {
  const auto detach = [&](const std::string& text) {
    return std::string(trim(running.run({"sql", "--detach", "-q", text}).output));
  };
  CHECK(
      running.run({"wait", detach("CREATE TABLE a (x int)\nGO\nSELECT * FROM n\nGO\nCREATE TABLE b (x int)")})
          .status == 0);
  CHECK(running.rows("SELECT COUNT(*) FROM a, b") == words{"0"});
  CHECK_THAT(running.run({"wait", detach("SELECT 1 / n FROM n")}).errors, Contains("Error 8134"));
  CHECK_THAT(running.run({"cancel", "999999"}).errors, Contains("no job 999999"));

  // More than may run at once, so a cancelled query has to give up its place and its thread.
  for (int i = 0; i < 6; ++i) {
    const std::string id = detach(endless);
    CHECK_THAT(running.run({"jobs"}).output, Contains("running"));
    CHECK(running.run({"cancel", id}).status == 0);
    CHECK(running.run({"wait", id}).status == 1);
  }
  CHECK(running.rows("SELECT COUNT(*) FROM n") == words{"10000"});
}

TEST_CASE_METHOD(busy_warehouse, "A query ends with its client") {
  const int signal = GENERATE(SIGINT, SIGKILL);
  const auto client = running.launch({"sql", "-q", endless});
  wait_for_state("running");
  client->signal(signal);
  CHECK(client->finish().status == (signal == SIGINT ? 1 : 128 + SIGKILL));
  wait_for_state("cancelled");
}

TEST_CASE_METHOD(busy_warehouse, "Stopping the warehouse ends a running query") {
  const auto client = running.launch({"sql", "-q", endless});
  wait_for_state("running");
  CHECK(running.run({"stop"}).status == 0);
  CHECK(running.server().finish().status == 0);
  CHECK(client->finish().status == 1);
}

TEST_CASE_METHOD(busy_warehouse, "A query reports its steps, and the log has its node and request") {
  const job_id job = running.session().ask<job_started>(protocol::sql{"SELECT SUM(n) FROM n"}).job;
  std::vector<std::uint32_t> steps;
  wait_until("the job ends", [&] {
    const auto reply = running.session().poll();
    if (const auto* progress = reply ? std::get_if<job_progress>(&*reply) : nullptr) {
      steps.push_back(10 * progress->step + progress->steps);
    }
    return reply && std::holds_alternative<job_done>(*reply);
  });
  CHECK(steps == std::vector<std::uint32_t>{12, 22});
  running.status();
  CHECK_THAT(running.server().errors(),
             Contains(fmt::format("node=control request=QID{} Job succeeded", job)));
}

TEST_CASE_METHOD(busy_warehouse, "Jobs can be cancelled at any moment of their start") {
  const auto hasty = running.connect();
  for (int i = 0; i < 2000; ++i) {
    hasty->send(protocol::sql{"SELECT 1"});
    hasty->send(protocol::cancel());
    attempt([&] { hasty->receive(std::chrono::milliseconds(i % 2)); });
  }
  CHECK(running.rows("SELECT COUNT(*) FROM n") == words{"10000"});
}

TEST_CASE_METHOD(busy_warehouse, "Clients that stop reading do not keep other queries out") {
  std::vector<std::unique_ptr<connection>> stalled;
  for (int i = 0; i < 6; ++i) {
    stalled.emplace_back(running.connect())
        ->ask<protocol::row_values>(protocol::sql{"SELECT * FROM n a, n b"});
  }
  CHECK(running.rows("SELECT COUNT(*) FROM n") == words{"10000"});
}
