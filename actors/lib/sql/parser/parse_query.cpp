#include "actors/lib/sql/parser/parse_query.hpp"

#include <algorithm>

#include "actors/lib/sql/parser/mentions.hpp"
#include "actors/lib/sql/parser/parse_expression.hpp"
#include "actors/lib/sql/parser/parse_from.hpp"
#include "actors/lib/sql/parser/parse_group_by.hpp"
#include "messages/base/words.hpp"
#include "messages/types/collation.hpp"

namespace sixty::tsql {
namespace {

using into_target = std::optional<dotted_name>*;

/// Where a query stands.
struct setting {
  bool is_inner = false;
  /// Set for the first SELECT of a statement that may have INTO.
  into_target into = nullptr;
};

query parse_ordered(token_stream& tokens, setting at);

bool at_alias(token_stream& tokens) { return tokens.at_name() || tokens.at_string(); }

select_block parse_block(token_stream& tokens, into_target into) {
  select_block block;
  tokens.expect("SELECT");
  block.distinct = !tokens.accept("ALL") && tokens.accept("DISTINCT");
  block.top = parse_top(tokens);
  block.items = comma_separated(tokens, [&] { return parse_select_item(tokens); });
  if (into != nullptr && tokens.accept("INTO")) *into = tokens.take_dotted_name();
  if (tokens.accept("FROM")) block.from = parse_from(tokens);
  if (tokens.accept("WHERE")) block.filter = parse_expression(tokens);
  if (!block.from.empty() || block.filter) ++tokens.queries;
  if (tokens.accept("GROUP BY")) block.group_by = parse_group_by(tokens);
  if (tokens.accept("HAVING")) block.having = parse_expression(tokens);
  return block;
}

/// What follows ORDER BY.
void parse_order(token_stream& tokens, query& ordered) {
  ordered.order_by = parse_order_items(tokens);
  const auto row_count = [&] {
    expression count = parse_expression(tokens);
    if (!tokens.accept("ROW")) tokens.expect("ROWS");
    return count;
  };
  if (tokens.at("OFFSET")) tokens.note_extension(tokens.where(), "OFFSET and FETCH");
  if (!tokens.accept("OFFSET")) return;
  ordered.offset = row_count();
  if (!tokens.accept("FETCH FIRST") && !tokens.accept("FETCH NEXT")) return;
  ordered.fetch = row_count();
  tokens.expect("ONLY");
}

query parse_term(token_stream& tokens, setting at) {
  query term{.where = tokens.where()};
  if (!tokens.accept("(")) {
    term.block = parse_block(tokens, at.into);
    if (at.is_inner && term.block.top && tokens.accept("ORDER BY")) parse_order(tokens, term);
    return term;
  }
  term.what = query::kind::parenthesized;
  term.operands.push_back(parse_ordered(tokens, at));
  tokens.expect(")");
  return term;
}

/// A run of one operator is one node, so that ten thousand terms are not a tree that deep.
query combine(query left, query::kind how, query right, std::uint32_t& height) {
  if (left.what != how) {
    if (++height > max_nesting) fail_too_deep(right.where);
    query combined{how, left.where};
    combined.operands.push_back(std::move(left));
    left = std::move(combined);
  }
  left.operands.push_back(std::move(right));
  return left;
}

query parse_intersection(token_stream& tokens, setting at) {
  query left = parse_term(tokens, at);
  for (std::uint32_t height = 0; tokens.accept("INTERSECT");) {
    left = combine(std::move(left), query::kind::intersect, parse_term(tokens, {at.is_inner}), height);
  }
  return left;
}

query parse_set_operations(token_stream& tokens, setting at) {
  query left = parse_intersection(tokens, at);
  for (std::uint32_t height = 0; tokens.at("UNION") || tokens.at("EXCEPT");) {
    const bool is_except = same_word(tokens.take().text, "EXCEPT");
    const auto how = is_except              ? query::kind::except
                     : tokens.accept("ALL") ? query::kind::union_all
                                            : query::kind::union_distinct;
    left = combine(std::move(left), how, parse_intersection(tokens, {at.is_inner}), height);
  }
  return left;
}

query parse_ordered(token_stream& tokens, setting at) {
  const token_stream::nesting level(tokens);
  auto with = parse_common_tables(tokens);
  query read = parse_set_operations(tokens, at);
  read.with = std::move(with);
  if (read.order_by.empty() && tokens.accept("ORDER BY")) parse_order(tokens, read);
  if (tokens.at_any({"UNION", "EXCEPT", "INTERSECT"})) {
    fail_at(
        tokens.where(), errc::syntax,
        "Incorrect syntax near '{}'. ORDER BY comes after the last SELECT. To order an earlier one for its "
        "TOP, put it in parentheses.",
        tokens.peek().text);
  }
  tokens.refuse({"FOR XML", "FOR JSON", "FOR BROWSE"});
  return read;
}

void parse_query_option(token_stream& tokens, query_options& options) {
  if (tokens.accept("LABEL =")) {
    if (!tokens.at_string()) tokens.fail_syntax("a label in single quotes");
    options.label = tokens.take().text;
  } else if (tokens.accept("FORCE ORDER")) {
    options.force_order = true;
  } else if (tokens.accept("MAXRECURSION")) {
    const position where = tokens.where();
    options.max_recursion = tokens.take_integer();
    if (options.max_recursion > 32767) {
      fail_at(where, errc::bad_recursion_limit, "MAXRECURSION is at most 32767, or 0 for no limit.");
    }
  } else if (tokens.at_any({"MAXDOP", "FAST"})) {
    const std::string hint = ascii_upper(tokens.take().text);
    options.unheeded.push_back(fmt::format("{} {}", hint, tokens.take_integer()));
  } else if (tokens.at_any({"LOOP JOIN", "MERGE JOIN", "ORDER GROUP", "FORCE EXTERNALPUSHDOWN",
                            "DISABLE EXTERNALPUSHDOWN"})) {
    const std::string first = tokens.take().text;
    options.unheeded.push_back(ascii_upper(first + " " + tokens.take().text));
  } else if (!tokens.accept("HASH JOIN") && !tokens.accept("HASH GROUP") && !tokens.accept("RECOMPILE")) {
    // Those three ask for what happens anyway.
    fail_unsupported(tokens.where(), "the query hint " + ascii_upper(tokens.peek().text));
  }
}

bool is_recursive(const common_table& table) {
  return std::ranges::any_of(mentions_in(*table.body).objects, [&](const dotted_name& read) {
    return read.parts.size() == 1 && same_name(read.parts[0], table.name.text);
  });
}

}  // namespace

select_item parse_select_item(token_stream& tokens) {
  if (tokens.at("*")) return {{expression_kind::star, tokens.take().where}};
  if (tokens.peek().kind == token_kind::variable && at_assignment(tokens, 1)) return parse_assignment(tokens);
  if (at_alias(tokens) && tokens.at("=", 1)) {
    std::string alias = tokens.take().text;
    tokens.take();
    return {parse_expression(tokens), std::move(alias)};
  }
  select_item item{parse_expression(tokens)};
  if (item.value.kind == expression_kind::star) return item;
  if (tokens.accept("AS") && !at_alias(tokens)) tokens.take_name();
  if (at_alias(tokens) && !tokens.at_unreserved_statement()) item.alias = tokens.take().text;
  return item;
}

std::vector<order_item> parse_order_items(token_stream& tokens) {
  return comma_separated(tokens, [&] {
    return order_item{parse_expression(tokens), !tokens.accept("ASC") && tokens.accept("DESC")};
  });
}

std::vector<common_table> parse_common_tables(token_stream& tokens) {
  if (!tokens.accept("WITH")) return {};
  return comma_separated(tokens, [&] {
    common_table table{tokens.take_name()};
    if (tokens.at("(")) table.columns = tokens.take_names();
    tokens.expect("AS");
    table.body = parse_subquery(tokens);
    if (is_recursive(table)) tokens.note_extension(table.name.where, "recursive common table expressions");
    return table;
  });
}

query parse_query(token_stream& tokens, into_target into) { return parse_ordered(tokens, {.into = into}); }

query parse_inner_query(token_stream& tokens) { return parse_ordered(tokens, {.is_inner = true}); }

query parse_values(token_stream& tokens, bool takes_defaults) {
  query values{query::kind::values, tokens.where()};
  values.rows = comma_separated(tokens, [&] {
    return parenthesized_list(
        tokens, [&] { return takes_defaults ? parse_value_or_default(tokens) : parse_expression(tokens); });
  });
  if (values.rows.size() > 1) tokens.note_extension(values.where, "VALUES with several rows");
  return values;
}

query_options parse_query_options(token_stream& tokens) {
  query_options options;
  if (!tokens.accept("OPTION (")) return options;
  do {
    parse_query_option(tokens, options);
  } while (tokens.accept(","));
  tokens.expect(")");
  return options;
}

bool at_subquery(token_stream& tokens, std::size_t ahead) {
  if (!tokens.at("(", ahead) || ahead > max_nesting) return false;
  if (tokens.at("SELECT", ahead + 1) || tokens.at("WITH", ahead + 1)) return true;
  if (!at_subquery(tokens, ++ahead)) return false;
  for (std::size_t depth = 1; depth > 0 && tokens.peek(++ahead).kind != token_kind::end;) {
    depth = depth + (tokens.at("(", ahead) ? 1 : 0) - (tokens.at(")", ahead) ? 1 : 0);
  }
  return tokens.at_any({")", "UNION", "EXCEPT", "INTERSECT", "ORDER"}, ahead + 1);
}

query_ptr parse_subquery(token_stream& tokens) {
  tokens.expect("(");
  ++tokens.queries;
  if (tokens.at("WITH"))
    tokens.note_extension(tokens.where(), "WITH inside a subquery or a common table expression");
  auto read = std::make_shared<const query>(tokens.accept("VALUES") ? parse_values(tokens)
                                                                    : parse_inner_query(tokens));
  tokens.expect(")");
  return read;
}

std::optional<top_clause> parse_top(token_stream& tokens) {
  if (!tokens.accept("TOP")) return std::nullopt;
  if (!tokens.at("(") && tokens.peek().kind != token_kind::number) tokens.fail_syntax("a number of rows");
  return top_clause{parse_primary(tokens), tokens.accept("PERCENT"), tokens.accept("WITH TIES")};
}

select_item parse_assignment(token_stream& tokens) {
  const expression variable{expression_kind::variable, tokens.where(), tokens.take_variable()};
  return {.value = parse_assigned(tokens, variable), .assigned = variable.text};
}

}  // namespace sixty::tsql
