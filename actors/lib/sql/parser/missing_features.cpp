#include "actors/lib/sql/parser/missing_features.hpp"

#include <algorithm>

#include "actors/lib/sql/parser/token_stream.hpp"
#include "messages/base/words.hpp"

namespace sixty::tsql {
namespace {

[[noreturn]] void fail_missing(const missing_feature& feature, std::string_view used,
                               std::optional<position> where) {
  const std::string message = fmt::format("sixty does not support {}, since it has no {}.{}{}", used,
                                          feature.name, feature.advice.empty() ? "" : " ", feature.advice);
  if (where) fail_at(*where, errc::unsupported, "{}", message);
  fail(errc::unsupported, "{}", message);
}

bool matches(std::string_view pattern, std::string_view name) {
  if (!pattern.ends_with('*')) return same_word(pattern, name);
  pattern.remove_suffix(1);
  return same_word(pattern, name.substr(0, pattern.size()));
}

}  // namespace

const std::vector<missing_feature>& missing_features() {
  static const std::vector<missing_feature> all{
      {.name = "queries on files without a table",
       .advice = "Use an external table.",
       .names = {"OPENROWSET", "sp_create_openrowset_statistics", "sp_drop_openrowset_statistics"}},
      {.name = "credentials of the server",
       .advice = "Use a DATABASE SCOPED CREDENTIAL.",
       .kinds = {"CREDENTIAL"},
       .names = {"sys.credentials", "sys.dm_pdw_network_credentials", "sp_pdw_add_network_credentials",
                 "sp_pdw_remove_network_credentials"}},
      {.name = "links to other servers",
       .kinds = {"REMOTE TABLE"},
       .statements = {"BEGIN DISTRIBUTED"},
       .names = {"OPENQUERY", "OPENDATASOURCE", "sp_addlinkedserver", "sp_execute_remote"}},
      {.name = "forced plans",
       .advice = "Use join hints.",
       .names = {"sp_query_store_*", "sys.query_store_wait_stats", "sys.query_store_query_hints"}},
      {.name = "Distribution Advisor",
       .advice = "Use `sixty advise`.",
       .statements = {"SET RECOMMENDATIONS ON"},
       .names = {"sys.dm_pdw_distrib_advisor_results"}},
      {.name = "views of the nodes' plans",
       .advice = "Use EXPLAIN, or sys.sixty_request_operators.",
       .names = {"sys.dm_pdw_nodes_exec_query_plan", "sys.dm_pdw_nodes_exec_text_query_plan",
                 "sys.dm_pdw_nodes_exec_query_statistics_xml", "sys.dm_pdw_nodes_exec_query_profiles"}},
      {.name = "masking of its logs", .names = {"sp_pdw_log_user_data_masking"}},
      {.name = "sensitivity labels",
       .kinds = {"SENSITIVITY CLASSIFICATION"},
       .statements = {"ADD SENSITIVITY CLASSIFICATION"},
       .names = {"sys.sensitivity_classifications"}},
      {.name = "encryption at rest",
       .advice = "Keep the data folder on an encrypted disk.",
       .kinds = {"DATABASE ENCRYPTION KEY"},
       .names = {"ENCRYPTION ON", "sys.dm_pdw_nodes_database_encryption_keys",
                 "sys.dm_database_encryption_keys", "sp_pdw_database_encryption*"}},
      {.name = "certificates, or keys other than the master key",
       .kinds = {"CERTIFICATE", "SYMMETRIC KEY", "ASYMMETRIC KEY", "COLUMN MASTER KEY",
                 "COLUMN ENCRYPTION KEY"},
       .statements = {"OPEN SYMMETRIC KEY", "CLOSE SYMMETRIC KEY", "CLOSE ALL SYMMETRIC KEYS",
                      "BACKUP CERTIFICATE", "BACKUP MASTER KEY"},
       .names = {"ENCRYPTED WITH", "FROM CERTIFICATE", "FOR CERTIFICATE", "FROM ASYMMETRIC KEY",
                 "FOR ASYMMETRIC KEY", "sys.certificates", "sys.asymmetric_keys"}},
      {.name = "Windows or Entra logins",
       .advice = "Make a login with a password.",
       .names = {"FROM EXTERNAL PROVIDER", "FROM WINDOWS"}},
      {.name = "auditing",
       .kinds = {"SERVER AUDIT", "DATABASE AUDIT SPECIFICATION"},
       .names = {"sys.fn_get_audit_file*"}},
      {.name = "firewall rules",
       .names = {"sp_set_firewall_rule", "sp_delete_firewall_rule", "sys.firewall_rules"}},
      {.name = "scoring of models", .names = {"PREDICT"}},
      {.name = "statements for backups",
       .advice = "Use `sixty backup` and `sixty restore`.",
       .statements = {"BACKUP DATABASE", "RESTORE DATABASE", "RESTORE HEADERONLY"},
       .names = {"sys.pdw_loader_backup_run_details"}},
      {.name = "statements that configure the server",
       .advice = "Its settings are in the topology file.",
       .statements = {"RECONFIGURE"},
       .names = {"sp_configure"}},
      {.name = "views of SQL Server's internals",
       .advice = "The console and sys.sixty_mailboxes show what the nodes are doing.",
       .names = {"sys.dm_pdw_nodes_os_*", "sys.dm_pdw_nodes_io_*", "sys.dm_pdw_nodes_exec_*",
                 "sys.dm_pdw_nodes_tran_*", "sys.dm_pdw_nodes_resource_governor_*",
                 "sys.dm_pdw_nodes_db_index_usage_stats", "sys.dm_pdw_nodes_db_file_space_usage",
                 "sys.dm_pdw_nodes_db_task_space_usage",
                 "sys.dm_pdw_nodes_db_column_store_row_group_operational_stats",
                 "sys.pdw_nodes_column_store_dictionaries", "sys.pdw_nodes_column_store_segments",
                 "sys.pdw_nodes_columns", "sys.pdw_nodes_pdw_physical_databases", "sys.pdw_database_mappings",
                 "sys.master_files", "sys.dm_pdw_os_*", "sys.dm_pdw_dms_cores",
                 "sys.dm_pdw_query_stats_xe*"}},
      {.name = "views of an appliance's hardware",
       .kinds = {"DIAGNOSTICS SESSION"},
       .names = {"sys.pdw_health_*", "sys.pdw_diag_*", "sys.dm_pdw_component_health_*", "sys.dm_pdw_diag_*",
                 "sys.dm_pdw_node_status"}},
      {.name = "functions for dependencies",
       .advice = "Query sys.sql_expression_dependencies.",
       .names = {"sys.dm_sql_referenced_entities", "sys.dm_sql_referencing_entities", "sp_depends"}},
      {.name = "procedures that list sessions",
       .advice = "Query sys.dm_pdw_exec_sessions, sys.dm_pdw_exec_requests or sys.dm_pdw_waits.",
       .names = {"sp_who", "sp_who2", "sp_lock"}},
      {.name = "procedures for OLE DB",
       .advice = "Use an ODBC, JDBC or .NET driver.",
       .names = {"sp_oledb_*", "sp_provider_types*", "sp_catalogs_rowset*", "sp_schemata_rowset*",
                 "sp_tables_rowset*", "sp_columns_rowset*", "sp_columns_90_rowset*",
                 "sp_columns_100_rowset*"}},
      {.name = "extended properties",
       .names = {"sp_addextendedproperty", "sp_updateextendedproperty", "sp_dropextendedproperty"}},
      {.name = "cursors that change rows",
       .advice = "Name the row by its key.",
       .names = {"WHERE CURRENT OF"}},
      {.name = "triggers", .kinds = {"TRIGGER"}, .statements = {"ENABLE TRIGGER", "DISABLE TRIGGER"}},
      {.name = "sequences",
       .advice = "Use an IDENTITY column.",
       .kinds = {"SEQUENCE"},
       .names = {"NEXT VALUE FOR"}},
      {.name = "synonyms", .advice = "Use a view.", .kinds = {"SYNONYM"}},
      {.name = "user-defined types", .kinds = {"TYPE"}, .names = {"a type's name with a schema"}},
      {.name = "partition functions or schemes",
       .advice = "Give the table a PARTITION option.",
       .kinds = {"PARTITION FUNCTION", "PARTITION SCHEME"}},
      {.name = "XML",
       .kinds = {"XML SCHEMA COLLECTION"},
       .statements = {"WITH XMLNAMESPACES ("},
       .names = {"OPENXML", "FOR XML"}},
      {.name = "CLR code", .kinds = {"ASSEMBLY", "AGGREGATE"}, .names = {"EXTERNAL NAME"}},
  };
  return all;
}

void refuse_missing_statement(token_stream& tokens) {
  const bool defines = tokens.at_any({"CREATE", "ALTER", "DROP"});
  const std::size_t kind_at = tokens.at("CREATE OR ALTER") ? 3 : 1;
  for (const auto& feature : missing_features()) {
    for (const auto words : defines ? feature.kinds : feature.statements) {
      if (!tokens.at(words, defines ? kind_at : 0)) continue;
      const std::string verb = defines ? ascii_upper(tokens.peek().text) + " " : "";
      fail_missing(feature, verb + std::string(trim(words, " (")), tokens.where());
    }
  }
}

void refuse_missing_name(std::string_view name, std::optional<position> where) {
  for (const auto& feature : missing_features()) {
    if (std::ranges::any_of(feature.names, [&](auto pattern) { return matches(pattern, name); })) {
      fail_missing(feature, name, where);
    }
  }
}

}  // namespace sixty::tsql
