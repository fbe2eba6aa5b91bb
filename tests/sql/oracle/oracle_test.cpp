#include <sqlite3.h>

#include <catch2/catch.hpp>

#include "actors/lib/values/compare_text.hpp"
#include "messages/base/words.hpp"
#include "tests/sql/oracle/random_query.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

namespace {

std::string key_of(std::string_view text) {
  std::string key;
  values::append_comparison_key(key, text, collation().for_text(true));
  return key;
}

/// SQLite, with T-SQL's order of text. It gives up on a query that is slow or has many rows.
class oracle {
 public:
  oracle() {
    sqlite3_open(":memory:", &database_);
    sqlite3_create_collation(
        database_, "tsql", SQLITE_UTF8, nullptr,
        [](void*, int size, const void* left, int other_size, const void* right) {
          return key_of({static_cast<const char*>(left), static_cast<std::size_t>(size)})
              .compare(key_of({static_cast<const char*>(right), static_cast<std::size_t>(other_size)}));
        });
    sqlite3_progress_handler(
        database_, 100'000, [](void* left) { return --*static_cast<int*>(left) < 0 ? 1 : 0; }, &patience_);
    // Its Bloom filters take texts that are equal under a collation for different.
    sqlite3_test_control(SQLITE_TESTCTRL_OPTIMIZATIONS, database_, bloom_filters);
  }
  ~oracle() { sqlite3_close(database_); }

  std::optional<words> rows(const std::string& query, int patience = 30) {
    patience_ = patience;
    words found;
    const auto add_row = [](void* rows, int count, char** cells, char** /*names*/) {
      words row;
      for (const char* cell : std::span(cells, count)) row.emplace_back(cell != nullptr ? cell : "NULL");
      static_cast<words*>(rows)->push_back(join(row, "|"));
      return static_cast<words*>(rows)->size() > 30'000 ? 1 : 0;
    };
    const int status = sqlite3_exec(database_, query.c_str(), add_row, &found, nullptr);
    if (status == SQLITE_INTERRUPT || status == SQLITE_ABORT) return std::nullopt;
    INFO(query << ": " << sqlite3_errmsg(database_));
    REQUIRE(status == SQLITE_OK);
    return found;
  }

 private:
  static constexpr unsigned bloom_filters = 0x00180000;
  sqlite3* database_ = nullptr;
  int patience_ = 0;
};

/// Sorted, with one spelling for all the values that are equal.
words canonical(words rows) {
  for (auto& row : rows) {
    std::string_view rest = row;
    std::string same;
    for (const char column : std::string_view("knbsdmf")) {
      std::string cell(rest.substr(0, rest.find('|')));
      rest.remove_prefix(std::min(rest.size(), cell.size() + 1));
      if (cell != "NULL" && column == 's')
        cell = replace_all(replace_all(ascii_lower(trim_end(cell)), "É", "é"), "Ж", "ж");
      if (cell != "NULL" && column == 'm') cell = std::to_string(std::stoll(replace_all(cell, ".", "")));
      if (cell != "NULL" && column == 'f') cell = std::to_string(std::stod(cell) + 0.0);
      same += cell + '|';
    }
    row = std::move(same);
  }
  std::ranges::sort(rows);
  return rows;
}

void make_table(const std::string& name, int count, dice& roll, warehouse& running, oracle& sqlite) {
  const std::string layout =
      roll.pick({"HASH(k)", "HASH(k)", "HASH(k)", "HASH(s)", "HASH(n, d)", "ROUND_ROBIN", "REPLICATE"});
  running.rows(
      fmt::format("CREATE TABLE {} (k int, n int, b bigint, s nvarchar(20), d date, m decimal({}, 2), f "
                  "float) WITH (DISTRIBUTION = {})",
                  name, roll.pick({"9", "18", "25"}), layout));
  std::string inserts =
      fmt::format("CREATE TABLE {} (k int, n int, b int, s text COLLATE tsql, d text, m int, f real);", name);
  const std::string text = lines(count, [&](int i) {
    const int cents = roll.below(2000);
    words cells{std::to_string(name == "skewed" && roll.one_in(2) ? 100
                               : count > 1000                     ? i
                                                                  : roll.below(count * 3)),
                std::to_string(roll.below(14) - 3),
                roll.pick({"0", "255", "256", "-32769", "2147483648", "9223372036854775807",
                           "-9223372036854775807", std::to_string(i)}),
                roll.pick({"a", "A", "a ", "é", "É", "e", "ab", "Жук", "жук",
                           "word " + std::to_string(roll.below(count))}),
                fmt::format("2024-0{}-1{}", 1 + roll.below(9), roll.below(9)),
                fmt::format("{}.{:02}", cents / 100, cents % 100),
                fmt::format("{}", roll.below(60) / 4.0)};
    words literals{
        cells[0], cells[1], cells[2], "'" + cells[3] + "'", "'" + cells[4] + "'", std::to_string(cents),
        cells[6]};
    if (const std::size_t absent = roll.below(20); absent < cells.size()) {
      cells[absent].clear();
      literals[absent] = "NULL";
    }
    inserts += fmt::format("INSERT INTO {} VALUES ({});", name, join(literals, ", "));
    return join(cells, ",");
  });
  if (count > 0) running.fill(name, text);
  inserts += fmt::format("CREATE INDEX {0}_k ON {0} (k);", name);
  sqlite.rows(inserts, 1000);
  const std::string deletion = fmt::format("DELETE FROM {} WHERE k % 17 = 3", name);
  if (roll.one_in(2)) return;
  running.rows(deletion);
  sqlite.rows(deletion);
}

/// The seed chooses the topology, the tables' layouts and rows, and the queries.
void compare_with_sqlite(unsigned seed, unsigned queries) {
  const std::vector<std::pair<std::string, words>> clusters{
      {"single", {"warehouse.distributions=8", "node.threads=3", with_deltas}},
      {"processes", {"warehouse.distributions=8"}},
      // The least memory that a node may have, so that rows spill.
      {"single", {"warehouse.distributions=2", "node.memory=32MiB"}},
      {"threads", {"warehouse.distributions=60", with_deltas}}};
  const auto& [topology, settings] = clusters[seed % clusters.size()];
  warehouse running(topology, settings);
  oracle sqlite;
  dice roll(seed);
  for (const auto& [name, count] :
       {std::pair("large", 10'000), {"skewed", 9'000}, {"middle", 300}, {"small", 12}, {"empty", 0}}) {
    make_table(name, count, roll, running, sqlite);
  }
  unsigned compared = 0;
  for (unsigned number = 0; number < queries; ++number) {
    const std::string query = random_query(seed * 100'000 + number).write();
    const auto expected = sqlite.rows(in_sqlite(query));
    if (!expected) continue;
    ++compared;
    CAPTURE(seed, number, in_tsql(query));
    const answer given = running.ask(in_tsql(query));
    CHECK(given.fault.value_or(error()).message.empty());
    if (given.fault) continue;
    words differing;
    std::ranges::set_symmetric_difference(canonical(given.rows), canonical(*expected),
                                          std::back_inserter(differing));
    CAPTURE(given.rows.size(), expected->size());
    differing.resize(std::min<std::size_t>(differing.size(), 4));
    CAPTURE(differing);
    CHECK(differing.empty());
  }
  CHECK(compared > queries / 2);
}

}  // namespace

TEST_CASE("Random queries give what SQLite gives") { compare_with_sqlite(GENERATE(0, 1, 2, 3), 60); }

// For scripts/fuzz, which gives it a new seed each time.
TEST_CASE("Many more random queries give what SQLite gives", "[.oracle]") {
  compare_with_sqlite(Catch::rngSeed() % 40'000, 300);
}
