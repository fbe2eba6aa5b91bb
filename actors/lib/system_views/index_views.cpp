// The catalog views of indexes, statistics, partitions and distribution.
#include "actors/lib/sql/binder/catalog_terms.hpp"
#include "actors/lib/system_views/object_rows.hpp"
#include "actors/lib/values/stored_constants.hpp"
#include "actors/lib/values/variant.hpp"
#include "messages/base/words.hpp"

namespace sixty::system_views {
namespace {

using source = const view_source&;

using table_filler = void (*)(source, const table_version&);

auto for_tables(table_filler fill, bool only_partitioned = false) {
  return [=](source s) {
    for (const auto& each : s.tables()) {
      if (!only_partitioned || each.table->definition.partitions) fill(s, *each.table);
    }
  };
}

void add_indexes(source s, const table_version& table) {
  for (const auto& index : sql::binder::indexes_of(table.definition)) {
    s.add(index_row(table.definition.id, table.definition, index));
  }
}

void add_view_indexes(source s) {
  for (const auto& each : s.objects()) {
    const object_rule* rule = s.database.rules->rule_of(each.id);
    if (rule == nullptr || !rule->materialized) continue;
    const table_definition as_table{.id = each.id, .is_disabled = !rule->materialized->is_enabled};
    s.add(index_row(each.id, as_table, sql::binder::indexes_of(as_table)[0]));
  }
}

void add_index_columns(source s, const table_version& version) {
  const table_definition& table = version.definition;
  const std::int32_t partitioned = table.partitions.value_or(partitioning()).column_id;
  for (const auto& index : sql::binder::indexes_of(table)) {
    const bool has_all = index.id == 1 && table.storage == storage_kind::columnstore;
    for (int number = 1; const auto& column : table.columns) {
      const auto key = std::ranges::find(index.key, column.id, &index_key::column_id);
      const std::ptrdiff_t ordinal = key == index.key.end() ? 0 : key - index.key.begin() + 1;
      if (!has_all && ordinal == 0 && column.id != partitioned) continue;
      s.add({table.id, index.id, number++, column.id, has_all ? 0 : ordinal, column.id == partitioned,
             ordinal > 0 && key->descending, has_all, has_all ? ordinal : 0});
    }
  }
}

/// They are numbered after the indexes.
void for_each_histogram(const table_version& table,
                        const std::function<void(std::size_t, const named_statistics&)>& visit) {
  for (std::size_t id = 2 + table.definition.indexes.size(); const auto& [key, each] : table.histograms) {
    visit(id++, *each);
  }
}

void add_statistics(source s, const table_version& table) {
  for_each_histogram(table, [&](std::size_t id, const named_statistics& each) {
    s.add({table.definition.id, each.name, id, !each.filter.empty(), unless_empty(each.filter)});
  });
}

void add_statistics_columns(source s, const table_version& table) {
  for_each_histogram(table, [&](std::size_t id, const named_statistics& each) {
    for (int number = 1; const auto& column : each.columns) {
      s.add({table.definition.id, id, number++, column.column_id});
    }
  });
}

/// External ones too.
auto for_all_tables(table_filler fill) {
  return [=](source s) {
    for (const auto& each : s.objects()) {
      if (each.table != nullptr) fill(s, *each.table);
    }
  };
}

/// `fill` is given each partition's number, live rows and bytes.
auto for_partitions(void (*fill)(source, const table_definition&, std::uint32_t, std::uint64_t,
                                 std::uint64_t)) {
  return [=](source s) {
    for (const auto& each : s.tables()) {
      std::vector<std::pair<std::uint64_t, std::uint64_t>> totals(each.table->definition.partition_count());
      for (const auto& stored : each.table->segments) {
        for (const auto& share : stored->shares()) {
          totals.at(share.partition - 1).first += share.live_rows;
          totals.at(share.partition - 1).second += share.bytes;
        }
      }
      for (std::uint32_t partition = 1; const auto& [rows, bytes] : totals) {
        fill(s, each.table->definition, partition++, rows, bytes);
      }
    }
  };
}

void add_allocation_unit(source s, const table_definition& table, std::uint32_t partition,
                         std::uint64_t /*rows*/, std::uint64_t bytes) {
  const object_id id = partition_id(table.id, partition);
  const bool is_lob = table.storage == storage_kind::columnstore;
  s.add({id, is_lob ? 2 : 1, is_lob ? "LOB_DATA" : "IN_ROW_DATA", id, pages_in(bytes), pages_in(bytes),
         is_lob ? 0 : pages_in(bytes)});
}

void add_scheme(source s, const table_version& table) {
  s.add(
      {fmt::format("Scheme_{}", table.definition.id), table.definition.id, "PS", "PARTITION_SCHEME", false});
}

void add_data_spaces(source s) {
  s.add({"PRIMARY", 1, "FG", "ROWS_FILEGROUP", true});
  for_tables(add_scheme, true)(s);
}

void add_partition_parameter(source s, const table_version& version) {
  const table_definition& table = version.definition;
  const column_definition& column = table.columns[table.position_of(table.partitions->column_id)];
  const int number = sql::binder::type_numbers.at(std::string(name_of(column.type.id)));
  s.add({table.id, number, column.type.declared_size(), precision_of(column.type), column.type.scale,
         unless_empty(column.collation_name), number});
}

void add_distribution(source s, const table_version& table) {
  constexpr std::array policies{2, 4, 3};
  const auto kind = static_cast<std::size_t>(table.definition.distribution);
  s.add({table.definition.id, policies.at(kind), ascii_upper(distribution_names.at(kind))});
}

void add_distribution_columns(source s, const table_version& table) {
  const auto& hashed = table.definition.hash_columns;
  for (const auto& column : table.definition.columns) {
    const auto found = std::ranges::find(hashed, column.id);
    s.add({table.definition.id, column.id, found == hashed.end() ? 0 : found - hashed.begin() + 1});
  }
}

}  // namespace

view_list index_views() {
  return {
      {"sys.indexes", index_columns,
       [](source s) {
         for_all_tables(add_indexes)(s);
         add_view_indexes(s);
       }},
      {"sys.index_columns",
       "object_id int, index_id int, index_column_id int, column_id int, key_ordinal tinyint, "
       "partition_ordinal tinyint, is_descending_key bit, is_included_column bit, column_store_order_ordinal "
       "tinyint",
       for_tables(add_index_columns)},
      {"sys.stats",
       "object_id int, name sysname, stats_id int, auto_created bit=0, user_created bit=1, no_recompute "
       "bit=0, has_filter bit, filter_definition nvarchar(max), "
       "is_temporary|is_incremental|has_persisted_sample|auto_drop bit=0",
       for_all_tables(add_statistics)},
      {"sys.stats_columns", "object_id int, stats_id int, stats_column_id int, column_id int",
       for_all_tables(add_statistics_columns)},
      {"sys.partitions", partition_columns,
       for_partitions(
           [](source s, const table_definition& table, std::uint32_t partition, std::uint64_t rows,
              std::uint64_t /*bytes*/) { s.add(partition_row(table.id, table, partition, rows)); })},
      {"sys.dm_db_partition_stats",
       "partition_id bigint, object_id|index_id|partition_number int, "
       "in_row_data_page_count|in_row_used_page_count bigint, "
       "in_row_reserved_page_count|lob_used_page_count|lob_reserved_page_count bigint, "
       "row_overflow_used_page_count|row_overflow_reserved_page_count bigint=0, "
       "used_page_count|reserved_page_count|row_count bigint",
       for_partitions([](source s, const table_definition& table, std::uint32_t partition, std::uint64_t rows,
                         std::uint64_t bytes) {
         s.add(partition_statistics(table.id, table, partition, rows, bytes));
       })},
      {"sys.allocation_units",
       "allocation_unit_id bigint, type tinyint, type_desc nvarchar(60), container_id bigint, data_space_id "
       "int=1, total_pages|used_pages|data_pages bigint",
       for_partitions(add_allocation_unit)},
      {"sys.destination_data_spaces", "partition_scheme_id|destination_id int, data_space_id int=1",
       for_tables(
           [](source s, const table_version& table) {
             for (std::uint32_t id = 1; id <= table.definition.partition_count(); ++id)
               s.add({table.definition.id, id});
           },
           true)},
      {"sys.filegroups",
       "name sysname=PRIMARY, data_space_id int=1, type char(2)=FG, type_desc nvarchar(60)=ROWS_FILEGROUP, "
       "is_default bit=1, is_system bit=0, filegroup_guid uniqueidentifier?, log_filegroup_id int?, "
       "is_read_only|is_autogrow_all_files bit=0",
       [](source s) { s.add({}); }, row_origin::no_object},
      {"sys.data_spaces",
       "name sysname, data_space_id int, type char(2), type_desc nvarchar(60), is_default bit, is_system "
       "bit=0",
       add_data_spaces},
      {"sys.partition_schemes",
       "name sysname, data_space_id int, type char(2)=PS, type_desc nvarchar(60)=PARTITION_SCHEME, "
       "is_default bit=0, is_system bit=0, function_id int",
       for_tables(
           [](source s, const table_version& table) {
             s.add({fmt::format("Scheme_{}", table.definition.id), table.definition.id, table.definition.id});
           },
           true)},
      {"sys.partition_functions",
       "name sysname, function_id int, type char(2)=R, type_desc nvarchar(60)=RANGE, fanout int, "
       "boundary_value_on_right bit, is_system bit=0, create_date datetime, modify_date datetime",
       for_tables(
           [](source s, const table_version& table) {
             const table_definition& defined = table.definition;
             s.add({fmt::format("Function_{}", defined.id), defined.id, defined.partition_count(),
                    defined.partitions->is_right, table.times.created, table.times.modified});
           },
           true)},
      {"sys.partition_parameters",
       "function_id int, parameter_id int=1, system_type_id tinyint, max_length smallint, precision tinyint, "
       "scale tinyint, collation_name sysname, user_type_id int",
       for_tables(add_partition_parameter, true)},
      {"sys.partition_range_values",
       "function_id int, boundary_id int, parameter_id int=1, value sql_variant",
       for_tables(
           [](source s, const table_version& table) {
             const table_definition& defined = table.definition;
             const sql_type& type = defined.columns[defined.position_of(defined.partitions->column_id)].type;
             for (int id = 1; const auto& boundary : defined.partitions->boundaries) {
               s.add(
                   {defined.id, id++, values::make_variant(values::value_spelt(boundary, type), type).bytes});
             }
           },
           true)},
      {"sys.pdw_table_distribution_properties",
       "object_id int, distribution_policy tinyint, distribution_policy_desc nvarchar(60)",
       for_tables(add_distribution)},
      {"sys.pdw_column_distribution_properties", "object_id int, column_id int, distribution_ordinal tinyint",
       for_tables(add_distribution_columns)},
      // A node fetches its copy within the query that first needs it, so no plan is ever made for a table
      // without one.
      {"sys.pdw_replicated_table_cache_state", "object_id int, state nvarchar(40)=Ready",
       for_tables([](source s, const table_version& table) {
         if (table.definition.distribution == distribution_kind::replicate) s.add({table.definition.id});
       })},
  };
}

}  // namespace sixty::system_views
