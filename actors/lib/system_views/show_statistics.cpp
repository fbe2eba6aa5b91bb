#include "actors/lib/system_views/show_statistics.hpp"

namespace sixty::system_views {
namespace {

sql_type number() { return sql_type::of(type_id::float_); }
sql_type count() { return sql_type::of(type_id::bigint); }
sql_type text() { return sql_type::sized(type_id::nvarchar, sql_type::max_length); }

value ratio(std::uint64_t part, std::uint64_t whole, double if_none = 0) {
  return value::of_real(whole == 0 ? if_none : static_cast<double>(part) / static_cast<double>(whole));
}

std::size_t position_of(const table_version& table, const statistics_column& column) {
  return table.definition.position_of(column.column_id);
}

}  // namespace

small_result statistics_header(const table_version& table, const named_statistics& shown) {
  std::uint64_t bytes = 0;
  for (const auto& column : shown.columns) bytes += table.statistics[position_of(table, column)].bytes;
  const std::uint64_t range_values = shown.columns[0].distinct_values - shown.steps.size();
  const value rows = value::of_exact(shown.rows);
  return {{"Name", "Updated", "Rows", "Rows Sampled", "Steps", "Density", "Average Key Length",
           "String Index", "Filter Expression", "Unfiltered Rows"},
          {text(),
           {.id = type_id::datetime2, .scale = 7},
           count(),
           count(),
           count(),
           number(),
           number(),
           text(),
           text(),
           count()},
          {{value::of_bytes(shown.name), value::of_exact(shown.updated), rows, rows,
            value::of_exact(shown.steps.size()), ratio(1, range_values), ratio(bytes, table.rows),
            value::of_bytes("NO"), shown.filter.empty() ? value() : value::of_bytes(shown.filter),
            shown.filter.empty() ? rows : value::of_exact(table.rows)}}};
}

small_result density_vector(const table_version& table, const named_statistics& shown) {
  small_result result{{"All Density", "Average Length", "Columns"}, {number(), number(), text()}};
  std::uint64_t bytes = 0;
  std::string names;
  for (const auto& column : shown.columns) {
    const std::size_t position = position_of(table, column);
    bytes += table.statistics[position].bytes;
    names += (names.empty() ? "" : ", ") + table.definition.columns[position].name;
    result.rows.push_back(
        {ratio(1, column.distinct_values), ratio(bytes, table.rows), value::of_bytes(names)});
  }
  return result;
}

small_result histogram(const table_version& table, const named_statistics& shown) {
  const sql_type& type = table.definition.columns[position_of(table, shown.columns[0])].type;
  small_result result{{"RANGE_HI_KEY", "RANGE_ROWS", "EQ_ROWS", "DISTINCT_RANGE_ROWS", "AVG_RANGE_ROWS"},
                      {type, count(), count(), count(), number()}};
  for (const auto& step : shown.steps) {
    result.rows.push_back({step.key_as(type.held_as()), value::of_exact(step.range_rows),
                           value::of_exact(step.equal_rows), value::of_exact(step.range_values),
                           ratio(step.range_rows, step.range_values, 1)});
  }
  return result;
}

}  // namespace sixty::system_views
