#include "actors/control/system_views/object_rows.hpp"

#include "actors/control/binder/typing.hpp"
#include "actors/control/tsql/parser.hpp"

namespace sixty {

cells object_row(const schema_object& object) {
  static const std::map<std::string_view, std::string_view> kinds{{"U", "USER_TABLE"},
                                                                  {"V", "VIEW"},
                                                                  {"P", "SQL_STORED_PROCEDURE"},
                                                                  {"FN", "SQL_SCALAR_FUNCTION"},
                                                                  {"IF", "SQL_INLINE_TABLE_VALUED_FUNCTION"},
                                                                  {"D", "DEFAULT_CONSTRAINT"},
                                                                  {"PK", "PRIMARY_KEY_CONSTRAINT"},
                                                                  {"UQ", "UNIQUE_CONSTRAINT"}};
  const object_times times = object.table != nullptr  ? object.table->times
                             : object.view != nullptr ? object.view->times
                                                      : object_times();
  return {object.name,
          object.id,
          object.schema->id,
          object.parent != nullptr ? object.parent->definition.id : 0,
          object.type,
          kinds.at(object.type),
          times.created,
          times.modified,
          false};
}

cells table_row(const schema_object& object) {
  return object_row(object) + cells{object.table->definition.next_column_id() - 1};
}

std::vector<numbered_index> indexes_of(const table_definition& table) {
  std::vector<numbered_index> all{
      {table.storage == storage_kind::heap ? 0 : 1, table.clustered_index_name(), table.order}};
  for (const auto& [key, index] : table.indexes) {
    all.push_back({static_cast<int>(all.size() + 1), index.name, index.key, index.what});
  }
  return all;
}

cells index_row(object_id id, const table_definition& table, const numbered_index& index) {
  const int type = index.id == 1 && table.storage == storage_kind::columnstore ? 5 : std::min(index.id, 2);
  constexpr std::array names{"HEAP", "CLUSTERED", "NONCLUSTERED", "", "", "CLUSTERED COLUMNSTORE"};
  // A partitioned table has a scheme and a function of its own, with its id.
  return {id,
          unless_empty(index.name),
          index.id,
          type,
          names.at(type),
          index.what != index_definition::kind::index,
          table.partitions ? table.id : 1,
          index.what == index_definition::kind::primary_key,
          index.what == index_definition::kind::unique};
}

cells partition_row(object_id id, const table_definition& table, std::uint32_t partition,
                    std::uint64_t rows) {
  // Whatever its storage is called, every table is in columns.
  return {id * 65536 + partition,
          id,
          indexes_of(table)[0].id,
          partition,
          rows,
          table.is_archive ? 4 : 3,
          table.is_archive ? "COLUMNSTORE_ARCHIVE" : "COLUMNSTORE"};
}

std::vector<parameter> parameters_of(const schema_object& object, const binding& context) {
  std::vector<parameter> all;
  if (object.view == nullptr || object.type == "V") return all;
  const auto module = tsql::parse_module(object.view->text);
  const auto type_of = [&](const tsql::type_name& written) {
    return resolve_type(written, 1, context.objects.default_collation());
  };
  if (object.type == "FN") all.push_back({"", 0, type_of(module->result), true});
  for (int id = 1; const auto& each : std::span(module->code.variables).first(module->code.parameter_count)) {
    all.push_back({each.name.text, id++, type_of(each.type), each.is_output});
  }
  return all;
}

}  // namespace sixty
