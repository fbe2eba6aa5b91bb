// The catalog views of databases, objects, columns and types.
#include "actors/lib/schema/constraints.hpp"
#include "actors/lib/sql/binder/catalog_terms.hpp"
#include "actors/lib/sql/binder/shown_ids.hpp"
#include "actors/lib/system_views/object_rows.hpp"
#include "messages/base/words.hpp"

namespace sixty::system_views {
namespace {

using source = const view_source&;

const std::string type_columns =
    "system_type_id tinyint, user_type_id int, max_length smallint, precision tinyint, scale tinyint";
const std::string column_columns =
    "object_id int, name sysname, column_id int, " + type_columns +
    ", collation_name sysname, is_nullable bit, is_ansi_padded bit, is_rowguidcol bit=0, is_identity bit, "
    "is_computed bit=0, is_filestream bit=0, is_replicated bit=0, "
    "is_xml_document bit=0, xml_collection_id int=0, default_object_id int, rule_object_id int=0, is_sparse "
    "bit=0, is_column_set bit=0, generated_always_type tinyint=0, "
    "encryption_type int?, is_hidden bit=0, is_masked bit=0, graph_type int?";
const std::string database_columns =
    "name sysname, database_id int, source_database_id int?, owner_sid varbinary(85)?, create_date "
    "datetime?, compatibility_level tinyint=130, collation_name sysname, "
    "user_access tinyint=0, user_access_desc nvarchar(60)=MULTI_USER, is_read_only bit=0, state tinyint=0, "
    "state_desc nvarchar(60)=ONLINE, snapshot_isolation_state tinyint=0, "
    "is_read_committed_snapshot_on bit=1, recovery_model tinyint=3, recovery_model_desc nvarchar(60)=SIMPLE, "
    "is_auto_create_stats_on bit=1, is_auto_update_stats_on bit=1, "
    "is_encrypted bit=0, is_query_store_on bit=0, is_result_set_caching_on bit=0";

cells type_row(const sql_type& type) {
  const int number = sql::binder::type_numbers.at(std::string(name_of(type.id)));
  return {number, number, type.declared_size(), precision_of(type), type.scale};
}

cells column_row(object_id owner, const column_definition& column, bool is_identity, object_id default_id) {
  return cells{owner, column.name, column.id} + type_row(column.type) +
         cells{unless_empty(column.collation_name), column.nullable, column.type.held_as() == layout::bytes,
               is_identity, default_id};
}

auto of_types(std::vector<std::string_view> types,
              const std::function<cells(source, const schema_object&)>& row_of) {
  return [=, types = std::move(types)](source s) {
    for (const auto& each : s.objects(true)) {
      if (types.empty() || std::ranges::count(types, each.type) > 0) s.add(row_of(s, each));
    }
  };
}

void add_system_objects(source s) {
  for (const auto& each : system_objects()) s.add(object_row(s, each));
}

void add_all_objects(source s) {
  of_types({}, object_row)(s);
  add_system_objects(s);
}

void add_columns(source s) {
  std::map<const column_definition*, object_id> defaults;
  for (const auto& each : schema::constraints_of(s.database)) defaults[each.column] = each.id;
  for (const auto& each : s.objects()) {
    const std::int32_t identity =
        each.table != nullptr ? each.table->definition.identity.value_or(identity_rule()).column_id : 0;
    for (std::size_t i = 0; const auto& column : sql::binder::object_columns(each, s.database, s.context)) {
      s.add(column_row(each.id, column, column.id == identity,
                       each.table != nullptr ? defaults[&each.table->definition.columns[i++]] : 0));
    }
  }
}

void add_system_columns(source s) {
  for (const auto& each : system_objects()) {
    for (const auto& column : sql::binder::object_columns(each, s.database, s.context))
      s.add(column_row(each.id, column, false, 0));
  }
}

void add_all_columns(source s) {
  add_columns(s);
  add_system_columns(s);
}

void add_all_views(source s) {
  of_types({"V"}, object_row)(s);
  add_system_objects(s);
}

void add_modules(source s) {
  for (const auto& each : s.objects()) {
    if (each.view == nullptr) continue;
    const auto function = each.type == "P" ? nullptr : sql::binder::routine_of(each);
    s.add({each.id, s.definition_of(each), function && function->is_schema_bound,
           function && function->skips_nulls});
  }
}

void add_identities(source s) {
  for (const auto& each : s.tables()) {
    const table_definition& table = each.table->definition;
    if (!table.identity) continue;
    const std::size_t position = table.position_of(table.identity->column_id);
    const auto& furthest = table.identity->step > 0 ? each.table->statistics[position].greatest
                                                    : each.table->statistics[position].least;
    value last;
    if (!furthest.empty()) load_value(table.columns[position].type.held_as(), furthest.data(), 0, last);
    s.add(column_row(each.id, table.columns[position], true, 0) +
          cells{table.identity->seed, table.identity->step,
                only_if(!furthest.empty() && s.held().has("SELECT", {&s.database, each.schema, each.id}),
                        static_cast<std::int64_t>(last.exact))});
  }
}

void add_types(source s) {
  for (const auto& [name, number] : sql::binder::type_numbers) {
    const sql_type type = sql::binder::widest_type(name);
    s.add({name, name == "sysname" ? sql::binder::type_numbers.at("nvarchar") : number, number,
           type.declared_size(), precision_of(type), type.scale,
           only_if(type.is_text(), s.database.collation_name), name != "sysname"});
  }
}

void add_parameters(source s) {
  for (const auto& each : s.objects()) {
    for (const auto& [name, id, type, is_output] : sql::binder::parameters_of(each, s.context)) {
      s.add(cells{each.id, name, id} + type_row(type) + cells{is_output});
    }
  }
}

void add_databases(source s) {
  for (const auto& [key, database] : s.view().databases) {
    if (database.id != temporary_database_id)
      s.add({database.name, s.database_id(database.id), database.collation_name});
  }
}

void add_schemas(source s) {
  for (const auto& [key, schema] : sql::binder::shown_schemas(s.database))
    s.add({schema.name, schema.id, schema.owner});
}

cells key_row(source s, const schema_object& key) {
  const auto indexes = sql::binder::indexes_of(key.parent->definition);
  return object_row(s, key) +
         cells{std::ranges::find(indexes, key.key->name, &sql::binder::numbered_index::name)->id};
}

}  // namespace

view_list object_views() {
  const std::string module_columns =
      "object_id int, definition nvarchar(max), uses_ansi_nulls bit=1, uses_quoted_identifier bit=1, "
      "is_schema_bound bit, is_recompiled bit=0, null_on_null_input bit, execute_as_principal_id int?";
  const std::string view_columns =
      object_columns + ", is_replicated bit=0, with_check_option bit=0, is_date_correlation_view bit=0";
  return {
      {"sys.databases", database_columns, add_databases},
      {"sys.sysdatabases", "name sysname, dbid int, collation_name sysname", add_databases},
      {"sys.schemas", "name sysname, schema_id int, principal_id int", add_schemas},
      {"sys.objects", object_columns, of_types({}, object_row)},
      {"sys.all_objects", object_columns, add_all_objects},
      {"sys.system_objects", object_columns, add_system_objects},
      {"sys.system_views", object_columns, add_system_objects},
      {"sys.sysobjects",
       "name sysname, id int, xtype char(2), uid int, parent_obj int, crdate datetime, type char(2)",
       of_types({},
                [](source s, const schema_object& each) -> cells {
                  const cells row = object_row(s, each);
                  return {row[0], row[1], row[5], row[3], row[4], row[7], row[5]};
                })},
      {"sys.tables",
       table_columns + ", is_filetable bit=0, is_memory_optimized bit=0, durability tinyint=0, temporal_type "
                       "tinyint=0, history_table_id int?, is_external bit=0, is_node bit=0, is_edge bit=0",
       of_types({"U"}, table_row)},
      {"sys.views", view_columns, of_types({"V"}, object_row)},
      {"sys.all_views", view_columns, add_all_views},
      {"sys.procedures", object_columns + ", is_auto_executed bit=0, is_execution_replicated bit=0",
       of_types({"P"}, object_row)},
      {"sys.sql_modules", module_columns, add_modules},
      {"sys.all_sql_modules", module_columns, add_modules},
      {"sys.parameters",
       "object_id int, name sysname, parameter_id int, " + type_columns +
           ", is_output bit, is_cursor_ref bit=0, has_default_value bit=0, is_readonly bit=0, is_nullable "
           "bit=1",
       add_parameters},
      {"sys.columns", column_columns, add_columns},
      {"sys.system_columns", column_columns, add_system_columns},
      {"sys.all_columns", column_columns, add_all_columns},
      {"sys.identity_columns",
       column_columns +
           ", seed_value bigint, increment_value bigint, last_value bigint, is_not_for_replication bit=0",
       add_identities},
      {"sys.default_constraints",
       object_columns + ", parent_column_id int, definition nvarchar(max), is_system_named bit",
       of_types({"D"},
                [](source s, const schema_object& each) {
                  return object_row(s, each) +
                         cells{each.column->id, "(" + each.column->default_text + ")",
                               each.name ==
                                   fmt::format("DF_{}_{}", each.parent->definition.id, each.column->id)};
                })},
      {"sys.key_constraints",
       object_columns + ", unique_index_id int, is_system_named bit?, is_enforced bit=0",
       of_types({"PK", "UQ"}, key_row)},
      {"sys.types",
       "name sysname, system_type_id tinyint, user_type_id int, schema_id int=4, principal_id int?, "
       "max_length smallint, precision tinyint, scale tinyint, collation_name sysname, is_nullable bit, "
       "is_user_defined bit=0, is_assembly_type bit=0, default_object_id int=0, rule_object_id int=0, "
       "is_table_type bit=0",
       add_types},

      {"sys.check_constraints", object_columns + ", is_disabled bit, is_not_trusted bit, parent_column_id "
                                                 "int, definition nvarchar(max), is_system_named bit"},
      {"sys.computed_columns",
       column_columns + ", definition nvarchar(max), uses_database_collation bit, is_persisted bit"},
      {"sys.database_scoped_credentials",
       "name sysname, principal_id int, credential_id int, credential_identity nvarchar(4000), create_date "
       "datetime, modify_date datetime"},
      {"sys.extended_properties",
       "class tinyint, class_desc nvarchar(60), major_id int, minor_id int, name sysname, value "
       "nvarchar(4000)"},
      {"sys.external_data_sources",
       "data_source_id int, name sysname, location nvarchar(4000), type_desc nvarchar(255), type tinyint, "
       "resource_manager_location nvarchar(4000), credential_id int, database_name sysname"},
      {"sys.external_file_formats",
       "file_format_id int, name sysname, format_type nvarchar(100), field_terminator nvarchar(10), "
       "string_delimiter nvarchar(10), date_format nvarchar(50), use_type_default bit, "
       "serde_method nvarchar(255), row_terminator nvarchar(10), encoding nvarchar(10), data_compression "
       "nvarchar(255), first_row int"},
      {"sys.external_tables",
       object_columns +
           ", max_column_id_used int, uses_ansi_nulls bit, data_source_id int, file_format_id int, location "
           "nvarchar(4000), reject_type nvarchar(20), reject_value float, reject_sample_value float"},
      {"sys.foreign_key_columns",
       "constraint_object_id int, constraint_column_id int, parent_object_id int, parent_column_id int, "
       "referenced_object_id int, referenced_column_id int"},
      {"sys.foreign_keys",
       object_columns + ", referenced_object_id int, key_index_id int, is_disabled bit, is_not_trusted bit, "
                        "delete_referential_action tinyint, delete_referential_action_desc nvarchar(60), "
                        "update_referential_action tinyint, update_referential_action_desc nvarchar(60), "
                        "is_system_named bit"},
      {"sys.masked_columns", column_columns + ", masking_function nvarchar(4000)"},
      {"sys.pdw_materialized_view_mappings", "physical_name nvarchar(128), object_id int"},
      {"sys.sequences", object_columns + ", start_value bigint, increment bigint, current_value bigint"},
      {"sys.synonyms", object_columns + ", base_object_name nvarchar(1035)"},
      {"sys.triggers",
       "name sysname, object_id int, parent_class tinyint, parent_class_desc nvarchar(60), parent_id int, "
       "type char(2), type_desc nvarchar(60), is_disabled bit, is_instead_of_trigger bit"},
  };
}

}  // namespace sixty::system_views
