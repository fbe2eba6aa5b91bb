#include <catch2/catch.hpp>

#include "messages/base/words.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;
using Catch::Contains;

namespace {

struct served_warehouse {
  outcome over_tcp(words arguments, const std::string& password = sa_password) const {
    arguments.insert(arguments.end(),
                     {"--server", status.endpoints.client, "--server-key=" + status.server_key});
    return running.run(arguments, {"SIXTY_PASSWORD=" + password, "SIXTY_DATA=/nonexistent"});
  }

  /// Sends one frame, and gives the first reply.
  static shared_bytes exchange(channel& link, const shared_bytes& frame) {
    link.send({&frame, 1});
    std::optional<shared_bytes> reply;
    wait_until("a reply comes", [&] { return (reply = link.receive()).has_value(); });
    return reply.value_or(shared_bytes());
  }

  warehouse running{"processes"};
  status_report status = running.status();
  socket_context context;
};

}  // namespace

TEST_CASE_METHOD(served_warehouse, "Over TCP a client logs in, loads and queries") {
  CHECK_THAT(status.endpoints.client, Catch::StartsWith("127.0.0.1:"));
  CHECK(over_tcp({"sql", "-q", "CREATE TABLE t (n int)"}).status == 0);
  CHECK(over_tcp({"load", running.scratch.write("n.csv", "1\n2\n3\n"), "--table", "t"}).status == 0);
  CHECK(over_tcp({"sql", "--format", "csv", "-q", "SELECT SUM(n) AS total FROM t"}).output == "total\n6\n");
}

TEST_CASE_METHOD(served_warehouse, "No one gets in without the password, which is kept nowhere") {
  CHECK_THAT(over_tcp({"status"}, "wrong").errors, Contains("Error 18456"));
  CHECK_THAT(over_tcp({"status", "--user", "nobody"}).errors, Contains("Error 18456"));
  CHECK_THAT(over_tcp({"status"}, "").errors, Contains("SIXTY_PASSWORD"));

  channel unannounced(context, "tcp://" + status.endpoints.client, status.server_key, "the server");
  for (const auto& request : {protocol::request(protocol::sql{"SELECT 1"}),
                              {protocol::stop()},
                              {protocol::hello{.version = 99}},
                              {protocol::hello{protocol::version}},
                              {protocol::metrics()}}) {
    CHECK(std::holds_alternative<refusal>(
        protocol::unpack<protocol::reply>(exchange(unannounced, protocol::pack(request)))));
  }
  channel unencrypted(context, "tcp://" + status.endpoints.client, "", "the server");
  CHECK_THROWS(exchange(
      unencrypted, protocol::pack<protocol::request>(protocol::hello{protocol::version, "sa", sa_password})));

  running.rows("ALTER LOGIN sa WITH PASSWORD = 'battery staple'");
  CHECK(over_tcp({"status"}).status == 1);
  std::string everything = over_tcp({"jobs"}, "battery staple").output + running.server().errors();
  for (const auto& entry : fs::recursive_directory_iterator(running.data)) {
    if (entry.is_regular_file()) everything += os::read_file(entry.path());
  }
  CHECK(everything.find("ALTER LOGIN") != std::string::npos);
  CHECK(everything.find("battery staple") == std::string::npos);
  CHECK(everything.find(sa_password) == std::string::npos);

  status.server_key = key_pair::generate().public_key;
  CHECK_THAT(over_tcp({"status"}, "battery staple").errors, Contains("server key"));
}

TEST_CASE_METHOD(served_warehouse, "A node takes chunks only with a live ticket") {
  running.rows("CREATE TABLE t (n int)");
  const auto grant = running.session().ask<load_grant>(begin_load{"t", "a test's load"});
  channel door(context, tcp_endpoint("127.0.0.1", grant.doors[0].port), grant.doors[0].server_key,
               "the node");
  const auto opens_for = [&](const std::string& ticket, node_id dms) {
    const auto reply = exchange(door, protocol::pack<protocol::door_request>(protocol::knock{ticket, dms}));
    return std::holds_alternative<protocol::door_open>(protocol::unpack<protocol::door_reply>(reply));
  };
  CHECK(opens_for(grant.ticket, 1));
  CHECK_FALSE(opens_for(grant.ticket, 2));
  CHECK_FALSE(opens_for("", 1));
  CHECK_FALSE(opens_for(std::string(grant.ticket.size(), 'x'), 1));

  // Its totals claim a chunk that never arrived.
  const auto done = running.session().ask<job_done>(finish_load{{{1, 0, 0, 0}, 5}});
  CHECK(done.error.value_or(error()).number == errc::stream_broken);
  CHECK_FALSE(opens_for(grant.ticket, 1));
}

TEST_CASE_METHOD(served_warehouse, "The example Python client streams a result and reads metrics") {
  running.rows("CREATE TABLE t (n int, padding char(200))");
  running.fill("t", lines(20'000, [](int n) { return fmt::format("{},x", n); }));
  const fs::path script = sources() / "docs/examples/client.py";
  const auto python = [&](const std::string& query, const std::string& password) {
    return process({"/usr/bin/python3", script, status.endpoints.client, status.server_key, query},
                   {"SIXTY_PASSWORD=" + password})
        .finish();
  };
  const outcome done = python("SELECT n, 2.50 AS price, NULL, padding FROM t ORDER BY n", sa_password);
  CHECK(done.errors.empty());
  for (const char* text : {"['n', 'price', '', 'padding']\n[0, '2.50', None, 'x ", "\n[19999, ",
                           "distribution 60 on compute4: depth 0"}) {
    CHECK(done.output.find(text) != std::string::npos);
  }
  CHECK_THAT(python("SELECT m FROM t", sa_password).errors, Contains("Error 207"));
  CHECK_THAT(python("SELECT 1", "wrong").errors, Contains("Error 18456"));
  CHECK(std::ranges::count(os::read_file(script), '\n') <= 40);
}
