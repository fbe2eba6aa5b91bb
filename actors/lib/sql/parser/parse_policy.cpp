#include "actors/lib/sql/parser/parse_policy.hpp"

#include <utility>
#include "actors/lib/sql/parser/parse_expression.hpp"

namespace sixty::tsql {
namespace {

bool at_predicate(token_stream& tokens) {
  return tokens.at_any({"ADD", "ALTER", "DROP"}) && tokens.at_any({"FILTER", "BLOCK", "PREDICATE"}, 1);
}

policy_statement::predicate parse_predicate(token_stream& tokens, bool is_new) {
  if (!at_predicate(tokens) || (is_new && !tokens.at("ADD"))) tokens.fail_syntax("ADD FILTER PREDICATE");
  policy_statement::predicate read{tokens.at("ADD")     ? verb::create
                                   : tokens.at("ALTER") ? verb::alter
                                                        : verb::drop};
  tokens.take();
  if (tokens.at("BLOCK")) fail_unsupported(tokens.where(), "BLOCK predicates, which Synapse lacks too");
  tokens.accept("FILTER");
  tokens.expect("PREDICATE");
  if (read.what != verb::drop) {
    const dotted_name function = tokens.take_dotted_name();
    const std::size_t start = tokens.peek().offset;
    // The text is kept, and read again where there are no variables.
    auto variables = std::exchange(tokens.variables, {});
    read.call = {.kind = expression_kind::call,
                 .where = function.where,
                 .operands = parse_arguments(tokens),
                 .name = function.parts};
    tokens.variables = std::move(variables);
    read.arguments = tokens.text_since(start);
  }
  tokens.expect("ON");
  read.table = tokens.take_dotted_name();
  return read;
}

bool parse_switch(token_stream& tokens, policy_statement& read) {
  const bool is_state = tokens.accept("STATE =");
  if (!is_state && (!read.is_new || !tokens.accept("SCHEMABINDING =")))
    tokens.fail_syntax(read.is_new ? "STATE or SCHEMABINDING" : "STATE");
  const bool is_on = tokens.accept("ON");
  if (!is_on) tokens.expect("OFF");
  (is_state ? read.is_enabled : read.is_schema_bound) = is_on;
  return is_on;
}

}  // namespace

policy_statement parse_policy(token_stream& tokens) {
  policy_statement read{tokens.at("CREATE")};
  tokens.take();
  tokens.expect("SECURITY POLICY");
  read.name = tokens.take_dotted_name();
  if (at_predicate(tokens))
    read.predicates = comma_separated(tokens, [&] { return parse_predicate(tokens, read.is_new); });
  if (tokens.at("WITH (") && tokens.accept("WITH"))
    parenthesized_list(tokens, [&] { return parse_switch(tokens, read); });
  tokens.refuse({"NOT FOR REPLICATION"});
  if (!read.is_new && read.predicates.empty() && !read.is_enabled)
    tokens.fail_syntax("a predicate, or WITH (STATE = ...)");
  return read;
}

}  // namespace sixty::tsql
