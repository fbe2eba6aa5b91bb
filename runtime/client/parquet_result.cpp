#include "runtime/client/parquet_result.hpp"

#include "actors/lib/sql/binder/typing.hpp"
#include "actors/lib/sql/parser/parse_expression.hpp"

namespace sixty {
namespace {

std::vector<column_definition> definitions_of(const std::vector<result_column>& columns) {
  std::vector<column_definition> defined;
  for (const auto& [name, type] : columns) {
    tsql::token_stream tokens(type);
    defined.push_back(
        {.name = name, .type = sql::binder::resolve_type(tsql::parse_type_name(tokens), 1, {})});
  }
  return defined;
}

}  // namespace

parquet_result::parquet_result(const std::vector<result_column>& columns,
                               std::function<void(std::string_view)> write)
    : writer_(definitions_of(columns), std::move(write), disk_) {}

}  // namespace sixty
