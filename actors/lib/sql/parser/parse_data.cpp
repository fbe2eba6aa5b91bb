#include "actors/lib/sql/parser/parse_data.hpp"

#include <algorithm>

#include "actors/lib/sql/parser/parse_expression.hpp"
#include "actors/lib/sql/parser/parse_from.hpp"
#include "actors/lib/sql/parser/parse_query.hpp"
#include "actors/lib/sql/parser/parse_table_hints.hpp"
#include "messages/types/collation.hpp"

namespace sixty::tsql {
namespace {

using destination = query_statement::destination;

query_statement parse_target(token_stream& tokens, destination to, std::string_view noise_word) {
  query_statement read{.body = {.where = tokens.where()}, .to = to};
  if (to == destination::change && tokens.at("TOP")) {
    tokens.note_extension(tokens.where(), "TOP in UPDATE and DELETE");
  }
  read.body.block.top = parse_top(tokens);
  if (!noise_word.empty()) tokens.accept(noise_word);
  read.table = tokens.take_table_name();
  read.table_lock = parse_table_hints(tokens);
  return read;
}

/// One into a table may be followed by one to the client.
void parse_outputs(token_stream& tokens, query_statement& read) {
  while (tokens.at("OUTPUT") &&
         (read.outputs.empty() || (read.outputs.size() == 1 && read.outputs[0].table))) {
    tokens.note_extension(tokens.take().where, "OUTPUT");
    output_clause& clause = read.outputs.emplace_back(
        output_clause{comma_separated(tokens, [&] { return parse_select_item(tokens); })});
    if (read.outputs.size() > 1 || !tokens.accept("INTO")) return;
    clause.table = tokens.take_table_name();
    if (tokens.at("(") && !at_subquery(tokens)) clause.columns = tokens.take_names();
  }
}

bool is_plain(const expression& value) {
  const bool is_wrapped = value.kind == expression_kind::unary || value.kind == expression_kind::cast;
  return value.is_literal() || value.kind == expression_kind::variable ||
         value.kind == expression_kind::default_value || (is_wrapped && is_plain(value.operands[0]));
}

query_statement parse_insert(token_stream& tokens) {
  if (tokens.at("TOP")) fail_unsupported(tokens.where(), "INSERT TOP. Put the TOP in the SELECT");
  query_statement insert = parse_target(tokens, destination::table, "INTO");
  if (tokens.at("(") && !at_subquery(tokens)) insert.columns = tokens.take_names();
  parse_outputs(tokens, insert);
  if (tokens.at_any({"EXEC", "EXECUTE"})) return insert;
  if (insert.columns.empty() && tokens.accept("DEFAULT VALUES")) {
    insert.body.what = query::kind::values;
    insert.body.rows.emplace_back();
  } else {
    insert.body = tokens.accept("VALUES") ? parse_values(tokens, true) : parse_query(tokens);
  }
  if (insert.body.rows.size() == 1 && !std::ranges::all_of(insert.body.rows[0], is_plain)) {
    tokens.note_extension(insert.body.where, "anything but literals and variables in INSERT ... VALUES");
  }
  return insert;
}

/// The name that comes before a column's, if one does, is added to `qualifiers`.
void parse_settings(token_stream& tokens, row_action& action, std::vector<identifier>& qualifiers) {
  tokens.expect("SET");
  do {
    if (tokens.peek().kind == token_kind::variable) {
      fail_unsupported(tokens.where(), "setting a variable in an UPDATE");
    }
    const dotted_name column = tokens.take_dotted_name();
    if (column.parts.size() > 1) qualifiers.push_back({column.parts[column.parts.size() - 2], column.where});
    action.columns.push_back({column.parts.back(), column.where});
    action.values.push_back(parse_assigned(
        tokens, {.kind = expression_kind::column, .where = column.where, .name = column.parts}));
  } while (tokens.accept(","));
}

/// Whether the FROM clause has a table that goes by both names, as its own and as its alias.
bool has_table_called(const std::vector<table_reference>& tables, std::string_view first,
                      std::string_view second) {
  return std::ranges::any_of(tables, [&](const table_reference& each) {
    const auto is_called = [&](std::string_view name) {
      return (each.alias && same_name(each.alias->text, name)) ||
             (!each.name.parts.empty() && same_name(each.name.parts.back(), name));
    };
    return (is_called(first) && is_called(second)) || has_table_called(each.sides, first, second);
  });
}

/// SET other.v = 1 must not be taken for the target's own column v.
void check_qualifiers(const std::vector<identifier>& qualifiers, const dotted_name& target,
                      const std::vector<table_reference>& tables) {
  for (const auto& [name, where] : qualifiers) {
    if (same_name(name, target.parts.back()) || has_table_called(tables, name, target.parts.back())) continue;
    fail_at(where, errc::unknown_qualifier, "SET can change only the columns of '{}', and not those of '{}'.",
            target.parts.back(), name);
  }
}

query_statement parse_change(token_stream& tokens, row_action::kind what) {
  query_statement change =
      parse_target(tokens, destination::change, what == row_action::kind::remove ? "FROM" : "");
  row_action& action = change.actions.emplace_back(row_action{.what = what, .where = change.table.where});
  std::vector<identifier> qualifiers;
  if (what == row_action::kind::update) parse_settings(tokens, action, qualifiers);
  parse_outputs(tokens, change);
  if (tokens.accept("FROM")) change.body.block.from = parse_from(tokens);
  check_qualifiers(qualifiers, change.table, change.body.block.from);
  tokens.refuse({"WHERE CURRENT OF"});
  if (tokens.accept("WHERE")) change.body.block.filter = parse_expression(tokens);
  return change;
}

row_action parse_when(token_stream& tokens, const table_reference& target) {
  row_action action{.where = tokens.where()};
  tokens.expect("WHEN");
  if (!tokens.accept("MATCHED")) {
    tokens.expect("NOT MATCHED");
    action.when = !tokens.accept("BY TARGET") && tokens.accept("BY SOURCE") ? row_action::match::only_target
                                                                            : row_action::match::only_source;
  }
  if (tokens.accept("AND")) action.condition = parse_expression(tokens);
  tokens.expect("THEN");
  if (action.when == row_action::match::only_source) {
    action.what = row_action::kind::insert;
    tokens.expect("INSERT");
    if (tokens.accept("DEFAULT VALUES")) return action;
    if (tokens.at("(")) action.columns = tokens.take_names();
    tokens.expect("VALUES");
    action.values = parenthesized_list(tokens, [&] { return parse_value_or_default(tokens); });
  } else if (tokens.accept("DELETE")) {
    action.what = row_action::kind::remove;
  } else {
    tokens.expect("UPDATE");
    std::vector<identifier> qualifiers;
    parse_settings(tokens, action, qualifiers);
    check_qualifiers(qualifiers, target.name, {target});
  }
  return action;
}

query_statement parse_merge(token_stream& tokens) {
  query_statement merge = parse_target(tokens, destination::merge, "INTO");
  table_reference target{.name = merge.table};
  if (tokens.accept("AS") || !tokens.at("USING")) target.alias = tokens.take_name();
  tokens.expect("USING");
  table_reference join{.what = table_reference::kind::join, .sides = parse_from(tokens)};
  if (join.sides.size() > 1) {
    fail_at(merge.table.where, errc::syntax, "A MERGE has one source. Join its tables.");
  }
  if (const auto& source = join.sides[0].subquery; source && source->what == query::kind::values) {
    tokens.note_extension(source->where, "VALUES as a MERGE's source");
  }
  join.sides.insert(join.sides.begin(), target);
  tokens.expect("ON");
  join.condition = parse_expression(tokens);
  merge.body.block.from.push_back(std::move(join));
  do {
    row_action next = parse_when(tokens, target);
    if (std::ranges::any_of(merge.actions, [&](const row_action& earlier) {
          return earlier.when == next.when && !earlier.condition;
        })) {
      fail_at(next.where, errc::syntax,
              "This WHEN can never apply, since an earlier one for the same rows has no condition.");
    }
    merge.actions.push_back(std::move(next));
  } while (tokens.at("WHEN"));
  parse_outputs(tokens, merge);
  return merge;
}

query_statement parse_select(token_stream& tokens) {
  query_statement read;
  std::optional<dotted_name> into;
  read.body = parse_query(tokens, &into);
  const auto& items = read.body.block.items;
  if (into) {
    read.to = destination::new_table;
    read.table = *into;
    read.is_select_into = true;
  } else if (!items.empty() && std::ranges::none_of(items, &std::string::empty, &select_item::assigned)) {
    read.to = destination::variables;
  }
  return read;
}

}  // namespace

query_statement parse_query_statement(token_stream& tokens) {
  auto with = parse_common_tables(tokens);
  query_statement read = tokens.accept("INSERT")   ? parse_insert(tokens)
                         : tokens.accept("UPDATE") ? parse_change(tokens, row_action::kind::update)
                         : tokens.accept("DELETE") ? parse_change(tokens, row_action::kind::remove)
                         : tokens.accept("MERGE")  ? parse_merge(tokens)
                                                   : parse_select(tokens);
  read.body.with.insert(read.body.with.begin(), with.begin(), with.end());
  read.options = parse_query_options(tokens);
  if (read.to == destination::merge && !tokens.at(";")) {
    tokens.note_extension(read.table.where, "a MERGE that does not end in a semicolon");
  }
  return read;
}

}  // namespace sixty::tsql
