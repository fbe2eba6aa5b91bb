#pragma once

#include "actors/lib/sql/binder/catalog_terms.hpp"
#include "actors/lib/system_views/system_view.hpp"

// Columns that several views share, and their values.
namespace sixty::system_views {

inline const std::string object_columns =
    "name sysname, object_id int, principal_id int, schema_id int, parent_object_id int, type char(2), "
    "type_desc nvarchar(60), create_date datetime, modify_date datetime, "
    "is_ms_shipped bit, is_published bit=0, is_schema_published bit=0";
inline const std::string table_columns =
    object_columns +
    ", lob_data_space_id int=0, filestream_data_space_id int?, max_column_id_used int, lock_on_bulk_load "
    "bit=0, uses_ansi_nulls bit=1, is_replicated bit=0, "
    "has_replication_filter bit=0, is_merge_published bit=0, is_sync_tran_subscribed bit=0, "
    "has_unchecked_assembly_data bit=0, text_in_row_limit int=0, "
    "large_value_types_out_of_row bit=0, is_tracked_by_cdc bit=0, lock_escalation tinyint=2, "
    "lock_escalation_desc nvarchar(60)=AUTO";
inline const std::string index_columns =
    "object_id int, name sysname, index_id int, type tinyint, type_desc nvarchar(60), is_unique bit, "
    "data_space_id int, ignore_dup_key bit=0, is_primary_key bit, "
    "is_unique_constraint bit, fill_factor tinyint=0, is_padded bit=0, is_disabled bit, is_hypothetical "
    "bit=0, allow_row_locks bit=0, allow_page_locks bit=0, has_filter bit=0, "
    "filter_definition nvarchar(max)?, compression_delay int?, "
    "suppress_dup_key_messages|auto_created|optimize_for_sequential_key bit=0";
inline const std::string partition_columns =
    "partition_id bigint, object_id int, index_id int, partition_number int, hobt_id bigint?, rows bigint, "
    "filestream_filegroup_id smallint=0, data_compression tinyint, data_compression_desc nvarchar(60)";

constexpr object_id partition_id(object_id table, std::uint32_t partition) {
  return table * 65536 + partition;
}

cells object_row(const view_source& source, const schema_object& object);
cells table_row(const view_source& source, const schema_object& object);

/// `id` is the table's own, or one of its physical parts'.
cells index_row(object_id id, const table_definition& table, const sql::binder::numbered_index& index);
cells partition_row(object_id id, const table_definition& table, std::uint32_t partition, std::uint64_t rows);
cells partition_statistics(object_id id, const table_definition& table, std::uint32_t partition,
                           std::uint64_t rows, std::uint64_t bytes);

}  // namespace sixty::system_views
