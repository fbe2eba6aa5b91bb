#include <catch2/catch.hpp>

#include "messages/base/words.hpp"
#include "tests/support/values.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

namespace {

constexpr int table_count = 5;

class query_maker {
 public:
  explicit query_maker(dice& roll) : roll_(roll) {}

  std::string query() {
    std::string from = source();
    for (int joins = roll_.below(3); joins > 0; --joins) {
      const std::string kind = roll_.pick({"INNER", "INNER", "LEFT", "RIGHT", "FULL", "LEFT REPLICATE"});
      const std::string right = source();
      from += fmt::format(" {} JOIN {} ON {}", kind, right, join_condition());
    }
    if (roll_.one_in(2)) from += " WHERE " + (roll_.one_in(2) ? filter() : subquery_filter());
    const std::string first = column();
    const std::string second = column();
    const std::string totals =
        fmt::format("COUNT(*), COUNT({}{}), SUM({}), AVG({}), MIN({})", roll_.pick({"", "DISTINCT "}),
                    column(), number(), number(), any_alias() + ".s");
    switch (roll_.below(9)) {
      case 0: return fmt::format("SELECT {}, {} FROM {}", first, second, from);
      case 1: return fmt::format("SELECT DISTINCT {}, {} FROM {}", first, second, from);
      case 2: return fmt::format("SELECT {} FROM {}", totals, from);
      case 3:
        return fmt::format("SELECT TOP 4 {0}, {1} FROM {2} GROUP BY {0} ORDER BY 2 DESC, 1", first, totals,
                           from);
      case 4:
        return fmt::format("SELECT {0}, {1}, RANK() OVER ({2} ORDER BY {1}) FROM {3}", first, second,
                           roll_.one_in(3) ? "" : "PARTITION BY " + first, from);
      case 5:
        return fmt::format("SELECT {} FROM {} {} SELECT a FROM {}", number(), from,
                           roll_.pick({"UNION", "UNION ALL", "EXCEPT", "INTERSECT"}), any_table());
      case 6:
        return fmt::format("SELECT {}, (SELECT {} FROM {} y WHERE y.a {} {}) FROM {}", first,
                           roll_.pick({"COUNT(*)", "MAX(y.b)"}), any_table(), roll_.pick({"=", "<"}),
                           number(), from);
      case 7: return fmt::format("SELECT {0}, {1} FROM {2} GROUP BY ROLLUP({0})", first, totals, from);
      default:
        return fmt::format("SELECT {0}, {1}, {2} FROM {3} GROUP BY {0}, {1} HAVING COUNT(*) > 1", first,
                           second, totals, from);
    }
  }

 private:
  std::string source() {
    const std::string table = any_table();
    const std::string rows =
        roll_.pick({table, table, table, "(SELECT a, MAX(b) AS b, MIN(s) AS s FROM " + table + " GROUP BY a)",
                    "(SELECT TOP 9 a, b, UPPER(RTRIM(s)) AS s FROM " + table + " ORDER BY 1, 2, 3)"});
    return fmt::format("{} x{}", rows, aliases_++);
  }

  std::string any_table() { return fmt::format("t{}", roll_.below(table_count)); }
  std::string any_alias() { return fmt::format("x{}", roll_.below(aliases_)); }
  std::string number() { return any_alias() + roll_.pick({".a", ".b"}); }
  std::string column() { return any_alias() + roll_.pick({".a", ".b", ".s"}); }
  std::string filter() {
    return number() + roll_.pick({" < 6", " IS NULL", " IS NOT NULL", " IN (1, 2, 3)", " <> 2"});
  }

  std::string subquery_filter() {
    const std::string shape = roll_.pick(
        {"{0} IN (SELECT y.a FROM {1} y)", "{0} NOT IN (SELECT y.b FROM {1} y WHERE y.a < 4)",
         "EXISTS (SELECT 1 FROM {1} y WHERE y.a = {0})",
         "NOT EXISTS (SELECT 1 FROM {1} y WHERE y.b = {0} AND y.a > 2)", "{0} > (SELECT AVG(y.a) FROM {1} y)",
         "{0} >= ALL (SELECT y.a FROM {1} y WHERE y.b = {0})"});
    return fmt::format(fmt::runtime(shape), number(), any_table());
  }

  std::string join_condition() {
    const std::string earlier = fmt::format("x{}", roll_.below(aliases_ - 1));
    const std::string condition =
        roll_.pick({"{0}.a = {1}.a", "{0}.a = {1}.b", "{0}.b = {1}.a", "{0}.s = {1}.s", "{0}.a + 1 = {1}.a",
                    "{0}.b = {1}.b AND {1}.a = {0}.a", "{0}.a > {1}.a + 8"});
    return fmt::format(fmt::runtime(condition), earlier, fmt::format("x{}", aliases_ - 1)) +
           (roll_.one_in(4) ? " AND " + filter() : "");
  }

  dice& roll_;
  int aliases_ = 0;
};

words sorted(words rows) {
  std::ranges::sort(rows);
  return rows;
}

}  // namespace

TEST_CASE("An answer depends on neither the topology nor the tables' distribution") {
  const int seed = GENERATE(1, 2, 3);
  dice roll(seed);
  warehouse spread(seed == 1 ? "processes" : "threads",
                   {"warehouse.distributions=8", fmt::format("control.delta_limit={}", seed == 3 ? 400 : 1)});
  warehouse whole("single", {"warehouse.distributions=1"});
  for (int i = 0; i < table_count; ++i) {
    const std::string name = fmt::format("t{}", i);
    const std::string create =
        fmt::format("CREATE TABLE {} (a {}, b {}, s {}) WITH (DISTRIBUTION = ", name,
                    roll.pick({"int", "bigint", "smallint"}), roll.pick({"int", "decimal(6,1)"}),
                    roll.pick({"varchar(5)", "nvarchar(9)", "char(3)"}));
    spread.rows(create +
                words{"HASH(a)", "REPLICATE", "ROUND_ROBIN", roll.pick({"HASH(s)", "HASH(b)"}),
                      roll.pick({"HASH(a)", "HASH(a, b)"})}[i] +
                ")");
    whole.rows(create + "REPLICATE)");
    const auto number = [&] { return roll.one_in(8) ? "" : std::to_string(roll.below(12)); };
    const std::string rows = lines(roll.one_in(8) ? 0 : 5 << roll.below(5), [&](int) {
      return join({number(), number(), roll.pick({"", "a", "A", "a ", "b", "É", "é", "zz"})}, ",");
    });
    for (const warehouse* each : {&spread, &whole}) each->fill(name, rows);
  }
  for (int trial = 0; trial < 120; ++trial) {
    const std::string query = query_maker(roll).query();
    CAPTURE(seed, query);
    REQUIRE(sorted(spread.rows(query)) == sorted(whole.rows(query)));
  }
}
