#include "actors/lib/sql/parser/parse_statement.hpp"

#include <algorithm>

#include "actors/lib/sql/parser/missing_features.hpp"
#include "actors/lib/sql/parser/parse_access.hpp"
#include "actors/lib/sql/parser/parse_alter_table.hpp"
#include "actors/lib/sql/parser/parse_commands.hpp"
#include "actors/lib/sql/parser/parse_copy.hpp"
#include "actors/lib/sql/parser/parse_create_table.hpp"
#include "actors/lib/sql/parser/parse_cursor.hpp"
#include "actors/lib/sql/parser/parse_data.hpp"
#include "actors/lib/sql/parser/parse_external.hpp"
#include "actors/lib/sql/parser/parse_module.hpp"
#include "actors/lib/sql/parser/parse_query.hpp"
#include "actors/lib/sql/parser/parse_statistics.hpp"
#include "messages/base/words.hpp"

namespace sixty::tsql {
namespace {

create_schema_statement parse_create_schema(token_stream& tokens) {
  create_schema_statement schema{tokens.take_name()};
  if (tokens.accept("AUTHORIZATION")) schema.owner = tokens.take_name();
  // SQL Server would make it in the new schema, and as a statement of its own it would go elsewhere.
  if (tokens.at_any({"CREATE TABLE", "CREATE VIEW"}) && !tokens.at(".", 3)) {
    fail_unsupported(
        tokens.where(),
        "definitions within CREATE SCHEMA. End it with a semicolon, and name the schema in what follows");
  }
  return schema;
}

create_database_statement parse_create_database(token_stream& tokens) {
  create_database_statement database{tokens.take_name()};
  if (tokens.accept("COLLATE")) database.collation = tokens.take_name();
  tokens.refuse({"AS COPY OF", "CONTAINMENT"});
  if (tokens.at("ON")) fail_unsupported(tokens.where(), "a database's own files. Leave out the ON clause");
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

print_statement nothing_to_do(position where, std::string_view command, std::string_view reason) {
  return {{expression_kind::string, where, fmt::format("{} has nothing to do: {}.", command, reason)}};
}

/// A DBCC that empties what sixty does not have, and so only says that.
statement parse_nothing_to_empty(token_stream& tokens, std::string_view lacking) {
  const token name = tokens.take();
  if (tokens.at("(") && !at_subquery(tokens)) {
    tokens.take();
    if (same_word(name.text, "SHRINKLOG") && tokens.accept("SIZE =")) {
      if (!tokens.accept("DEFAULT")) tokens.take_integer();
      if (tokens.at_any({"MB", "GB", "TB"})) tokens.take();
    } else if (same_word(name.text, "FREEPROCCACHE") &&
               (tokens.at_any({"COMPUTE", "ALL"}) || tokens.at_string() ||
                tokens.peek().kind == token_kind::binary)) {
      tokens.take();
    }
    tokens.expect(")");
  }
  // A SET of no options does nothing.
  if (tokens.accept("WITH NO_INFOMSGS")) return option_statement();
  return nothing_to_do(name.where, "DBCC " + ascii_upper(name.text), fmt::format("sixty has no {}", lacking));
}

statement parse_drop_clean_buffers(token_stream& tokens) {
  const position where = tokens.take().where;
  if (tokens.at("(") && !at_subquery(tokens)) {
    tokens.take();
    if (!tokens.accept("COMPUTE")) tokens.expect("ALL");
    tokens.expect(")");
  }
  tokens.accept("WITH NO_INFOMSGS");
  return execute_statement{dotted_name{.parts = {"sys", "sp_sixty_empty_caches"}, .where = where}};
}

/// The first of its arguments may name an object.
dbcc_statement parse_dbcc_call(token_stream& tokens, bool names_object) {
  dbcc_statement read{ascii_upper(tokens.take().text)};
  if (names_object) {
    tokens.expect("(");
    read.object = parse_dbcc_name(tokens);
    while (tokens.accept(",")) read.arguments.push_back(parse_plain_value(tokens));
    tokens.expect(")");
  } else if (!tokens.accept("( )") && tokens.at("(") && !at_subquery(tokens)) {
    read.arguments = parenthesized_list(tokens, [&] { return parse_plain_value(tokens); });
  }
  read.is_quiet = tokens.accept("WITH NO_INFOMSGS");
  return read;
}

statement parse_dbcc(token_stream& tokens) {
  if (tokens.at("DROPCLEANBUFFERS")) return parse_drop_clean_buffers(tokens);
  if (tokens.at_any({"DROPRESULTSETCACHE", "SHOWRESULTCACHESPACEUSED", "PDW_SHOWEXECUTIONPLAN"}))
    return parse_dbcc_call(tokens, false);
  if (tokens.at_any({"CHECKIDENT", "PDW_SHOWMATERIALIZEDVIEWOVERHEAD"})) return parse_dbcc_call(tokens, true);
  if (tokens.at("FREEPROCCACHE")) return parse_nothing_to_empty(tokens, "cache of plans");
  if (tokens.at("SHRINKLOG")) return parse_nothing_to_empty(tokens, "transaction log to shrink");
  if (tokens.accept("SHOW_STATISTICS")) return parse_show_statistics(tokens);
  space_used_statement command{.by_partition = tokens.accept("PDW_SHOWPARTITIONSTATS")};
  if (!command.by_partition && !tokens.accept("PDW_SHOWSPACEUSED")) {
    const identifier name = tokens.take_name();
    fail_unsupported(name.where, "DBCC " + ascii_upper(name.text));
  }
  if (tokens.accept("(")) {
    if (!tokens.at(")")) command.table = parse_dbcc_name(tokens);
    tokens.expect(")");
  }
  if (command.by_partition && !command.table) tokens.fail_syntax("a table in parentheses");
  tokens.accept("WITH NO_INFOMSGS");  // There are none.
  return command;
}

drop_index_statement parse_drop_index(token_stream& tokens) {
  const bool if_exists = tokens.accept("IF EXISTS");
  dotted_name table = tokens.take_dotted_name();
  identifier name{table.parts.back(), table.where};
  table.parts.pop_back();
  // It is also written table.index.
  if (!table.parts.empty()) return {std::move(name), std::move(table), if_exists};
  tokens.expect("ON");
  return {std::move(name), tokens.take_dotted_name(), if_exists};
}

rename_statement parse_rename(token_stream& tokens) {
  tokens.accept("::");
  dotted_name name = tokens.take_dotted_name();
  auto column = tokens.accept("COLUMN") ? std::optional(tokens.take_name()) : std::nullopt;
  tokens.expect("TO");
  return {std::move(name), std::move(column), tokens.take_name()};
}

transfer_statement parse_transfer(token_stream& tokens) {
  identifier schema = tokens.take_name();
  tokens.expect("TRANSFER");
  tokens.accept("OBJECT ::");
  return {std::move(schema), tokens.take_dotted_name()};
}

[[noreturn]] void refuse_kind(token_stream& tokens, std::string_view verb) {
  if (tokens.peek().kind != token_kind::word) tokens.fail_syntax("a kind of object, such as TABLE");
  const bool has_two_words = tokens.at_any({"SERVER", "APPLICATION", "EXTERNAL", "FULLTEXT", "SPATIAL"});
  fail_unsupported(
      tokens.where(),
      fmt::format("{} {}", verb,
                  ascii_upper(tokens.peek().text + (has_two_words ? " " + tokens.peek(1).text : ""))));
}

statement parse_drop(token_stream& tokens) {
  if (tokens.accept("INDEX")) return parse_drop_index(tokens);
  if (tokens.accept("STATISTICS")) return parse_drop_statistics(tokens);
  if (tokens.at("MATERIALIZED VIEW")) {
    tokens.note_extension(tokens.take().where, "DROP MATERIALIZED VIEW (it has DROP VIEW)");
  }
  const bool says_external = tokens.at("EXTERNAL TABLE") && tokens.accept("EXTERNAL");
  if (!tokens.at_any(
          {"TABLE", "VIEW", "PROC", "PROCEDURE", "FUNCTION", "SCHEMA", "DATABASE", "SECURITY POLICY"})) {
    refuse_kind(tokens, "DROP");
  }
  const std::string what =
      tokens.accept("SECURITY POLICY") ? "SECURITY POLICY" : ascii_upper(tokens.take().text);
  const bool if_exists = tokens.accept("IF EXISTS");
  if (what == "SCHEMA") return drop_schema_statement{tokens.take_name(), if_exists};
  if (what == "DATABASE" && tokens.at(",", 1))
    fail_unsupported(tokens.where(), "dropping several databases at once");
  if (what == "DATABASE") return drop_database_statement{tokens.take_name(), if_exists};
  return drop_objects_statement{what == "PROC" ? "PROCEDURE" : what,
                                comma_separated(tokens, [&] { return tokens.take_dotted_name(); }), if_exists,
                                says_external};
}

statement parse_create(token_stream& tokens) {
  if (tokens.accept("TABLE")) return parse_create_table(tokens);
  if (tokens.accept("EXTERNAL TABLE")) return parse_create_table(tokens, true);
  if (tokens.at_any({"INDEX", "NONCLUSTERED", "CLUSTERED", "COLUMNSTORE", "UNIQUE"}))
    return parse_create_index(tokens);
  if (tokens.accept("SCHEMA")) return parse_create_schema(tokens);
  if (tokens.accept("DATABASE")) return parse_create_database(tokens);
  if (tokens.accept("STATISTICS")) return parse_create_statistics(tokens);
  refuse_kind(tokens, "CREATE");
}

statement parse_alter(token_stream& tokens) {
  if (tokens.accept("TABLE")) return parse_alter_table(tokens);
  if (tokens.accept("INDEX")) return parse_alter_index(tokens);
  if (tokens.accept("SCHEMA")) return parse_transfer(tokens);

  if (tokens.accept("MATERIALIZED VIEW")) {
    alter_materialized_statement read{tokens.take_dotted_name(), tokens.accept("DISABLE")};
    if (!read.disables && !tokens.accept("REBUILD")) tokens.fail_syntax("REBUILD or DISABLE");
    return read;
  }
  refuse_kind(tokens, "ALTER");
}

statement parse_explained(token_stream& tokens) {
  const token_stream::nesting level(tokens);
  const bool wants_recommendations = tokens.accept("WITH_RECOMMENDATIONS");
  const token first = tokens.peek();
  statement read = parse_statement(tokens);
  auto* explained = std::get_if<query_statement>(&read);
  if (explained == nullptr || awaits_call(*explained)) {
    fail_at(first.where, errc::syntax,
            "EXPLAIN takes SELECT, INSERT, UPDATE, DELETE, MERGE or CREATE TABLE AS SELECT.");
  }
  explained->explained = tokens.text_since(first.offset);
  explained->wants_recommendations = wants_recommendations;
  return read;
}

}  // namespace

statement parse_statement(token_stream& tokens) {
  if (tokens.accept("INSERT BULK")) return parse_bulk(tokens);
  if (tokens.accept("UPDATE STATISTICS")) return parse_update_statistics(tokens);
  if (tokens.at_any({"SELECT", "INSERT", "UPDATE", "DELETE", "MERGE"}) || at_subquery(tokens)) {
    return parse_query_statement(tokens);
  }
  if (auto external = parse_external_statement(tokens)) return std::move(*external);
  refuse_missing_statement(tokens);
  if (tokens.at("WITH")) return parse_query_statement(tokens);
  if (at_module(tokens)) return parse_module_statement(tokens);
  if (auto access = parse_access_statement(tokens)) return std::move(*access);
  if (tokens.accept("CREATE")) return parse_create(tokens);
  if (tokens.accept("ALTER")) return parse_alter(tokens);
  if (tokens.accept("DROP")) return parse_drop(tokens);
  if (tokens.accept("TRUNCATE TABLE")) return parse_truncate(tokens);
  if (tokens.accept("RENAME OBJECT")) return parse_rename(tokens);
  if (tokens.accept("COPY INTO")) return parse_copy(tokens);
  if (tokens.accept("USE")) return use_statement{tokens.take_name()};
  if (tokens.accept("DBCC")) return parse_dbcc(tokens);
  if (tokens.accept("EXPLAIN")) return parse_explained(tokens);
  if (auto cursor = parse_cursor_use(tokens)) return std::move(*cursor);
  if (auto command = parse_command(tokens)) return std::move(*command);
  if (tokens.at("CHECKPOINT"))
    return nothing_to_do(tokens.take().where, "CHECKPOINT", "every commit is on disk already");
  tokens.refuse({"BACKUP", "BULK INSERT", "RENAME DATABASE", "RESTORE", "SHUTDOWN"});
  tokens.fail_syntax("a statement");
}

}  // namespace sixty::tsql
