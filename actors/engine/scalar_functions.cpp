#include "actors/engine/scalar_functions.hpp"

#include <algorithm>

#include "actors/engine/handles.hpp"
#include "actors/engine/vectors.hpp"
#include "actors/lib/functions/formulas.hpp"
#include "messages/plan/step.hpp"

namespace sixty::duck {
namespace {

void apply(const signature& call, duckdb_data_chunk input, duckdb_vector output) {
  std::vector<vector_reader> readers;
  readers.reserve(call.arguments.size());
  for (const auto& type : call.arguments) {
    readers.emplace_back(duckdb_data_chunk_get_vector(input, readers.size()), type.held_as());
  }
  auto results = builders_for({&call.result, 1});
  const functions::kernel compute = functions::make_kernel(call);
  std::vector<value> arguments(readers.size());
  value result;
  for (std::size_t row = 0, rows = duckdb_data_chunk_get_size(input); row < rows; ++row) {
    result.null = call.name != operation::routine &&
                  std::ranges::any_of(readers, [&](const auto& reader) { return reader.is_null(row); });
    for (std::size_t i = 0; !result.null && i < readers.size(); ++i) {
      if (arguments[i].null = readers[i].is_null(row); !arguments[i].null) readers[i].read(row, arguments[i]);
    }
    if (!result.null) compute(arguments, result);
    results[0].append(result);
  }
  const batch made = finish_batch(std::move(results));
  vector_writer(output, call.result.held_as()).copy(made.columns[0], 0, 0, made.rows, false);
}

void call_operation(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
  const auto& call = *static_cast<const signature*>(duckdb_scalar_function_get_extra_info(info));
  if (const auto fault = attempt([&] { apply(call, input, output); })) {
    duckdb_scalar_function_set_error(info, wrap_error(*fault).c_str());
  }
}

}  // namespace

void register_operation(duckdb_connection connection, const signature& call) {
  const owned<duckdb_scalar_function, duckdb_destroy_scalar_function> function(
      duckdb_create_scalar_function());
  duckdb_scalar_function_set_name(function.get(), functions::engine_name(call).c_str());
  for (const auto& type : call.arguments) {
    duckdb_scalar_function_add_parameter(function.get(), logical_type_of(type).get());
  }
  duckdb_scalar_function_set_return_type(function.get(), logical_type_of(call.result).get());
  duckdb_scalar_function_set_extra_info(function.get(), new signature(call), destroy<signature>);
  if (call.name == operation::new_guid || functions::makes_guids(call.routine)) {
    duckdb_scalar_function_set_volatile(function.get());
  }
  if (call.name == operation::routine) duckdb_scalar_function_set_special_handling(function.get());
  duckdb_scalar_function_set_function(function.get(), call_operation);
  if (duckdb_register_scalar_function(connection, function.get()) != DuckDBSuccess) {
    fail(errc::internal, "The engine refused the function {}.", functions::engine_name(call));
  }
}

}  // namespace sixty::duck
