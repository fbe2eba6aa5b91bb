#include "actors/lib/sql/binder/bind_statement.hpp"

#include <algorithm>
#include <numeric>

#include "actors/lib/sql/binder/bind_external.hpp"
#include "actors/lib/sql/binder/bind_from.hpp"
#include "actors/lib/sql/binder/bind_output.hpp"
#include "actors/lib/sql/binder/bind_query.hpp"
#include "actors/lib/sql/binder/bind_row_changes.hpp"
#include "actors/lib/sql/binder/define_table.hpp"
#include "actors/lib/sql/binder/masks.hpp"
#include "actors/lib/sql/binder/table_row.hpp"
#include "actors/lib/sql/binder/typing.hpp"
#include "messages/base/one_of.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::binder {
namespace {

using destination = tsql::query_statement::destination;
bound_select within_row_limit(bound_select rows, const session_options& options) {
  auto& limit = rows.arrangement.limit;
  if (options.row_limit > 0) limit = std::min(limit.value_or(options.row_limit), options.row_limit);
  if (options.gives_only_columns) limit = 0;
  return rows;
}

/// SET TEXTSIZE cuts the values of max types on their way to the client.
void cut_long_values(bound_select& rows, std::int64_t most_bytes, column_types& types) {
  op::compute cut;
  for (auto& output : rows.outputs) {
    const sql_type type = types[output.id];
    if (!type.is_max()) continue;
    const scalar length = make_integer(type.is_national() ? most_bytes / 2 : most_bytes, type_id::bigint);
    output.id = types.column_for(
        make_call(operation::builtin, type,
                  {types.reference(output.id), make_integer(1, type_id::bigint), length}, "SUBSTRING"),
        cut);
  }
  rows.root = with_computed(rows.root, std::move(cut));
}

/// SQL Server has a number for each way in which an INSERT's values can fail to match its columns.
void check_value_count(const tsql::query_statement& written, const bound_write& write, std::size_t values) {
  const table_definition& table = write.table->definition;
  const std::size_t listed = written.columns.size();
  if (listed == 0 && table.identity && write.generates_identities && values == table.columns.size()) {
    tsql::fail_at(written.body.where, errc::identity_needs_list,
                  "The INSERT gives a value for the identity column. Leave that out, or SET IDENTITY_INSERT "
                  "{} ON and list the columns.",
                  table.name);
  }
  if (listed == 0 || listed == values) return;
  errc number = values < listed ? errc::too_few_selected : errc::too_many_selected;
  if (written.body.what == tsql::query::kind::values) {
    number = values < listed ? errc::too_few_values : errc::too_many_values;
  }
  tsql::fail_at(written.body.where, number, "The INSERT gives {} for {}.", counted(values, "value"),
                counted(listed, "column"));
}

bound_select bind_insert(const tsql::query_statement& written, bound_write& write, const binding& context) {
  column_types& types = context.types();
  const tsql::query& body = written.body;
  const bool is_values = body.what == tsql::query::kind::values;
  const row_maker maker(write, written.columns, !is_values || !body.rows[0].empty(), context, body.where);
  const auto limited = [&](bound_select rows) {
    return without_order(within_row_limit(std::move(rows), context.statement.session.options));
  };
  if (is_values) {
    return with_common_tables(body, context, [&](const binding& inner) {
      auto [rows, sources] = bind_cells(body, inner);
      check_value_count(written, write, rows[0].size());
      for (const auto& source : sources) follow_masks(*source, context.statement);
      for (auto& row : rows) {
        for (auto& cell : row) cell = masked(std::move(cell), context);
        row = maker.row_of(std::move(row));
      }
      return limited(rows_of_values(std::move(rows), sources, types));
    });
  }
  bound_select rows = limited(bind_query(body, context));
  check_value_count(written, write, rows.outputs.size());
  mask_outputs(rows, context);
  std::vector<scalar> cells;
  for (const auto& output : std::exchange(rows.outputs, {})) cells.push_back(reference_to(output, types));
  op::compute converted;
  for (auto& cell : maker.row_of(std::move(cells))) {
    rows.outputs.push_back({"", types.column_for(std::move(cell), converted)});
  }
  rows.root = with_computed(rows.root, std::move(converted));
  return rows;
}

/// An identity column that is selected once, from its table alone, is one in the new table too.
std::optional<identity_rule> inherited_identity(const bound_select& rows) {
  const relation* source = rows.root.get();
  while (source->inputs.size() == 1 && source->as<op::aggregate>() == nullptr) {
    source = source->inputs[0].get();
  }
  const auto* scan = source->as<op::scan>();
  auto rule = scan != nullptr ? scan->table->definition.identity : std::nullopt;
  if (!rule) return std::nullopt;
  const column_id id = scan->columns[scan->table->definition.position_of(rule->column_id)];
  if (std::ranges::count(rows.outputs, id, &output_column::id) != 1) return std::nullopt;
  rule->column_id = static_cast<std::int32_t>(std::ranges::find(rows.outputs, id, &output_column::id) -
                                              rows.outputs.begin() + 1);
  return rule;
}

table_definition define_table_for(bound_select& rows, const tsql::query_statement& written,
                                  const binding& context) {
  name_columns(rows.outputs, written.columns, {written.table.parts.back(), written.table.where},
               {errc::unnamed_table_column, errc::duplicate_column});
  std::vector<column_definition> columns;
  columns.reserve(rows.outputs.size());
  for (const auto& [name, id, notes] : rows.outputs) {
    columns.push_back(column_for_output(static_cast<std::int32_t>(columns.size() + 1), name,
                                        context.types()[id], !notes.is_never_null, context.objects));
  }
  table_definition table = define_table(written.table, std::move(columns), written.new_table, context);
  if (written.new_table.external) {
    context.objects.require("ADMINISTER DATABASE BULK OPERATIONS",
                            schema::guarded{context.objects.find(written.table).database},
                            written.table.where);
    make_external(table, *written.new_table.external, written.table, context.objects);
    return table;
  }
  // As in Synapse, where a hashed column cannot be one.
  if (const auto rule = inherited_identity(rows);
      rule && std::ranges::count(table.hash_columns, rule->column_id) == 0) {
    table.identity = rule;
  }
  if (!written.new_table.distribution) table.distribution = distribution_kind::round_robin;
  return table;
}

/// Each level above READ COMMITTED is given by HOLDLOCK on every table that is read, which makes a
/// transaction serializable. A query that is a transaction by itself reads one snapshot, and so needs no
/// lock. Nor does a doomed transaction, since all that it reads from now on is rolled back.
bool locks_what_it_reads(const session_facts& session, bool writes) {
  const session_options& options = session.options;
  if (options.isolation <= isolation_level::committed || options.gives_only_columns) return false;
  return session.transaction_state > 0 || writes ||
         (session.transaction_depth == 0 && options.has_implicit_transactions);
}

}  // namespace

bound_query bind_statement(const tsql::query_statement& written, const object_names& objects,
                           const session_facts& session) {
  statement_binding statement(session, written.options);
  const binding context{statement, objects};
  statement.identifies_rows = session.shows_row_ids;
  if (written.explained) statement.session.random_after = nullptr;
  bound_query bound;
  changed_rows changed;
  if (is_one_of(written.to, destination::client, destination::variables)) {
    bound.select = within_row_limit(bind_query(written.body, context), session.options);
    if (!session.only_tests) mask_outputs(bound.select, context);
    if (written.to == destination::client && session.options.text_limit >= 0) {
      cut_long_values(bound.select, session.options.text_limit, statement.types);
    }
  } else if (written.to == destination::table) {
    bound.select =
        bind_insert(written, bound.write.emplace(objects.table(written.table, "INSERT").table), context);
  } else if (written.to == destination::new_table) {
    if (!written.body.order_by.empty() && !written.body.block.top) {
      objects.beyond_synapse(written.body.order_by[0].value.where,
                             "ORDER BY with no TOP in a query that makes a table");
    }
    bound_select rows = bind_query(written.body, context);
    mask_outputs(rows, context);
    bound.select = without_order(written.is_select_into ? within_row_limit(std::move(rows), session.options)
                                                        : std::move(rows));
    const table_definition table = define_table_for(bound.select, written, context);
    if (table.external) {
      bound.exported = table;
    } else {
      bound.write = {std::make_shared<table_version>(table), {change::create_table{table}}};
    }
  } else {
    statement.identifies_rows = true;
    bound.select = with_common_tables(written.body, context, [&](const binding& inner) {
      return bind_row_changes(written, bound.write.emplace(), changed, inner);
    });
  }
  if (locks_what_it_reads(session, bound.write.has_value())) {
    for (auto& [table, hint] : statement.tables_read) hint = std::max(hint, tsql::lock_hint::shared);
  }
  if (bound.write) statement.tables_read.emplace_back(bound.write->table->definition.id, written.table_lock);
  for (const auto& [table, hint] : statement.tables_read) {
    if (hint != tsql::lock_hint::none) bound.lock_hints[table] = std::max(bound.lock_hints[table], hint);
  }
  if (!written.outputs.empty()) bind_outputs(bound, written, changed, context);
  bound.reads_clock = statement.reads_clock;
  bound.types = std::move(statement.types);
  bound.keeps_join_order = statement.options.force_order;
  return bound;
}

}  // namespace sixty::sql::binder
