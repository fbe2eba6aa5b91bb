#include "actors/lib/sql/binder/bind_row_changes.hpp"

#include "actors/lib/sql/binder/bind_from.hpp"
#include "actors/lib/sql/binder/bind_query.hpp"
#include "actors/lib/sql/binder/bind_top.hpp"
#include "actors/lib/sql/binder/expression_binder.hpp"
#include "actors/lib/sql/binder/masks.hpp"
#include "actors/lib/sql/binder/table_row.hpp"
#include "actors/lib/sql/binder/typing.hpp"

namespace sixty::sql::binder {
namespace {

using tsql::fail_at;
using tsql::row_action;
using tsql::table_reference;

void add_leaves(const table_reference& table, std::vector<const table_reference*>& leaves) {
  if (table.what != table_reference::kind::join) return leaves.push_back(&table);
  for (const auto& side : table.sides) add_leaves(side, leaves);
}

/// Which of FROM's tables the statement names: by its alias, or else by its own name. Past the last if none.
std::size_t place_of_target(const tsql::dotted_name& name, const std::vector<table_reference>& from,
                            const object_names& objects) {
  std::vector<const table_reference*> leaves;
  for (const auto& table : from) add_leaves(table, leaves);
  std::vector<std::size_t> aliased;
  std::optional<std::size_t> bare;
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    const table_reference& leaf = *leaves[i];
    if (leaf.alias && name.parts.size() == 1 && same_name(leaf.alias->text, name.parts[0])) return i;
    if (leaf.what != table_reference::kind::table || !same_name(leaf.name.parts.back(), name.parts.back())) {
      continue;
    }
    // A bare name is also what FROM calls a table of any schema.
    const bool is_exposed = !leaf.alias && name.parts.size() == 1;
    if (objects.find(leaf.name).schema != objects.find(name).schema && (!is_exposed || bare)) {
      if (!leaf.alias && leaf.name.parts.size() == 1) {
        fail_at(leaf.name.where, errc::duplicate_alias, "Two tables are called '{}'. Give this one an alias.",
                name.parts.back());
      }
      continue;
    }
    leaf.alias ? aliased.push_back(i) : void(bare = i);
  }
  if (!bare && aliased.size() > 1) {
    fail_at(name.where, errc::ambiguous_table,
            "The table '{}' is in FROM more than once. Name the alias to change.", name.parts.back());
  }
  return bare.value_or(aliased.empty() ? leaves.size() : aliased[0]);
}

/// Whether one of the table's rows can be among these more than once, or be missing from one of them.
bool is_joined(const relation& rows) {
  const auto* apply = rows.as<op::apply>();
  if (rows.as<op::join>() != nullptr || rows.as<op::expand>() != nullptr ||
      rows.as<op::union_all>() != nullptr || (apply != nullptr && apply->gives_right_columns())) {
    return true;
  }
  return !rows.inputs.empty() && is_joined(*rows.inputs[0]);
}

bool reads_rows(const tsql::expression& value) {
  return value.kind == tsql::expression_kind::column || value.subquery ||
         (value.kind == tsql::expression_kind::call && !value.name.empty()) ||
         std::ranges::any_of(value.operands, reads_rows);
}

class change_binder {
 public:
  change_binder(const tsql::query_statement& written, bound_write& write, changed_rows& changed,
                const binding& context)
      : written_(written), write_(write), changed_(changed), context_(context), types_(context.types()) {
    write.marks_rows = true;
    write.stores_rows = std::ranges::any_of(
        written.actions, [](const row_action& each) { return each.what != row_action::kind::remove; });
  }

  bound_select bind_change() {
    std::vector<table_reference> from = written_.body.block.from;
    const std::size_t place = place_of_target(written_.table, from, context_.objects);
    std::vector<const table_reference*> leaves;
    for (const auto& table : from) add_leaves(table, leaves);
    if (place == leaves.size()) from.push_back({.name = written_.table});
    context_.statement.reads_nothing =
        from.size() == 1 && place == leaves.size() && !written_.body.block.filter &&
        context_.objects.find(written_.table).table && written_.body.with.empty() &&
        std::ranges::none_of(written_.actions[0].values, reads_rows);
    bound_source source = bind_from(from, context_);
    context_.statement.reads_nothing = false;
    rows_ = source.rows;
    choose_scan(source.names.sources().at(place));
    const bool has_joins = is_joined(*rows_);
    if (const auto& filter = written_.body.block.filter) {
      keep([&](subqueries& found) {
        return expression_binder(context_, source.names, {.found = &found}).bind_condition(*filter);
      });
    }
    if (has_joins) keep([&](subqueries& /*found*/) { return make_not(is_null(row_id())); });
    if (has_joins && (write_.stores_rows || is_limited() || !written_.outputs.empty())) keep_one_of_each();
    apply_top();
    changed_.names = source.names;
    return finish(row_for(written_.actions[0], source.names));
  }

  bound_select bind_merge() {
    write_.is_merge = true;
    table_reference join = written_.body.block.from[0];
    const auto has = [&](row_action::match when) {
      return std::ranges::count(written_.actions, when, &row_action::when) > 0;
    };
    constexpr std::array kinds{tsql::join_kind::inner, tsql::join_kind::left, tsql::join_kind::right,
                               tsql::join_kind::full};
    join.join = kinds.at((has(row_action::match::only_target) ? 1 : 0) +
                         (has(row_action::match::only_source) ? 2 : 0));
    bound_source target = bind_source(join.sides[0], context_);
    rows_ = target.rows;
    choose_scan(target.names.sources()[0]);
    if (has(row_action::match::only_source) && (table().hash_columns.empty() || table().identity)) {
      context_.objects.beyond_synapse(
          written_.table.where, "WHEN NOT MATCHED in a MERGE whose target is not hashed, or has an IDENTITY");
    }
    bound_source source = bind_source(join.sides[1], context_);
    op::compute presence;
    const scalar source_mark = types_.reference(types_.column_for(make_integer(1, type_id::bit), presence));
    source.rows = with_computed(source.rows, std::move(presence));
    const bound_source both = bind_join(join, target, source, context_);
    rows_ = both.rows;
    const std::array names{&both.names, &std::as_const(source).names, &std::as_const(target).names};
    const std::array matches{make_condition(scalar_kind::conjunction,
                                            {make_not(is_null(row_id())), make_not(is_null(source_mark))}),
                             is_null(row_id()), is_null(source_mark)};
    const scalar chosen = choose_action(names, matches);
    apply_top();
    std::vector<std::vector<scalar>> rows;
    rows.reserve(written_.actions.size());
    for (const auto& action : written_.actions) {
      rows.push_back(row_for(action, *names.at(static_cast<std::size_t>(action.when))));
    }
    changed_.names = both.names;
    if (!written_.outputs.empty()) add_action_column(chosen);
    return finish(row_by_action(std::move(rows), chosen));
  }

 private:
  static scalar is_null(const scalar& tested) { return make_condition(scalar_kind::is_null, {tested}); }
  scalar row_id() const { return types_.reference(*scan_.row_id); }
  const table_definition& table() const { return scan_.table->definition; }
  bool is_limited() const {
    return written_.body.block.top || context_.statement.session.options.row_limit > 0;
  }

  column_id id_of(const tsql::identifier& name) const {
    scope only(nullptr);
    only.add({target_.name, target_.columns});
    return only.resolve({.kind = tsql::expression_kind::column, .where = name.where, .name = {name.text}})
        .first.id;
  }

  /// Through a view or a common table, it is the one table whose columns are set, and whose rows are still
  /// whole.
  void choose_scan(const scope::source& target) {
    target_ = target;
    std::vector<op::scan> scans(
        context_.statement.scans.begin() + static_cast<std::ptrdiff_t>(target.first_scan),
        context_.statement.scans.begin() + static_cast<std::ptrdiff_t>(target.end_of_scans));
    std::erase_if(scans, [&](const op::scan& each) { return !rows_->columns.contains(*each.row_id); });
    for (const auto& action : written_.actions) {
      for (const auto& name :
           action.what == row_action::kind::update ? action.columns : std::vector<tsql::identifier>()) {
        std::erase_if(scans, [id = id_of(name)](const op::scan& each) {
          return std::ranges::count(each.columns, id) == 0;
        });
      }
    }
    if (scans.size() != 1) {
      fail_at(written_.table.where, errc::not_updatable,
              "'{}' cannot be changed in this way, because these are not plainly the rows and columns of one "
              "table.",
              written_.table.parts.back());
    }
    scan_ = scans[0];
    write_.table = scan_.table;
    if (const table_definition& table = scan_.table->definition; table.external)
      refuse_external(table.name, written_.table.where);
    require_permissions();
    if (std::ranges::equal(target_.columns, scan_.columns, {}, &output_column::id))
      changed_.deleted = target_.columns;
    if (!write_.is_merge && context_.objects.find(written_.table).view != nullptr &&
        written_.body.with.empty() && written_.body.block.from.empty()) {
      context_.objects.beyond_synapse(written_.table.where, "UPDATE and DELETE through a view");
    }
  }

  std::size_t position_of(const tsql::identifier& name) const {
    return std::ranges::find(scan_.columns, id_of(name)) - scan_.columns.begin();
  }

  void require_permissions() const {
    const auto& all = context_.statement.scans;
    const auto& [found, objects] = context_.statement.scan_origins.at(
        std::ranges::find(all, scan_.row_id, &op::scan::row_id) - all.begin());
    constexpr std::array permissions{"UPDATE", "DELETE", "INSERT"};
    for (const auto& action : written_.actions) {
      std::vector<std::pair<tsql::identifier, std::string>> columns;
      if (action.what == row_action::kind::update) {
        for (const auto& name : action.columns)
          columns.emplace_back(name, table().columns[position_of(name)].name);
      }
      objects.require_through_views(permissions.at(static_cast<std::size_t>(action.what)), found,
                                    written_.table.where, columns);
    }
  }

  void add_action_column(const scalar& chosen) {
    constexpr std::array words{"UPDATE", "DELETE", "INSERT"};
    const sql_type type = sql_type::sized(type_id::nvarchar, 10, context_.objects.default_collation());
    std::vector<std::vector<scalar>> by_action;
    by_action.reserve(written_.actions.size());
    for (const auto& action : written_.actions)
      by_action.push_back(
          {make_constant(value::of_bytes(words.at(static_cast<std::size_t>(action.what))), type)});
    op::compute computed;
    changed_.names.add(
        {{"$action"},
         {{"$action", types_.column_for(row_by_action(std::move(by_action), chosen)[0], computed)}}});
    rows_ = with_computed(rows_, std::move(computed));
  }

  void keep(const std::function<scalar(subqueries&)>& bind_condition) {
    subqueries found;
    std::vector<scalar> conditions;
    add_conjuncts(bind_condition(found), conditions);
    rows_ = with_filter(found.apply_to(rows_), std::move(conditions));
  }

  /// The hashed columns change no group, and spare a move.
  void keep_one_of_each() {
    op::window copies{
        {*scan_.row_id},
        {{.function = aggregate_function::row_number, .result = types_.add(sql_type::of(type_id::bigint))}}};
    for (const std::int32_t id : table().hash_columns) {
      copies.partition.push_back(scan_.columns[table().position_of(id)]);
    }
    const scalar nth = types_.reference(copies.calls[0].result);
    rows_ = with_filter(make_relation(std::move(copies), {rows_}),
                        {make_comparison(comparator::equal, nth, make_integer(1), without_dates())});
  }

  void apply_top() {
    bound_select limited{rows_};
    apply_limits(limited, written_.body, context_);
    auto& limit = limited.arrangement.limit;
    if (const std::int64_t most = context_.statement.session.options.row_limit; most > 0) {
      limit = std::min(limit.value_or(most), most);
    }
    rows_ = without_order(std::move(limited)).root;
  }

  /// Keeps the rows that some action is for, and gives the column that says which is the first.
  scalar choose_action(std::span<const scope* const> names, std::span<const scalar> matches) {
    subqueries found;
    std::vector<scalar> branches;
    for (const auto& action : written_.actions) {
      const auto when = static_cast<std::size_t>(action.when);
      std::vector tests{matches[when]};
      if (action.condition) {
        tests.push_back(
            expression_binder(context_, *names[when], {.found = &found}).bind_condition(*action.condition));
      }
      const std::size_t number = branches.size() / 2;
      branches.push_back(make_condition(scalar_kind::conjunction, std::move(tests)));
      branches.push_back(make_integer(number));
    }
    branches.push_back(make_integer(std::nullopt));
    op::compute choice;
    scalar chosen = types_.reference(
        types_.column_for(make_node(scalar_kind::choice, make_integer(0).type, std::move(branches)), choice));
    rows_ = with_filter(with_computed(found.apply_to(rows_), std::move(choice)), {make_not(is_null(chosen))});
    return chosen;
  }

  std::vector<scalar> updated_row(const row_action& action, std::vector<scalar> values) const {
    std::vector<scalar> row;
    row.reserve(scan_.columns.size());
    for (const column_id id : scan_.columns) row.push_back(types_.reference(id));
    column_set seen;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto& [name, where] = action.columns[i];
      const std::size_t position = position_of(action.columns[i]);
      const column_id id = scan_.columns[position];
      const column_definition& column = table().columns[position];
      if (!seen.insert(id).second) {
        fail_at(where, errc::column_inserted_twice, "The column '{}' is set twice.", name);
      }
      if (table().identity && table().identity->column_id == column.id) {
        fail_at(where, errc::identity_updated, "Cannot update the identity column '{}'.", name);
      }
      if (would_unmask(values[i], id, context_)) {
        fail_at(where, errc::permission_denied,
                "Setting '{}' from its own value needs UNMASK, since its mask would then show another part "
                "of it.",
                name);
      }
      row[position] = as_stored(masked(std::move(values[i]), context_, id), column, context_, where);
    }
    return row;
  }

  /// The table's columns, the id to mark, and whether the row is stored.
  std::vector<scalar> row_for(const row_action& action, const scope& names) {
    auto values = expression_binder(context_, names, {.found = &found_}).bind_values(action.values);
    if (!context_.statement.masks.empty()) follow_masks(*found_.apply_to(rows_), context_.statement);
    std::vector<scalar> row;
    if (action.what == row_action::kind::insert) {
      if (!std::ranges::equal(target_.columns, scan_.columns, {}, &output_column::id)) {
        tsql::fail_unsupported(action.where, "inserting through a view that changes its table's columns");
      }
      for (auto& each : values) each = masked(std::move(each), context_);
      const bool has_values = !values.empty();
      row = row_maker(write_, action.columns, has_values, context_, action.where).row_of(std::move(values));
    } else if (action.what == row_action::kind::update) {
      row = updated_row(action, std::move(values));
    } else {
      for (const auto& column : table().columns) row.push_back(make_constant({}, column.type));
    }
    row.push_back(row_id());
    row.push_back(make_integer(action.what == row_action::kind::remove ? 0 : 1, type_id::bit));
    return row;
  }

  static std::vector<scalar> row_by_action(std::vector<std::vector<scalar>> rows, const scalar& chosen) {
    std::vector<scalar> row = rows.back();
    for (std::size_t i = 0; i < row.size(); ++i) {
      std::vector<scalar> branches;
      for (std::size_t action = 0; action < rows.size(); ++action) {
        if (rows[action][i] == row[i]) continue;
        branches.push_back(make_comparison(comparator::equal, chosen, make_integer(action), without_dates()));
        branches.push_back(std::move(rows[action][i]));
      }
      if (branches.empty()) continue;
      branches.push_back(row[i]);
      row[i] = make_node(scalar_kind::choice, row[i].type, std::move(branches));
    }
    return row;
  }

  bound_select finish(std::vector<scalar> row) {
    bound_select made;
    op::compute computed;
    for (auto& cell : row) made.outputs.push_back({"", types_.column_for(std::move(cell), computed)});
    made.root = with_computed(found_.apply_to(rows_), std::move(computed));
    return made;
  }

  const tsql::query_statement& written_;
  bound_write& write_;
  changed_rows& changed_;
  const binding& context_;
  column_types& types_;
  scope::source target_;
  op::scan scan_;
  relation_ptr rows_;
  /// Those of the new values.
  subqueries found_;
};

}  // namespace

bound_select bind_row_changes(const tsql::query_statement& written, bound_write& write, changed_rows& changed,
                              const binding& context) {
  change_binder binder(written, write, changed, context);
  return written.to == tsql::query_statement::destination::merge ? binder.bind_merge() : binder.bind_change();
}

}  // namespace sixty::sql::binder
