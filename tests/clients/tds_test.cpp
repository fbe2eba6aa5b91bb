#include <catch2/catch.hpp>

#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

TEST_CASE("SQL Server's clients work over TDS") {
  const words command = GENERATE(words{"/usr/bin/python3", sources() / "tests/clients/freetds_clients.py"},
                                 words{"/usr/bin/python3", sources() / "tests/clients/raw_tds.py"},
                                 words{"node", sources() / "tests/clients/tedious_clients.js"});
  warehouse running("threads", {with_deltas});
  const std::string endpoint = running.status().endpoints.tds;
  const outcome ran =
      process(command, {"PORT=" + endpoint.substr(endpoint.find(':') + 1), "PASSWORD=" + sa_password,
                        "CERTIFICATE=" + (running.data / "tds.pem").string()})
          .finish();
  CAPTURE(command, ran.output, ran.errors);
  CHECK(ran.status == 0);
  CHECK_THAT(running.server().errors(), !Catch::Contains(sa_password));
  wait_until("their sessions end", [&] {
    return running.rows("SELECT 1 FROM sys.dm_pdw_exec_sessions WHERE status IN ('ACTIVE', 'IDLE')").size() ==
           1;
  });
}
