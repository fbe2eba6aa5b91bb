#include "actors/lib/sql/parser/parse_alter_table.hpp"

#include "actors/lib/sql/parser/missing_features.hpp"
#include "actors/lib/sql/parser/parse_create_table.hpp"
#include "actors/lib/sql/parser/parse_expression.hpp"
#include "messages/base/words.hpp"

namespace sixty::tsql {
namespace {

bool parse_switch_value(token_stream& tokens) {
  tokens.expect("=");
  if (tokens.accept("ON")) return true;
  tokens.expect("OFF");
  return false;
}

/// WITH (name = ON), if that comes next.
bool parse_only_option(token_stream& tokens, std::string_view name) {
  if (!tokens.accept("WITH (")) return false;
  tokens.refuse({"LOB_COMPACTION", "WAIT_AT_LOW_PRIORITY"});
  tokens.expect(name);
  const bool is_on = parse_switch_value(tokens);
  tokens.expect(")");
  return is_on;
}

std::optional<expression> parse_partition(token_stream& tokens) {
  if (tokens.accept("PARTITION = ALL") || !tokens.accept("PARTITION")) return std::nullopt;
  tokens.accept("=");
  return parse_expression(tokens);
}

/// False if none comes next. Only DROP_EXISTING can change anything: readers always go on during a rebuild,
/// each segment is sorted whole whatever the number of threads, and there are no pages to fill.
bool parse_index_option(token_stream& tokens, bool& replaces) {
  if (tokens.accept("DROP_EXISTING")) {
    replaces = parse_switch_value(tokens);
  } else if (tokens.accept("ONLINE") || tokens.accept("SORT_IN_TEMPDB") || tokens.accept("PAD_INDEX")) {
    parse_switch_value(tokens);
  } else if (tokens.accept("MAXDOP =") || tokens.accept("FILLFACTOR =")) {
    tokens.take_integer();
  } else {
    return false;
  }
  return true;
}

alteration::partition_runs parse_partition_runs(token_stream& tokens) {
  return parenthesized_list(tokens, [&] {
    const expression first = parse_primary(tokens);
    return std::pair(first, tokens.accept("TO") ? parse_primary(tokens) : first);
  });
}

/// False if none comes next.
bool parse_partition_compression(token_stream& tokens, alteration::rebuild& rebuild) {
  const bool is_index = !rebuild.index_name.empty();
  if (is_index || !tokens.at("ON PARTITIONS", 3) || !tokens.accept("DATA_COMPRESSION =")) return false;
  const bool is_archive = parse_compression(tokens);
  tokens.expect("ON PARTITIONS");
  rebuild.compressions.push_back({is_archive, parse_partition_runs(tokens)});
  return true;
}

void parse_rebuild_options(token_stream& tokens, alteration::rebuild& rebuild) {
  const auto storage = rebuild.options.storage;
  rebuild.options = parse_table_options(tokens, [&] {
    return parse_index_option(tokens, rebuild.may_replace_index) ||
           parse_partition_compression(tokens, rebuild);
  });
  if (storage && rebuild.options.storage) {
    fail_at(rebuild.options.storage->where, errc::bad_table_option,
            "The index says how the table is stored, so WITH cannot.");
  }
  if (storage) rebuild.options.storage = storage;
}

alteration::create_index parse_secondary_index(token_stream& tokens, alteration::create_index index) {
  if (tokens.at("INCLUDE (") || tokens.at("WHERE"))
    fail_unsupported(tokens.where(), "INCLUDE or WHERE in an index");
  if (!tokens.accept("WITH (")) return index;
  do {
    if (!parse_index_option(tokens, index.replaces)) {
      fail_unsupported(tokens.where(), "the index option " + ascii_upper(tokens.peek().text));
    }
  } while (tokens.accept(","));
  tokens.expect(")");
  return index;
}

alteration::rebuild parse_rebuild(token_stream& tokens) {
  alteration::rebuild rebuild{parse_partition(tokens)};
  parse_rebuild_options(tokens, rebuild);
  const table_options& other = rebuild.options;
  if (!rebuild.compressions.empty() &&
      (rebuild.partition || other.storage || other.distribution || other.partitions || other.is_archive)) {
    fail_at(rebuild.compressions[0].partitions[0].first.where, errc::bad_table_option,
            "ON PARTITIONS goes with REBUILD PARTITION = ALL, and with no other change to the table.");
  }
  return rebuild;
}

alteration::drop_elements parse_drop(token_stream& tokens) {
  alteration::drop_elements drop;
  bool are_columns = false;
  do {
    if (tokens.at_any({"COLUMN", "CONSTRAINT"})) {
      are_columns = tokens.at("COLUMN");
      tokens.take();
    }
    drop.if_exists |= tokens.accept("IF EXISTS");
    (are_columns ? drop.columns : drop.constraints).push_back(tokens.take_name());
  } while (tokens.accept(","));
  return drop;
}

column_declaration parse_altered_column(token_stream& tokens) {
  const position where = tokens.where();
  const table_elements read = parse_table_elements(tokens);
  if (read.columns.size() != 1 || !read.keys.empty() || !read.defaults.empty() || read.columns[0].fallback ||
      read.columns[0].identity) {
    fail_at(where, errc::syntax,
            "ALTER COLUMN takes one column, with its type, collation and NULL or NOT NULL.");
  }
  return read.columns[0];
}

alteration::set_mask parse_mask_change(token_stream& tokens) {
  alteration::set_mask change{tokens.take_name()};
  if (tokens.accept("DROP MASKED")) return change;
  tokens.expect("ADD MASKED");
  change.function = parse_mask(tokens);
  return change;
}

alteration::switch_rows parse_switch(token_stream& tokens) {
  auto partition = parse_partition(tokens);
  tokens.expect("TO");
  alteration::switch_rows rows{std::move(partition), tokens.take_dotted_name(), parse_partition(tokens)};
  // Microsoft's pages spell it both ways.
  rows.truncates_target = parse_only_option(
      tokens, tokens.at("TRUNCATE_TARGET", 2) ? "TRUNCATE_TARGET" : "TRUNCATE_TARGET_PARTITION");
  return rows;
}

}  // namespace

alter_table_statement parse_alter_table(token_stream& tokens) {
  const dotted_name table = tokens.take_dotted_name();
  if (tokens.accept("ADD")) return {table, parse_table_elements(tokens)};
  if (tokens.accept("DROP")) return {table, parse_drop(tokens)};
  if (tokens.at_any({"ADD MASKED", "DROP MASKED"}, 3) && tokens.accept("ALTER COLUMN"))
    return {table, parse_mask_change(tokens)};
  if (tokens.accept("ALTER COLUMN")) return {table, parse_altered_column(tokens)};
  if (tokens.accept("REBUILD")) return {table, parse_rebuild(tokens)};
  if (tokens.accept("SWITCH")) return {table, parse_switch(tokens)};
  if (tokens.accept("SPLIT RANGE")) return {table, alteration::change_range{true, parse_primary(tokens)}};
  if (tokens.accept("MERGE RANGE")) return {table, alteration::change_range{false, parse_primary(tokens)}};
  tokens.refuse({"WITH CHECK", "WITH NOCHECK"});
  if (tokens.at_any({"CHECK", "NOCHECK", "ENABLE", "DISABLE", "SET"})) {
    fail_unsupported(tokens.where(), "ALTER TABLE ... " + ascii_upper(tokens.peek().text));
  }
  tokens.fail_syntax("ADD, DROP, ALTER COLUMN, REBUILD, SWITCH, SPLIT RANGE or MERGE RANGE");
}

alter_table_statement parse_alter_index(token_stream& tokens) {
  const auto index = tokens.accept("ALL") ? std::nullopt : std::optional(tokens.take_name());
  tokens.expect("ON");
  const dotted_name table = tokens.take_dotted_name();
  if (tokens.accept("REBUILD")) {
    const alteration::rebuild rebuild = parse_rebuild(tokens);
    if (index && (rebuild.options.storage || rebuild.options.distribution || rebuild.options.partitions)) {
      fail_at(index->where, errc::bad_table_option,
              "To change a table's layout, use ALTER TABLE ... REBUILD.");
    }
    return {table, rebuild, index};
  }
  if (tokens.accept("DISABLE")) return {table, alteration::disable_index(), index};
  if (tokens.at("SET")) fail_unsupported(tokens.where(), "ALTER INDEX ... SET");
  if (!tokens.accept("REORGANIZE")) tokens.fail_syntax("REBUILD, REORGANIZE or DISABLE");
  return {
      table,
      alteration::reorganize{parse_partition(tokens), parse_only_option(tokens, "COMPRESS_ALL_ROW_GROUPS")},
      index};
}

alter_table_statement parse_create_index(token_stream& tokens) {
  if (tokens.at("UNIQUE")) {
    fail_at(tokens.where(), errc::unsupported,
            "sixty does not enforce keys. Use ALTER TABLE ... ADD UNIQUE (...) NOT ENFORCED.");
  }
  const bool is_clustered = !tokens.accept("NONCLUSTERED") && tokens.accept("CLUSTERED");
  const bool is_columnstore = is_clustered && tokens.accept("COLUMNSTORE");
  if (tokens.at("COLUMNSTORE")) fail_unsupported(tokens.where(), "nonclustered columnstore indexes");
  tokens.expect("INDEX");
  const identifier name = tokens.take_name();
  tokens.expect("ON");
  const dotted_name table = tokens.take_dotted_name();
  table_option key{is_columnstore ? "columnstore" : "clustered_index", {}, name.where};
  if (!is_columnstore || tokens.accept("ORDER")) key.columns = parse_key(tokens, true);
  if (!is_clustered) return {table, parse_secondary_index(tokens, {name, key})};
  alteration::rebuild rebuild{.options = {key}, .index_name = name.text};
  parse_rebuild_options(tokens, rebuild);
  return {table, rebuild};
}

alter_table_statement parse_truncate(token_stream& tokens) {
  const dotted_name table = tokens.take_dotted_name();
  alteration::truncate truncate;
  if (tokens.accept("WITH ( PARTITIONS")) {
    truncate.partitions = parse_partition_runs(tokens);
    tokens.expect(")");
  }
  return {table, truncate};
}

}  // namespace sixty::tsql
