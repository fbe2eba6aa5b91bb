#include "actors/control/tsql/parse_create_table.hpp"

#include "actors/control/tsql/parse_expression.hpp"
#include "actors/control/tsql/parse_query.hpp"

namespace sixty::tsql {
namespace {

void refuse_constraints(token_stream& tokens) {
  tokens.refuse({"IDENTITY", "DEFAULT", "CONSTRAINT", "PRIMARY KEY", "UNIQUE", "FOREIGN KEY", "REFERENCES",
                 "CHECK", "INDEX"});
}

column_declaration parse_column(token_stream& tokens) {
  refuse_constraints(tokens);
  column_declaration column{tokens.take_name()};
  if (tokens.at("AS")) fail_unsupported(tokens.where(), "computed columns");
  column.type = parse_type_name(tokens);
  bool said_nullability = false;
  while (true) {
    refuse_constraints(tokens);
    if (!column.collation && tokens.accept("COLLATE")) {
      column.collation = tokens.take_name();
    } else if (!said_nullability && (tokens.at("NULL") || tokens.at("NOT NULL"))) {
      column.nullable = !tokens.accept("NOT");
      said_nullability = tokens.accept("NULL");
    } else {
      return column;
    }
  }
}

void parse_option(token_stream& tokens, table_options& table) {
  const position where = tokens.where();
  const auto set = [&](std::optional<table_option>& option, std::string kind,
                       std::vector<key_column> columns = {}) {
    if (option) {
      fail_at(where, errc::bad_table_option, "A table has one storage option and one distribution.");
    }
    option = {std::move(kind), std::move(columns), where};
  };
  tokens.refuse({"PARTITION"});
  if (tokens.accept("HEAP")) {
    set(table.storage, "heap");
  } else if (tokens.accept("CLUSTERED INDEX")) {
    set(table.storage, "clustered_index", parse_key(tokens, true));
  } else if (tokens.accept("CLUSTERED COLUMNSTORE INDEX")) {
    set(table.storage, "columnstore",
        tokens.accept("ORDER") ? parse_key(tokens, true) : std::vector<key_column>());
  } else if (tokens.accept("DISTRIBUTION = HASH")) {
    set(table.distribution, "hash", parse_key(tokens, false));
  } else if (tokens.accept("DISTRIBUTION = ROUND_ROBIN")) {
    set(table.distribution, "round_robin");
  } else if (tokens.accept("DISTRIBUTION = REPLICATE")) {
    set(table.distribution, "replicate");
  } else if (tokens.accept("DISTRIBUTION =")) {
    tokens.fail_syntax("HASH (columns), ROUND_ROBIN or REPLICATE");
  } else if (!tokens.accept("LOCATION = USER_DB")) {  // Which is where every table is.
    tokens.fail_syntax("DISTRIBUTION =, HEAP, CLUSTERED INDEX or CLUSTERED COLUMNSTORE INDEX");
  }
}

table_options parse_options(token_stream& tokens) {
  table_options options;
  if (!tokens.accept("WITH (")) return options;
  do {
    parse_option(tokens, options);
  } while (tokens.accept(","));
  tokens.expect(")");
  return options;
}

std::vector<column_declaration> parse_columns(token_stream& tokens) {
  tokens.expect("(");
  std::vector<column_declaration> columns{parse_column(tokens)};
  // T-SQL allows a comma after the last.
  while (tokens.accept(",") && !tokens.at(")")) columns.push_back(parse_column(tokens));
  tokens.expect(")");
  return columns;
}

}  // namespace

std::vector<key_column> parse_key(token_stream& tokens, bool has_directions) {
  return parenthesized_list(tokens, [&] {
    return key_column{tokens.take_name(), has_directions && !tokens.accept("ASC") && tokens.accept("DESC")};
  });
}

statement parse_create_table(token_stream& tokens) {
  dotted_name name = tokens.take_dotted_name();
  // A list of bare names can only be that of a CREATE TABLE AS SELECT.
  const bool declares_columns = tokens.at("(") && !tokens.at_any({",", ")"}, 2);
  if (declares_columns) {
    return create_table_statement{std::move(name), parse_columns(tokens), parse_options(tokens)};
  }
  query_statement filled{.to = query_statement::destination::new_table, .table = std::move(name)};
  if (tokens.at("(")) filled.columns = tokens.take_names();
  filled.new_table = parse_options(tokens);
  tokens.expect("AS");
  filled.body = parse_query(tokens);
  filled.options = parse_query_options(tokens);
  return filled;
}

}  // namespace sixty::tsql
