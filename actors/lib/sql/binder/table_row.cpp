#include "actors/lib/sql/binder/table_row.hpp"

#include "actors/lib/sql/binder/expression_binder.hpp"
#include "actors/lib/sql/binder/text_rules.hpp"
#include "actors/lib/sql/binder/typing.hpp"
#include "actors/lib/sql/parser/parser.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::binder {

using tsql::fail_at;

scalar default_of(const column_definition& column, const binding& context) {
  if (column.default_text.empty()) return make_constant({}, column.type);
  scalar given = bind_alone(tsql::parse_default(column.default_text), context);
  return held_to_code_page(assignment_cast(std::move(given), column.type, context.at({})), context, {});
}

scalar as_stored(scalar given, const column_definition& column, const binding& context,
                 tsql::position where) {
  return given.notes.is_default
             ? default_of(column, context)
             : held_to_code_page(assignment_cast(std::move(given), column.type, context.at(where)), context,
                                 where);
}

row_maker::row_maker(bound_write& write, const std::vector<tsql::identifier>& columns, bool has_values,
                     const binding& context, tsql::position where)
    : table_(write.table->definition), context_(context), where_(where) {
  const std::size_t identity = table_.position_of(table_.identity.value_or(identity_rule()).column_id);
  const bool takes_identities =
      table_.identity && context.statement.session.options.identity_insert == table_.id;
  for (std::size_t i = 0; i < table_.columns.size(); ++i) {
    defaults_.push_back(default_of(table_.columns[i], context));
    if (columns.empty() && has_values && (i != identity || takes_identities)) filled_.push_back(i);
  }
  for (const auto& name : columns) {
    const std::size_t position = table_.position_of(column_named(table_, name, errc::unknown_column).id);
    if (std::ranges::count(filled_, position) > 0) {
      fail_at(name.where, errc::column_inserted_twice, "The column '{}' is listed twice.", name.text);
    }
    filled_.push_back(position);
  }
  write.generates_identities = !takes_identities;
  if ((std::ranges::count(filled_, identity) > 0) == takes_identities) return;
  if (takes_identities) {
    fail_at(where, errc::identity_missing,
            "The identity column '{}' needs a value while IDENTITY_INSERT is ON.",
            table_.columns[identity].name);
  }
  fail_at(where, errc::identity_given,
          "Cannot insert a value into the identity column '{}'. Leave it out, or SET IDENTITY_INSERT {} ON.",
          table_.columns[identity].name, table_.name);
}

std::vector<scalar> row_maker::row_of(std::vector<scalar> cells) const {
  if (cells.size() != filled_.size()) {
    fail_at(where_, errc::insert_counts_differ, "The INSERT gives {} for {}.", counted(cells.size(), "value"),
            counted(filled_.size(), "column"));
  }
  std::vector<scalar> row = defaults_;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    row[filled_[i]] = as_stored(std::move(cells[i]), table_.columns[filled_[i]], context_, where_);
  }
  return row;
}

}  // namespace sixty::sql::binder
