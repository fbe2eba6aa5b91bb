#include "actors/lib/system_views/object_rows.hpp"

#include "actors/lib/sql/binder/shown_ids.hpp"

namespace sixty::system_views {

cells object_row(const view_source& source, const schema_object& object) {
  static const std::map<std::string_view, std::string_view> kinds{{"U", "USER_TABLE"},
                                                                  {"V", "VIEW"},
                                                                  {"P", "SQL_STORED_PROCEDURE"},
                                                                  {"FN", "SQL_SCALAR_FUNCTION"},
                                                                  {"IF", "SQL_INLINE_TABLE_VALUED_FUNCTION"},
                                                                  {"SP", "SECURITY_POLICY"},
                                                                  {"D", "DEFAULT_CONSTRAINT"},
                                                                  {"PK", "PRIMARY_KEY_CONSTRAINT"},
                                                                  {"UQ", "UNIQUE_CONSTRAINT"}};
  const object_times times = object.table != nullptr  ? object.table->times
                             : object.view != nullptr ? object.view->times
                                                      : object_times();
  return {object.name,
          object.id,
          source.database.rules->owner_of({securable_kind::object, object.id}),
          sql::binder::shown_id(*object.schema, source.database),
          object.parent != nullptr ? object.parent->definition.id : 0,
          object.type,
          kinds.at(object.type),
          times.created,
          times.modified,
          sql::binder::is_system_object(object)};
}

cells table_row(const view_source& source, const schema_object& object) {
  return object_row(source, object) + cells{object.table->definition.next_column_id() - 1};
}

cells index_row(object_id id, const table_definition& table, const sql::binder::numbered_index& index) {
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
          index.what == index_definition::kind::unique,
          index.is_disabled};
}

cells partition_row(object_id id, const table_definition& table, std::uint32_t partition,
                    std::uint64_t rows) {
  // Whatever its storage is called, every table is in columns.
  return {partition_id(id, partition),
          id,
          sql::binder::indexes_of(table)[0].id,
          partition,
          rows,
          table.is_archive ? 4 : 3,
          table.is_archive ? "COLUMNSTORE_ARCHIVE" : "COLUMNSTORE"};
}

cells partition_statistics(object_id id, const table_definition& table, std::uint32_t partition,
                           std::uint64_t rows, std::uint64_t bytes) {
  const std::uint64_t pages = pages_in(bytes);
  const std::uint64_t in_row = table.storage == storage_kind::columnstore ? 0 : pages;
  return {partition_id(id, partition),
          id,
          sql::binder::indexes_of(table)[0].id,
          partition,
          in_row,
          in_row,
          in_row,
          pages - in_row,
          pages - in_row,
          pages,
          pages,
          rows};
}

}  // namespace sixty::system_views
