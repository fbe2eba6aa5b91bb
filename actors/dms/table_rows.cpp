#include "actors/dms/table_rows.hpp"

#include <numeric>

#include "actors/lib/values/decimal.hpp"
#include "messages/base/error.hpp"

namespace sixty {

batch take_marks(batch& rows) {
  const column_view is_stored = rows.columns.back();
  const batch ids{rows.rows, {rows.columns.at(rows.columns.size() - 2)}, rows.owner};
  rows.columns.resize(rows.columns.size() - 2);
  std::vector<std::uint32_t> stored;
  for (std::uint32_t row = 0; row < rows.rows; ++row) {
    if (is_stored.values[row] != 0) stored.push_back(row);
  }
  if (stored.size() < rows.rows) rows = select_rows(rows, stored);
  return slice(ids, 0, ids.rows);
}

std::uint64_t identities_wanted(const batch& rows, const flow_target& target) {
  return target.identity
             ? std::ranges::count(rows.columns.at(target.position_of(target.identity->column_id)).nulls, 1)
             : 0;
}

batch with_identities(const batch& rows, const flow_target& target, std::uint64_t first_ordinal) {
  const auto [column_id, seed, step] = target.identity.value();
  const std::size_t position = target.position_of(column_id);
  const column_definition& column = target.columns[position];
  std::vector<column_builder> filled = builders_for({&column.type, 1});
  value next;
  for (std::size_t row = 0; row < rows.rows; ++row) {
    rows.columns[position].read(row, next);
    if (next.null) next = value::of_exact(seed + int128{step} * first_ordinal++);
    if (!values::range_of(column.type).holds(next.exact)) {
      fail(errc::overflow, "The identity column '{}' has run out of values of {}.", column.name,
           column.type.name());
    }
    filled[0].append(next);
  }
  const auto both = std::make_shared<std::pair<batch, batch>>(rows, finish_batch(std::move(filled)));
  batch made{rows.rows, rows.columns, both};
  made.columns[position] = both->second.columns[0];
  return made;
}

void check_nulls(const batch& rows, const flow_target& target) {
  for (std::size_t i = 0; i < target.columns.size(); ++i) {
    if (target.columns[i].nullable || rows.columns[i].nulls.find('\1') == std::string_view::npos) continue;
    fail(errc::null_not_allowed,
         "Cannot store NULL in the column '{}', which is NOT NULL. No row was changed.",
         target.columns[i].name);
  }
}

batch with_partitions(const batch& rows, const flow_target& target, const schema::partition_finder& finder,
                      bool groups_them) {
  const auto both = std::make_shared<std::pair<batch, std::vector<std::uint32_t>>>(
      rows, finder.of_rows(rows.columns.at(target.position_of(target.partitions->column_id)), rows.rows));
  const std::vector<std::uint32_t>& partitions = both->second;
  batch made{rows.rows, rows.columns, both};
  made.columns.push_back(
      {.values = {reinterpret_cast<const char*>(partitions.data()), rows.rows * sizeof(std::uint32_t)}});
  if (!groups_them || std::ranges::is_sorted(partitions)) return made;
  std::vector<std::uint32_t> starts(target.partitions->boundaries.size() + 2);
  for (const std::uint32_t each : partitions) ++starts[each];
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
  std::vector<std::uint32_t> order(rows.rows);
  for (std::uint32_t row = 0; row < rows.rows; ++row) order[starts[partitions[row]]++] = row;
  return select_rows(made, order);
}

}  // namespace sixty
