#include "actors/lib/sql/binder/bind_pivot.hpp"

#include "actors/lib/sql/binder/bind_query.hpp"
#include "actors/lib/sql/binder/expression_binder.hpp"
#include "actors/lib/sql/binder/typing.hpp"

namespace sixty::sql::binder {
namespace {

scalar heading_text(const std::string& heading, const binding& context) {
  return make_constant(value::of_bytes(heading),
                       sql_type::sized(type_id::nvarchar, 128, context.objects.default_collation()));
}

std::vector<output_column> other_columns(const bound_source& input, const column_set& mentioned) {
  auto columns = input.names.expand({});
  std::erase_if(columns, [&](const output_column& column) { return mentioned.contains(column.id); });
  return columns;
}

const std::string& new_name(const tsql::expression& written) {
  if (written.kind != tsql::expression_kind::column || written.name.size() != 1) {
    tsql::fail_at(written.where, errc::syntax, "UNPIVOT takes a name for its new column here.");
  }
  return written.name[0];
}

}  // namespace

bound_select bind_pivot(const tsql::table_reference& written, const bound_source& input,
                        const binding& context) {
  const tsql::expression& call = written.turned;
  if (!is_aggregate(call) || call.operands.size() != 1) {
    tsql::fail_at(call.where, errc::syntax, "PIVOT takes an aggregate of one column here.");
  }
  column_types& types = context.types();
  const expression_binder binder(context, input.names, {});
  const scalar argument = binder.bind_value(call.operands[0]);
  const scalar heading = binder.bind_value(written.heading);
  column_set mentioned = columns_of(argument);
  add_columns_of(heading, mentioned);

  grouping groups(types);
  bound_select pivoted{.outputs = other_columns(input, mentioned)};
  for (const auto& column : pivoted.outputs) groups.add_key(types.reference(column.id));
  op::compute results;
  for (const auto& [text, where] : written.headings) {
    scalar matches = make_comparison(
        comparator::equal, heading,
        implicit_cast(heading_text(text, context),
                      heading.type.is_text() ? heading_text(text, context).type : heading.type,
                      context.at(where)),
        context.at(where));
    scalar chosen = make_node(scalar_kind::choice, argument.type,
                              list_of(std::move(matches), argument, make_constant({}, argument.type)));
    pivoted.outputs.push_back({text, types.column_for(groups.add_aggregate(call, list_of(std::move(chosen)),
                                                                           {}, context.at(call.where)),
                                                      results)});
  }
  pivoted.root = with_computed(groups.apply(input.rows), std::move(results));
  return pivoted;
}

bound_select bind_unpivot(const tsql::table_reference& written, const bound_source& input,
                          const binding& context) {
  column_types& types = context.types();
  const tsql::position where = written.turned.where;
  // Each row meets each heading, and picks that heading's column.
  std::vector<scalar> cells;
  std::vector<std::vector<scalar>> numbered;
  column_set mentioned;
  const auto number = [](std::size_t n) {
    return make_constant(value::of_exact(n), sql_type::of(type_id::int_));
  };
  for (const auto& heading : written.headings) {
    const output_column column =
        input.names
            .resolve({.kind = tsql::expression_kind::column, .where = heading.where, .name = {heading.text}})
            .first;
    numbered.push_back(list_of(number(cells.size()), heading_text(column.name, context)));
    cells.push_back(reference_to(column, types));
    mentioned.insert(column.id);
  }
  const sql_type type = unify(cells, context.at(where));
  const bound_select headings =
      rows_of_values(std::move(numbered), std::vector(cells.size(), make_relation(op::single_row{})), types);
  std::vector<scalar> branches;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    branches.push_back(make_comparison(comparator::equal, types.reference(headings.outputs[0].id), number(i),
                                       context.at(where)));
    branches.push_back(std::move(cells[i]));
  }
  branches.push_back(make_constant({}, type));
  op::compute picked;
  const column_id cell = types.column_for(make_node(scalar_kind::choice, type, std::move(branches)), picked);

  bound_select unpivoted{.outputs = other_columns(input, mentioned)};
  unpivoted.outputs.push_back({new_name(written.turned), cell});
  unpivoted.outputs.push_back({new_name(written.heading), headings.outputs[1].id});
  unpivoted.root =
      with_filter(with_computed(make_relation(op::join{}, {input.rows, headings.root}), std::move(picked)),
                  list_of(make_not(make_condition(scalar_kind::is_null, list_of(types.reference(cell))))));
  return unpivoted;
}

}  // namespace sixty::sql::binder
