#include "actors/lib/sql/parser/parse_script.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "actors/lib/sql/parser/missing_features.hpp"
#include "actors/lib/sql/parser/parse_commands.hpp"
#include "actors/lib/sql/parser/parse_create_table.hpp"
#include "actors/lib/sql/parser/parse_cursor.hpp"
#include "actors/lib/sql/parser/parse_data.hpp"
#include "actors/lib/sql/parser/parse_expression.hpp"
#include "actors/lib/sql/parser/parse_statement.hpp"
#include "messages/types/collation.hpp"

namespace sixty::tsql {
namespace {

variable_declaration& declare(token_stream& tokens, script& code) {
  if (tokens.peek().kind != token_kind::variable) tokens.fail_syntax("a variable");
  const token name = tokens.take();
  if (tokens.table_variables.contains(name_key(name.text)) ||
      !tokens.variables.insert(name_key(name.text)).second) {
    fail_at(name.where, errc::duplicate_variable, "The variable {} has already been declared.", name.text);
  }
  tokens.accept("AS");
  if (tokens.at_any({"TABLE", "CURSOR"}))
    fail_unsupported(tokens.where(), "tables and cursors as parameters");
  return code.variables.emplace_back(variable_declaration{{name.text, name.where}, parse_type_name(tokens)});
}

bool reads_any(const expression& value, std::span<const variable_declaration> variables) {
  if (value.kind == expression_kind::variable) {
    return std::ranges::any_of(variables,
                               [&](const auto& each) { return same_name(each.name.text, value.text); });
  }
  return std::ranges::any_of(value.operands,
                             [&](const expression& operand) { return reads_any(operand, variables); });
}

query_statement declaration_of(const std::string& name, expression initial) {
  query_statement set = assignment_of({.value = std::move(initial), .assigned = name});
  set.is_declaration = true;
  return set;
}

class script_parser {
 public:
  script_parser(token_stream& tokens, script& code) : tokens_(tokens), code_(code) {}

  /// Up to that word, or to the batch's end.
  void parse_until(std::string_view end) {
    while (tokens_.peek().kind != token_kind::end && !tokens_.at(end)) parse_next();
  }

  void parse_next() {
    if (tokens_.found == nullptr) return parse_one_statement();
    const std::size_t start = tokens_.peek().offset;
    const bool follows_fault = std::exchange(has_just_failed_, false);
    const auto fault = attempt([&] { parse_one_statement(); });
    if (!fault) return;
    if (fault->number == errc::nesting_too_deep) throw failure(*fault);
    // It may be only the rest of the statement before.
    if (!follows_fault || fault->number != errc::syntax) tokens_.found->faults.push_back(*fault);
    has_just_failed_ = true;
    if (tokens_.peek().offset == start) tokens_.take();
    skip_to_next_statement();
  }
  void parse_one_statement() {
    const token_stream::nesting level(tokens_);
    start_ = tokens_.peek();
    tokens_.note_if_at({"CONTINUE", "GOTO"});
    if (tokens_.accept(";")) return;
    if (tokens_.accept("IF")) return parse_if();
    if (tokens_.accept("WHILE")) return parse_while();
    if (tokens_.accept("BEGIN TRY")) return parse_try();
    if (tokens_.accept("DECLARE")) return parse_declare();
    if (tokens_.at_any({"BREAK", "CONTINUE"})) return parse_leap();
    if (tokens_.accept("GOTO")) return parse_goto();
    if (tokens_.at_name() && tokens_.at(":", 1)) return parse_label();
    if (tokens_.at("BEGIN") && !tokens_.at_any({"TRAN", "TRANSACTION", "DISTRIBUTED"}, 1)) {
      tokens_.take();
      parse_until("END");
      return tokens_.expect("END");
    }
    statement read = parse_statement(tokens_);
    if (auto* insert = std::get_if<query_statement>(&read); insert != nullptr && awaits_call(*insert))
      return parse_inserted_call(std::move(*insert));
    const auto* raised = std::get_if<throw_statement>(&code_.instructions[add(std::move(read))].what);
    if (raised != nullptr && raised->arguments.empty() && !within_catch_) {
      fail_at(start_.where, errc::nothing_to_throw, "THROW with no arguments has to be in a CATCH block.");
    }
  }

  void finish() {
    // The variables' types are looked up when the first statement runs, so there has to be one.
    if (code_.instructions.empty() && tables_.empty() && code_.variables.size() > code_.parameter_count) {
      start_.where = code_.variables.back().name.where;
      add(declaration_of(code_.variables.back().name.text, {.where = start_.where}));
    }
    for (const auto& [label, from] : gotos_) {
      const auto found = labels_.find(name_key(label.text));
      if (found == labels_.end())
        fail_at(label.where, errc::unknown_label, "There is no label '{}'.", label.text);
      if (!std::ranges::includes(from.blocks, found->second.blocks)) {
        fail_at(label.where, errc::jump_into_try, "GOTO cannot enter a TRY or CATCH block.");
      }
      aim(from.instruction, found->second.instruction);
    }
    put_tables_first();
  }

 private:
  struct place {
    std::size_t instruction = 0;
    std::vector<std::size_t> blocks;
  };

  struct loop {
    std::size_t start = 0;
    std::vector<std::size_t> exits;
  };

  /// As any variable does, a table exists from the start, and a DECLARE in a loop does not empty it.
  void put_tables_first() {
    for (auto& each : code_.instructions) {
      if (auto* jump = std::get_if<jump_statement>(&each.what)) jump->target += tables_.size();
      if (each.handler) *each.handler += tables_.size();
      if (each.within_catch) *each.within_catch += tables_.size();
    }
    code_.instructions.insert(code_.instructions.begin(), tables_.begin(), tables_.end());
  }

  void parse_table_variable() {
    const token name = tokens_.take();
    if (tokens_.is_in_function) fail_unsupported(name.where, "table variables in a function");
    if (tokens_.variables.contains(name_key(name.text)) ||
        !tokens_.table_variables.insert(name_key(name.text)).second) {
      fail_at(name.where, errc::duplicate_variable, "The variable {} has already been declared.", name.text);
    }
    tokens_.note_extension(name.where, "table variables");
    tokens_.accept("AS");
    tokens_.expect("TABLE (");
    declare_table_statement declared{variable_table(name.text, name.where), parse_table_elements(tokens_)};
    tokens_.expect(")");
    tables_.push_back({.what = std::move(declared),
                       .where = start_.where,
                       .text = tokens_.text_since(start_.offset),
                       .is_preamble = true});
  }

  /// The results go to a table variable, and from there to the table in one statement.
  void parse_inserted_call(query_statement insert) {
    tokens_.note_extension(tokens_.take().where, "INSERT ... EXEC");
    execute_statement call = parse_execute(tokens_);
    call.results_variable = "@ results";
    const dotted_name results = variable_table(call.results_variable, insert.table.where);
    insert.body.block = {.items = {{{expression_kind::star, results.where}}}, .from = {{.name = results}}};
    code_.instructions[add(declare_table_statement{results, {}, insert.table, insert.columns})].is_preamble =
        true;
    code_.instructions[add(std::move(call))].is_preamble = true;
    add(std::move(insert));
  }

  /// Past a semicolon, or to a line that starts as a statement does.
  void skip_to_next_statement() {
    for (std::uint32_t line = start_.where.line;
         tokens_.peek().kind != token_kind::end && !tokens_.accept(";"); line = tokens_.take().where.line) {
      if (tokens_.where().line > line &&
          tokens_.at_any({"ALTER",      "BEGIN",  "CLOSE",    "COMMIT", "CREATE", "DEALLOCATE",
                          "DECLARE",    "DELETE", "DROP",     "END",    "EXEC",   "EXECUTE",
                          "FETCH NEXT", "GRANT",  "IF",       "INSERT", "MERGE",  "OPEN",
                          "PRINT",      "SELECT", "TRUNCATE", "UPDATE", "WHILE"})) {
        return;
      }
    }
  }

  std::size_t next() const { return code_.instructions.size(); }

  std::size_t add(statement what) {
    code_.instructions.push_back(
        {std::move(what), start_.where, tokens_.text_since(start_.offset), std::nullopt, within_catch_});
    return next() - 1;
  }

  void aim(std::size_t jump, std::size_t target) {
    std::get<jump_statement>(code_.instructions[jump].what).target = target;
  }

  void parse_body() {
    if (tokens_.at(";")) tokens_.fail_syntax("a statement");
    parse_next();
    while (tokens_.accept(";")) {
    }
  }

  /// A run of ELSE IF is one level, however long it is.
  void parse_if() {
    std::vector<std::size_t> exits;
    bool has_else = false;
    do {
      const std::size_t test = add(jump_statement{.unless = parse_expression(tokens_)});
      parse_body();
      start_ = tokens_.peek();
      has_else = tokens_.accept("ELSE");
      if (has_else) exits.push_back(add(jump_statement()));
      aim(test, next());
      start_ = tokens_.peek();
    } while (has_else && tokens_.accept("IF"));
    if (has_else) parse_body();
    for (const std::size_t exit : exits) aim(exit, next());
  }

  void parse_while() {
    const std::size_t test = add(jump_statement{.unless = parse_expression(tokens_)});
    loops_.push_back({test, {test}});
    parse_body();
    start_ = tokens_.peek();
    add(jump_statement{test});
    for (const std::size_t exit : loops_.back().exits) aim(exit, next());
    loops_.pop_back();
  }

  void parse_leap() {
    if (loops_.empty()) {
      fail_at(start_.where, tokens_.at("BREAK") ? errc::misplaced_break : errc::misplaced_continue,
              "BREAK and CONTINUE have to be in a WHILE.");
    }
    if (tokens_.at("BREAK")) loops_.back().exits.push_back(next());
    tokens_.take();
    add(jump_statement{loops_.back().start});
  }

  void parse_goto() {
    gotos_.emplace_back(tokens_.take_name(), place{next(), blocks_});
    add(jump_statement());
  }

  void parse_label() {
    if (!labels_.emplace(name_key(start_.text), place{next(), blocks_}).second) {
      fail_at(start_.where, errc::duplicate_label, "The label '{}' is there twice.", start_.text);
    }
    tokens_.take();
    tokens_.take();
  }

  void parse_guarded_block() {
    blocks_.push_back(tokens_.peek().offset);
    parse_until("END");
    blocks_.pop_back();
  }

  void parse_try() {
    const std::size_t first = next();
    parse_guarded_block();
    start_ = tokens_.peek();
    tokens_.expect("END TRY");
    tokens_.accept(";");
    tokens_.expect("BEGIN CATCH");
    const std::size_t exit = add(jump_statement());
    for (std::size_t i = first; i < exit; ++i) {
      code_.instructions[i].handler = code_.instructions[i].handler.value_or(next());
    }
    const auto outer = std::exchange(within_catch_, next());
    parse_guarded_block();
    tokens_.expect("END CATCH");
    within_catch_ = outer;
    aim(exit, next());
  }

  void parse_declare() {
    if (tokens_.at_name() && tokens_.at_any({"CURSOR", "INSENSITIVE", "SCROLL"}, 1))
      return void(add(parse_cursor_declaration(tokens_)));
    const bool is_variable = tokens_.peek().kind == token_kind::variable;
    if (is_variable && tokens_.at_any({"TABLE", "AS TABLE"}, 1)) return parse_table_variable();
    const std::size_t first = code_.variables.size();
    do {
      // It has a cursor only once a SET has given it one.
      if (tokens_.peek().kind == token_kind::variable && tokens_.at_any({"CURSOR", "AS CURSOR"}, 1)) {
        tokens_.note_extension(tokens_.take().where, "cursors");
        tokens_.accept("AS");
        tokens_.take();
        continue;
      }
      const std::string name = declare(tokens_, code_).name.text;
      if (!tokens_.accept("=")) continue;
      query_statement set = declaration_of(name, parse_expression(tokens_));
      if (const expression& value = set.body.block.items[0].value;
          reads_any(value, std::span(code_.variables).subspan(first))) {
        tokens_.note_extension(value.where, "a DECLARE that reads a variable which it declares");
      }
      add(std::move(set));
      start_ = tokens_.peek(1);
    } while (tokens_.accept(","));
  }

  token_stream& tokens_;
  script& code_;
  /// The first token of the statement that is being read.
  token start_;
  bool has_just_failed_ = false;
  std::vector<loop> loops_;
  std::optional<std::size_t> within_catch_;
  /// The TRY and CATCH blocks that are open, by their offsets in the batch.
  std::vector<std::size_t> blocks_;
  std::map<std::string, place> labels_;
  std::vector<std::pair<identifier, place>> gotos_;
  std::vector<instruction> tables_;
};

}  // namespace

void parse_parameters(token_stream& tokens, script& code) {
  if (tokens.peek().kind != token_kind::variable) return;
  do {
    variable_declaration& parameter = declare(tokens, code);
    if (tokens.accept("=")) parameter.fallback = parse_plain_value(tokens);
    parameter.is_output = tokens.accept("OUTPUT") || tokens.accept("OUT");
    tokens.refuse({"READONLY"});
  } while (tokens.accept(","));
  code.parameter_count = code.variables.size();
}

void parse_rest(token_stream& tokens, script& code) {
  script_parser parser(tokens, code);
  parser.parse_until("END");
  // After a statement that could not be read, an END may be what is left of it.
  while (tokens.found != nullptr && !tokens.found->faults.empty() && tokens.accept("END")) {
    parser.parse_until("END");
  }
  if (tokens.at("END")) tokens.fail_syntax("a statement");
  parser.finish();
}

void parse_one(token_stream& tokens, script& code) {
  script_parser parser(tokens, code);
  parser.parse_next();
  parser.finish();
}

}  // namespace sixty::tsql
