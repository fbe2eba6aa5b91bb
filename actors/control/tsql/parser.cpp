#include "actors/control/tsql/parser.hpp"

#include <algorithm>

#include "actors/control/tsql/parse_create_table.hpp"
#include "actors/control/tsql/parse_select.hpp"
#include "messages/base/words.hpp"

namespace sixty::tsql {
namespace {

create_schema_statement parse_create_schema(token_stream& tokens) {
  create_schema_statement schema{tokens.take_name()};
  // The administrator, who is dbo, owns everything.
  if (tokens.accept("AUTHORIZATION")) {
    const identifier owner = tokens.take_name();
    if (!same_word(owner.text, "dbo")) fail_unsupported(owner.where, "owners other than dbo");
  }
  return schema;
}

set_password_statement parse_alter_login(token_stream& tokens) {
  set_password_statement change{tokens.take_name()};
  if (!tokens.accept("WITH PASSWORD =")) {
    fail_unsupported(tokens.where(), "any ALTER LOGIN but WITH PASSWORD");
  }
  token password = tokens.take();
  if (password.kind != token_kind::string && password.kind != token_kind::national_string) {
    fail_at(password.where, errc::syntax, "The password goes in single quotes.");
  }
  change.password = std::move(password.text);
  return change;
}

space_used_statement parse_dbcc(token_stream& tokens) {
  if (!tokens.accept("PDW_SHOWSPACEUSED")) {
    const identifier name = tokens.take_name();
    fail_unsupported(name.where, "DBCC " + ascii_upper(name.text));
  }
  space_used_statement command;
  if (tokens.accept("(")) {
    const token_kind kind = tokens.peek().kind;
    if (kind == token_kind::string || kind == token_kind::national_string ||
        (kind == token_kind::quoted_name && tokens.at(")", 1))) {
      const token quoted = tokens.take();
      command.table = {parse_object_name(quoted.text).parts, quoted.where};
    } else if (!tokens.at(")")) {
      command.table = tokens.take_dotted_name();
    }
    tokens.expect(")");
  }
  tokens.accept("WITH NO_INFOMSGS");
  return command;
}

[[noreturn]] void refuse_statement(token_stream& tokens) {
  if (tokens.at("WITH")) fail_unsupported(tokens.where(), "common table expressions");
  if (tokens.at("( SELECT")) fail_unsupported(tokens.where(), "a query in parentheses");
  for (const std::string_view verb : {"CREATE", "ALTER", "DROP"}) {
    if (tokens.at(verb) && tokens.peek(1).kind == token_kind::word) {
      fail_unsupported(tokens.where(), fmt::format("{} {}", verb, ascii_upper(tokens.peek(1).text)));
    }
  }
  tokens.refuse({"BACKUP",  "BEGIN",          "BREAK",  "BULK INSERT", "COMMIT",   "CONTINUE",  "COPY INTO",
                 "DECLARE", "DELETE",         "DENY",   "EXEC",        "EXECUTE",  "EXPLAIN",   "GRANT",
                 "IF",      "INSERT",         "KILL",   "MERGE",       "PRINT",    "RAISERROR", "RENAME",
                 "RESTORE", "RETURN",         "REVERT", "REVOKE",      "ROLLBACK", "SAVE",      "SET",
                 "THROW",   "TRUNCATE TABLE", "UPDATE", "USE",         "WAITFOR",  "WHILE"});
  tokens.fail_syntax("a statement");
}

statement parse_statement(token_stream& tokens) {
  tokens.table_count = 0;
  if (tokens.at("SELECT")) return parse_select(tokens);
  if (tokens.accept("CREATE TABLE")) return parse_create_table(tokens);
  if (tokens.accept("CREATE SCHEMA")) return parse_create_schema(tokens);
  if (tokens.accept("ALTER LOGIN")) return parse_alter_login(tokens);
  if (tokens.accept("DBCC")) return parse_dbcc(tokens);
  if (tokens.accept("DROP TABLE")) {
    const bool if_exists = tokens.accept("IF EXISTS");
    return drop_table_statement{comma_separated(tokens, [&] { return tokens.take_dotted_name(); }),
                                if_exists};
  }
  if (tokens.accept("DROP SCHEMA")) {
    const bool if_exists = tokens.accept("IF EXISTS");
    return drop_schema_statement{tokens.take_name(), if_exists};
  }
  refuse_statement(tokens);
}

}  // namespace

std::vector<statement> parse_batch(std::string_view batch) {
  token_stream tokens(batch);
  std::vector<statement> statements;
  while (tokens.peek().kind != token_kind::end) {
    if (!tokens.accept(";")) statements.push_back(parse_statement(tokens));
  }
  return statements;
}

dotted_name parse_object_name(std::string_view text) {
  // Outside SQL a keyword or a name with blanks is clear without its brackets.
  if (text.find_first_of("[\"") == std::string_view::npos) {
    const auto parts = split(text, '.');
    return {{parts.begin(), parts.end()}};
  }
  token_stream tokens(text);
  dotted_name name = tokens.take_dotted_name();
  if (tokens.peek().kind != token_kind::end) tokens.fail_syntax("the end of the name");
  return name;
}

}  // namespace sixty::tsql
