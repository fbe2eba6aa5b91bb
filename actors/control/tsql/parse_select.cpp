#include "actors/control/tsql/parse_select.hpp"

#include "actors/control/tsql/parse_expression.hpp"

namespace sixty::tsql {
namespace {

table_reference parse_joins(token_stream& tokens);

bool at_alias(token_stream& tokens) {
  return tokens.at_name() || tokens.peek().kind == token_kind::string ||
         tokens.peek().kind == token_kind::national_string;
}

select_item parse_select_item(token_stream& tokens) {
  if (tokens.at("*")) return {{expression_kind::star, tokens.take().where}};
  if (at_alias(tokens) && tokens.at("=", 1)) {
    std::string alias = tokens.take().text;
    tokens.take();
    return {parse_expression(tokens), std::move(alias)};
  }
  select_item item{parse_expression(tokens)};
  if (item.value.kind == expression_kind::star) return item;
  if (tokens.accept("AS") && !at_alias(tokens)) tokens.take_name();
  if (at_alias(tokens)) item.alias = tokens.take().text;
  return item;
}

/// Readers see a committed snapshot and take no locks, which is all that these hints ask for.
void parse_table_hints(token_stream& tokens) {
  parenthesized_list(tokens, [&] {
    if (!tokens.at("NOLOCK") && !tokens.at("READUNCOMMITTED") && !tokens.at("READCOMMITTED")) {
      fail_unsupported(tokens.where(), fmt::format("the table hint {}", tokens.peek().text));
    }
    return tokens.take();
  });
}

/// How many of the parentheses that come next hold a query and nothing else. In ((SELECT ...) a JOIN b), the
/// first does not.
std::size_t parentheses_around_query(token_stream& tokens) {
  std::size_t opened = 0;
  while (tokens.at("(", opened) && opened <= max_nesting) ++opened;
  if (!tokens.at("SELECT", opened)) return 0;
  if (opened <= 1) return opened;
  std::size_t ahead = opened;
  for (std::size_t depth = 1; depth > 0 && tokens.peek(ahead).kind != token_kind::end; ++ahead) {
    depth = depth + (tokens.at("(", ahead) ? 1 : 0) - (tokens.at(")", ahead) ? 1 : 0);
  }
  for (std::size_t closed = 1; closed < opened; ++closed) {
    if (!tokens.at(")", ahead++)) return 0;
  }
  return opened;
}

table_reference parse_table(token_stream& tokens) {
  const token_stream::nesting level(tokens);
  if (++tokens.table_count > max_tables) {
    fail_at(tokens.where(), errc::nesting_too_deep,
            "The statement has more than {} tables. Break it into smaller ones.", max_tables);
  }
  table_reference table;
  if (tokens.at("( VALUES")) fail_unsupported(tokens.where(), "VALUES lists");
  if (const std::size_t depth = parentheses_around_query(tokens); depth > 0) {
    for (std::size_t i = 0; i < depth; ++i) tokens.take();
    table = {.what = table_reference::kind::derived,
             .query = std::make_unique<select_statement>(parse_select(tokens))};
    for (std::size_t i = 0; i < depth; ++i) tokens.expect(")");
  } else if (tokens.accept("(")) {
    table = parse_joins(tokens);
    tokens.expect(")");
    return table;
  } else {
    table.name = tokens.take_dotted_name();
    if (tokens.at("(") && !tokens.at("( NOLOCK")) fail_unsupported(table.name.where, "table functions");
  }
  if (tokens.accept("AS") || tokens.at_name() || table.query) table.alias = tokens.take_name();
  if (table.query && tokens.at("(")) {
    table.column_aliases = parenthesized_list(tokens, [&] { return tokens.take_name(); });
  }
  if (!table.query && (tokens.at("( NOLOCK") || (tokens.at("WITH (") && tokens.accept("WITH")))) {
    parse_table_hints(tokens);
  }
  tokens.refuse({"PIVOT", "UNPIVOT", "TABLESAMPLE"});
  return table;
}

std::optional<join_kind> parse_join_words(token_stream& tokens) {
  if (tokens.accept("JOIN")) return join_kind::inner;
  for (const auto& [word, kind] :
       {std::pair("INNER", join_kind::inner), std::pair("LEFT", join_kind::left),
        std::pair("RIGHT", join_kind::right), std::pair("FULL", join_kind::full)}) {
    if (!tokens.accept(word)) continue;
    if (kind != join_kind::inner) tokens.accept("OUTER");
    if (!tokens.at("JOIN") && tokens.at("JOIN", 1)) fail_unsupported(tokens.where(), "join hints");
    tokens.expect("JOIN");
    return kind;
  }
  return std::nullopt;
}

table_reference parse_joins(token_stream& tokens) {
  table_reference left = parse_table(tokens);
  while (true) {
    tokens.refuse({"CROSS APPLY", "OUTER APPLY"});
    const bool is_cross = tokens.accept("CROSS JOIN");
    const auto kind = is_cross ? join_kind::inner : parse_join_words(tokens);
    if (!kind) return left;
    table_reference join{.what = table_reference::kind::join, .join = *kind};
    join.sides.push_back(std::move(left));
    // Joins that come before the ON belong to the right side.
    join.sides.push_back(is_cross ? parse_table(tokens) : parse_joins(tokens));
    if (!is_cross) {
      tokens.expect("ON");
      join.condition = parse_expression(tokens);
    }
    left = std::move(join);
  }
}

expression parse_grouping(token_stream& tokens) {
  tokens.refuse({"GROUPING SETS", "( )"});
  if (tokens.at("ROLLUP (") || tokens.at("CUBE (")) tokens.refuse({"ROLLUP", "CUBE"});
  return parse_expression(tokens);
}

order_item parse_order_item(token_stream& tokens) {
  return {parse_expression(tokens), !tokens.accept("ASC") && tokens.accept("DESC")};
}

}  // namespace

select_statement parse_select(token_stream& tokens) {
  select_statement select{tokens.where()};
  tokens.expect("SELECT");
  select.distinct = !tokens.accept("ALL") && tokens.accept("DISTINCT");
  if (tokens.accept("TOP")) {
    if (!tokens.at("(") && tokens.peek().kind != token_kind::number) tokens.fail_syntax("a number of rows");
    select.top = parse_primary(tokens);
    tokens.refuse({"PERCENT", "WITH TIES"});
  }
  select.items = comma_separated(tokens, [&] { return parse_select_item(tokens); });
  if (tokens.at("INTO")) fail_unsupported(tokens.where(), "SELECT INTO");
  if (tokens.accept("FROM")) select.from = comma_separated(tokens, [&] { return parse_joins(tokens); });
  if (tokens.accept("WHERE")) select.filter = parse_expression(tokens);
  if (tokens.accept("GROUP BY")) {
    select.group_by = comma_separated(tokens, [&] { return parse_grouping(tokens); });
  }
  tokens.refuse({"WITH ROLLUP", "WITH CUBE"});
  if (tokens.accept("HAVING")) select.having = parse_expression(tokens);
  if (tokens.accept("ORDER BY")) {
    select.order_by = comma_separated(tokens, [&] { return parse_order_item(tokens); });
  }
  tokens.refuse({"UNION", "EXCEPT", "INTERSECT", "OFFSET", "FOR XML", "FOR JSON", "OPTION"});
  return select;
}

}  // namespace sixty::tsql
