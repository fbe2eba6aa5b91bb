#include <catch2/catch.hpp>

#include <string>

#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

TEST_CASE("The history has each request at once, for its own session and for others") {
  warehouse running("single");
  const auto other = running.connect();
  for (int i = 0; i < 50; ++i) {
    const std::string labelled = fmt::format("SELECT 1 OPTION (LABEL = 'run {}');", i);
    const std::string count = fmt::format(
        "SELECT COUNT(DISTINCT request_id) FROM sys.dm_pdw_exec_requests "
        "WHERE [label] = 'run {}' AND status = 'Completed'",
        i);
    CHECK(running.rows(labelled + labelled + count) == words{"2"});
    running.rows(labelled);
    CHECK(ask(*other, count).rows == words{"3"});
  }
}

TEST_CASE("The history gives an id to a request that fails before it has a snapshot") {
  warehouse running("single");
  const std::string id = running.rows("SELECT SESSION_ID()").at(0);
  // The first batch uses the job's id, and the second cannot be parsed.
  running.session().send(protocol::detach{{"SELECT 1", "SELECT FROM FROM"}});
  const auto other = running.connect();
  const std::string last_request = fmt::format(
      "SELECT r.status, r.command FROM sys.dm_pdw_exec_sessions s "
      "JOIN sys.dm_pdw_exec_requests r ON r.request_id = s.request_id "
      "WHERE s.session_id = '{}' AND s.status = 'IDLE' AND s.query_count = 3",
      id);
  words found;
  wait_until("the job has ended", [&] {
    found = ask(*other, last_request).rows;
    return !found.empty() && found[0].starts_with("Failed");
  });
  CHECK(found == words{"Failed|SELECT FROM FROM"});
}
