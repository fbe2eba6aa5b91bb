#include "actors/control/binder/bind_statement.hpp"

#include <algorithm>
#include <numeric>

#include "actors/control/binder/bind_definitions.hpp"
#include "actors/control/binder/bind_from.hpp"
#include "actors/control/binder/bind_query.hpp"
#include "actors/control/binder/typing.hpp"
#include "messages/base/words.hpp"

namespace sixty {
namespace {

using destination = tsql::query_statement::destination;
using tsql::fail_at;

/// Stored rows have no order, but TOP still needs its own.
bound_select bind_rows_to_store(const tsql::query& query, const binding& context) {
  bound_select rows = bind_query(query, context);
  const op::top arrangement = std::exchange(rows.arrangement, {});
  if (arrangement.limit) rows.root = make_relation(arrangement, {rows.root});
  return rows;
}

class insert_binder {
 public:
  insert_binder(const tsql::query_statement& written, const table_definition& table)
      : written_(written), table_(table), filled_(table.columns.size()) {
    std::iota(filled_.begin(), filled_.end(), 0);
    if (!written.columns.empty()) filled_.clear();
    for (const auto& name : written.columns) {
      const std::size_t position = table.position_of(column_named(table, name, errc::unknown_column).id);
      if (std::ranges::count(filled_, position) > 0) {
        fail_at(name.where, errc::column_inserted_twice, "The column '{}' is listed twice.", name.text);
      }
      filled_.push_back(position);
    }
  }

  /// Each value goes straight to its column's type, so that one row's values cannot change how another's are
  /// read.
  bound_select bind(const binding& context) const {
    column_types& types = context.types();
    if (written_.body.what == tsql::query::kind::values) {
      auto [rows, sources] = bind_cells(written_.body, context);
      for (auto& row : rows) row = as_table_row(std::move(row));
      return rows_of_values(std::move(rows), sources, types);
    }
    bound_select rows = bind_rows_to_store(written_.body, context);
    std::vector<scalar> cells;
    for (const auto& output : std::exchange(rows.outputs, {})) cells.push_back(reference_to(output, types));
    op::compute converted;
    for (auto& cell : as_table_row(std::move(cells))) {
      rows.outputs.push_back({"", types.column_for(std::move(cell), converted)});
    }
    rows.root = with_computed(rows.root, std::move(converted));
    return rows;
  }

 private:
  std::vector<scalar> as_table_row(std::vector<scalar> cells) const {
    if (cells.size() != filled_.size()) {
      fail_at(written_.body.where, errc::insert_counts_differ, "The INSERT gives {} for {}.",
              counted(cells.size(), "value"), counted(filled_.size(), "column"));
    }
    std::vector<scalar> row;
    row.reserve(table_.columns.size());
    for (const auto& column : table_.columns) row.push_back(make_constant({}, column.type));
    for (std::size_t i = 0; i < cells.size(); ++i) {
      row[filled_[i]] =
          assignment_cast(std::move(cells[i]), table_.columns[filled_[i]].type, written_.body.where);
    }
    return row;
  }

  const tsql::query_statement& written_;
  const table_definition& table_;
  /// The positions of the columns that get values, in the order of those values.
  std::vector<std::size_t> filled_;
};

table_definition define_table_for(bound_select& rows, const tsql::query_statement& written,
                                  const binding& context) {
  name_columns(rows.outputs, written.columns, {written.table.parts.back(), written.table.where});
  const std::string& default_name = context.objects.default_collation_name();
  std::vector<column_definition> columns;
  for (const auto& [name, id, notes] : rows.outputs) {
    const sql_type type = context.types()[id];
    const std::string collation = !type.is_text()                                     ? ""
                                  : type.rules == context.objects.default_collation() ? default_name
                                                                                      : name_of(type.rules);
    columns.push_back(
        {static_cast<std::int32_t>(columns.size() + 1), name, type, !notes.is_never_null, collation});
  }
  table_definition table =
      define_table(written.table, std::move(columns), written.new_table, context.objects);
  if (!written.new_table.distribution) table.distribution = distribution_kind::round_robin;
  return table;
}

}  // namespace

bound_query bind_statement(const tsql::query_statement& written, const object_names& objects,
                           const session_facts& session) {
  statement_binding statement{.options = written.options, .session = session};
  const binding context{statement, objects};
  bound_query bound;
  if (written.to == destination::client) {
    bound.select = bind_query(written.body, context);
  } else if (written.to == destination::table) {
    const table_ptr table = objects.table(written.table).table;
    bound.target = table->definition;
    bound.target_delta_bytes = table->delta_bytes;
    bound.select = insert_binder(written, *bound.target).bind(context);
  } else {
    bound.select = bind_rows_to_store(written.body, context);
    bound.target = define_table_for(bound.select, written, context);
  }
  bound.types = std::move(statement.types);
  bound.keeps_join_order = statement.options.force_order;
  return bound;
}

}  // namespace sixty
