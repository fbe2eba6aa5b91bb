#include "runtime/client/diagnosis.hpp"

#include <catch2/catch.hpp>

using namespace sixty;
using namespace std::chrono_literals;
using Catch::Contains;

namespace {

constexpr job_id load = 12;

/// Sixty distributions on four nodes, of which these are full, under a load.
metrics_report mailboxes(const std::set<std::uint64_t>& full, std::uint64_t in_dms = 0) {
  metrics_report report{
      {{.role = "loader", .id = load}, {.role = "dms", .id = 1, .queued_bytes = in_dms, .limit_bytes = 100}}};
  for (std::uint64_t id = 1; id <= 60; ++id) {
    report.actors.push_back({.role = "distribution",
                             .id = id,
                             .node = "compute" + std::to_string((id + 14) / 15),
                             .queued_bytes = full.contains(id) ? 100U : 0U,
                             .limit_bytes = 100});
  }
  return report;
}

std::string said(diagnosis& reader, const metrics_report& metrics, std::chrono::seconds at = 0s,
                 const char* state = "running") {
  std::string text;
  for (const auto& [is_alarm, seen, cause, remedy] : reader.read(
           {}, metrics, {{{.id = load, .state = state, .command = "load sales"}}}, diagnosis::time(at)))
    text += fmt::format("{}{} {} {}", is_alarm ? "! " : "", seen, cause, remedy);
  return text;
}

}  // namespace

TEST_CASE("A hot distribution that moves is put down to a sorted file, and one that stays to its key") {
  diagnosis reader;
  CHECK_THAT(
      said(reader, mailboxes({24})),
      Contains("! Distribution 24 on compute2 is full while most have room, which holds up job 12 (load "
               "sales). Either"));
  CHECK_THAT(said(reader, mailboxes({24}), 6s),
             Contains("one very common value") && Contains("sixty advise"));
  CHECK_THAT(
      said(reader, mailboxes({3, 50}), 7s),
      Contains("Distributions 3 on compute1 and 50 on compute4 are full") && Contains("--read sequential"));
  CHECK_THAT(said(reader, mailboxes({3}), 60s), Contains("Either"));
}

TEST_CASE("With no hot distribution, the diagnosis names what sets a load's pace") {
  diagnosis reader;
  std::set<std::uint64_t> most;
  for (std::uint64_t id = 1; id <= 50; ++id) most.insert(id);
  CHECK_THAT(said(reader, mailboxes(most)), Contains("The disks set the pace") && !Contains("!"));
  CHECK_THAT(said(reader, mailboxes({}, 100)), Contains("The processors set the pace"));
  CHECK_THAT(said(reader, mailboxes({})), Contains("Reading, decompressing or sending"));
  CHECK(said(reader, mailboxes({}), 0s, "succeeded").empty());
}
