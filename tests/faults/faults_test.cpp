#include <catch2/catch.hpp>

#include <csignal>

#include "messages/base/words.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

namespace {

const std::string whole = "SELECT COUNT(*), SUM(n) FROM t";
const std::string before = "1000,499500\n";
const std::string after = "1000,500500\n";
/// It writes new segments, commits, and has the old ones collected.
const std::string change =
    "SET XACT_ABORT ON; BEGIN TRAN; UPDATE t SET n += 1; ALTER INDEX ALL ON t REBUILD; COMMIT";

void prepare(warehouse& made) {
  made.start("single", {"warehouse.distributions=2"});
  made.rows("CREATE TABLE t (n int) WITH (DISTRIBUTION = HASH(n))");
  made.fill("t", lines(1000, [](int i) { return std::to_string(i); }));
  REQUIRE(made.run({"stop"}).status == 0);
}

/// Once it has been opened again, checked and swept.
std::string settled_state(const warehouse& folder) {
  const outcome opened = folder.run({"sql", "--format", "csv", "-q", "EXEC sp_sixty_check; " + whole});
  CHECK_THAT(opened.output, Catch::Contains("warehouse.dbo.t,2,1000,\n"));
  CHECK(folder.segment_files().size() == 2);
  return opened.output.substr(opened.output.size() - std::min(opened.output.size(), before.size()));
}

/// The calls that it made.
words with_shim(const warehouse& folder, int failing_call, const std::string& script, outcome& done) {
  const fs::path trace = folder.scratch.path() / "trace";
  done = folder.run({"sql", "--keep-going", "--format", "csv", "-q", script},
                    {"LD_PRELOAD=" + io_shim().string(), "IO_TRACE=" + trace.string(),
                     fmt::format("IO_FAIL_AT={}", failing_call)});
  const std::string calls = os::read_file(trace);
  const auto each = split(calls, '\n');
  return {each.begin(), each.end()};
}

}  // namespace

TEST_CASE("A crash at any fault point leaves all of a change or none, and no stray file") {
  const auto [point, state] = GENERATE(table<std::string, std::string>({{"segment-opened", before},
                                                                        {"segment-written", before},
                                                                        {"segment-synced", before},
                                                                        {"segments-sealed", before},
                                                                        {"commit-begun", before},
                                                                        {"commit-written", before},
                                                                        {"commit-durable", after},
                                                                        {"garbage-forgotten", after},
                                                                        {"garbage-file-deleted", after}}));
  CAPTURE(point);
  warehouse folder;
  prepare(folder);
  CHECK(folder.run({"sql", "-q", change}, {"SIXTY_CRASH_AT=" + point}).status == 128 + SIGKILL);
  CHECK(settled_state(folder) == state);
}

TEST_CASE("A backup that crashes leaves the one before it, or itself") {
  const auto [point, state] = GENERATE(
      table<std::string, std::string>({{"backup-segment-copied", before}, {"backup-published", after}}));
  warehouse folder;
  prepare(folder);
  const fs::path copy = folder.scratch.path() / "copy";
  REQUIRE(folder.run({"backup", copy}).status + folder.run({"sql", "-q", change}).status == 0);
  CHECK(folder.run({"backup", copy}, {"SIXTY_CRASH_AT=" + point}).status == 128 + SIGKILL);
  const warehouse restored;
  REQUIRE(restored.run({"restore", copy}).status == 0);
  CHECK(settled_state(restored) == state);
}

TEST_CASE("Whichever call to the disk fails, a change is whole or refused with the cause, and work goes on") {
  warehouse original;
  prepare(original);
  fs::remove_all(original.data / "run");
  int refusals = 0;
  for (int call = 1;; ++call) {
    const warehouse folder;
    fs::copy(original.data, folder.data, fs::copy_options::recursive);
    outcome done;
    const words calls = with_shim(folder, call, change + "; PRINT 'acknowledged'\nGO\n" + whole, done);
    const auto failed =
        std::ranges::find_if(calls, [](const auto& each) { return each.starts_with("failed"); });
    if (failed == calls.end()) break;
    CAPTURE(call, *failed, done.errors);
    const bool is_acknowledged = done.errors.find("acknowledged") != std::string::npos;
    const std::string state = is_acknowledged ? after : before;
    CHECK(settled_state(folder) == state);
    // With the catalog unopened, or the last query's own read failing, there is nothing to go on with.
    if (!done.output.empty()) CHECK_THAT(done.output, Catch::EndsWith(state));
    if (is_acknowledged) continue;
    refusals += done.output.empty() ? 0 : 1;
    CHECK_THAT(done.errors, Catch::Contains("Error 823") &&
                                (Catch::Contains("No space") || Catch::Contains("is full") ||
                                 Catch::Contains("Input/output") || Catch::Contains("I/O error") ||
                                 Catch::Contains("could not read")));
  }
  CHECK(refusals > 20);
}

TEST_CASE("A segment is synced, then its folder, then the catalog, and only then is an old one deleted") {
  warehouse folder;
  prepare(folder);
  const auto old_files = folder.segment_files();
  outcome done;
  const words calls = with_shim(folder, 0, change, done);
  const auto next = [&](words::const_iterator from, const std::string& call) {
    return std::find(from, calls.end(), call);
  };
  const auto name_of = [&](const fs::path& path) { return path.lexically_relative(folder.data).string(); };
  auto all_durable = calls.begin();
  for (const auto& each : folder.segment_files()) {
    const auto synced = next(calls.begin(), "sync " + name_of(each));
    CHECK(next(synced, "write " + name_of(each)) == calls.end());
    // Nothing that could list it is written before it is durable.
    const auto folder_synced = next(synced, "sync " + name_of(each.parent_path()));
    REQUIRE(folder_synced != calls.end());
    CHECK(next(next(calls.begin(), "write " + name_of(each)), "write catalog.db-wal") > folder_synced);
    all_durable = std::max(all_durable, folder_synced);
  }
  const auto committed = next(next(all_durable, "write catalog.db-wal"), "sync catalog.db-wal");
  for (const auto& each : old_files) CHECK(next(committed, "remove " + name_of(each)) != calls.end());
}
