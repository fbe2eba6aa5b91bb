#include "actors/lib/advisor/view_advice.hpp"

#include <algorithm>

#include "actors/lib/sql/materialized/match_view.hpp"

namespace sixty::advisor {
namespace {

// A smaller table is read in about the time that any query takes, and a query that ran once may never run
// again.
constexpr std::uint64_t least_table_rows = 100'000;
constexpr double greatest_share_of_rows = 0.1;
constexpr std::uint64_t least_runs = 2;

}  // namespace

std::vector<view_advice> advise_views(const std::vector<recorded_query>& workload,
                                      const sql::binder::object_names& objects) {
  std::vector<view_advice> all;
  for (const recorded_query& recorded : workload) {
    sql::binder::bound_query query = recorded.bound;
    sql::materialized::use_views(query, objects.view());
    const auto suggested = sql::materialized::suggest_views(query, objects);
    for (const auto& view : suggested) {
      const double share = view.rows / static_cast<double>(view.table_rows);
      if (view.table_rows < least_table_rows || share > greatest_share_of_rows) continue;
      const auto same =
          std::ranges::find(all, view.script, [](const view_advice& each) { return each.view.script; });
      view_advice& advice = same != all.end() ? *same : all.emplace_back(view_advice{view});
      advice.runs += recorded.runs;
      advice.seconds_saved += recorded.seconds * (1 - share) / static_cast<double>(suggested.size());
    }
  }
  std::erase_if(all, [](const view_advice& each) { return each.runs < least_runs; });
  std::ranges::stable_sort(all, std::greater(), &view_advice::seconds_saved);
  // Two views of the same columns would have one name.
  std::map<std::string, int> uses;
  for (auto& [view, runs, seconds] : all) {
    if (const int number = ++uses[view.name]; number > 1) {
      const std::string ending = fmt::format("_v{}", number);
      view.script.insert(view.script.find("] WITH (DISTRIBUTION = "), ending);
      view.name += ending;
    }
  }
  return all;
}

}  // namespace sixty::advisor
