#include "actors/control/tsql/parser.hpp"

#include <algorithm>

#include "actors/control/tsql/parse_copy.hpp"
#include "actors/control/tsql/parse_create_table.hpp"
#include "actors/control/tsql/parse_query.hpp"
#include "actors/control/tsql/parse_statistics.hpp"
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

create_database_statement parse_create_database(token_stream& tokens) {
  create_database_statement database{tokens.take_name()};
  if (tokens.accept("COLLATE")) database.collation = tokens.take_name();
  if (tokens.at("WITH (")) tokens.take();
  database.has_options = tokens.at("(") && !at_subquery(tokens);
  if (!database.has_options) return database;
  parenthesized_list(tokens, [&] {
    if (!tokens.at_any({"EDITION", "SERVICE_OBJECTIVE", "MAXSIZE", "AUTOGROW", "REPLICATED_SIZE",
                        "DISTRIBUTED_SIZE", "LOG_SIZE"})) {
      fail_unsupported(tokens.where(), "the database option " + ascii_upper(tokens.peek().text));
    }
    tokens.take();
    tokens.expect("=");
    tokens.take();
    return tokens.accept("GB") || tokens.accept("TB");
  });
  return database;
}

set_password_statement parse_alter_login(token_stream& tokens) {
  set_password_statement change{tokens.take_name()};
  if (!tokens.accept("WITH PASSWORD =")) {
    fail_unsupported(tokens.where(), "any ALTER LOGIN but WITH PASSWORD");
  }
  if (!tokens.at_string()) fail_at(tokens.where(), errc::syntax, "The password goes in single quotes.");
  change.password = tokens.take().text;
  return change;
}

statement parse_dbcc(token_stream& tokens) {
  if (tokens.accept("SHOW_STATISTICS")) return parse_show_statistics(tokens);
  if (!tokens.accept("PDW_SHOWSPACEUSED")) {
    const identifier name = tokens.take_name();
    fail_unsupported(name.where, "DBCC " + ascii_upper(name.text));
  }
  space_used_statement command;
  if (tokens.accept("(")) {
    if (!tokens.at(")")) command.table = parse_dbcc_name(tokens);
    tokens.expect(")");
  }
  tokens.accept("WITH NO_INFOMSGS");
  return command;
}

query_statement parse_insert(token_stream& tokens) {
  tokens.accept("INTO");
  tokens.refuse({"TOP"});
  query_statement insert{.to = query_statement::destination::table, .table = tokens.take_dotted_name()};
  // Every insert is a bulk one, which is what this hint asks for.
  tokens.accept("WITH ( TABLOCK )");
  if (tokens.at("(") && !at_subquery(tokens)) insert.columns = tokens.take_names();
  tokens.refuse({"OUTPUT", "EXEC", "EXECUTE", "DEFAULT VALUES"});
  insert.body = tokens.accept("VALUES") ? parse_values(tokens) : parse_query(tokens);
  return insert;
}

/// SELECT or INSERT, after any common tables.
query_statement parse_query_statement(token_stream& tokens) {
  auto with = parse_common_tables(tokens);
  tokens.refuse({"UPDATE", "DELETE", "MERGE"});
  query_statement read;
  if (tokens.accept("INSERT")) {
    read = parse_insert(tokens);
  } else {
    std::optional<dotted_name> into;
    read.body = parse_query(tokens, &into);
    if (into) std::tie(read.to, read.table) = std::pair(query_statement::destination::new_table, *into);
  }
  read.body.with.insert(read.body.with.begin(), with.begin(), with.end());
  read.options = parse_query_options(tokens);
  return read;
}

create_view_statement parse_create_view(token_stream& tokens) {
  const std::size_t start = tokens.peek().offset;
  tokens.expect("CREATE VIEW");
  create_view_statement view{tokens.take_dotted_name()};
  if (tokens.at("(")) view.columns = tokens.take_names();
  tokens.refuse({"WITH SCHEMABINDING"});
  tokens.expect("AS");
  view.body = parse_query(tokens);
  view.text = tokens.text_since(start);
  return view;
}

statement parse_index(token_stream& tokens, bool creates) {
  const bool if_exists = !creates && tokens.accept("IF EXISTS");
  identifier name = tokens.take_name();
  tokens.expect("ON");
  dotted_name table = tokens.take_dotted_name();
  if (!creates) return drop_index_statement{std::move(name), std::move(table), if_exists};
  return create_index_statement{std::move(name), std::move(table), {.columns = parse_key(tokens, true)}};
}

rename_statement parse_rename(token_stream& tokens) {
  tokens.accept("::");
  dotted_name name = tokens.take_dotted_name();
  tokens.refuse({"COLUMN"});
  tokens.expect("TO");
  return {std::move(name), tokens.take_name()};
}

statement parse_drop(token_stream& tokens) {
  const std::string what = ascii_upper(tokens.take().text);
  if (what == "INDEX") return parse_index(tokens, false);
  const bool if_exists = tokens.accept("IF EXISTS");
  if (what == "SCHEMA") return drop_schema_statement{tokens.take_name(), if_exists};
  if (what == "DATABASE") return drop_database_statement{tokens.take_name(), if_exists};
  return drop_objects_statement{
      what == "VIEW", comma_separated(tokens, [&] { return tokens.take_dotted_name(); }), if_exists};
}

[[noreturn]] void refuse_statement(token_stream& tokens) {
  if (tokens.at_any({"CREATE", "ALTER", "DROP"}) && tokens.peek(1).kind == token_kind::word) {
    fail_unsupported(tokens.where(), ascii_upper(tokens.peek().text + " " + tokens.peek(1).text));
  }
  tokens.refuse({"BACKUP",  "BEGIN",  "BREAK",          "BULK INSERT", "COMMIT",    "CONTINUE",
                 "DECLARE", "DELETE", "DENY",           "EXEC",        "EXECUTE",   "GRANT",
                 "IF",      "KILL",   "MERGE",          "PRINT",       "RAISERROR", "RENAME DATABASE",
                 "RESTORE", "RETURN", "REVERT",         "REVOKE",      "ROLLBACK",  "SAVE",
                 "SET",     "THROW",  "TRUNCATE TABLE", "UPDATE",      "WAITFOR",   "WHILE"});
  tokens.fail_syntax("a statement");
}

statement parse_statement(token_stream& tokens) {
  if (tokens.at_any({"SELECT", "INSERT", "WITH"}) || at_subquery(tokens)) {
    return parse_query_statement(tokens);
  }
  if (tokens.accept("CREATE TABLE")) return parse_create_table(tokens);
  if (tokens.at("CREATE VIEW")) return parse_create_view(tokens);
  if (tokens.accept("CREATE INDEX") || tokens.accept("CREATE NONCLUSTERED INDEX")) {
    return parse_index(tokens, true);
  }
  if (tokens.accept("CREATE SCHEMA")) return parse_create_schema(tokens);
  if (tokens.accept("CREATE DATABASE")) return parse_create_database(tokens);
  if (tokens.at_any({"DROP TABLE", "DROP VIEW", "DROP INDEX", "DROP SCHEMA", "DROP DATABASE"}) &&
      tokens.accept("DROP")) {
    return parse_drop(tokens);
  }
  if (tokens.accept("CREATE STATISTICS")) return parse_create_statistics(tokens);
  if (tokens.accept("UPDATE STATISTICS")) return parse_update_statistics(tokens);
  if (tokens.accept("DROP STATISTICS")) return parse_drop_statistics(tokens);
  if (tokens.accept("RENAME OBJECT")) return parse_rename(tokens);
  if (tokens.accept("COPY INTO")) return parse_copy(tokens);
  if (tokens.accept("USE")) return use_statement{tokens.take_name()};
  if (tokens.accept("ALTER LOGIN")) return parse_alter_login(tokens);
  if (tokens.accept("DBCC")) return parse_dbcc(tokens);
  refuse_statement(tokens);
}

statement parse_explained(token_stream& tokens) {
  tokens.refuse({"WITH_RECOMMENDATIONS"});
  const token first = tokens.peek();
  statement read = parse_statement(tokens);
  auto* explained = std::get_if<query_statement>(&read);
  if (explained == nullptr) {
    fail_at(first.where, errc::syntax, "EXPLAIN takes SELECT, INSERT or CREATE TABLE AS SELECT.");
  }
  explained->explained = tokens.text_since(first.offset);
  return read;
}

}  // namespace

std::vector<statement> parse_batch(std::string_view batch) {
  token_stream tokens(batch);
  std::vector<statement> statements;
  while (tokens.peek().kind != token_kind::end) {
    if (!tokens.accept(";")) {
      statements.push_back(tokens.accept("EXPLAIN") ? parse_explained(tokens) : parse_statement(tokens));
    }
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
