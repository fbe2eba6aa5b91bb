#include "actors/lib/sql/parser/parse_expression.hpp"

#include <algorithm>

#include "actors/lib/sql/parser/missing_features.hpp"
#include "actors/lib/sql/parser/parse_odbc.hpp"
#include "actors/lib/sql/parser/parse_query.hpp"
#include "actors/lib/sql/parser/parse_window.hpp"
#include "messages/base/words.hpp"

namespace sixty::tsql {
namespace {

using kind = expression_kind;

void add_operand(expression& parent, expression operand) {
  parent.height = std::max(parent.height, operand.height + 1);
  if (parent.height > max_nesting) fail_too_deep(parent.where);
  parent.operands.push_back(std::move(operand));
}

template <class... Operands>
expression make(kind what, token word, Operands... operands) {
  expression made{what, word.where, std::move(word.text)};
  (add_operand(made, std::move(operands)), ...);
  return made;
}

expression with_subquery(expression parent, token_stream& tokens) {
  parent.subquery = parse_subquery(tokens);
  return parent;
}

expression parse_case(token_stream& tokens) {
  expression choice = make(kind::searched_case, tokens.take());
  if (!tokens.at("WHEN")) {
    choice.kind = kind::simple_case;
    add_operand(choice, parse_expression(tokens));
  }
  do {
    tokens.expect("WHEN");
    add_operand(choice, parse_expression(tokens));
    tokens.expect("THEN");
    add_operand(choice, parse_expression(tokens));
  } while (tokens.at("WHEN"));
  add_operand(choice,
              tokens.accept("ELSE") ? parse_expression(tokens) : expression{kind::null, choice.where});
  tokens.expect("END");
  return choice;
}

expression parse_cast(token_stream& tokens) {
  const bool type_first = tokens.at("CONVERT") || tokens.at("TRY_CONVERT");
  tokens.note_if_at({"PARSE"});
  expression cast = make(kind::cast, tokens.take());
  tokens.expect("(");
  if (type_first) {
    cast.type = parse_type_name(tokens);
    tokens.expect(",");
    add_operand(cast, parse_expression(tokens));
    if (tokens.accept(",")) add_operand(cast, parse_expression(tokens));
  } else {
    add_operand(cast, parse_expression(tokens));
    tokens.expect("AS");
    cast.type = parse_type_name(tokens);
    if (ascii_upper(cast.text).ends_with("PARSE") && tokens.accept("USING")) {
      add_operand(cast, parse_expression(tokens));
    }
  }
  tokens.expect(")");
  return cast;
}

void parse_null_treatment(token_stream& tokens, expression& call) {
  const std::string name = ascii_upper(call.text);
  if (name != "FIRST_VALUE" && name != "LAST_VALUE" && name != "LAG" && name != "LEAD") {
    fail_at(tokens.where(), errc::syntax,
            "Only FIRST_VALUE, LAST_VALUE, LAG and LEAD can IGNORE or RESPECT NULLS.");
  }
  call.ignores_nulls = tokens.accept("IGNORE NULLS");
  if (!call.ignores_nulls) tokens.expect("RESPECT NULLS");
}

expression parse_call(token_stream& tokens) {
  tokens.note_if_at({"CHECKSUM_AGG", "CHOOSE", "ERROR_LINE", "GROUPING_ID", "STRING_ESCAPE", "TRANSLATE"});
  if (tokens.found != nullptr) tokens.found->functions.push_back({tokens.peek().text, tokens.where()});
  tokens.note_if_at({"BIT_COUNT", "GET_BIT", "LEFT_SHIFT", "RIGHT_SHIFT", "SET_BIT"});
  expression call = make(kind::call, tokens.take());
  tokens.expect("(");
  call.distinct = !tokens.accept("ALL") && tokens.accept("DISTINCT");
  const bool is_trim = same_word(call.text, "TRIM");
  if (is_trim && !tokens.at(")", 1)) {
    if (tokens.accept("LEADING")) call.text = "LTRIM";
    if (tokens.accept("TRAILING")) call.text = "RTRIM";
    tokens.accept("BOTH");
  }
  if (!tokens.at(")")) {
    do {
      add_operand(call, tokens.at("*") ? make(kind::star, tokens.take()) : parse_expression(tokens));
    } while (tokens.accept(","));
  }
  if (is_trim && call.operands.size() == 1 && tokens.accept("FROM")) {
    add_operand(call, parse_expression(tokens));
    std::swap(call.operands[0], call.operands[1]);
  }
  tokens.expect(")");
  if (tokens.accept("WITHIN GROUP ( ORDER BY")) {
    call.within_group = parse_window_order(tokens);
    tokens.expect(")");
  }
  if (tokens.at_any({"IGNORE NULLS", "RESPECT NULLS"})) parse_null_treatment(tokens, call);
  if (tokens.accept("OVER")) call.over = std::make_shared<const window_clause>(parse_window(tokens));
  if (same_word(call.text, "STRING_AGG") && (call.distinct || call.over)) {
    tokens.note_extension(call.where, "STRING_AGG with DISTINCT or OVER");
  } else if (call.distinct && call.over) {
    tokens.note_extension(call.where, "DISTINCT in a function with OVER");
  }
  return call;
}

expression parse_name(token_stream& tokens) {
  dotted_name name = tokens.take_dotted_name();
  if (name.parts.size() > 1 && tokens.at("(")) {
    expression call{.kind = kind::call, .where = name.where, .text = name.parts.back(), .name = name.parts};
    for (auto& argument : parse_arguments(tokens)) add_operand(call, std::move(argument));
    return call;
  }
  return {.kind = tokens.accept(". *") ? kind::star : kind::column,
          .where = name.where,
          .name = std::move(name.parts)};
}

expression parse_collated(token_stream& tokens) {
  expression operand = parse_primary(tokens);
  if (!tokens.accept("COLLATE")) return operand;
  identifier collation = tokens.take_name();
  return make(kind::collate, {.text = std::move(collation.text), .where = collation.where},
              std::move(operand));
}

expression parse_product(token_stream& tokens);

/// A sign ranks with addition, so it takes in a whole product: 8 / -2 * 2 is 8 / -4.
expression parse_signed(token_stream& tokens) {
  if (tokens.at_any({"-", "+", "~"})) {
    const token_stream::nesting level(tokens);
    token sign = tokens.take();
    expression operand = sign.text == "~" ? parse_signed(tokens) : parse_product(tokens);
    return make(kind::unary, std::move(sign), std::move(operand));
  }
  expression operand = parse_collated(tokens);
  for (position where = tokens.where(); tokens.accept("AT TIME ZONE"); where = tokens.where()) {
    operand = make(kind::time_zone, {.where = where}, std::move(operand), parse_collated(tokens));
  }
  return operand;
}

expression parse_chain(token_stream& tokens, std::initializer_list<std::string_view> operators,
                       expression (*parse_operand)(token_stream&)) {
  expression left = parse_operand(tokens);
  while (tokens.at_any(operators)) {
    if (tokens.at("| |")) {
      fail_at(tokens.where(), errc::syntax, "Incorrect syntax near '||'. Texts are joined with +.");
    }
    const bool is_shift = tokens.at_any({"<", ">"});
    token symbol = tokens.take();
    if (is_shift) {
      tokens.note_extension(symbol.where, "the operators << and >>");
      symbol.text = tokens.take().text == "<" ? "LEFT_SHIFT" : "RIGHT_SHIFT";
    }
    left = make(is_shift ? kind::call : kind::arithmetic, std::move(symbol), std::move(left),
                parse_operand(tokens));
  }
  return left;
}

expression parse_product(token_stream& tokens) { return parse_chain(tokens, {"*", "/", "%"}, parse_signed); }

expression parse_sum(token_stream& tokens) {
  return parse_chain(tokens, {"+", "-", "&", "|", "^", "< <", "> >"}, parse_product);
}

/// BETWEEN, IN or LIKE, and what follows it.
expression parse_membership(token_stream& tokens, expression tested) {
  const kind what = tokens.at("IN") ? kind::in_list : tokens.at("LIKE") ? kind::like : kind::between;
  expression test = make(what, tokens.take(), std::move(tested));
  if (what == kind::in_list && at_subquery(tokens)) {
    test.kind = kind::any;
    test.text = "=";
    return with_subquery(std::move(test), tokens);
  }
  if (what == kind::in_list) {
    for (auto& item : parenthesized_list(tokens, [&] { return parse_sum(tokens); })) {
      add_operand(test, std::move(item));
    }
    return test;
  }
  add_operand(test, parse_sum(tokens));
  if (what == kind::between) tokens.expect("AND");
  if (tokens.at("ESCAPE")) tokens.note_extension(tokens.where(), "LIKE with ESCAPE");
  if (what == kind::between || tokens.accept("ESCAPE")) add_operand(test, parse_sum(tokens));
  return test;
}

expression parse_predicate(token_stream& tokens) {
  if (tokens.at("EXISTS")) return with_subquery(make(kind::exists, tokens.take()), tokens);
  expression left = parse_sum(tokens);
  if (tokens.at_any({"=", "<>", "!=", "<", "<=", ">", ">=", "!<", "!>"})) {
    tokens.note_if_at({"!<", "!>"});
    token symbol = tokens.take();
    if (tokens.at_any({"ANY", "SOME", "ALL"})) {
      const kind quantifier = same_word(tokens.take().text, "ALL") ? kind::all : kind::any;
      return with_subquery(make(quantifier, std::move(symbol), std::move(left)), tokens);
    }
    return make(kind::comparison, std::move(symbol), std::move(left), parse_sum(tokens));
  }
  const token next = tokens.peek();
  if (tokens.accept("IS")) {
    const bool negated = tokens.accept("NOT");
    if (tokens.accept("DISTINCT FROM")) {
      left = make(kind::is_distinct, next, std::move(left), parse_sum(tokens));
    } else {
      tokens.expect("NULL");
      left = make(kind::is_null, next, std::move(left));
    }
    return negated ? make(kind::negation, next, std::move(left)) : std::move(left);
  }
  if (tokens.at_any({"NOT BETWEEN", "NOT IN", "NOT LIKE"})) {
    tokens.take();
    return make(kind::negation, next, parse_membership(tokens, std::move(left)));
  }
  return tokens.at_any({"BETWEEN", "IN", "LIKE"}) ? parse_membership(tokens, std::move(left))
                                                  : std::move(left);
}

expression parse_negation(token_stream& tokens) {
  if (!tokens.at("NOT")) return parse_predicate(tokens);
  const token_stream::nesting level(tokens);
  token word = tokens.take();
  return make(kind::negation, std::move(word), parse_negation(tokens));
}

/// All the operands of a run of AND or of OR go in one node, so a long run is not a deep tree.
expression parse_run(token_stream& tokens, std::string_view word, kind what,
                     expression (*parse_operand)(token_stream&)) {
  expression first = parse_operand(tokens);
  if (!tokens.at(word)) return first;
  expression run = make(what, tokens.peek(), std::move(first));
  while (tokens.accept(word)) add_operand(run, parse_operand(tokens));
  return run;
}

expression parse_conjunction(token_stream& tokens) {
  return parse_run(tokens, "AND", kind::conjunction, parse_negation);
}

}  // namespace

expression parse_expression(token_stream& tokens) {
  return parse_run(tokens, "OR", kind::disjunction, parse_conjunction);
}

expression parse_primary(token_stream& tokens) {
  const token_stream::nesting level(tokens);
  switch (tokens.peek().kind) {
    case token_kind::number: return make(kind::number, tokens.take());
    case token_kind::string: return make(kind::string, tokens.take());
    case token_kind::national_string: return make(kind::national_string, tokens.take());
    case token_kind::binary: return make(kind::binary, tokens.take());
    case token_kind::variable:
      if (same_word(tokens.peek().text, "@@NESTLEVEL")) tokens.note_extension(tokens.where(), "@@NESTLEVEL");
      if (tokens.found != nullptr && tokens.peek().text.starts_with("@@")) {
        tokens.found->functions.push_back({tokens.peek().text, tokens.where()});
      }
      if (tokens.peek().text.starts_with("@@")) return make(kind::call, tokens.take());
      return {kind::variable, tokens.where(), tokens.take_variable()};
    default: break;
  }
  if (at_subquery(tokens)) return with_subquery(make(kind::subquery, tokens.peek()), tokens);
  if (tokens.at_any({"CURRENT_TIMESTAMP", "CURRENT_USER", "SESSION_USER", "SYSTEM_USER"})) {
    return make(kind::call, tokens.take());
  }
  if (tokens.at("NULL")) return make(kind::null, tokens.take());
  if (tokens.at("CASE")) return parse_case(tokens);
  tokens.refuse({"NEXT VALUE FOR"});
  if (tokens.at_any({"$ PARTITION", "$ IDENTITY", "IDENTITY ("})) {
    fail_unsupported(tokens.where(), "$PARTITION, $IDENTITY or the function IDENTITY");
  }
  if (const position where = tokens.where(); tokens.accept("$ ACTION"))
    return {.kind = kind::column, .where = where, .name = {"$action"}};
  if (tokens.at("{")) return parse_odbc_escape(tokens);
  if (tokens.at_any({"PARSE (", "TRY_PARSE ("})) return parse_cast(tokens);
  if (tokens.at_any({"CAST (", "TRY_CAST (", "CONVERT (", "TRY_CONVERT ("})) return parse_cast(tokens);
  if (tokens.accept("(")) {
    expression inner = parse_expression(tokens);
    tokens.expect(")");
    return inner;
  }
  const bool may_be_function =
      tokens.at("LEFT") || tokens.at("RIGHT") || (tokens.at_name() && tokens.peek().kind == token_kind::word);
  if (may_be_function && tokens.at("(", 1)) return parse_call(tokens);
  if (tokens.at("USER") && !tokens.at(".", 1)) return make(kind::call, tokens.take());
  if (!tokens.at_name() && !tokens.at(".")) tokens.fail_syntax("an expression");
  return parse_name(tokens);
}

type_name parse_type_name(token_stream& tokens) {
  type_name type{tokens.take_name()};
  if (tokens.accept(".")) {
    if (!same_word(type.name.text, "sys"))
      refuse_missing_name("a type's name with a schema", type.name.where);
    type.name = tokens.take_name();
  }
  if (same_word(type.name.text, "national")) type.name.text = "n" + tokens.take_name().text;
  type.name.text = replace_all(ascii_lower(type.name.text), "character", "char");
  if (type.name.text == "double" && tokens.accept("PRECISION")) type.name.text = "float";
  if (tokens.accept("VARYING")) type.name.text.insert(type.name.text.starts_with('n') ? 1 : 0, "var");
  if (tokens.at("(")) {
    type.parameters = parenthesized_list(
        tokens, [&] { return tokens.accept("MAX") ? type_name::max : tokens.take_integer(); });
  }
  return type;
}

expression parse_value_or_default(token_stream& tokens) {
  return tokens.at("DEFAULT") ? make(kind::default_value, tokens.take()) : parse_expression(tokens);
}

std::vector<expression> parse_arguments(token_stream& tokens) {
  ++tokens.calls;
  if (tokens.accept("( )")) return {};
  return parenthesized_list(tokens, [&] { return parse_value_or_default(tokens); });
}

bool at_assignment(token_stream& tokens, std::size_t ahead) {
  return tokens.at("=", ahead) ||
         (tokens.at_any({"+", "-", "*", "/", "%", "&", "|", "^"}, ahead) && tokens.at("=", ahead + 1));
}

expression parse_assigned(token_stream& tokens, expression target) {
  if (!at_assignment(tokens)) tokens.fail_syntax("'='");
  if (tokens.accept("=")) return parse_value_or_default(tokens);
  token symbol = tokens.take();
  tokens.take();
  return make(kind::arithmetic, std::move(symbol), std::move(target), parse_expression(tokens));
}

}  // namespace sixty::tsql
