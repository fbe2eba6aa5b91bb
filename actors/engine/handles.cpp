#include "actors/engine/handles.hpp"
#include "messages/base/words.hpp"

#include <charconv>

namespace sixty::duck {
namespace {

constexpr std::string_view error_start = "<sixty:";
constexpr std::string_view error_end = ":sixty>";

duckdb_type primitive_of(const sql_type& type) {
  switch (type.held_as()) {
    case layout::u8: return type.id == type_id::bit ? DUCKDB_TYPE_BOOLEAN : DUCKDB_TYPE_UTINYINT;
    case layout::i16: return DUCKDB_TYPE_SMALLINT;
    case layout::i32: return type.id == type_id::date ? DUCKDB_TYPE_DATE : DUCKDB_TYPE_INTEGER;
    case layout::f32: return DUCKDB_TYPE_FLOAT;
    case layout::f64: return DUCKDB_TYPE_DOUBLE;
    case layout::bytes: return type.is_text() ? DUCKDB_TYPE_VARCHAR : DUCKDB_TYPE_BLOB;
    default: return DUCKDB_TYPE_BIGINT;
  }
}

}  // namespace

logical_type logical_type_of(const sql_type& type) {
  if (type.id == type_id::datetimeoffset) {
    return logical_type(duckdb_create_decimal_type(sql_type::max_precision, 0));
  }
  if (type.id == type_id::decimal || type.is_money()) {
    return logical_type(duckdb_create_decimal_type(type.precision, type.scale));
  }
  return logical_type(duckdb_create_logical_type(primitive_of(type)));
}

std::string wrap_error(const error& cause) {
  return fmt::format("{}{} {}{}", error_start, static_cast<int>(cause.number), cause.message, error_end);
}

std::optional<error> translate_error(std::string_view message) {
  const auto start = message.find(error_start);
  const auto end = message.rfind(error_end);
  if (start != std::string_view::npos && end != std::string_view::npos && start < end) {
    int number = 0;
    const char* text =
        std::from_chars(message.data() + start + error_start.size(), message.data() + end, number).ptr + 1;
    return error{static_cast<errc>(number), std::string(text, message.data() + end)};
  }
  if (message.starts_with("Out of Range Error") || message.starts_with("Conversion Error")) {
    return error{errc::overflow, "Arithmetic overflow error. Cast an operand to a wider type."};
  }
  if (message.starts_with("Out of Memory Error")) {
    return error{errc::out_of_memory, "The query needs more memory than a node has. Raise node.memory."};
  }
  if (message.find("More than one row returned by a subquery") != std::string_view::npos) {
    return error{errc::subquery_too_long, "A subquery that is used as a value returned more than one row."};
  }
  if (message.starts_with("Invalid Input Error: Argument for ntile")) {
    return error{errc::bad_argument, "The number given to NTILE is too small."};
  }
  if (message.find("Max expression depth") != std::string_view::npos) {
    return error{errc::nesting_too_deep, "The query is nested too deeply. Break it into smaller ones."};
  }
  if (message.starts_with("INTERRUPT Error")) return error{errc::cancelled, "The job was cancelled."};
  return std::nullopt;
}

std::string without_wildcards(const std::string& path) {
  std::string pattern;
  for (const char c : path) {
    pattern += c == '[' || c == '*' || c == '?' ? std::string{'[', c, ']'} : std::string{c};
  }
  return pattern;
}

void open_engine(owned<duckdb_database, duckdb_close>& opened, std::map<std::string, std::string> options) {
  owned<duckdb_config, duckdb_destroy_config> config;
  duckdb_create_config(config.out());
  options["autoinstall_known_extensions"] = options["autoload_known_extensions"] = "false";
  for (const auto& [name, setting] : options) duckdb_set_config(config.get(), name.c_str(), setting.c_str());
  if (duckdb_open_ext(nullptr, opened.out(), config.get(), nullptr) != DuckDBSuccess) {
    fail(errc::internal, "The engine did not start.");
  }
}

}  // namespace sixty::duck
