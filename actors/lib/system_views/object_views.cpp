// The catalog views of objects, columns and types.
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
    ", collation_name sysname, is_nullable|is_ansi_padded bit, is_rowguidcol bit=0, is_identity bit, "
    "is_computed|is_filestream|is_replicated|is_non_sql_subscribed bit=0, "
    "is_merge_published|is_dts_replicated|is_xml_document bit=0, xml_collection_id int=0, default_object_id "
    "int, rule_object_id int=0, is_sparse|is_column_set bit=0, generated_always_type tinyint=0, "
    "generated_always_type_desc nvarchar(60)=NOT_APPLICABLE, encryption_type int?, encryption_type_desc "
    "nvarchar(64)?, encryption_algorithm_name sysname?, column_encryption_key_id int?, "
    "column_encryption_key_database_name sysname?, is_hidden bit=0, is_masked bit, graph_type int?, "
    "graph_type_desc nvarchar(60)?";

cells type_row(const sql_type& type) {
  const int number = sql::binder::type_numbers.at(std::string(name_of(type.id)));
  return {number, number, type.declared_size(), precision_of(type), type.scale};
}

cells column_row(object_id owner, const column_definition& column, bool is_identity, object_id default_id,
                 bool is_masked = false) {
  return cells{owner, column.name, column.id} + type_row(column.type) +
         cells{unless_empty(column.collation_name),
               column.nullable,
               column.type.held_as() == layout::bytes,
               is_identity,
               default_id,
               is_masked};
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
  for (const auto& each : s.system_objects()) s.add(object_row(s, each));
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
                       each.table != nullptr ? defaults[&each.table->definition.columns[i++]] : 0,
                       each.table != nullptr && each.table->definition.mask_of(column.id) != nullptr));
    }
  }
}

void add_system_columns(source s) {
  for (const auto& each : s.system_objects()) {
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
    if (each.view == nullptr || each.type == "SP") continue;
    const auto function = each.type == "P" ? nullptr : sql::binder::routine_of(each);
    s.add({each.id, s.definition_of(each),
           (function && function->is_schema_bound) || s.database.rules->rule_of(each.id) != nullptr,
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
                only_if(!furthest.empty() && s.held().may_see_all({&s.database, each.schema, each.id}, table),
                        static_cast<std::int64_t>(last.exact))});
  }
}

void add_masked_columns(source s) {
  for (const auto& each : s.tables()) {
    const table_definition& table = each.table->definition;
    for (const auto& [id, function] : table.masks) {
      s.add(column_row(each.id, table.columns[table.position_of(id)],
                       table.identity && table.identity->column_id == id, 0, true) +
            cells{function});
    }
  }
}

void add_parameters(source s) {
  for (const auto& each : s.objects()) {
    for (const auto& [name, id, type, is_output] : sql::binder::parameters_of(each, s.context)) {
      s.add(cells{each.id, name, id} + type_row(type) + cells{is_output});
    }
  }
}

void add_old_columns(source s) {
  for (const auto& each : s.objects()) {
    for (const auto& column : sql::binder::object_columns(each, s.database, s.context)) {
      const cells type = type_row(column.type);
      const bool is_sized = column.type.has_length();
      s.add({column.name, each.id, type[0], type[1], type[2], type[3], type[4], column.id, column.id,
             is_sized ? column.type.length : precision_of(column.type),
             only_if(sql::binder::has_scale(column.type), column.type.scale), column.nullable,
             unless_empty(column.collation_name)});
    }
  }
}

cells key_row(source s, const schema_object& key) {
  const auto indexes = sql::binder::indexes_of(key.parent->definition);
  return object_row(s, key) +
         cells{std::ranges::find(indexes, key.key->name, &sql::binder::numbered_index::name)->id};
}

}  // namespace

view_list object_views() {
  const std::string view_columns = object_columns +
                                   ", is_replicated|has_replication_filter|has_opaque_metadata bit=0, "
                                   "has_unchecked_assembly_data|with_check_option bit=0, "
                                   "is_date_correlation_view|is_tracked_by_cdc|has_snapshot bit=0";
  return {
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
       table_columns + ", is_filetable|is_memory_optimized bit=0, durability tinyint=0, durability_desc "
                       "nvarchar(60)=SCHEMA_AND_DATA, temporal_type tinyint=0, temporal_type_desc "
                       "nvarchar(60)=NON_TEMPORAL_TABLE, history_table_id int?, "
                       "is_remote_data_archive_enabled bit=0, is_external bit, "
                       "history_retention_period|history_retention_period_unit int?, "
                       "history_retention_period_unit_desc nvarchar(10)?, is_node|is_edge bit=0",
       of_types({"U"},
                [](source s, const schema_object& each) {
                  return table_row(s, each) + cells{each.table->definition.external.has_value()};
                })},
      {"sys.views", view_columns, of_types({"V"}, object_row)},
      {"sys.all_views", view_columns, add_all_views},
      {"sys.procedures",
       object_columns + ", is_auto_executed|is_execution_replicated bit=0, "
                        "is_repl_serializable_only|skips_repl_constraints bit=0",
       of_types({"P"}, object_row)},
      {"sys.sql_modules",
       "object_id int, definition nvarchar(max), uses_ansi_nulls|uses_quoted_identifier bit=1, "
       "is_schema_bound bit, uses_database_collation|is_recompiled bit=0, null_on_null_input bit, "
       "execute_as_principal_id int?, uses_native_compilation|inline_type|is_inlineable bit=0",
       add_modules},
      {"sys.all_sql_modules", "sys.sql_modules", add_modules},
      {"sys.parameters",
       "object_id int, name sysname, parameter_id int, " + type_columns +
           ", is_output bit, is_cursor_ref|has_default_value|is_xml_document bit=0, default_value "
           "sql_variant?, xml_collection_id int=0, is_readonly bit=0, is_nullable bit=1",
       add_parameters},
      {"sys.all_parameters", "sys.parameters", add_parameters},
      {"sys.syscolumns",
       "name sysname, id int, xtype tinyint, xusertype|length smallint, xprec|xscale tinyint, "
       "colid|colorder|prec smallint, scale int, iscomputed|isoutparam int=0, isnullable int, collation "
       "sysname",
       add_old_columns},
      {"sys.columns", column_columns, add_columns},
      {"sys.system_columns", column_columns, add_system_columns},
      {"sys.all_columns", column_columns, add_all_columns},
      {"sys.masked_columns", column_columns + ", masking_function nvarchar(4000)", add_masked_columns},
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
  };
}

}  // namespace sixty::system_views
