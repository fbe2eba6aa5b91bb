#include <algorithm>

#include "actors/lib/sql/lowering/lower_calls.hpp"

namespace sixty::sql::lowering {
namespace {

/// Each is then about as small as a distribution is.
constexpr std::uint32_t window_partitions = 64;

bool have_same_order(const aggregate_call& left, const aggregate_call& right) {
  return std::ranges::equal(left.order, right.order, [](const sort_key& a, const sort_key& b) {
    return a.column == b.column && a.descending == b.descending;
  });
}

}  // namespace

fragment lower_window(operator_list& list, const op::window& window, fragment rows, const column_set& needed,
                      std::optional<std::pair<column_id, std::int64_t>> highest_rank) {
  std::vector<aggregate_call> calls;
  std::ranges::copy_if(window.calls, std::back_inserter(calls),
                       [&](const auto& call) { return needed.contains(call.result); });
  if (calls.empty()) return rows;
  const bool is_ranking = calls.size() == 1 && highest_rank && highest_rank->first == calls[0].result &&
                          is_one_of(calls[0].function, aggregate_function::row_number,
                                    aggregate_function::rank, aggregate_function::dense_rank);
  std::vector<scalar> grouped;
  for (const column_id id : window.partition) {
    if (!rows.constants.contains(id)) grouped.push_back(list.groupable(id));
  }
  const column_list partition = list.compute(rows, std::move(grouped));
  calls = with_comparable_arguments(list, rows, std::move(calls));
  // Calls that have one order have to keep one, so that they share a sort.
  const std::vector<aggregate_call> written = calls;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    const std::size_t first =
        std::ranges::find_if(written, [&](const auto& each) { return have_same_order(each, written[i]); }) -
        written.begin();
    calls[i].order = first < i ? calls[first].order : list.comparable(rows, written[i].order);
  }

  const auto still_needed = [&] {
    column_set wanted = needed;
    for (const column_id id : with_arguments(partition, calls)) wanted.insert(id);
    return columns_among(rows, wanted);
  };
  list.keep(rows, still_needed());
  if (partition.empty()) {
    list.gather(rows);
  } else if (!rows.divided.keeps_together({partition.begin(), partition.end()})) {
    list.repartition(rows, partition, window_partitions);
  }
  rows.divided.needs_partitions = true;
  rows.filters_falsify = true;
  std::erase_if(rows.targets,
                [&](const auto& each) { return std::ranges::count(partition, each.first) == 0; });

  while (!calls.empty()) {
    physical::window plan{rows.positions_of(partition), by_position(rows, calls[0].order)};
    if (is_ranking) plan.highest_rank = highest_rank->second;
    column_list results;
    const aggregate_call first = calls[0];
    for (const auto& call : calls) {
      if (!have_same_order(call, first)) continue;
      plan.calls.push_back(by_position(rows, call));
      results.push_back(call.result);
    }
    std::erase_if(calls, [&](const aggregate_call& call) { return have_same_order(call, first); });
    column_list columns = calls.empty() ? columns_among(rows, needed) : still_needed();
    plan.columns = rows.positions_of(columns);
    columns.insert(columns.end(), results.begin(), results.end());
    list.put_on(rows, std::move(plan), std::move(columns), "Window");
  }
  rows.is_reduced = false;
  return rows;
}

}  // namespace sixty::sql::lowering
