// The views of things that sixty has none of, which tools read all the same.
#include "actors/lib/system_views/system_view.hpp"
#include "messages/base/words.hpp"

namespace sixty::system_views {
namespace {

/// "name: columns;" for each.
constexpr std::string_view declarations = R"(
INFORMATION_SCHEMA.CHECK_CONSTRAINTS: CONSTRAINT_CATALOG|CONSTRAINT_SCHEMA|CONSTRAINT_NAME sysname,
  CHECK_CLAUSE nvarchar(4000);
INFORMATION_SCHEMA.REFERENTIAL_CONSTRAINTS: CONSTRAINT_CATALOG|CONSTRAINT_SCHEMA|CONSTRAINT_NAME sysname,
  UNIQUE_CONSTRAINT_CATALOG|UNIQUE_CONSTRAINT_SCHEMA|UNIQUE_CONSTRAINT_NAME sysname, MATCH_OPTION varchar(7),
  UPDATE_RULE|DELETE_RULE varchar(11);
sys.assemblies: name sysname, principal_id|assembly_id int, clr_name nvarchar(4000), permission_set tinyint,
  permission_set_desc nvarchar(60), is_visible bit, create_date|modify_date datetime, is_user_defined bit;
sys.assembly_modules: object_id|assembly_id int, assembly_class|assembly_method sysname, null_on_null_input bit,
  execute_as_principal_id int;
sys.assembly_types: sys.types, assembly_id int, assembly_class sysname, is_binary_ordered|is_fixed_length bit,
  prog_id nvarchar(40), assembly_qualified_name nvarchar(4000);
sys.asymmetric_keys: name sysname, principal_id|asymmetric_key_id int, pvt_key_encryption_type char(2),
  pvt_key_encryption_type_desc nvarchar(60), thumbprint varbinary(32), algorithm char(2),
  algorithm_desc nvarchar(60), key_length int, sid varbinary(85), string_sid nvarchar(128),
  public_key varbinary(max), attested_by nvarchar(260), provider_type nvarchar(120),
  cryptographic_provider_guid uniqueidentifier, cryptographic_provider_algid sql_variant;
sys.certificates: name sysname, certificate_id|principal_id int, pvt_key_encryption_type char(2),
  pvt_key_encryption_type_desc nvarchar(60), is_active_for_begin_dialog bit, issuer_name nvarchar(442),
  cert_serial_number nvarchar(64), sid varbinary(85), string_sid nvarchar(128), subject nvarchar(4000),
  expiry_date|start_date datetime, thumbprint varbinary(32), attested_by nvarchar(260),
  pvt_key_last_backup_date datetime, key_length int;
sys.check_constraints: sys.objects, is_disabled|is_not_for_replication|is_not_trusted bit, parent_column_id int,
  definition nvarchar(max), uses_database_collation|is_system_named bit;
sys.computed_columns: sys.columns, definition nvarchar(max), uses_database_collation|is_persisted bit;
sys.database_files: file_id int, file_guid uniqueidentifier, type tinyint, type_desc nvarchar(60),
  data_space_id int, name sysname, physical_name nvarchar(260), state tinyint, state_desc nvarchar(60),
  size|max_size|growth int, is_media_read_only|is_read_only|is_sparse|is_percent_growth bit;
sys.database_scoped_configurations: configuration_id int, name nvarchar(60),
  value|value_for_secondary sql_variant, is_value_default bit;
sys.dm_pdw_hadoop_operations: request_id nvarchar(32), step_index int, operation_type nvarchar(255),
  operation_name nvarchar(4000), map_progress|reduce_progress float;
sys.extended_properties: class tinyint, class_desc nvarchar(60), major_id|minor_id int, name sysname,
  value nvarchar(4000);
sys.foreign_key_columns: constraint_object_id|constraint_column_id|parent_object_id|parent_column_id int,
  referenced_object_id|referenced_column_id int;
sys.foreign_keys: sys.objects, referenced_object_id|key_index_id int,
  is_disabled|is_not_for_replication|is_not_trusted bit, delete_referential_action tinyint,
  delete_referential_action_desc nvarchar(60), update_referential_action tinyint,
  update_referential_action_desc nvarchar(60), is_system_named bit;
sys.numbered_procedures: object_id int, procedure_number smallint, definition nvarchar(max);
sys.openkeys: database_id int, database_name sysname, key_id int, key_name sysname, key_guid uniqueidentifier,
  opened_date datetime, status smallint;
sys.query_context_settings: context_settings_id bigint, set_options varbinary(8), language_id|date_format smallint,
  date_first tinyint, default_schema_id int;
sys.resource_stats: start_time|end_time datetime2, database_name|sku nvarchar(128), storage_in_megabytes float,
  avg_cpu_percent|avg_data_io_percent|avg_log_write_percent|max_worker_percent|max_session_percent decimal(5,2),
  dtu_limit int;
sys.sensitivity_classifications: class int, class_desc varchar(16), major_id|minor_id int,
  label|label_id|information_type|information_type_id sysname, rank int, rank_desc varchar(8);
sys.sequences: sys.objects, start_value|increment|minimum_value|maximum_value bigint, is_cycling|is_cached bit,
  cache_size int, system_type_id tinyint, user_type_id int, precision|scale tinyint, current_value bigint,
  is_exhausted bit;
sys.synonyms: sys.objects, base_object_name nvarchar(1035);
sys.system_parameters: sys.parameters;
sys.system_sql_modules: sys.sql_modules;
sys.table_types: sys.types, type_table_object_id int, is_memory_optimized bit;
sys.trigger_events: object_id|type int, type_desc nvarchar(128), is_first|is_last bit, event_group_type int,
  event_group_type_desc nvarchar(128), is_trigger_event bit;
sys.triggers: name sysname, object_id int, parent_class tinyint, parent_class_desc nvarchar(60), parent_id int,
  type char(2), type_desc nvarchar(60), create_date|modify_date datetime,
  is_ms_shipped|is_disabled|is_not_for_replication|is_instead_of_trigger bit
)";

}  // namespace

view_list empty_views() {
  view_list all;
  for (const std::string_view each : split(declarations, ';')) {
    const std::size_t colon = each.find(':');
    all.push_back({std::string(trim(each.substr(0, colon))), std::string(each.substr(colon + 1))});
  }
  return all;
}

}  // namespace sixty::system_views
