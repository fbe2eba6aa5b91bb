#include <catch2/catch.hpp>

#include <csignal>
#include <random>

#include "messages/base/words.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

namespace {

std::string partitioned_on(const std::set<int>& boundaries) {
  words spelt;
  for (const int each : boundaries) spelt.push_back(std::to_string(each));
  return fmt::format(", PARTITION (day RANGE RIGHT FOR VALUES ({}))", join(spelt, ", "));
}

std::set<int> every(int step, int end) {
  std::set<int> all;
  for (int each = step; each < end; each += step) all.insert(each);
  return all;
}

std::set<fs::path> files_of(const warehouse& running) {
  const auto files = running.segment_files();
  return {files.begin(), files.end()};
}

/// Makes random changes to two partitioned tables and a staging table, and to a model of them.
class partition_trial {
 public:
  partition_trial(unsigned seed, std::string distribution, const std::string& delta_limit)
      : random_(seed),
        distribution_(std::move(distribution)),
        settings_{"warehouse.distributions=2", "control.delta_limit=" + delta_limit} {
    running_->start("single", settings_);
    for (const char* name : {"a", "b", "stage"}) create(name);
  }

  void step() {
    const int choice = below(100);
    if (choice < 3) return restart();
    if (choice < 5) return restore();
    if (choice >= 15) return change();
    const auto before = std::pair(tables_, boundaries_);
    run("BEGIN TRAN");
    for (int i = 0; i < 3; ++i) change();
    check();
    const bool commits = below(2) == 0;
    run(commits ? "COMMIT" : "ROLLBACK");
    if (!commits) std::tie(tables_, boundaries_) = before;
  }

  void check() {
    INFO(join(log_, "\n"));
    for (const auto& [name, rows] : tables_) {
      INFO(name);
      check_rows(name, 0, days);
      const int first = below(days);
      check_rows(name, first, first + 1 + below(3));
      std::map<int, int> counts;
      for (const auto& each : rows) ++counts[name == "stage" ? 1 : partition_of(each.day)];
      words expected;
      for (const auto& [partition, count] : counts)
        expected.push_back(fmt::format("{}|{}", partition, count));
      REQUIRE(
          running_->rows(fmt::format("SELECT partition_number, rows FROM sys.partitions WHERE object_id = "
                                     "OBJECT_ID('{}') AND rows > 0 ORDER BY 1",
                                     name)) == expected);
      REQUIRE(
          running_->rows(fmt::format(
              "SELECT partition_number, SUM(total_rows - deleted_rows) FROM sys.pdw_table_mappings m JOIN "
              "sys.pdw_nodes_tables t ON t.name = m.physical_name JOIN sys.pdw_nodes_column_store_row_groups "
              "g "
              "ON g.object_id = t.object_id WHERE m.object_id = OBJECT_ID('{}') GROUP BY partition_number "
              "ORDER BY 1",
              name)) == expected);
    }
  }

  void finish() {
    REQUIRE(running_->run({"check"}).status == 0);
    run("DROP TABLE a, b, stage");
    wait_until("no file is left", [&] { return running_->segment_files().empty(); });
  }

 private:
  static constexpr int days = 40;

  struct row {
    int id;
    int day;
    int amount;
  };

  int below(std::size_t end) { return static_cast<int>(random_() % end); }
  int partition_of(int day) const {
    return 1 + static_cast<int>(std::distance(boundaries_.begin(), boundaries_.upper_bound(day)));
  }
  int any_partition() { return 1 + below(boundaries_.size() + 1); }
  std::string any_table() { return below(2) == 0 ? "a" : "b"; }

  void run(const std::string& batch) {
    log_.push_back(batch);
    INFO(join(log_, "\n"));
    REQUIRE_NOTHROW(running_->rows(batch));
  }

  void check_rows(const std::string& name, int first_day, int end_day) {
    std::map<int, std::array<std::int64_t, 3>> totals;
    for (const auto& [id, day, amount] : tables_[name]) {
      if (day < first_day || day >= end_day) continue;
      totals[day] = {totals[day][0] + 1, totals[day][1] + id, totals[day][2] + amount};
    }
    words expected;
    for (const auto& [day, sums] : totals)
      expected.push_back(fmt::format("{}|{}|{}|{}", day, sums[0], sums[1], sums[2]));
    REQUIRE(running_->rows(
                fmt::format("SELECT day, COUNT(*), SUM(id), SUM(amount) FROM {} WHERE day >= {} AND day < {} "
                            "GROUP BY day ORDER BY day",
                            name, first_day, end_day)) == expected);
  }

  void create(const std::string& name) {
    run(fmt::format("CREATE TABLE {} (id bigint, day int, amount int) WITH (DISTRIBUTION = {}{})", name,
                    distribution_, name == "stage" ? "" : partitioned_on(boundaries_)));
    tables_[name] = {};
  }

  void change() {
    const int choice = below(100);
    const std::string name = any_table();
    if (choice < 22) return insert(name);
    if (choice < 34) return delete_or_update(name);
    if (choice < 56) return switch_rows(name, name == "a" ? "b" : "a", any_partition());
    if (choice < 72) return stage(name);
    if (choice < 82) return change_range();
    if (choice < 90) return truncate(name);
    if (choice < 92) {
      run("DROP TABLE " + name);
      return create(name);
    }
    const std::string part = below(2) == 0 ? "" : fmt::format(" PARTITION = {}", any_partition());
    run(fmt::format("ALTER INDEX ALL ON {} {}{}", name, below(2) == 0 ? "REBUILD" : "REORGANIZE", part));
  }

  /// Now and then, one day has enough rows for files of its own.
  void insert(const std::string& name) {
    const int count = below(8) == 0 ? 50'000 : 1 + below(600);
    const int spread = count > 1000 ? count / 10 : count;
    const int first_day = below(days);
    run(fmt::format("INSERT {} SELECT {} + n, ({} + IIF(n < {}, n, 0)) % {}, n % 7 FROM (SELECT TOP ({}) "
                    "ROW_NUMBER() OVER (ORDER BY (SELECT 0)) - 1 n FROM digits a, digits b, digits c, digits "
                    "d, digits e) numbers",
                    name, next_id_, first_day, spread, days, count)
            .insert(0, digits));
    for (int n = 0; n < count; ++n)
      tables_[name].push_back({next_id_++, (first_day + (n < spread ? n : 0)) % days, n % 7});
  }

  void delete_or_update(const std::string& name) {
    const int modulus = 1 + below(30);
    const int first = below(days);
    const int last = first + below(8);
    const auto is_chosen = [&](const row& each) {
      return each.id % modulus == 0 && each.day >= first && each.day <= last;
    };
    const std::string filter =
        fmt::format("WHERE id % {} = 0 AND day BETWEEN {} AND {}", modulus, first, last);
    if (below(2) == 0) {
      run(fmt::format("DELETE {} {}", name, filter));
      std::erase_if(tables_[name], is_chosen);
      return;
    }
    run(fmt::format("UPDATE {} SET day = (day + 3) % {}, amount += 1 {}", name, days, filter));
    for (row& each : tables_[name]) {
      if (is_chosen(each)) each = {each.id, (each.day + 3) % days, each.amount + 1};
    }
  }

  void switch_rows(const std::string& from, const std::string& to, int partition) {
    const auto place = [&](const std::string& name) {
      return name == "stage" ? "" : fmt::format("PARTITION {}", partition);
    };
    run(fmt::format("ALTER TABLE {} SWITCH {} TO {} {} WITH (TRUNCATE_TARGET = ON)", from, place(from), to,
                    place(to)));
    const auto is_in = [&](const row& each) { return partition_of(each.day) == partition; };
    std::erase_if(tables_[to], [&](const row& each) { return to == "stage" || is_in(each); });
    std::ranges::copy_if(tables_[from], std::back_inserter(tables_[to]), is_in);
    std::erase_if(tables_[from], is_in);
  }

  /// Its rows go back only if they are still of one partition.
  void stage(const std::string& name) {
    std::set<int> staged;
    for (const row& each : tables_["stage"]) staged.insert(partition_of(each.day));
    staged.size() == 1 ? switch_rows("stage", name, *staged.begin())
                       : switch_rows(name, "stage", any_partition());
  }

  void change_range() {
    const int day = 1 + below(days - 1);
    const bool splits = boundaries_.insert(day).second;
    if (!splits) boundaries_.erase(day);
    run(fmt::format("ALTER TABLE a {0} RANGE ({1}); ALTER TABLE b {0} RANGE ({1})",
                    splits ? "SPLIT" : "MERGE", day));
  }

  void truncate(const std::string& name) {
    const int first = any_partition();
    const int last = std::min(first + below(3), static_cast<int>(boundaries_.size()) + 1);
    run(fmt::format("TRUNCATE TABLE {} WITH (PARTITIONS ({} TO {}))", name, first, last));
    std::erase_if(tables_[name], [&](const row& each) {
      return partition_of(each.day) >= first && partition_of(each.day) <= last;
    });
  }

  void restart() {
    log_.emplace_back("-- A crash");
    running_->server().signal(SIGKILL);
    running_->server().finish();
    running_->start("single", settings_);
  }

  void restore() {
    log_.emplace_back("-- A backup and its restore");
    const fs::path folder = running_->scratch.path() / "backup";
    REQUIRE(running_->run({"backup", folder}).status == 0);
    auto restored = std::make_unique<warehouse>();
    REQUIRE(restored->run({"restore", folder}).status == 0);
    running_ = std::move(restored);
    running_->start("single", settings_);
    REQUIRE(running_->run({"check"}).status == 0);
  }

  static constexpr std::string_view digits =
      "WITH digits AS (SELECT * FROM (VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)) v (d)) ";

  std::mt19937 random_;
  std::string distribution_;
  words settings_;
  std::unique_ptr<warehouse> running_ = std::make_unique<warehouse>();
  std::set<int> boundaries_ = every(2, days);
  std::map<std::string, std::vector<row>> tables_;
  int next_id_ = 0;
  words log_;
};

}  // namespace

TEST_CASE("Partitions that share files agree with a model, whatever is done to them") {
  const auto [seed, distribution, delta_limit] = GENERATE(table<unsigned, std::string, std::string>(
      {{1, "HASH(id)", "1"}, {2, "HASH(id)", "6KiB"}, {3, "ROUND_ROBIN", "1MiB"}, {4, "REPLICATE", "1"}}));
  CAPTURE(seed);
  partition_trial trial(seed + Catch::rngSeed(), distribution, delta_limit);
  for (int i = 0; i < 60; ++i) {
    trial.step();
    trial.check();
  }
  trial.finish();
}

TEST_CASE("Small partitions share a file that no change to them rewrites, and large ones have their own") {
  // With little memory, the rows are written in many lots.
  const std::string memory = GENERATE("1GiB", "64MiB");
  warehouse running("single", {"warehouse.distributions=2", "node.memory=" + memory});
  const std::string layout = " (id int, day int, note char(100)) WITH (DISTRIBUTION = HASH(id)" +
                             partitioned_on(every(1, 500)) + ")";
  running.rows("CREATE TABLE t" + layout + "; CREATE TABLE u" + layout);
  running.fill("t", lines(300'000, [](int i) {
                 return fmt::format("{},{},x", i, i < 200'000 ? i % 400 : 450 + i / 250'000);
               }));
  const auto before = files_of(running);
  CHECK(before.size() == 2 * 3);
  // The tuple mover cannot see the changes yet, so any new file would be theirs.
  running.rows(
      "BEGIN TRAN; ALTER TABLE t SWITCH PARTITION 8 TO u PARTITION 8; ALTER TABLE t SWITCH PARTITION 9 TO u "
      "PARTITION 9;"
      "ALTER TABLE t SWITCH PARTITION 451 TO u PARTITION 451; ALTER TABLE u SWITCH PARTITION 8 TO t "
      "PARTITION 8;"
      "TRUNCATE TABLE t WITH (PARTITIONS (20 TO 22)); ALTER TABLE t MERGE RANGE (20); ALTER TABLE t SPLIT "
      "RANGE (20);"
      "ALTER TABLE t MERGE RANGE (100)");
  CHECK(files_of(running) == before);
  CHECK(running.rows("COMMIT; SELECT COUNT(*), MIN(day), MAX(day) FROM u") == words{"50500|8|450"});
  CHECK(running.rows("SELECT COUNT(*), COUNT(DISTINCT day) FROM t") == words{"248000|397"});
  CHECK(running.rows("SELECT rows FROM sys.partitions WHERE object_id = OBJECT_ID('t') AND partition_number "
                     "IN (8, 9, 20, 100, 101) "
                     "ORDER BY partition_number") == words{"500", "0", "0", "1000", "500"});
  CHECK(
      running.rows("DROP TABLE t; WAITFOR DELAY '00:00:00.3'; SELECT COUNT(*) FROM u WHERE id % 400 = day") ==
      words{"500"});
}

TEST_CASE("The tuple mover joins the files of small partitions that were written or switched in one by one") {
  warehouse running("single", {"warehouse.distributions=2"});
  running.rows("CREATE TABLE t (id int, day int) WITH (DISTRIBUTION = HASH(id)" +
               partitioned_on(every(1, 20)) +
               "); CREATE TABLE stage (id int, day int) WITH (DISTRIBUTION = HASH(id))");
  for (int day = 0; day < 8; ++day) {
    running.fill(day % 2 == 0 ? "t" : "stage",
                 lines(100, [&](int i) { return fmt::format("{},{}", i, day); }));
    if (day % 2 == 1) running.rows(fmt::format("ALTER TABLE stage SWITCH TO t PARTITION {}", day + 1));
  }
  wait_until("each distribution has one file", [&] { return running.segment_files().size() == 2; });
  CHECK(running.rows("SELECT COUNT(*), SUM(rows) FROM sys.partitions WHERE rows = 100") == words{"8|800"});
}

TEST_CASE("An identity takes no account of the rows that a switch left behind in a shared file") {
  warehouse running("single", {"warehouse.distributions=4"});
  running.rows(
      "CREATE TABLE t (id int NOT NULL, k int, day int) WITH (DISTRIBUTION = HASH(k)" +
      partitioned_on(every(1, 3)) +
      "); CREATE TABLE counted (id int IDENTITY NOT NULL, k int, day int) WITH (DISTRIBUTION = HASH(k))");
  running.rows("INSERT t VALUES (1, 7, 0), (2147483647, 7, 2); ALTER TABLE t SWITCH PARTITION 1 TO counted");
  running.rows("INSERT counted (k, day) VALUES (7, 0)");
  CHECK(running.rows("SELECT id FROM counted ORDER BY id") == words{"1", "2"});
}
