#include <fmt/format.h>

#include <catch2/catch.hpp>
#include <random>

#include "messages/base/words.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

namespace {

/// Ann sees her own rows of `t` but for its column `secret`. The others are chosen to make her statements
/// fail.
void fill(warehouse& running, int hidden_rows, const std::function<std::string(int)>& hidden, int secret) {
  running.rows(
      R"(CREATE TABLE t (owner varchar(9), k int, n int, s varchar(20), secret int) WITH (DISTRIBUTION = HASH(k));
    CREATE TABLE plain (k int); INSERT plain SELECT value FROM GENERATE_SERIES(0, 12);
    CREATE USER ann WITHOUT LOGIN; GRANT SELECT (owner, k, n, s), UPDATE, DELETE ON t TO ann; GRANT SELECT ON plain TO ann;
    EXEC ('CREATE VIEW v AS SELECT k, n, s FROM t WHERE k < 9'); GRANT SELECT ON v TO ann; GRANT SHOWPLAN TO ann)");
  running.fill("t", lines(40, [&](int i) {
                      return fmt::format("ann,{},{},{},{}", i % 10, i + 1, i % 7 + 1, secret);
                    }) + lines(hidden_rows, hidden));
  running.rows(R"(EXEC ('CREATE MATERIALIZED VIEW totals WITH (DISTRIBUTION = HASH(k)) AS
      SELECT k, s, MAX(n) AS most, COUNT_BIG(*) AS counted FROM dbo.t GROUP BY k, s'); GRANT SELECT ON totals TO ann;
    EXEC ('CREATE FUNCTION dbo.mine (@owner varchar(9)) RETURNS TABLE WITH SCHEMABINDING AS
      RETURN SELECT 1 AS ok WHERE @owner = USER_NAME()');
    CREATE STATISTICS of_n ON t (n); CREATE SECURITY POLICY p ADD FILTER PREDICATE dbo.mine(owner) ON dbo.t;
    ALTER DATABASE CURRENT SET RESULT_SET_CACHING ON; EXECUTE AS USER = 'ann')");
}

class statement_maker {
 public:
  std::string next() {
    const std::string shape = pick({
        "SELECT COUNT(*), MIN({0}), MAX(a.n) FROM {3} a WHERE {1}",
        "SELECT {0}, COUNT(*) FROM {3} a WHERE {1} GROUP BY {0}",
        "SELECT COUNT(*) FROM {3} a JOIN t b ON b.k = {0} WHERE {1}",
        "SELECT COUNT(a.n) FROM plain p LEFT JOIN {3} a ON a.k = p.k AND {1}",
        "SELECT k FROM plain p WHERE EXISTS (SELECT * FROM {3} a WHERE a.k = p.k AND {1})",
        "SELECT k FROM plain WHERE k NOT IN (SELECT {0} FROM {3} a WHERE {2})",
        "SELECT (SELECT {0} FROM {3} a WHERE a.n = p.k) FROM plain p",
        "SELECT TOP 3 a.n FROM {3} a WHERE {1} OR {2} ORDER BY {0}, a.n",
        "SELECT SUM({0}) OVER (PARTITION BY a.k) FROM {3} a WHERE {1}",
        "SELECT SUM({0}) FROM (SELECT k, s, most AS n FROM totals) a WHERE {1}",
        "SELECT x FROM (SELECT {0} AS x FROM {3} a UNION ALL SELECT k FROM plain) u WHERE 9 / (x + 1) > 1",
        "BEGIN TRAN; UPDATE a SET n = {0} FROM t a WHERE {1}; SELECT @@ROWCOUNT; ROLLBACK",
        "BEGIN TRAN; DELETE a OUTPUT deleted.n FROM t a WHERE {1} AND {2}; ROLLBACK",
    });
    return fmt::format(fmt::runtime(shape), number(), condition(), condition(), pick({"t", "t", "v"}));
  }

 private:
  std::string pick(const words& choices) { return choices[chance_() % choices.size()]; }
  std::string number() {
    return pick({"a.k", "a.n", "100 / a.n", "CAST(a.s AS int)", "a.n * 1000000", "CAST(a.n AS tinyint)",
                 "LEN(LEFT(a.s, a.n))", "CAST(SQRT(a.n) AS int)", "a.n % (a.k - 11)", "100 / (a.n - 20)"});
  }
  std::string condition() {
    return number() + pick({" = 3", " > 4", " IN (1, 5, 777)", " IS NOT NULL", " <> a.k"});
  }

  std::mt19937 chance_{20};
};

}  // namespace

TEST_CASE("A limited user cannot tell two databases apart that differ only in what is hidden") {
  const auto [topology, settings] =
      GENERATE(table<std::string, words>({{"single", {with_deltas}}, {"threads", {"compute.nodes=3"}}}));
  warehouse few(topology, settings);
  warehouse many(topology, settings);
  fill(few, 1, [](int /*i*/) { return "bob,1,1,1,1"; }, 1);
  fill(
      many, 30'000,
      [](int i) {
        return fmt::format("bob,{},{},word {},{}", i % 3 == 0 ? i % 13 : 11, i % 3 * 1000 * (i % 5 - 2),
                           i % 9, i);
      },
      2);
  words statements{"SELECT * FROM t",
                   "DBCC SHOW_STATISTICS (t, of_n)",
                   "DBCC PDW_SHOWSPACEUSED ('t')",
                   "DBCC PDW_SHOWSPACEUSED ('totals')",
                   "DBCC PDW_SHOWPARTITIONSTATS ('t')",
                   "EXEC sp_spaceused 't'",
                   "EXEC sp_spaceused",
                   "EXEC sp_sixty_advise",
                   "EXPLAIN SELECT COUNT(*) FROM v",
                   "SELECT OBJECTPROPERTYEX(OBJECT_ID('t'), 'Cardinality')",
                   "SELECT * FROM sys.sixty_skew",
                   "SELECT * FROM sys.sixty_table_distributions",
                   "SELECT rows FROM sys.partitions",
                   "SELECT row_count FROM sys.dm_pdw_nodes_db_partition_stats",
                   "SELECT total_rows FROM sys.pdw_nodes_column_store_row_groups"};
  statement_maker maker;
  for (int i = 0; i < 250; ++i) statements.push_back(maker.next());
  statements.emplace_back(
      "SELECT SUM(row_count) FROM sys.sixty_request_operators o JOIN sys.dm_pdw_exec_requests r ON "
      "r.request_id = o.request_id WHERE command LIKE '%MIN(a.%'");
  int answered = 0;
  for (const auto& each : statements) {
    CAPTURE(topology, each);
    const auto seen_in = [&](warehouse& running) {
      answer got = running.ask("IF @@TRANCOUNT > 0 ROLLBACK; " + each);
      std::ranges::sort(got.rows);
      if (got.fault) return words{std::to_string(static_cast<int>(got.fault->number)), got.fault->message};
      ++answered;
      return got.rows;
    };
    CHECK(seen_in(few) == seen_in(many));
  }
  CHECK(answered > 350);
}
