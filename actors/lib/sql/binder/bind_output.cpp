#include "actors/lib/sql/binder/bind_output.hpp"

#include "actors/lib/sql/binder/expression_binder.hpp"
#include "actors/lib/sql/binder/masks.hpp"
#include "actors/lib/sql/binder/table_row.hpp"
#include "actors/lib/sql/binder/typing.hpp"

namespace sixty::sql::binder {
namespace {

using destination = tsql::query_statement::destination;

class output_binder {
 public:
  output_binder(bound_query& bound, const tsql::query_statement& written, const changed_rows& changed,
                const binding& context)
      : bound_(bound),
        change_(*bound.write),
        table_(change_.table->definition),
        context_(context),
        types_(context.types()),
        names_(changed.names) {
    if (written.to != destination::table && !changed.deleted)
      tsql::fail_unsupported(written.table.where, "OUTPUT through a view that changes its table's columns");
    for (const auto& output : bound.select.outputs) staged_.push_back(types_.add(types_[output.id]));
    follow_masks(*bound.select.root, context.statement);
    if (change_.stores_rows) add_inserted();
    if (changed.deleted) add_source("deleted", *changed.deleted);
    if (written.to == destination::merge) names_.allow_nulls();
  }

  void bind(const std::vector<tsql::output_clause>& clauses) {
    std::vector<bound_query> sequels{{.write = change_}};
    sequels[0].write->generates_identities = false;
    for (const column_id id : staged_) sequels[0].select.outputs.push_back({"", id});
    std::vector<op::compute> computed(1);
    for (const auto& clause : clauses) sequels.push_back(bind_clause(clause, computed.emplace_back()));
    const relation_ptr rows = with_computed(make_stage(clauses[0].items[0].value.where), identity_);
    for (std::size_t i = 0; i < sequels.size(); ++i) {
      sequels[i].select.root = with_computed(rows, std::move(computed[i]));
      sequels[i].types = types_;
    }
    bound_.sequels = std::move(sequels);
  }

 private:
  void add_source(const std::string& name, std::vector<output_column> columns) {
    const auto guard = [objects = context_.objects,
                        found = locate(context_.objects.view(), table_.id)](const tsql::identifier& column) {
      objects.require_column("SELECT", found, column);
    };
    names_.add({.name = {name}, .columns = std::move(columns), .guard = guard});
  }

  void add_inserted() {
    const found_table found = locate(context_.objects.view(), table_.id);
    std::vector<output_column> columns;
    for (std::size_t i = 0; const auto& column : table_.columns) {
      column_id id = staged_[i++];
      // The stage gives an identity even to a row that a MERGE deletes.
      if (change_.is_merge && table_.identity && table_.identity->column_id == column.id) {
        scalar is_stored = make_comparison(comparator::equal, types_.reference(staged_.back()),
                                           make_integer(1, type_id::bit), without_dates());
        id = types_.column_for(
            make_node(scalar_kind::choice, column.type,
                      list_of(std::move(is_stored), types_.reference(id), make_constant({}, column.type))),
            identity_);
      }
      if (const std::string* mask = context_.objects.mask_on(found, column))
        context_.statement.masks[id] = *mask;
      columns.push_back(
          {column.name, id, {.collated_by = collation_source::column, .is_never_null = !column.nullable}});
    }
    add_source("inserted", std::move(columns));
  }

  bound_query bind_clause(const tsql::output_clause& clause, op::compute& computed) {
    bound_query query;
    std::vector<scalar> cells;
    const auto add = [&](scalar cell, const std::string& name) {
      add_columns_of(cell, read_);
      query.select.outputs.push_back({name, 0, cell.notes});
      cells.push_back(masked(std::move(cell), context_));
    };
    for (const auto& [value, alias, assigned] : clause.items) {
      const bool is_star = value.kind == tsql::expression_kind::star;
      if (!assigned.empty() || (is_star && value.name.empty()))
        tsql::fail_at(value.where, errc::syntax, "OUTPUT takes values, inserted.* and deleted.*.");
      if (!is_star)
        add(expression_binder(context_, names_, {}).bind_value(value),
            alias.value_or(value.kind == tsql::expression_kind::column ? value.name.back() : ""));
      for (const auto& column : is_star ? names_.expand(value) : std::vector<output_column>())
        add(reference_to(column, types_), column.name);
    }
    if (clause.table) {
      bound_write& write = query.write.emplace(context_.objects.table(*clause.table, "INSERT").table);
      cells = row_maker(write, clause.columns, true, context_, clause.table->where).row_of(std::move(cells));
      query.select.outputs.assign(cells.size(), {});
    }
    for (std::size_t i = 0; i < cells.size(); ++i)
      query.select.outputs[i].id = types_.column_for(std::move(cells[i]), computed);
    return query;
  }

  /// Gives its scan, in which the other columns that the OUTPUT reads have the ids that they had.
  relation_ptr make_stage(tsql::position where) {
    op::scan scan{nullptr, staged_};
    for (const column_id id : read_) {
      if (!bound_.select.root->columns.contains(id)) continue;
      if (types_[id].is_variant())
        tsql::fail_unsupported(where, "a sql_variant column in OUTPUT. Cast it first");
      bound_.select.outputs.push_back({"", scan.columns.emplace_back(id)});
    }
    const object_id id = context_.objects.view().ids->next(true);
    table_definition stage{id, temporary_schema_id, fmt::format("#output{}", id)};
    for (const column_id each : scan.columns) {
      const auto number = static_cast<std::int32_t>(stage.columns.size() + 1);
      stage.columns.push_back(
          column_for_output(number, stored_name(number), types_[each], true, context_.objects));
    }
    if (table_.identity && change_.stores_rows && change_.generates_identities) {
      stage.identity = table_.identity;
      stage.identity->column_id =
          static_cast<std::int32_t>(table_.position_of(table_.identity->column_id) + 1);
      stage.columns[stage.identity->column_id - 1].name = table_.columns[stage.identity->column_id - 1].name;
    }
    scan.table = bound_.stage = std::make_shared<table_version>(stage);
    bound_.write = {.table = std::make_shared<table_version>(stage),
                    .changes = {change::create_table{stage}},
                    .identities_of = stage.identity ? change_.table : nullptr};
    return make_relation(std::move(scan));
  }

  bound_query& bound_;
  bound_write change_;
  const table_definition& table_;
  const binding& context_;
  column_types& types_;
  scope names_;
  /// The stage's first columns, which are those that the change is given.
  column_list staged_;
  op::compute identity_;
  column_set read_;
};

}  // namespace

void bind_outputs(bound_query& bound, const tsql::query_statement& written, const changed_rows& changed,
                  const binding& context) {
  output_binder(bound, written, changed, context).bind(written.outputs);
}

}  // namespace sixty::sql::binder
