#include "actors/session/histogram_builder.hpp"

#include "messages/base/words.hpp"

namespace sixty {
namespace {

/// A value gets a step where the running count of rows passes a 198th of the table. With the first two
/// values, which may be NULL and the least, that makes at most 200, and no frequent value is without one.
constexpr std::string_view steps_query = R"(
SELECT v, n, rows_so_far, nth, kinds{2} FROM (
  SELECT v, n, SUM(n) OVER (ORDER BY v ROWS UNBOUNDED PRECEDING) AS rows_so_far, ROW_NUMBER() OVER (ORDER BY v) AS nth,
         SUM(n) OVER () AS total, COUNT_BIG(*) OVER () AS kinds
  FROM (SELECT {0} AS v, COUNT_BIG(*) AS n FROM {1} GROUP BY {0}) counted) ranked
WHERE kinds <= 200 OR nth <= 2 OR rows_so_far * 198 / total > (rows_so_far - n) * 198 / total
ORDER BY nth)";
constexpr std::size_t first_distinct_count = 4;

}  // namespace

std::string histogram_builder::query_for(const sql::binder::found_table& found) const {
  const named_statistics& wanted = made_.measured;
  const table_definition& table = found.table->definition;
  std::string source = found.bracketed_name();
  if (!wanted.filter.empty()) source += fmt::format(" WHERE {}\n", wanted.filter);
  std::vector<std::string> names;
  std::string distinct_counts;
  for (const auto& column : wanted.columns) {
    names.push_back(bracketed(table.columns[table.position_of(column.column_id)].name));
    if (names.size() == 1) continue;
    distinct_counts +=
        fmt::format(", (SELECT COUNT_BIG(*) FROM (SELECT DISTINCT {} FROM {}) d)", join(names, ", "), source);
  }
  const sql_type& type = table.columns[table.position_of(wanted.columns[0].column_id)].type;
  const std::string key =
      type.is_max() ? fmt::format("CAST({} AS {}(900))", names[0], name_of(type.id)) : names[0];
  return fmt::format(steps_query, key, source, distinct_counts);
}

void histogram_builder::add(const batch& rows) {
  for (std::size_t row = 0; row < rows.rows; ++row) add_step(rows, row);
}

void histogram_builder::add_step(const batch& rows, std::size_t row) {
  const auto count = [&](std::size_t column) {
    return load<std::uint64_t>(rows.columns[column].values.data(), row);
  };
  named_statistics& made = made_.measured;
  const column_view& keys = rows.columns[0];
  const std::string_view key = keys.held == layout::bytes
                                   ? keys.bytes_at(row)
                                   : keys.values.substr(row * width_of(keys.held), width_of(keys.held));
  made.steps.push_back({keys.is_null(row), std::string(key), count(1), count(2) - count(1) - made.rows,
                        count(3) - 1 - values_so_far_});
  made.rows = count(2);
  values_so_far_ = count(3);
  for (std::size_t i = 0; i < made.columns.size(); ++i) {
    made.columns[i].distinct_values = count(first_distinct_count + i);
  }
}

}  // namespace sixty
