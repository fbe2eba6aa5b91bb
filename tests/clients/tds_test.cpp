#include <catch2/catch.hpp>

#include "tests/support/test_store.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

namespace {

/// The client's script has the checks, and exits with 0 if all of them hold.
void run_client(const words& command) {
  warehouse running("threads", {with_deltas});
  const std::string endpoint = running.status().endpoints.tds;
  const outcome ran =
      process(command, {"PORT=" + endpoint.substr(endpoint.find(':') + 1), "PASSWORD=" + sa_password,
                        "CERTIFICATE=" + (running.data / "tds.pem").string(), "POWERSHELL_TELEMETRY_OPTOUT=1",
                        "POWERSHELL_UPDATECHECK=Off", "PYTHONDONTWRITEBYTECODE=1"})
          .finish();
  CAPTURE(command, ran.output, ran.errors);
  CHECK(ran.status == 0);
  CHECK_THAT(running.server().errors(), !Catch::Contains(sa_password));
  wait_until("their sessions end", [&] {
    return running.rows("SELECT 1 FROM sys.dm_pdw_exec_sessions WHERE status IN ('ACTIVE', 'IDLE')").size() ==
           1;
  });
}

fs::path script(const std::string& name) { return sources() / "tests/clients" / name; }

}  // namespace

TEST_CASE("The clients of FreeTDS work over TDS") {
  run_client({"/usr/bin/python3", script("freetds_clients.py")});
}

TEST_CASE("tedious works over TDS") { run_client({"node", script("tedious_clients.js")}); }

TEST_CASE("What no driver sends over TDS closes only its connection") {
  run_client({"/usr/bin/python3", script("malformed_tds.py")});
}

TEST_CASE("Requests like JDBC's work over TDS") {
  run_client({"/usr/bin/python3", script("jdbc_requests.py")});
}

TEST_CASE("SqlClient works over TDS") {
  if (const auto shell = conda_program("pwsh")) {
    run_client({*shell, "-NoProfile", "-NonInteractive", "-File", script("sqlclient.ps1")});
  }
}

TEST_CASE("go-sqlcmd works over TDS") {
  if (const auto program = conda_program("sqlcmd"))
    run_client({"/usr/bin/python3", script("go_sqlcmd.py"), *program});
}
