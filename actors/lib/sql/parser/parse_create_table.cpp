#include "actors/lib/sql/parser/parse_create_table.hpp"

#include "actors/lib/sql/parser/parse_expression.hpp"
#include "actors/lib/sql/parser/parse_external.hpp"
#include "actors/lib/sql/parser/parse_query.hpp"

namespace sixty::tsql {
namespace {

default_clause parse_default_clause(token_stream& tokens, std::string name) {
  const token first = tokens.peek();
  parse_expression(tokens);
  return {std::move(name), tokens.text_since(first.offset), first.where};
}

/// `column` is the one that it follows, if it follows one.
key_constraint parse_key_constraint(token_stream& tokens, std::string name,
                                    const column_declaration* column) {
  const position where = tokens.where();
  key_constraint constraint{
      std::move(name), !tokens.accept("UNIQUE") && tokens.accept("PRIMARY KEY"), {.where = where}};
  // A key stores nothing either way, and no query may rely on the order of stored rows.
  if (!tokens.accept("NONCLUSTERED")) tokens.accept("CLUSTERED");
  constraint.key.columns =
      column == nullptr || tokens.at("(") ? parse_key(tokens, true) : std::vector{key_column{column->name}};
  if (tokens.accept("NOT ENFORCED")) return constraint;
  fail_at(where, errc::unsupported, "sixty does not enforce keys. Declare this one as {} NOT ENFORCED.",
          constraint.is_primary ? "PRIMARY KEY NONCLUSTERED" : "UNIQUE");
}

/// False if none comes next.
bool parse_constraint(token_stream& tokens, table_elements& elements, column_declaration* column) {
  const std::string name = tokens.accept("CONSTRAINT") ? tokens.take_name().text : "";
  tokens.refuse({"FOREIGN KEY", "REFERENCES", "PERIOD FOR SYSTEM_TIME"});
  if (tokens.at("CHECK")) fail_unsupported(tokens.where(), "CHECK constraints");
  if (tokens.at("INDEX")) fail_unsupported(tokens.where(), "INDEX among a table's columns. Use CREATE INDEX");
  if (tokens.at_any({"PRIMARY KEY", "UNIQUE"})) {
    elements.keys.push_back(parse_key_constraint(tokens, name, column));
  } else if (column != nullptr && !column->fallback && tokens.accept("DEFAULT")) {
    column->fallback = parse_default_clause(tokens, name);
  } else if (column == nullptr && tokens.accept("DEFAULT")) {
    default_clause fallback = parse_default_clause(tokens, name);
    tokens.expect("FOR");
    elements.defaults.emplace_back(tokens.take_name(), std::move(fallback));
  } else {
    if (!name.empty()) tokens.fail_syntax("DEFAULT, PRIMARY KEY or UNIQUE");
    return false;
  }
  return true;
}

std::pair<std::int64_t, std::int64_t> parse_identity(token_stream& tokens) {
  if (!tokens.accept("(")) return {1, 1};
  const std::int64_t seed = tokens.take_signed_integer();
  tokens.expect(",");
  const std::int64_t step = tokens.take_signed_integer();
  tokens.expect(")");
  return {seed, step};
}

column_declaration parse_column(token_stream& tokens, table_elements& elements) {
  column_declaration column{tokens.take_name()};
  if (tokens.at("AS")) fail_unsupported(tokens.where(), "computed columns");
  column.type = parse_type_name(tokens);
  while (true) {
    tokens.refuse({"ENCRYPTED WITH", "SPARSE", "ROWGUIDCOL", "NOT FOR REPLICATION", "GENERATED ALWAYS"});
    if (!column.collation && tokens.accept("COLLATE")) {
      column.collation = tokens.take_name();
    } else if (!column.nullable && tokens.at_any({"NULL", "NOT NULL"})) {
      column.nullable = !tokens.accept("NOT");
      tokens.take();
    } else if (!column.mask && tokens.accept("MASKED")) {
      column.mask = parse_mask(tokens);
    } else if (!column.identity && tokens.accept("IDENTITY")) {
      column.identity = parse_identity(tokens);
    } else if (column.fallback && tokens.accept("WITH VALUES")) {
      column.fallback->with_values = true;
    } else if (!parse_constraint(tokens, elements, &column)) {
      return column;
    }
  }
}

partition_option parse_partitions(token_stream& tokens) {
  tokens.expect("(");
  partition_option read{tokens.take_name()};
  tokens.expect("RANGE");
  read.is_right = !tokens.accept("LEFT") && tokens.accept("RIGHT");
  tokens.expect("FOR VALUES");
  if (!tokens.accept("( )")) {
    read.boundaries = parenthesized_list(tokens, [&] { return parse_expression(tokens); });
  }
  tokens.expect(")");
  return read;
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
  if (!table.partitions && tokens.accept("PARTITION")) {
    table.partitions = parse_partitions(tokens);
  } else if (tokens.accept("DATA_COMPRESSION =")) {
    table.is_archive = parse_compression(tokens);
    if (tokens.at("ON PARTITIONS")) {
      fail_unsupported(tokens.where(),
                       "ON PARTITIONS here. Give it to ALTER TABLE ... REBUILD PARTITION = ALL");
    }
  } else if (tokens.accept("HEAP")) {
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
    tokens.refuse({"COMPRESSION_DELAY", "MEMORY_OPTIMIZED", "STATISTICS_NORECOMPUTE", "SYSTEM_VERSIONING",
                   "XML_COMPRESSION"});
    tokens.fail_syntax("DISTRIBUTION =, PARTITION, HEAP, CLUSTERED INDEX or CLUSTERED COLUMNSTORE INDEX");
  }
}

}  // namespace

table_options parse_table_options(token_stream& tokens, const std::function<bool()>& parse_other) {
  table_options options;
  if (!tokens.accept("WITH (")) return options;
  do {
    if (!parse_other || !parse_other()) parse_option(tokens, options);
  } while (tokens.accept(","));
  tokens.expect(")");
  return options;
}

table_elements parse_table_elements(token_stream& tokens) {
  table_elements elements;
  // T-SQL allows a comma after the last.
  do {
    if (!parse_constraint(tokens, elements, nullptr)) {
      elements.columns.push_back(parse_column(tokens, elements));
    }
  } while (tokens.accept(",") && !tokens.at(")"));
  return elements;
}

identifier parse_mask(token_stream& tokens) {
  tokens.expect("WITH ( FUNCTION =");
  if (!tokens.at_string()) tokens.fail_syntax("a masking function in single quotes");
  token function = tokens.take();
  tokens.expect(")");
  return {std::move(function.text), function.where};
}

bool parse_compression(token_stream& tokens) {
  // Whatever is not an archive is compressed in one way.
  if (!tokens.at_any({"COLUMNSTORE_ARCHIVE", "COLUMNSTORE", "PAGE", "ROW", "NONE"})) {
    tokens.fail_syntax("COLUMNSTORE or COLUMNSTORE_ARCHIVE");
  }
  const bool is_archive = tokens.at("COLUMNSTORE_ARCHIVE");
  tokens.take();
  return is_archive;
}

std::vector<key_column> parse_key(token_stream& tokens, bool has_directions) {
  return parenthesized_list(tokens, [&] {
    return key_column{tokens.take_name(), has_directions && !tokens.accept("ASC") && tokens.accept("DESC")};
  });
}

statement parse_create_table(token_stream& tokens, bool is_external) {
  const auto parse_options = [&] {
    return is_external ? table_options{.external = parse_external_options(tokens)}
                       : parse_table_options(tokens);
  };
  dotted_name name = tokens.take_dotted_name();
  // A list of bare names can only be that of a CREATE TABLE AS SELECT.
  const bool declares_columns = tokens.at("(") && !tokens.at_any({",", ")"}, 2);
  if (declares_columns) {
    tokens.take();
    table_elements elements = parse_table_elements(tokens);
    tokens.expect(")");
    table_options options = parse_options();
    if (tokens.at("ON"))
      fail_unsupported(tokens.where(), "filegroups and partition schemes. Leave out the ON clause");
    return create_table_statement{std::move(name), std::move(elements), std::move(options)};
  }
  query_statement filled{.to = query_statement::destination::new_table, .table = std::move(name)};
  if (tokens.at("(")) filled.columns = tokens.take_names();
  filled.new_table = parse_options();
  if (!filled.new_table.distribution && !is_external) {
    tokens.note_extension(filled.table.where, "CREATE TABLE AS SELECT with no DISTRIBUTION");
  }
  tokens.expect("AS");
  filled.body = parse_query(tokens);
  filled.options = parse_query_options(tokens);
  return filled;
}

}  // namespace sixty::tsql
