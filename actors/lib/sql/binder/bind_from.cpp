#include "actors/lib/sql/binder/bind_from.hpp"

#include "actors/lib/sql/binder/bind_pivot.hpp"
#include "actors/lib/sql/binder/bind_query.hpp"
#include "actors/lib/sql/binder/common_tables.hpp"
#include "actors/lib/sql/binder/expression_binder.hpp"
#include "actors/lib/sql/binder/modules.hpp"
#include "actors/lib/sql/binder/row_security.hpp"
#include "actors/lib/sql/binder/table_functions.hpp"
#include "actors/lib/sql/binder/tree_limits.hpp"
#include "messages/base/one_of.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::binder {
namespace {

using kind = tsql::table_reference::kind;
using tsql::fail_at;

bound_select bind_view(const found_table& found, const binding& context, tsql::position where) {
  if (found.view->type != "V") {
    fail_at(where, errc::wrong_object_kind, "'{}' is a {}, and a table or a view is needed here.",
            found.name(), found.kind());
  }
  return rows_of_module(found, context, where, [&](const tsql::module_definition& view, const binding& own) {
    bound_select bound = bind_subquery(view.body, own);
    name_columns(bound.outputs, view.columns, {found.view->name});
    return bound;
  });
}

bound_select bind_system_view(const std::string& name, const database_entry& database, const binding& context,
                              const tsql::table_reference& written) {
  const tsql::position where = written.name.where;
  const bool is_sought = context.sought != nullptr && context.sought->contains(&written);
  const std::set<object_id>* only = is_sought ? &context.sought->at(&written) : nullptr;
  const system_view_reader* reader = context.statement.session.system_views;
  if (reader == nullptr) tsql::fail_unsupported(where, "system views here");
  system_rows read;
  if (const auto fault = attempt([&] { read = reader->read(name, database, context, only); })) {
    fail_at(where, fault->number, "{}", fault->message);
  }
  op::values values{{}, read.rows};
  bound_select all;
  for (const auto& column : read.columns) {
    all.outputs.push_back(
        {column.name, values.columns.emplace_back(context.types().add(column.type, column.name))});
    if (only != nullptr &&
        is_one_of(reader->key_in(name, column.name), object_key::id, object_key::parent_id)) {
      context.statement.few_objects[values.columns.back()] = *only;
    }
  }
  all.root = make_relation(std::move(values));
  return all;
}

bound_source named(bound_select rows, std::vector<std::string> name, tsql::position where,
                   const binding& context) {
  column_types& types = context.types();
  column_set seen;
  op::compute copies;
  for (auto& column : rows.outputs) {
    column.notes = {.collated_by = collation_source::column, .is_never_null = column.notes.is_never_null};
    // One value under two names is two columns: CUBE or PIVOT may take one and leave the other.
    if (seen.insert(column.id).second) continue;
    const scalar original = types.reference(column.id);
    column.id = types.add(original.type, column.name);
    copies.columns.emplace_back(column.id, original);
  }
  bound_source source{with_computed(std::move(rows.root), std::move(copies)), scope(context.outer)};
  source.names.add({std::move(name), std::move(rows.outputs), where});
  return source;
}

bound_source bind_table(const tsql::table_reference& written, const binding& context) {
  const auto called = [&](std::vector<std::string> own_name) {
    return written.alias ? std::vector{written.alias->text} : std::move(own_name);
  };
  const tsql::position where = written.name.where;
  if (auto common = bind_common_table(written.name, context)) {
    return named(std::move(*common), called(written.name.parts), where, context);
  }
  const found_table found = context.objects.find(written.name);
  if (const auto system = found.exists() ? std::nullopt : system_view_name(written.name)) {
    return named(bind_system_view(*system, *found.database, context, written),
                 called({found.database->name, schema_part(written.name), written.name.parts.back()}), where,
                 context);
  }
  if (!found.table && !found.view) {
    fail_at(where, errc::unknown_object, "{}", context.objects.describe_missing(written.name));
  }
  const bool is_guarded = (!context.statement.reads_nothing || !found.table) &&
                          context.objects.require_some("SELECT", found, where);
  if (!context.statement.wants_only_columns && !context.statement.session.shows_row_ids)
    found.refuse_if_disabled(where);
  if (found.id() < 0 && context.statement.wants_only_columns) {
    context.objects.beyond_synapse(where, "views of temporary tables");
  }
  if (found.table && context.statement.identifies_rows)
    context.statement.scan_origins.emplace_back(found, context.objects);
  const auto& with_files = context.statement.session.with_files;
  const table_ptr table = found.is_external() && with_files && !context.statement.wants_only_columns
                              ? with_files(*found.database, found.table)
                              : found.table;
  const auto first_column = static_cast<column_id>(context.types().size());
  bound_source source =
      named(table ? bind_scan(table, context.statement) : bind_view(found, context, where),
            called({found.database->name, found.schema->name, written.name.parts.back()}), where, context);
  if (table)
    context.types().name_table(first_column, called(written.name.parts).back(), written.alias.has_value());
  if (table) secure_table(source, found, context);
  if (is_guarded) {
    source.names.sources()[0].guard = [objects = context.objects, found](const tsql::identifier& column) {
      objects.require_column("SELECT", found, column);
    };
  }
  if (context.statement.surveyed == &context.objects) {
    source.names.sources()[0].used =
        &context.statement.uses.try_emplace(found.id(), used_object{found}).first->second.columns;
  }
  return source;
}

op::join_hint hint_of(const tsql::table_reference& written) {
  if (written.hint == tsql::join_hint::redistribute) return op::join_hint::shuffle;
  if (written.hint == tsql::join_hint::reduce) return op::join_hint::reduce;
  if (written.hint != tsql::join_hint::replicate) return op::join_hint::none;
  if (written.join == tsql::join_kind::full) {
    fail_at(written.condition->where, errc::no_plan_for_hint,
            "A FULL join cannot replicate either side. Remove the hint.");
  }
  return op::join_hint::broadcast_right;
}

/// `right` computed for each of `left`'s rows, if it reads no table and so only adds columns or repeats the
/// row.
relation_ptr computed_over(const relation_ptr& left, const relation& right, bool may_drop_rows) {
  if (right.as<op::single_row>() != nullptr) return left;
  if (right.as<op::compute>() == nullptr && (right.as<op::expand>() == nullptr || !may_drop_rows)) {
    return nullptr;
  }
  const relation_ptr input = computed_over(left, *right.inputs[0], may_drop_rows);
  return input ? make_relation(right.node, {input}) : nullptr;
}

/// Each left row with its partners, and then the right rows that have none.
relation_ptr full_join_by_subqueries(const relation_ptr& paired, const relation_ptr& right,
                                     const relation_ptr& partners_of_right, column_types& types) {
  const scalar has_partner = types.reference(types.add(sql_type::of(type_id::bit)));
  const relation_ptr lone = with_filter(
      make_relation(op::apply{op::apply::kind::exists, has_partner.column}, {right, partners_of_right}),
      {make_not(has_partner)});
  const column_list columns(paired->columns.begin(), paired->columns.end());
  op::union_all all{columns, {columns, {}}};
  op::compute nulls;
  for (const column_id id : columns) {
    all.sources[1].push_back(
        right->columns.contains(id) ? id : types.column_for(make_constant({}, types[id]), nulls));
  }
  return make_relation(std::move(all), {paired, with_computed(lone, std::move(nulls))});
}

relation_ptr join_of(const tsql::table_reference& written, std::vector<relation_ptr> sides,
                     const scope& names, const binding& context) {
  using enum tsql::join_kind;
  if (written.join >= cross_apply) {
    if (auto computed = computed_over(sides[0], *sides[1], written.join == cross_apply)) return computed;
    if (written.join == cross_apply && sides[1]->outer.empty()) {
      return make_relation(op::join{}, std::move(sides));
    }
    return make_relation(
        op::apply{written.join == cross_apply ? op::apply::kind::cross : op::apply::kind::outer},
        std::move(sides));
  }
  if (written.join == right) std::swap(sides[0], sides[1]);
  context.statement.options.force_order |= written.hint != tsql::join_hint::none;
  op::join join{written.join == inner  ? op::join_kind::inner
                : written.join == full ? op::join_kind::full
                                       : op::join_kind::left,
                {},
                hint_of(written)};
  subqueries found;
  if (written.condition) {
    add_conjuncts(expression_binder(context, names, {.found = &found}).bind_condition(*written.condition),
                  join.conditions);
  }
  if (found.empty()) return make_relation(std::move(join), std::move(sides));

  auto conditions = std::exchange(join.conditions, {});
  if (written.join == inner) {
    return with_filter(found.apply_to(make_relation(std::move(join), std::move(sides))),
                       std::move(conditions));
  }
  // The partners of each left row are the right rows that pass, with their subqueries run for both.
  const auto partners = [&](const relation_ptr& side) {
    return with_filter(found.apply_to(side), conditions);
  };
  relation_ptr paired = make_relation(op::apply{op::apply::kind::outer}, {sides[0], partners(sides[1])});
  return written.join == full ? full_join_by_subqueries(paired, sides[1], partners(sides[0]), context.types())
                              : paired;
}

bound_source bind_one_source(const tsql::table_reference& table, const binding& context) {
  if (table.what == kind::table) return bind_table(table, context);
  const tsql::identifier alias =
      table.alias ? *table.alias : tsql::identifier{table.name.parts.back(), table.name.where};
  bound_select rows = table.what == kind::function  ? bind_table_function(table, context)
                      : table.what == kind::derived ? bind_subquery(*table.subquery, context)
                      : table.what == kind::pivot
                          ? bind_pivot(table, bind_source(table.sides[0], context), context)
                          : bind_unpivot(table, bind_source(table.sides[0], context), context);
  name_columns(rows.outputs, table.column_aliases, alias);
  return named(std::move(rows), {alias.text}, alias.where, context);
}

}  // namespace

bound_select bind_scan(const table_ptr& table, statement_binding& statement) {
  statement.tables_read.emplace_back(table->definition.id, tsql::lock_hint::none);
  op::scan scan{table};
  bound_select all;
  for (const auto& column : table->definition.columns) {
    scan.columns.push_back(statement.types.add(column.type, column.name));
    all.outputs.push_back({column.name,
                           scan.columns.back(),
                           {.collated_by = collation_source::column, .is_never_null = !column.nullable}});
  }
  if (statement.identifies_rows) {
    scan.row_id = statement.types.add(sql_type::of(type_id::bigint), "row id");
    statement.scans.push_back(scan);
    if (statement.session.shows_row_ids) all.outputs.push_back({std::string(row_id_name), *scan.row_id});
  }
  all.root = make_relation(std::move(scan));
  return all;
}

bound_source bind_join(const tsql::table_reference& written, bound_source first, bound_source second,
                       const binding& context) {
  using enum tsql::join_kind;
  if (written.join == right || written.join == full) first.names.allow_nulls();
  if (written.join == left || written.join == full || written.join == outer_apply) second.names.allow_nulls();
  first.names.add_all(second.names);
  return {within_limits(join_of(written, {first.rows, second.rows}, first.names, context)),
          std::move(first.names)};
}

bound_source bind_source(const tsql::table_reference& table, const binding& context) {
  if (table.what == kind::join) {
    const bound_source first = bind_source(table.sides[0], context);
    return bind_join(table, first,
                     bind_source(table.sides[1], is_one_of(table.join, tsql::join_kind::cross_apply,
                                                           tsql::join_kind::outer_apply)
                                                     ? context.inside(first.names)
                                                     : context),
                     context);
  }
  const std::size_t first_scan = context.statement.scans.size();
  const std::size_t first_read = context.statement.tables_read.size();
  bound_source bound = bind_one_source(table, context);
  // A hint on a view or a common table holds for all that it reads.
  for (auto& [id, hint] : std::span(context.statement.tables_read).subspan(first_read)) {
    hint = std::max(hint, table.lock);
  }
  scope::source& only = bound.names.sources()[0];
  only.first_scan = first_scan;
  only.end_of_scans = context.statement.scans.size();
  return bound;
}

bound_source bind_from(const std::vector<tsql::table_reference>& tables, const binding& context) {
  bound_source all{nullptr, scope(context.outer)};
  for (const auto& table : tables) {
    const bound_source next = bind_source(table, context);
    all.rows = all.rows ? within_limits(make_relation(op::join{}, {all.rows, next.rows})) : next.rows;
    all.names.add_all(next.names);
  }
  if (tables.empty()) all.rows = make_relation(op::single_row{});
  return all;
}

void name_columns(std::vector<output_column>& columns, const std::vector<tsql::identifier>& written,
                  const tsql::identifier& table, naming_errors errors) {
  if (!written.empty() && written.size() != columns.size()) {
    fail_at(table.where, written.size() < columns.size() ? errc::column_counts_differ : errc::too_many_names,
            "'{}' has {}, but {} given.", table.text, counted(columns.size(), "column"),
            counted(written.size(), "name"));
  }
  std::set<std::string> seen;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    std::string& name = columns[i].name;
    if (!written.empty()) name = written[i].text;
    if (name.empty()) {
      fail_at(table.where, errors.unnamed, "Column {} of '{}' has no name. Give it an alias.", i + 1,
              table.text);
    }
    if (!seen.insert(name_key(name)).second) {
      fail_at(table.where, errors.repeated, "'{}' has two columns called '{}'.", table.text, name);
    }
  }
}

}  // namespace sixty::sql::binder
