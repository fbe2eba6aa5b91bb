#include "actors/engine/live_rows.hpp"

#include "actors/engine/handles.hpp"

namespace sixty::duck {
namespace {

void test_rows(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
  const auto argument = [&](idx_t i) {
    return static_cast<const std::int64_t*>(duckdb_vector_get_data(duckdb_data_chunk_get_vector(input, i)));
  };
  const idx_t count = duckdb_data_chunk_get_size(input);
  if (count == 0) return;
  const auto segments = static_cast<published<marked_segments>*>(duckdb_scalar_function_get_extra_info(info))
                            ->find(argument(0)[0]);
  if (!segments) return duckdb_scalar_function_set_error(info, "no such segments");
  const std::int64_t* files = argument(1);
  const std::int64_t* rows = argument(2);
  auto* is_live = static_cast<bool*>(duckdb_vector_get_data(output));
  for (idx_t i = 0; i < count; ++i) is_live[i] = !(*segments)[files[i]].deleted.has(rows[i]);
}

}  // namespace

void live_row_test::register_on(duckdb_connection connection) {
  const owned<duckdb_scalar_function, duckdb_destroy_scalar_function> function(
      duckdb_create_scalar_function());
  duckdb_scalar_function_set_name(function.get(), "is_live");
  for (int i = 0; i < 3; ++i) {
    duckdb_scalar_function_add_parameter(function.get(),
                                         logical_type_of(sql_type::of(type_id::bigint)).get());
  }
  duckdb_scalar_function_set_return_type(function.get(), logical_type_of(sql_type::of(type_id::bit)).get());
  duckdb_scalar_function_set_extra_info(function.get(), &scans_, nullptr);
  duckdb_scalar_function_set_function(function.get(), test_rows);
  if (duckdb_register_scalar_function(connection, function.get()) != DuckDBSuccess) {
    fail(errc::internal, "The engine refused the function that passes over deleted rows.");
  }
}

std::string live_row_test::publish(const std::shared_ptr<const marked_segments>& segments) {
  return fmt::format("is_live({}, CAST(file_index AS BIGINT), file_row_number)", scans_.add(segments));
}

}  // namespace sixty::duck
