// Loads, exports and backups through Azurite and MinIO.
#include <catch2/catch.hpp>

#include <csignal>

#include "messages/base/words.hpp"
#include "tests/support/test_store.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;
using Catch::Contains;

namespace {

const std::string totals = "SELECT COUNT(*), SUM(CAST(n AS bigint)), SUM(LEN(s)) FROM ";

struct lake {
  explicit lake(store_kind kind, words settings = {}, const std::string& topology = "processes")
      : store(kind) {
    settings.push_back(store.allowed());
    running.start(topology, settings);
    running.rows("CREATE TABLE t (n int, s varchar(200)) WITH (DISTRIBUTION = HASH(n))");
  }

  std::string copy(const std::string& key, const std::string& options = "") const {
    return fmt::format("COPY INTO t FROM '{}' WITH (CREDENTIAL = ({}){})", store.url(key), store.credential(),
                       options);
  }
  std::string fault_of(const std::string& batch) {
    return running.ask(batch).fault.value_or(error()).message;
  }
  std::string loaded() { return running.rows(totals + "t; TRUNCATE TABLE t").at(0); }
  void make_source() {
    running.rows(
        fmt::format("CREATE MASTER KEY ENCRYPTION BY PASSWORD = 'a long Passphrase 1'; CREATE DATABASE "
                    "SCOPED CREDENTIAL c WITH {};"
                    "CREATE EXTERNAL DATA SOURCE lake WITH (LOCATION = '{}', CREDENTIAL = c); CREATE "
                    "EXTERNAL FILE FORMAT pq WITH (FORMAT_TYPE = PARQUET)",
                    store.credential(), store.url()));
  }

  test_store store;
  warehouse running;
};

std::string numbered_rows(int count) {
  return lines(count, [](int i) { return fmt::format("{},some text that makes the file larger", i); });
}

std::string export_of(const std::string& name, const std::string& query) {
  return fmt::format(
      "CREATE EXTERNAL TABLE {0} WITH (LOCATION = '/{0}', DATA_SOURCE = lake, FILE_FORMAT = pq) AS {1}", name,
      query);
}

void check_loads(lake& at) {
  const auto files = at.store.open();
  files->put("in/a.csv", "1,a\n2,b\n");
  files->put("in/deep/b c.csv", "3,c\n");
  files->put("in/_SUCCESS", "skipped");
  files->put("in2/bad.csv", "4,d\nfive,e\n");
  for (const char* key : {"in", "in/", "in/*.csv"}) {
    at.running.rows(at.copy(key));
    CHECK(at.loaded() == "3|6|3");
    CHECK(at.running.run({"load", at.store.url(key), "--table", "t"}, at.store.variables()).errors.empty());
    CHECK(at.loaded() == "3|6|3");
  }
  CHECK_THAT(at.fault_of(at.copy("in2")), Contains(at.store.url("in2/bad.csv, line 2, field 1")));
  at.running.rows(at.copy("in2", ", MAXERRORS = 1, ERRORFILE = '/errors'"));
  CHECK(at.loaded() == "1|4|1");
  CHECK_THAT(files->get(at.store.keys("errors/_rejectedrows/").at(1)).value(), Contains(",five,e"));

  CHECK_THAT(at.fault_of(at.copy("none")), Contains(at.store.url("none")));
  CHECK_THAT(at.fault_of(replace_all(at.copy("in"), "/lake/", "/pond/")),
             Contains("/pond/") && Contains("There is no such"));
  CHECK_THAT(at.fault_of(fmt::format("COPY INTO t FROM '{}'", at.store.url("in"))),
             Contains("no credential was given"));
}

void check_exports(lake& at) {
  at.running.fill("t", numbered_rows(50'000));
  const words expected = at.running.rows(totals + "t");
  at.make_source();
  at.running.rows(export_of("out", "SELECT * FROM t"));
  CHECK(at.running.rows(totals + "out") == expected);
  CHECK(at.store.keys("out/").size() > 1);
  CHECK_THAT(at.fault_of(export_of("half", "SELECT 1 / (n - 49999) AS n FROM t")),
             Contains("Divide by zero"));
  CHECK(at.store.keys("half").empty());

  const std::string file = at.store.url("one.parquet");
  CHECK(at.running.run({"sql", "-q", "SELECT * FROM t", "--output", file}, at.store.variables()).status == 0);
  CHECK(at.running.run({"load", file, "--table", "back", "--create"}, at.store.variables()).status == 0);
  CHECK(at.running.rows(totals + "back") == expected);
}

void check_backups(lake& at) {
  const auto back_up = [&] {
    return at.running.run({"backup", at.store.url("copies")}, at.store.variables()).errors;
  };
  CHECK_THAT(back_up(), Contains("as number 1") && !Contains(" 0 segment files"));
  CHECK_THAT(back_up(), Contains("as number 2, with 0 segment files"));
  CHECK_THAT(at.running.run({"backup", at.store.url("in")}, at.store.variables()).errors,
             Contains("neither empty nor a backup"));
  CHECK_THAT(
      at.running.run({"backup", at.store.url("copies"), "--list", "--format", "csv"}, at.store.variables())
          .output,
      Contains("\n2,"));

  warehouse restored;
  CHECK_THAT(restored.run({"restore", at.store.url("copies")}, at.store.variables()).errors,
             Contains("Restored backup 2"));
  restored.start("single", {at.store.allowed()});
  CHECK(restored.rows(totals + "t") == at.running.rows(totals + "t"));
  CHECK_THAT(restored.ask(totals + "out").fault.value().message, Contains("OPEN MASTER KEY"));
  CHECK(restored.ask("OPEN MASTER KEY DECRYPTION BY PASSWORD = 'wrong'").fault);
  restored.rows(
      "OPEN MASTER KEY DECRYPTION BY PASSWORD = 'a long Passphrase 1'; ALTER MASTER KEY ADD ENCRYPTION BY "
      "SERVICE MASTER KEY; CLOSE MASTER KEY");
  CHECK(restored.rows(totals + "out") == restored.rows(totals + "t"));

  const std::string segment = at.store.keys("copies/store/").at(0);
  at.store.open()->put(segment, "damaged");
  CHECK_THAT(warehouse().run({"restore", at.store.url("copies")}, at.store.variables()).errors,
             Contains(segment) && Contains("damaged"));
  CHECK_THAT(back_up(), Contains("with 1 segment file copied"));
}

void check_is_nowhere(lake& at, const std::string& secret) {
  for (const char* view :
       {"dm_pdw_exec_requests", "dm_pdw_request_steps", "dm_pdw_errors", "dm_pdw_dms_external_work",
        "database_scoped_credentials", "external_data_sources"}) {
    CHECK_THAT(join(at.running.rows(fmt::format("SELECT * FROM sys.{}", view)), "\n"), !Contains(secret));
  }
  CHECK_THAT(at.running.server().errors() + at.running.server().output(), !Contains(secret));
  at.running.run({"stop"});
  for (const auto& each : fs::recursive_directory_iterator(at.running.data)) {
    CAPTURE(each.path());
    if (each.is_regular_file()) CHECK(os::read_file(each.path()).find(secret) == std::string::npos);
  }
}

void check_every_way(store_kind kind, const std::string& secret_fact) {
  lake at(kind);
  check_loads(at);
  check_exports(at);
  check_backups(at);
  CHECK(at.running.ask(at.copy("in", ", MISSPELT = 1")).fault);
  CHECK_THAT(join(at.running.rows("EXPLAIN " + totals + "out"), ""), !Contains(at.store.fact(secret_fact)));
  check_is_nowhere(at, at.store.fact(secret_fact));
}

}  // namespace

TEST_CASE("Loads, exports and backups reach Azure, and its key is kept nowhere") {
  check_every_way(store_kind::azure, "account_key");
}

TEST_CASE("Loads, exports and backups reach S3, and its key is kept nowhere") {
  if (conda_program("minio")) check_every_way(store_kind::s3, "s3_secret");
}

TEST_CASE("A statement signs in to Azure in each way, but never with what the server has not lent") {
  test_store store(store_kind::azure);
  store.open()->put("a.csv", "1\n");
  const lent_variables given({"IDENTITY_ENDPOINT=" + store.fact("origin") + "/identity/token",
                              "IDENTITY_HEADER=" + store.fact("identity_header"), store.variables()[0]});
  const auto copy = [](warehouse& running, const std::string& url, const std::string& credential) {
    const answer got = running.ask(fmt::format(
        "DROP TABLE IF EXISTS t; CREATE TABLE t (n int); COPY INTO t FROM '{}' {}; SELECT n FROM t", url,
        credential.empty() ? "" : "WITH (CREDENTIAL = (" + credential + "))"));
    return got.fault ? got.fault->message : got.rows.at(0);
  };
  const std::string file = store.url("a.csv");
  const std::string over_tls = replace_all(file, store.fact("origin"), store.fact("tls_origin"));
  const std::string principal =
      fmt::format("IDENTITY = 'app@{}/tenant/oauth2/token', SECRET = ", store.fact("origin"));

  warehouse closed("single");
  store.behave();
  CHECK_THAT(copy(closed, file, store.credential()), Contains("copy.hosts"));
  CHECK(store.behave().empty());

  warehouse careful("single", {store.allowed()});
  CHECK(copy(careful, file,
             fmt::format("IDENTITY = 'Shared Access Signature', SECRET = '?{}'",
                         store.fact("reading_signature"))) == "1");
  CHECK(copy(careful, file + "?" + store.fact("reading_signature"), "") == "1");
  CHECK(copy(careful, file, principal + "'" + store.fact("client_secret") + "'") == "1");
  CHECK_THAT(copy(careful, file, principal + "'mistyped'"),
             Contains("invalid_client") && !Contains("mistyped"));
  CHECK_THAT(copy(careful, file, "IDENTITY = 'Storage Account Key', SECRET = 'd3Jvbmc='"),
             Contains(file) && Contains("refused the credential"));
  CHECK_THAT(copy(careful, file, ""), Contains("no credential was given"));
  CHECK_THAT(copy(careful, file, "IDENTITY = 'Managed Identity'"), Contains("does not lend"));
  CHECK_THAT(copy(careful, over_tls, store.credential()), Contains("certificate"));

  const lent_variables trusted({"SSL_CERT_FILE=" + store.fact("certificate")});
  warehouse lending("single", {store.allowed(), "copy.managed_identity=true",
                               fmt::format("copy.url_prefixes=['https://real.blob.core.windows.net/data={}']",
                                           store.url())});
  CHECK(copy(lending, over_tls, "IDENTITY = 'Managed Identity'") == "1");
  CHECK(copy(lending, "abfss://data@real.dfs.core.windows.net/a.csv", store.credential()) == "1");
}

TEST_CASE("A load from a store outlasts a bad network and a lost node, and otherwise changes nothing") {
  lake at(store_kind::azure, {"copy.timeout='3s'"});
  const std::string text = numbered_rows(400'000);
  const std::string whole = "400000|79999800000|14400000";
  at.store.open()->put("big.csv", text);

  at.store.behave(R"({"busy_every": 5, "cut_every": 3, "only": "GET"})");
  at.running.rows(at.copy("big.csv"));
  CHECK(at.loaded() == whole);

  const auto start_load = [&] {
    at.store.behave(R"({"delay": 1, "only": "GET [^?]*big.csv"})");
    auto load = at.running.launch({"sql", "-q", at.copy("big.csv")});
    wait_until("it is reading", [&] {
      return !at.running
                  .rows(
                      "SELECT 1 FROM sys.dm_pdw_exec_requests r JOIN sys.dm_pdw_request_steps s ON "
                      "s.request_id = r.request_id WHERE r.status = 'Running' AND r.command LIKE 'COPY%'")
                  .empty();
    });
    return load;
  };
  auto load = start_load();
  ::kill(static_cast<pid_t>(at.running.status().nodes.back().pid), SIGKILL);
  CHECK(load->finish().status == 0);
  at.running.wait_until_ready();
  CHECK(at.loaded() == whole);

  load = start_load();
  at.store.open()->put("big.csv", text + "1,more\n");
  CHECK_THAT(load->finish().errors,
             Contains(at.store.url("big.csv")) && Contains("changed while it was being read"));
  at.store.behave(R"({"delay": 30, "only": "GET [^?]*big.csv"})");
  CHECK_THAT(at.fault_of(at.copy("big.csv")), Contains(at.store.url("big.csv")) && Contains("stalled"));
  CHECK(at.loaded() == "0|NULL|NULL");
}
