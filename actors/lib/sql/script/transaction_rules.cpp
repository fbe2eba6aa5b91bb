#include "actors/lib/sql/script/transaction_rules.hpp"

#include <algorithm>

#include "actors/lib/sql/parser/mentions.hpp"

namespace sixty::sql::script {
namespace {

template <class... Kinds>
bool is_any_of(const tsql::statement& written) {
  return (std::holds_alternative<Kinds>(written) || ...);
}

bool is_temporary(const tsql::dotted_name& name) { return name.parts.back().starts_with('#'); }

}  // namespace

// Microsoft's pages bar "DDL such as CREATE TABLE". They leave statistics, security and the dropping and
// altering of temporary tables in doubt.
std::optional<std::string_view> barred_from_transactions(const tsql::statement& next) {
  if (const auto* query = std::get_if<tsql::query_statement>(&next); query != nullptr && query->explained) {
    return "EXPLAIN";
  }
  if (const auto* border = std::get_if<tsql::transaction_statement>(&next);
      border != nullptr && border->what == tsql::transaction_statement::kind::begin) {
    return "BEGIN TRANSACTION";
  }
  if (const auto* alter = std::get_if<tsql::alter_table_statement>(&next)) {
    if (std::holds_alternative<tsql::alteration::truncate>(alter->action)) return "TRUNCATE TABLE";
    if (!is_temporary(alter->table)) return "changes to a table's definition or indexes";
  }
  if (const auto* drop = std::get_if<tsql::drop_objects_statement>(&next);
      drop != nullptr && !std::ranges::all_of(drop->names, is_temporary)) {
    return "DROP";
  }
  if (const auto* drop = std::get_if<tsql::drop_index_statement>(&next);
      drop != nullptr && !is_temporary(drop->table)) {
    return "DROP";
  }
  if (is_any_of<tsql::create_database_statement, tsql::drop_database_statement>(next))
    return "CREATE and DROP DATABASE";
  if (is_any_of<tsql::create_schema_statement, tsql::drop_schema_statement, tsql::transfer_statement>(next)) {
    return "CREATE, ALTER and DROP SCHEMA";
  }
  if (is_any_of<tsql::external_statement>(next))
    return "changes to credentials, data sources and file formats";
  if (is_any_of<tsql::rename_statement>(next)) return "RENAME";
  if (is_any_of<tsql::define_statement, tsql::alter_materialized_statement>(next))
    return "defining a view, a procedure or a function";
  if (tsql::name_defined_by(next) != nullptr) return "CREATE TABLE";
  return std::nullopt;
}

}  // namespace sixty::sql::script
