#include "actors/lib/sql/optimizer/inline_subquery.hpp"

#include <algorithm>

namespace sixty::sql::optimizer {
namespace {

/// Well within what one expression may have.
constexpr std::size_t most_parts_inlined = 20'000;

/// Whether the node gives just one row for each row of its first input.
bool only_adds_columns(const relation& rows) {
  const auto* apply = rows.as<op::apply>();
  return rows.as<op::compute>() != nullptr || rows.as<op::window>() != nullptr ||
         rows.as<op::barrier>() != nullptr || (apply != nullptr && !apply->gives_right_columns());
}

bool computes_or_tests(const relation& rows) {
  return rows.as<op::compute>() != nullptr || rows.as<op::filter>() != nullptr;
}

bool can_inline(const relation& rows, bool may_repeat) {
  if (has_one_row(rows)) return true;
  if (rows.as<op::compute>() != nullptr) return can_inline(*rows.inputs[0], may_repeat);
  return (rows.as<op::filter>() != nullptr || (may_repeat && rows.as<op::expand>() != nullptr)) &&
         can_inline(*rows.inputs[0], false);
}

scalar choice(scalar condition, scalar if_true, scalar otherwise) {
  const sql_type type = if_true.type;
  return make_node(scalar_kind::choice, type,
                   list_of(std::move(condition), std::move(if_true), std::move(otherwise)));
}

void require(inlined_subquery& made, scalar condition, column_types& types) {
  const scalar no = make_integer(0, type_id::bit);
  scalar holds = choice(std::move(condition), make_integer(1, type_id::bit), no);
  if (made.is_present) holds = choice(*made.is_present, std::move(holds), no);
  op::compute flag;
  made.is_present = types.reference(types.column_for(std::move(holds), flag));
  made.rows = with_computed(made.rows, std::move(flag));
}

void add_inlined(inlined_subquery& made, const relation_ptr& subquery, column_types& types) {
  if (has_one_row(*subquery)) {
    made.rows = cross_apply(made.rows, subquery);
    return;
  }
  add_inlined(made, subquery->inputs[0], types);
  if (const auto* filter = subquery->as<op::filter>()) {
    require(made, make_condition(scalar_kind::conjunction, filter->conditions), types);
  } else if (const auto* expand = subquery->as<op::expand>()) {
    // Where nothing was packed, a stand-in keeps the outer row.
    const scalar packed = types.reference(expand->packed);
    require(made, make_not(make_condition(scalar_kind::is_null, {packed})), types);
    op::compute computed;
    const column_id padded = types.column_for(
        choice(*made.is_present, packed, make_constant(value::of_bytes("0"), packed.type)), computed);
    made.rows =
        make_relation(op::expand{padded, expand->row}, {with_computed(made.rows, std::move(computed))});
  } else {
    op::compute computed = *subquery->as<op::compute>();
    for (auto& [id, expression] : computed.columns) expression = only_if(*made.is_present, expression);
    made.rows = with_computed(made.rows, std::move(computed));
  }
}

/// The expression for a column, if `rows` is just one row of them.
const scalar* cell_of(const relation& rows, column_id id) {
  const auto* computed = rows.as<op::compute>();
  if (computed == nullptr || rows.inputs[0]->as<op::single_row>() == nullptr) return nullptr;
  return &std::ranges::find(computed->columns, id, &std::pair<column_id, scalar>::first)->second;
}

relation_ptr numbers_below(std::size_t count, column_id number, const column_types& types) {
  auto builders = builders_for(std::vector{types[number]});
  for (std::size_t i = 0; i < count; ++i) builders[0].append(value::of_exact(i));
  return make_relation(op::values{{number}, finish_batch(std::move(builders))});
}

/// Adds an input to a union, with NULLs for the columns that `sources` lacks.
relation_ptr add_padded(op::union_all& all, const relation_ptr& rows, const column_map& sources,
                        column_types& types) {
  op::compute nulls;
  column_list& added = all.sources.emplace_back();
  for (const column_id id : all.columns) {
    added.push_back(sources.contains(id) ? sources.at(id)
                                         : types.column_for(make_constant({}, types[id]), nulls));
  }
  return with_computed(rows, std::move(nulls));
}

}  // namespace

bool has_one_row(const relation& rows) {
  if (const auto* groups = rows.as<op::aggregate>()) return groups->keys.empty();
  if (const auto* constants = rows.as<op::values>()) return constants->rows.rows == 1;
  return rows.as<op::single_row>() != nullptr || (only_adds_columns(rows) && has_one_row(*rows.inputs[0]));
}

bool has_at_most_one_row(const relation& rows) {
  const auto* top = rows.as<op::top>();
  if (top != nullptr && top->limit && *top->limit <= 1) return true;
  const bool adds_no_row = top != nullptr || only_adds_columns(rows) || rows.as<op::filter>() != nullptr;
  return adds_no_row ? has_at_most_one_row(*rows.inputs[0]) : has_one_row(rows);
}

bool has_a_row(const relation& rows) {
  if (rows.as<op::union_all>() != nullptr) {
    return std::ranges::any_of(rows.inputs, [](const auto& input) { return has_a_row(*input); });
  }
  return only_adds_columns(rows) ? has_a_row(*rows.inputs[0]) : has_one_row(rows);
}

bool has_no_from(const relation& rows) {
  return computes_or_tests(rows) ? has_no_from(*rows.inputs[0]) : rows.as<op::single_row>() != nullptr;
}

relation_ptr cross_apply(const relation_ptr& left, const relation_ptr& subquery) {
  return make_relation(op::apply{op::apply::kind::cross}, {left, subquery});
}

scalar only_if(const scalar& condition, scalar given) {
  scalar null = make_constant({}, given.type);
  return choice(condition, std::move(given), std::move(null));
}

std::optional<inlined_subquery> inline_subquery(const outer_rows& outer, const relation_ptr& subquery,
                                                bool may_repeat, column_types& types) {
  if (!can_inline(*subquery, may_repeat)) return std::nullopt;
  inlined_subquery made{outer.rows()};
  // The subqueries of one NOT IN have the same ids, which would now meet in one row.
  add_inlined(made, fresh_copy(subquery, made.names, types), types);
  return made;
}

relation_ptr inline_values(const outer_rows& outer, const relation& all, column_types& types) {
  const op::union_all& written = *all.as<op::union_all>();
  const scalar number = types.reference(types.add(sql_type::of(type_id::int_), "row number"));
  op::union_all rest{{number.column}};
  for (const column_id id : written.columns) rest.columns.push_back(add_column_like(id, types));
  std::vector<relation_ptr> inputs;
  std::vector<std::vector<scalar>> cases(written.columns.size());
  std::size_t count = 0;
  std::size_t parts = 0;
  for (std::size_t r = 0; r < all.inputs.size(); ++r) {
    if (!outer.is_used_by(*all.inputs[r])) {
      column_map sources;
      for (std::size_t i = 0; i < cases.size(); ++i) sources[rest.columns[i + 1]] = written.sources[r][i];
      inputs.push_back(add_padded(rest, all.inputs[r], sources, types));
      continue;
    }
    const scalar is_this_row = make_condition(scalar_kind::comparison, {number, make_integer(count++)});
    for (std::size_t i = 0; i < cases.size(); ++i) {
      const scalar* cell = cell_of(*all.inputs[r], written.sources[r][i]);
      if (cell == nullptr) return nullptr;
      parts += cell->size + is_this_row.size;
      cases[i].push_back(is_this_row);
      cases[i].push_back(*cell);
    }
  }
  if (parts > most_parts_inlined) return nullptr;

  const bool has_other_rows = !inputs.empty();
  op::compute chosen;
  if (all.inputs.size() == 1) {
    for (std::size_t i = 0; i < cases.size(); ++i)
      chosen.columns.emplace_back(written.columns[i], cases[i][1]);
    return with_computed(outer.rows(), std::move(chosen));
  }
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const sql_type type = types[written.columns[i]];
    cases[i].push_back(has_other_rows ? types.reference(rest.columns[i + 1]) : make_constant({}, type));
    chosen.columns.emplace_back(written.columns[i],
                                make_node(scalar_kind::choice, type, std::move(cases[i])));
  }
  relation_ptr numbers = numbers_below(count, number.column, types);
  if (has_other_rows) {
    inputs.push_back(add_padded(rest, numbers, {{number.column, number.column}}, types));
    numbers = make_relation(std::move(rest), std::move(inputs));
  }
  return with_computed(make_relation(op::join{}, {outer.rows(), numbers}), std::move(chosen));
}

}  // namespace sixty::sql::optimizer
