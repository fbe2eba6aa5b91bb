#include "actors/engine/parquet_rows.hpp"

#include <map>

#include "actors/engine/handles.hpp"
#include "actors/engine/vectors.hpp"
#include "actors/lib/exec/engine_sql.hpp"
#include "actors/lib/os/file.hpp"
#include "messages/base/words.hpp"
#include "messages/plan/step.hpp"

namespace sixty {
namespace {

sql_type type_for(duckdb_logical_type type) {
  static const std::map<duckdb_type, type_id> plain{{DUCKDB_TYPE_BOOLEAN, type_id::bit},
                                                    {DUCKDB_TYPE_TINYINT, type_id::smallint},
                                                    {DUCKDB_TYPE_UTINYINT, type_id::tinyint},
                                                    {DUCKDB_TYPE_SMALLINT, type_id::smallint},
                                                    {DUCKDB_TYPE_USMALLINT, type_id::int_},
                                                    {DUCKDB_TYPE_INTEGER, type_id::int_},
                                                    {DUCKDB_TYPE_UINTEGER, type_id::bigint},
                                                    {DUCKDB_TYPE_BIGINT, type_id::bigint},
                                                    {DUCKDB_TYPE_FLOAT, type_id::real},
                                                    {DUCKDB_TYPE_DOUBLE, type_id::float_},
                                                    {DUCKDB_TYPE_DATE, type_id::date},
                                                    {DUCKDB_TYPE_TIME, type_id::time},
                                                    {DUCKDB_TYPE_TIME_NS, type_id::time},
                                                    {DUCKDB_TYPE_TIMESTAMP, type_id::datetime2},
                                                    {DUCKDB_TYPE_TIMESTAMP_S, type_id::datetime2},
                                                    {DUCKDB_TYPE_TIMESTAMP_MS, type_id::datetime2},
                                                    {DUCKDB_TYPE_TIMESTAMP_NS, type_id::datetime2},
                                                    {DUCKDB_TYPE_TIMESTAMP_TZ, type_id::datetimeoffset},
                                                    {DUCKDB_TYPE_UUID, type_id::uniqueidentifier}};
  const duckdb_type id = duckdb_get_type_id(type);
  if (plain.contains(id)) return sql_type::of(plain.at(id));
  if (id == DUCKDB_TYPE_DECIMAL) {
    return sql_type::decimal(duckdb_decimal_width(type), duckdb_decimal_scale(type));
  }
  if (id == DUCKDB_TYPE_UBIGINT) return sql_type::decimal(20, 0);
  return sql_type::sized(id == DUCKDB_TYPE_BLOB ? type_id::varbinary : type_id::nvarchar,
                         sql_type::max_length);
}

/// SQL for a column's field, which is empty for NULL. Lists, structures and maps become JSON.
std::string field_of(std::size_t position, duckdb_type id, const sql_type& type) {
  const bool is_nested = id == DUCKDB_TYPE_LIST || id == DUCKDB_TYPE_STRUCT || id == DUCKDB_TYPE_MAP;
  const std::string text = fmt::format("CAST({}(#{}) AS VARCHAR)", is_nested ? "to_json" : "", position + 1);
  if (type.is_binary()) return fmt::format("coalesce('0x' || hex(#{}), '')", position + 1);
  if (type.id == type_id::bit) {
    return fmt::format("coalesce(CAST(CAST(#{} AS INTEGER) AS VARCHAR), '')", position + 1);
  }
  return fmt::format("coalesce({}, '')",
                     type.is_text() ? fmt::format(R"('"' || replace({}, '"', '""') || '"')", text) : text);
}

[[noreturn]] void fail_damaged() {
  fail(errc::bad_file, "It is not Parquet, or it is damaged or cut off. Copy it again.");
}

}  // namespace

struct parquet_rows::parts {
  void run(const std::string& sql, duck::result& outcome) const {
    if (duckdb_query(connection.get(), sql.c_str(), outcome.out()) != DuckDBSuccess) fail_damaged();
  }

  duck::owned<duckdb_database, duckdb_close> database;
  duck::connection connection;
  duck::owned<duckdb_prepared_statement, duckdb_destroy_prepare> statement;
  duck::result lines;
  std::vector<column_definition> columns;
  std::string header;
  std::int64_t rows = 0;
  std::int64_t rows_read = 0;
};

parquet_rows::parquet_rows(const std::string& path) : parts_(std::make_unique<parts>()) {
  const std::string whole_path = fs::absolute(path);
  duck::open_engine(parts_->database, {{"threads", "2"}, {"memory_limit", "1GiB"}, {"temp_directory", ""}});
  duckdb_connect(parts_->database.get(), parts_->connection.out());
  const std::string pattern = exec::engine_string(duck::without_wildcards(whole_path));
  const std::string source = fmt::format("read_parquet({}, hive_partitioning = false)", pattern);
  duck::result count;
  parts_->run(fmt::format("SET TimeZone = 'UTC'; SET enable_external_file_cache = false; SET allowed_paths = "
                          "[{}, {}]; SET enable_external_access = false; SELECT count(*) FROM {}",
                          exec::engine_string(whole_path), pattern, source),
              count);
  parts_->rows = duckdb_value_int64(count.out(), 0, 0);
  duck::result shape;
  parts_->run(fmt::format("SELECT * FROM {} LIMIT 0", source), shape);
  std::vector<std::string> names;
  std::vector<std::string> fields;
  for (std::size_t i = 0; i < duckdb_column_count(shape.out()); ++i) {
    const duck::logical_type type(duckdb_column_logical_type(shape.out(), i));
    const auto& column = parts_->columns.emplace_back(
        static_cast<std::int32_t>(i + 1), replace_all(duckdb_column_name(shape.out(), i), "\n", " "),
        type_for(type.get()));
    names.push_back('"' + replace_all(column.name, "\"", "\"\"") + '"');
    fields.push_back(field_of(i, duckdb_get_type_id(type.get()), column.type));
  }
  parts_->header = join(names, ",") + "\n";
  const std::string sql =
      fmt::format("SELECT concat_ws(',', {}) || chr(10) FROM {}", join(fields, ", "), source);
  if (duckdb_prepare(parts_->connection.get(), sql.c_str(), parts_->statement.out()) != DuckDBSuccess ||
      duckdb_execute_prepared_streaming(parts_->statement.get(), parts_->lines.out()) != DuckDBSuccess) {
    fail_damaged();
  }
}

parquet_rows::~parquet_rows() = default;

const std::vector<column_definition>& parquet_rows::columns() const { return parts_->columns; }

double parquet_rows::share_read() const {
  return parts_->rows == 0 ? 1 : static_cast<double>(parts_->rows_read) / static_cast<double>(parts_->rows);
}

std::string parquet_rows::next() {
  if (!parts_->header.empty()) return std::exchange(parts_->header, "");
  if (parts_->rows_read == parts_->rows) return "";
  const duck::owned<duckdb_data_chunk, duckdb_destroy_data_chunk> chunk(
      duckdb_fetch_chunk(parts_->lines.get()));
  if (chunk.get() == nullptr) fail_damaged();
  column_builder lines(layout::bytes);
  duck::vector_reader(duckdb_data_chunk_get_vector(chunk.get(), 0), layout::bytes)
      .append_to(lines, duckdb_data_chunk_get_size(chunk.get()));
  parts_->rows_read += static_cast<std::int64_t>(lines.rows());
  return std::string(lines.text.view());
}

}  // namespace sixty
