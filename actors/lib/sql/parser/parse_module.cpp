#include "actors/lib/sql/parser/parse_module.hpp"

#include "actors/lib/sql/parser/parse_create_table.hpp"
#include "actors/lib/sql/parser/parse_expression.hpp"
#include "actors/lib/sql/parser/parse_query.hpp"
#include "actors/lib/sql/parser/parse_script.hpp"

namespace sixty::tsql {
namespace {

void parse_view(token_stream& tokens, module_definition& view) {
  view.type = "V";
  if (tokens.at("(")) view.columns = tokens.take_names();
  view.is_schema_bound = tokens.accept("WITH SCHEMABINDING");
  tokens.refuse({"WITH ENCRYPTION", "WITH VIEW_METADATA", ", ENCRYPTION", ", VIEW_METADATA"});
  tokens.expect("AS");
  view.body = parse_inner_query(tokens);
  tokens.refuse({"WITH CHECK OPTION"});
}

void parse_materialized_view(token_stream& tokens, module_definition& view) {
  view.type = "V";
  const table_options options =
      parse_table_options(tokens, [&] { return tokens.accept("FOR_APPEND") && (view.is_for_append = true); });
  view.distribution = options.distribution;
  if (!view.distribution || view.distribution->kind == "replicate" || options.storage || options.partitions ||
      options.is_archive) {
    fail_at(view.name.where, errc::bad_table_option,
            "A materialized view takes WITH (DISTRIBUTION = HASH (columns)) or WITH (DISTRIBUTION = "
            "ROUND_ROBIN).");
  }
  tokens.expect("AS");
  view.body = parse_inner_query(tokens);
}

/// Its body is the rest of the batch.
void parse_procedure(token_stream& tokens, module_definition& procedure) {
  procedure.type = "P";
  if (tokens.at(";") && tokens.peek(1).kind == token_kind::number)
    fail_unsupported(tokens.where(), "numbered procedures");
  const bool has_parentheses = tokens.accept("(");
  parse_parameters(tokens, procedure.code);
  if (has_parentheses) tokens.expect(")");
  for (const auto& each : procedure.code.variables) {
    if (each.fallback) tokens.note_extension(each.name.where, "default values of a procedure's parameters");
  }
  // No plan is kept, and a procedure always runs as its caller.
  tokens.accept("WITH RECOMPILE");
  tokens.accept("WITH EXECUTE AS CALLER");
  tokens.refuse(
      {"WITH ENCRYPTION", "WITH EXECUTE AS", "WITH EXEC AS", "WITH NATIVE_COMPILATION", "FOR REPLICATION"});
  tokens.expect("AS");
  tokens.refuse({"EXTERNAL NAME"});
  parse_rest(tokens, procedure.code);
}

void check_function_body(const module_definition& function) {
  for (const auto& each : function.code.instructions) {
    const auto* query = std::get_if<query_statement>(&each.what);
    const auto* result = std::get_if<return_statement>(&each.what);
    const bool is_allowed = query != nullptr    ? query->to == query_statement::destination::variables
                            : result != nullptr ? result->value.has_value()
                                                : std::holds_alternative<jump_statement>(each.what);
    if (query != nullptr && query->to == query_statement::destination::client) {
      fail_at(each.where, errc::function_gives_rows, "A SELECT in a function has to set variables.");
    }
    if (!is_allowed || each.handler) {
      fail_at(each.where, errc::bad_function,
              "A function can only set variables, choose, loop and RETURN a value.");
    }
  }
  const auto& steps = function.code.instructions;
  if (steps.empty() || !std::holds_alternative<return_statement>(steps.back().what)) {
    fail_at(function.name.where, errc::function_without_return,
            "A function's last statement has to be a RETURN.");
  }
}

void parse_function(token_stream& tokens, module_definition& function) {
  tokens.expect("(");
  parse_parameters(tokens, function.code);
  tokens.expect(")");
  tokens.expect("RETURNS");
  if (tokens.peek().kind == token_kind::variable) {
    fail_unsupported(tokens.where(), "table functions of several statements");
  }
  function.type = tokens.accept("TABLE") ? "IF" : "FN";
  if (function.type == "FN") function.result = parse_type_name(tokens);
  tokens.queries = tokens.calls = 0;
  for (bool has_more = tokens.accept("WITH"); has_more; has_more = tokens.accept(",")) {
    function.is_schema_bound |= tokens.at("SCHEMABINDING");
    function.skips_nulls |= tokens.at("RETURNS");
    if (!tokens.accept("SCHEMABINDING") && !tokens.accept("RETURNS NULL ON NULL INPUT") &&
        !tokens.accept("CALLED ON NULL INPUT")) {
      fail_unsupported(tokens.where(), "this option of a function");
    }
  }
  tokens.accept("AS");
  tokens.refuse({"EXTERNAL NAME"});
  if (function.type == "IF") {
    tokens.expect("RETURN");
    function.body = parse_inner_query(tokens);
  } else {
    if (!tokens.at("BEGIN")) tokens.fail_syntax("BEGIN");
    tokens.is_in_function = true;
    parse_one(tokens, function.code);
    tokens.is_in_function = false;
    check_function_body(function);
  }
  function.has_queries = tokens.queries > 0;
  function.calls_functions = tokens.calls > 0;
  if (function.type == "FN" && function.has_queries) {
    tokens.note_extension(function.name.where, "queries in a scalar function");
  }
}

}  // namespace

bool at_module(token_stream& tokens) {
  return tokens.at("CREATE MATERIALIZED VIEW") ||
         (tokens.at_any({"CREATE", "ALTER"}) &&
          tokens.at_any({"VIEW", "PROC", "PROCEDURE", "FUNCTION"}, tokens.at("CREATE OR ALTER") ? 3 : 1));
}

define_statement parse_module_statement(token_stream& tokens) {
  const token first = tokens.peek();
  const std::size_t texts_before = tokens.texts_in_double_quotes;
  define_statement define{.may_create = tokens.accept("CREATE")};
  define.may_alter = tokens.accept("OR ALTER") || tokens.accept("ALTER");
  const auto parse = tokens.accept("MATERIALIZED") ? parse_materialized_view
                     : tokens.at("VIEW")           ? parse_view
                     : tokens.at("FUNCTION")       ? parse_function
                                                   : parse_procedure;
  tokens.take();
  module_definition read{tokens.take_dotted_name()};
  auto outer_variables = std::exchange(tokens.variables, {});
  auto outer_tables = std::exchange(tokens.table_variables, {});
  parse(tokens, read);
  tokens.table_variables = std::move(outer_tables);
  tokens.variables = std::move(outer_variables);
  // It is read again at each use, with no session's setting.
  if (tokens.texts_in_double_quotes > texts_before) {
    fail_unsupported(first.where, "text in double quotes in a stored definition. Use single quotes");
  }
  define.defined = std::make_shared<const module_definition>(std::move(read));
  define.text = tokens.text_since(first.offset);
  return define;
}

}  // namespace sixty::tsql
