// The views of external tables, and of what those are defined with. None shows a secret.
#include "actors/lib/system_views/object_rows.hpp"

namespace sixty::system_views {
namespace {

using source = const view_source&;

bool sees(source s, std::string_view permission) {
  return s.held().has(permission, {&s.database}) || s.held().has("VIEW DEFINITION", {&s.database});
}

void add_key(source s) {
  if (const auto& key = s.database.rules->key; key && sees(s, "CONTROL"))
    s.add({key->created, key->modified});
}

void add_credentials(source s) {
  if (!sees(s, "ALTER ANY EXTERNAL DATA SOURCE")) return;
  for (const auto& [key, each] : s.database.rules->credentials)
    s.add({each.name, each.id, each.identity, each.created, each.modified});
}

void add_sources(source s) {
  if (!sees(s, "ALTER ANY EXTERNAL DATA SOURCE")) return;
  for (const auto& [key, each] : s.database.rules->sources) {
    s.add({each.id, each.name, each.location, each.is_hadoop ? "HADOOP" : "NONE", each.is_hadoop ? 0 : 6,
           each.credential});
  }
}

void add_formats(source s) {
  if (!sees(s, "ALTER ANY EXTERNAL FILE FORMAT")) return;
  for (const auto& [key, each] : s.database.rules->formats) {
    const auto for_text = [is_text = !each.is_parquet](cell given) {
      return only_if(is_text, std::move(given));
    };
    s.add({each.id, each.name, each.is_parquet ? "PARQUET" : "DELIMITEDTEXT", for_text(each.field_terminator),
           for_text(each.string_delimiter), for_text(each.date_format), for_text(each.uses_type_defaults),
           for_text("\\n"), for_text(each.is_utf16 ? "UTF16" : "UTF8"), unless_empty(each.compression),
           for_text(each.first_row)});
  }
}

void add_tables(source s) {
  for (const auto& each : s.objects()) {
    if (each.table == nullptr || !each.table->definition.external) continue;
    const external_rule& rule = *each.table->definition.external;
    s.add(table_row(s, each) + cells{rule.source, rule.format, rule.location,
                                     rule.rejects_by_percent ? "PERCENTAGE" : "VALUE", rule.reject_value,
                                     rule.reject_sample, unless_empty(rule.rejected_rows)});
  }
}

}  // namespace

view_list external_views() {
  return {
      {"sys.symmetric_keys",
       "name sysname=##MS_DatabaseMasterKey##, principal_id int=1, symmetric_key_id int=101, key_length "
       "int=256, key_algorithm char(2)?, "
       "algorithm_desc nvarchar(60)=XSALSA20_POLY1305, create_date|modify_date datetime, key_guid "
       "uniqueidentifier?, key_thumbprint sql_variant?, "
       "provider_type nvarchar(120)?, cryptographic_provider_guid uniqueidentifier?, "
       "cryptographic_provider_algid sql_variant?",
       add_key},
      {"sys.database_scoped_credentials",
       "name sysname, principal_id int=1, credential_id int, credential_identity nvarchar(4000), "
       "create_date|modify_date datetime, target_type nvarchar(100)?, target_id int?",
       add_credentials},
      {"sys.database_credentials", "sys.database_scoped_credentials", add_credentials},
      {"sys.external_data_sources",
       "data_source_id int, name sysname, location nvarchar(4000), type_desc nvarchar(255), type tinyint, "
       "resource_manager_location nvarchar(4000)?, credential_id int, "
       "database_name|shard_map_name sysname?, connection_options nvarchar(4000)?, pushdown nvarchar(256)=ON",
       add_sources},
      {"sys.external_file_formats",
       "file_format_id int, name sysname, format_type nvarchar(100), field_terminator|string_delimiter "
       "nvarchar(16), date_format nvarchar(4000), use_type_default bit, "
       "serde_method nvarchar(255)?, row_terminator|encoding nvarchar(10), data_compression nvarchar(255), "
       "first_row int, parser_version nvarchar(32)?",
       add_formats},
      {"sys.external_tables",
       object_columns +
           ", max_column_id_used int, uses_ansi_nulls bit=1, data_source_id|file_format_id int, location "
           "nvarchar(4000), reject_type nvarchar(20), "
           "reject_value|reject_sample_value float, distribution_type tinyint?, distribution_desc "
           "nvarchar(120)?, sharding_col_id int?, "
           "remote_schema_name|remote_object_name sysname?, rejected_row_location nvarchar(4000)",
       add_tables, row_origin::one_object},
  };
}

}  // namespace sixty::system_views
