// The catalog views of databases, schemas, types, languages and settings.
#include "actors/lib/functions/builtin.hpp"
#include "actors/lib/functions/language.hpp"
#include "actors/lib/sql/binder/catalog_terms.hpp"
#include "actors/lib/sql/binder/shown_ids.hpp"
#include "actors/lib/system_views/system_view.hpp"
#include "actors/lib/values/calendar.hpp"
#include "actors/lib/values/variant.hpp"
#include "messages/plan/connection_limit.hpp"

namespace sixty::system_views {
namespace {

using source = const view_source&;

constexpr const char* database_columns = R"(
  name sysname, database_id int, source_database_id int?, owner_sid varbinary(85), create_date datetime?,
  compatibility_level tinyint=130, collation_name sysname, user_access tinyint=0,
  user_access_desc nvarchar(60)=MULTI_USER, is_read_only|is_auto_close_on|is_auto_shrink_on bit=0,
  state tinyint=0, state_desc nvarchar(60)=ONLINE,
  is_in_standby|is_cleanly_shutdown|is_supplemental_logging_enabled bit=0, snapshot_isolation_state tinyint=0,
  snapshot_isolation_state_desc nvarchar(60)=OFF, is_read_committed_snapshot_on bit=1,
  recovery_model tinyint=3, recovery_model_desc nvarchar(60)=SIMPLE, page_verify_option tinyint=2,
  page_verify_option_desc nvarchar(60)=CHECKSUM, is_auto_create_stats_on bit=1,
  is_auto_create_stats_incremental_on bit=0, is_auto_update_stats_on bit=1,
  is_auto_update_stats_async_on bit=0,
  is_ansi_null_default_on|is_ansi_nulls_on|is_ansi_padding_on|is_ansi_warnings_on|is_arithabort_on bit=1,
  is_concat_null_yields_null_on bit=1, is_numeric_roundabort_on bit=0, is_quoted_identifier_on bit=1,
  is_recursive_triggers_on|is_cursor_close_on_commit_on|is_local_cursor_default|is_fulltext_enabled bit=0,
  is_trustworthy_on|is_db_chaining_on|is_parameterization_forced bit=0, is_master_key_encrypted_by_server bit,
  is_query_store_on bit,
  is_published|is_subscribed|is_merge_published|is_distributor|is_sync_with_backup bit=0,
  service_broker_guid uniqueidentifier=00000000-0000-0000-0000-000000000000, is_broker_enabled bit=0,
  log_reuse_wait tinyint=0, log_reuse_wait_desc nvarchar(60)=NOTHING,
  is_date_correlation_on|is_cdc_enabled|is_encrypted|is_honor_broker_priority_on bit=0,
  replica_id|group_database_id uniqueidentifier?, resource_pool_id int?, default_language_lcid smallint?,
  default_language_name nvarchar(128)?, is_nested_triggers_on|is_transform_noise_words_on bit?,
  two_digit_year_cutoff smallint?, containment tinyint=0, containment_desc nvarchar(60)=NONE,
  target_recovery_time_in_seconds|delayed_durability int=0, delayed_durability_desc nvarchar(60)=DISABLED,
  is_memory_optimized_elevate_to_snapshot_on|is_federation_member|is_remote_data_archive_enabled bit=0,
  is_mixed_page_allocation_on|is_temporal_history_retention_enabled bit=0, catalog_collation_type int=0,
  catalog_collation_type_desc nvarchar(60)=DATABASE_DEFAULT, physical_database_name nvarchar(128)?,
  is_result_set_caching_on bit,
  is_accelerated_database_recovery_on|is_ledger_on|is_optimized_locking_on bit=0)";

/// Its owner's login is shown to those who may know of that login.
void add_databases(source s, bool tells_of_key) {
  for (const database_entry* each : s.context.objects.known_databases()) {
    if (each->id == temporary_database_id) continue;
    const principal* owner = s.context.objects.view().server->with_id(each->rules->with_id(owner_id)->login);
    const bool is_known = owner != nullptr && s.held().sees(*owner, nullptr);
    const cell sid = is_known ? cell(sql::binder::sid_of(*owner, true)) : std::nullopt;
    const bool has_key = each->rules->key && !each->rules->key->by_service.empty();
    tells_of_key ? s.add({each->name, s.database_id(each->id), sid, each->collation_name, has_key,
                          each->rules->settings.has_query_store, each->rules->settings.caches_results})
                 : s.add({each->name, s.database_id(each->id), sid, each->collation_name});
  }
}

void add_schemas(source s) {
  for (const auto& [key, schema] : sql::binder::shown_schemas(s.database))
    s.add({schema.name, schema.id, schema.owner});
}

void add_types(source s) {
  for (const auto& [name, number] : sql::binder::type_numbers) {
    const sql_type type = sql::binder::widest_type(name);
    s.add({name, name == "sysname" ? sql::binder::type_numbers.at("nvarchar") : number, number,
           type.declared_size(), precision_of(type), type.scale,
           only_if(type.is_text(), s.database.collation_name), name != "sysname"});
  }
}

void add_languages(source s) {
  for (std::size_t i = 0; i < functions::language_count(); ++i) {
    const functions::language& each = functions::language_at(i);
    s.add({each.dates == date_order::mdy ? "mdy" : "dmy", each.first_weekday, each.name, each.alias});
  }
}

/// Those that say something true of sixty. None can be changed.
void add_configurations(source s) {
  const auto add = [&](int id, const char* name, int number, const char* description) {
    const std::string held = values::make_variant(value::of_exact(number), sql_type::of(type_id::int_)).bytes;
    s.add({id, name, held, held, held, held, description});
  };
  add(103, "user connections", most_connections, "The most connections that drivers may have");
  add(124, "default language", 0, "The language that a session starts with");
  add(1127, "two digit year cutoff", 2049, "The latest year that two digits can mean");
}

}  // namespace

view_list server_views() {
  return {
      {"sys.databases", database_columns, [](source s) { add_databases(s, true); }},
      {"sys.sysdatabases",
       "name sysname, dbid int, sid varbinary(85), mode smallint=0, status|status2 int=0, crdate datetime?, "
       "category int=0, cmptlevel tinyint=130, filename nvarchar(260)?, version smallint?, collation_name "
       "sysname",
       [](source s) { add_databases(s, false); }},
      {"sys.schemas", "name sysname, schema_id|principal_id int", add_schemas},
      {"sys.types",
       "name sysname, system_type_id tinyint, user_type_id int, schema_id int=4, principal_id int?, "
       "max_length smallint, precision|scale tinyint, collation_name sysname, is_nullable bit, "
       "is_user_defined|is_assembly_type bit=0, default_object_id|rule_object_id int=0, is_table_type bit=0",
       add_types},
      {"sys.systypes",
       "name sysname, xtype tinyint, xusertype|length smallint, xprec|xscale tinyint, uid smallint=4, "
       "collation sysname, allownulls bit",
       add_types},
      {"sys.syslanguages",
       "langid smallint?, dateformat nchar(3), datefirst tinyint, upgrade int=0, name|alias sysname, months "
       "nvarchar(372)?, shortmonths nvarchar(132)?, days nvarchar(217)?, lcid int?, msglangid smallint=1033",
       add_languages},
      {"sys.time_zone_info", "name sysname, current_utc_offset nvarchar(6), is_currently_dst bit",
       [](source s) {
         for (const auto& each : functions::time_zone_offsets(s.now()))
           s.add({each.name, values::format_offset(each.minutes), each.is_in_summer});
       }},
      {"sys.configurations",
       "configuration_id int, name nvarchar(35), value|minimum|maximum|value_in_use sql_variant, description "
       "nvarchar(255), is_dynamic|is_advanced bit=0",
       add_configurations},
  };
}

}  // namespace sixty::system_views
