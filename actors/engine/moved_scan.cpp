#include "actors/engine/moved_scan.hpp"

#include <atomic>

#include "actors/engine/handles.hpp"
#include "actors/engine/vectors.hpp"

namespace sixty::duck {
namespace {

using input_ptr = std::shared_ptr<const moved_input>;
using batch_counter = std::atomic<std::size_t>;

/// Where one engine thread is.
struct cursor {
  batch current;
  std::size_t next_row = 0;
  bool is_kept = false;
};

void bind(duckdb_bind_info info) {
  const owned<duckdb_value, duckdb_destroy_value> number(duckdb_bind_get_parameter(info, 0));
  const input_ptr input = static_cast<published<moved_input>*>(duckdb_bind_get_extra_info(info))
                              ->find(duckdb_get_int64(number.get()));
  if (!input) {
    duckdb_bind_set_error(info, "no such moved rows");
    return;
  }
  for (const auto& column : input->columns) {
    duckdb_bind_add_result_column(info, stored_name(column.id).c_str(), logical_type_of(column.type).get());
  }
  duckdb_bind_set_cardinality(info, input->rows->rows(), true);
  duckdb_bind_set_bind_data(info, new input_ptr(input), destroy<input_ptr>);
}

void start(duckdb_init_info info) {
  constexpr std::uint64_t rows_per_thread = 65536;
  const moved_input& input = **static_cast<input_ptr*>(duckdb_init_get_bind_data(info));
  duckdb_init_set_max_threads(info, input.rows->rows() / rows_per_thread + 1);
  duckdb_init_set_init_data(info, new batch_counter(0), destroy<batch_counter>);
}

void start_thread(duckdb_init_info info) { duckdb_init_set_init_data(info, new cursor, destroy<cursor>); }

void fill(const exec::moved_set& rows, batch_counter& next_batch, cursor& at, duckdb_data_chunk output) {
  std::size_t filled = 0;
  while (filled < duckdb_vector_size()) {
    if (at.next_row == at.current.rows) {
      const std::size_t index = next_batch++;
      if (index >= rows.batch_count()) break;
      at = {rows.read(index), 0, rows.is_kept(index)};
    }
    const std::size_t count =
        std::min<std::size_t>(duckdb_vector_size() - filled, at.current.rows - at.next_row);
    for (std::size_t i = 0; i < at.current.columns.size(); ++i) {
      const column_view& column = at.current.columns[i];
      vector_writer(duckdb_data_chunk_get_vector(output, i), column.held)
          .copy(column, at.next_row, filled, count, at.is_kept);
    }
    at.next_row += count;
    filled += count;
  }
  duckdb_data_chunk_set_size(output, filled);
}

void scan(duckdb_function_info info, duckdb_data_chunk output) {
  const moved_input& input = **static_cast<input_ptr*>(duckdb_function_get_bind_data(info));
  auto& next_batch = *static_cast<batch_counter*>(duckdb_function_get_init_data(info));
  auto& at = *static_cast<cursor*>(duckdb_function_get_local_init_data(info));
  if (const auto fault = attempt([&] { fill(*input.rows, next_batch, at, output); })) {
    duckdb_function_set_error(info, wrap_error(*fault).c_str());
  }
}

}  // namespace

void moved_scan::register_on(duckdb_connection connection) {
  const owned<duckdb_table_function, duckdb_destroy_table_function> function(duckdb_create_table_function());
  duckdb_table_function_set_name(function.get(), "moved_rows");
  duckdb_table_function_add_parameter(function.get(), logical_type_of(sql_type::of(type_id::bigint)).get());
  duckdb_table_function_set_extra_info(function.get(), &inputs_, nullptr);
  duckdb_table_function_set_bind(function.get(), bind);
  duckdb_table_function_set_init(function.get(), start);
  duckdb_table_function_set_local_init(function.get(), start_thread);
  duckdb_table_function_set_function(function.get(), scan);
  if (duckdb_register_table_function(connection, function.get()) != DuckDBSuccess) {
    fail(errc::internal, "The engine refused the function that reads moved rows.");
  }
}

std::string moved_scan::publish(const std::shared_ptr<const moved_input>& input) {
  return fmt::format("moved_rows({})", inputs_.add(input));
}

}  // namespace sixty::duck
