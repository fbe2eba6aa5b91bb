// The procedures that describe a batch without running it. They bind it, so they need its permissions.
#include "actors/lib/sql/binder/bind_statement.hpp"
#include "actors/lib/sql/binder/catalog_terms.hpp"
#include "actors/lib/sql/binder/deduce_parameters.hpp"
#include "actors/lib/sql/binder/modules.hpp"
#include "actors/lib/sql/parser/parser.hpp"
#include "actors/session/procedure_registry.hpp"
#include "actors/session/result_description.hpp"

namespace sixty::procedures {
namespace {

using system_views::small_result;
using cell_map = std::map<std::string, value>;

constexpr errc cannot_describe{11514};

/// `columns` declares them as parameters are declared.
small_result empty_result(std::string_view columns, const sql::binder::object_names& objects) {
  const tsql::script declared = tsql::parse_batch("", columns);
  const sql::binder::variable_map types = sql::binder::declare_variables(declared, objects);
  small_result result;
  for (const auto& each : declared.variables) {
    result.names.push_back(each.name.text.substr(1));
    result.types.push_back(types.at(name_key(each.name.text)).type);
  }
  return result;
}

/// A cell goes to the column with its name, or with `prefix` before that. The other columns are NULL.
void add_row(small_result& result, const cell_map& cells, std::string_view prefix = {}) {
  auto& row = result.rows.emplace_back();
  for (const std::string& name : result.names) {
    const auto found = cells.find(name.starts_with(prefix) ? name.substr(prefix.size()) : name);
    row.push_back(found == cells.end() ? value() : found->second);
  }
}

value number(std::int64_t given) { return value::of_exact(given); }
value flag(bool given) { return number(given ? 1 : 0); }
value text_or_null(const std::string& given) { return given.empty() ? value() : value::of_bytes(given); }

/// A type of fixed size has another number in TDS where it may be NULL.
int tds_number(const sql_type& type, int system_number) {
  if (type.is_integer()) return 38;
  if (type.is_float()) return 109;
  if (type.is_money()) return 110;
  return type.counts_days() ? 111 : system_number;
}

cell_map cells_of(const sql_type& type, bool is_nullable) {
  const int system_number = sql::binder::type_numbers.at(std::string(name_of(type.id)));
  const int size = type.declared_size();
  return {{"system_type_id", number(system_number)},
          {"system_type_name", value::of_bytes(type.name())},
          {"max_length", number(size)},
          {"precision", number(precision_of(type))},
          {"scale", number(type.scale)},
          {"is_xml_document", flag(false)},
          {"is_case_sensitive", flag(type.is_text() && type.rules.tells(collation::letter_case))},
          {"is_fixed_length_clr_type", flag(false)},
          {"tds_type_id", number(is_nullable ? tds_number(type, system_number) : system_number)},
          {"tds_length", number(type.is_max()                 ? 0xFFFF
                                : type.id == type_id::decimal ? 17
                                                              : size)}};
}

/// That of the first SELECT in the text, or in a procedure that it calls before one.
std::optional<sql::binder::bound_query> first_result(const tsql::script& code,
                                                     const sql::binder::object_names& objects,
                                                     sql::binder::session_facts session,
                                                     std::set<object_id>& entered) {
  const sql::binder::variable_map variables = sql::binder::sample_variables(code, objects);
  session.variables = &variables;
  session.random_after = nullptr;
  ++session.call_depth;
  for (const auto& each : code.instructions) {
    const auto* query = std::get_if<tsql::query_statement>(&each.what);
    if (query != nullptr && query->to == tsql::query_statement::destination::client && !query->explained) {
      return sql::binder::bind_statement(*query, objects, session);
    }
    if (query != nullptr && !query->outputs.empty() && !query->outputs.back().table && !query->explained)
      return sql::binder::bind_statement(*query, objects, session).sequels.back();
    const auto* call = std::get_if<tsql::execute_statement>(&each.what);
    if (call == nullptr || !call->results_variable.empty()) continue;
    const sql::binder::found_table found =
        call->procedure ? objects.find(*call->procedure) : sql::binder::found_table();
    if (!found.exists() || found.type() != "P" || session.call_depth > sql::binder::max_call_depth) {
      tsql::fail_at(each.where, cannot_describe,
                    "The first result cannot be described, since it may come from dynamic SQL, or from a "
                    "procedure that is built in or does not exist.");
    }
    objects.require("EXECUTE", found, each.where);
    if (!entered.insert(found.id()).second) continue;
    auto inner = first_result(tsql::parse_module(found.view->text)->code,
                              objects.in_database(found.database->name).inside(sql::binder::link_of(found)),
                              session, entered);
    if (inner) return inner;
  }
  return std::nullopt;
}

cell_map cells_of(const column_facts& facts, const sql_type& type, bool with_origins) {
  cell_map cells = cells_of(type, !facts.is_never_null);
  cells.insert({{"is_hidden", flag(false)},
                {"is_nullable", flag(!facts.is_never_null)},
                {"is_identity_column", flag(facts.is_identity)},
                {"is_updateable", flag(!facts.table.empty() && !facts.is_identity)},
                {"is_computed_column", flag(false)},
                {"is_sparse_column_set", flag(false)}});
  if (type.is_text()) {
    // SQL_Latin1_General_CP1_CI_AS, as a login announces it.
    cells.insert({{"collation_name", value::of_bytes(name_of(type.rules))},
                  {"tds_collation_id", number(0xD00409)},
                  {"tds_collation_sort_id", number(52)}});
  }
  if (with_origins) cells["is_part_of_unique_key"] = flag(facts.is_key);
  if (with_origins && !facts.table.empty()) {
    cells.insert({{"source_database", value::of_bytes(facts.table[0])},
                  {"source_schema", value::of_bytes(facts.table[1])},
                  {"source_table", value::of_bytes(facts.table[2])},
                  {"source_column", value::of_bytes(facts.column)}});
  }
  return cells;
}

}  // namespace

preparation describe_first_result_set(procedure_use& use) {
  const sql::binder::binding& context = use.given.context;
  small_result result = empty_result(
      "@is_hidden bit, @column_ordinal int, @name sysname, @is_nullable bit, @system_type_id int, "
      "@system_type_name nvarchar(256), @max_length smallint, @precision tinyint, @scale tinyint, "
      "@collation_name sysname, @user_type_id int, @user_type_database sysname, @user_type_schema sysname, "
      "@user_type_name sysname, @assembly_qualified_type_name nvarchar(4000), @xml_collection_id int, "
      "@xml_collection_database sysname, @xml_collection_schema sysname, @xml_collection_name sysname, "
      "@is_xml_document bit, @is_case_sensitive bit, @is_fixed_length_clr_type bit, @source_server sysname, "
      "@source_database sysname, @source_schema sysname, @source_table sysname, @source_column sysname, "
      "@is_identity_column bit, @is_part_of_unique_key bit, @is_updateable bit, @is_computed_column bit, "
      "@is_sparse_column_set bit, @ordinal_in_order_by_list smallint, @order_by_is_descending smallint, "
      "@order_by_list_length smallint, @tds_type_id int, @tds_length int, @tds_collation_id int, "
      "@tds_collation_sort_id tinyint",
      context.objects);
  const sql::binder::session_facts& session = context.statement.session;
  const tsql::script code =
      tsql::parse_batch(sql::script::text_of(use.values[0]), sql::script::text_of(use.values[1]),
                        session.options.quotes_names, session.cancel);
  std::set<object_id> entered;
  const auto query = first_result(code, context.objects, session, entered);
  if (!query) return answering({result});
  const std::string mode = sql::script::text_of(use.values[2]);
  const std::vector<column_facts> facts = describe_columns(query->select, context.objects, true);
  for (std::size_t i = 0; i < facts.size(); ++i) {
    const sql::output_column& output = query->select.outputs[i];
    cell_map cells = cells_of(facts[i], query->types[output.id], !mode.empty() && mode != "0");
    cells.insert(
        {{"column_ordinal", number(static_cast<std::int64_t>(i) + 1)}, {"name", text_or_null(output.name)}});
    add_row(result, cells);
  }
  return answering({result});
}

preparation describe_undeclared_parameters(procedure_use& use) {
  small_result result = empty_result(
      "@parameter_ordinal int, @name sysname, @suggested_system_type_id int, "
      "@suggested_system_type_name nvarchar(256), @suggested_max_length smallint, @suggested_precision "
      "tinyint, "
      "@suggested_scale tinyint, @suggested_user_type_id int, @suggested_user_type_database sysname, "
      "@suggested_user_type_schema sysname, @suggested_user_type_name sysname, "
      "@suggested_assembly_qualified_type_name nvarchar(4000), @suggested_xml_collection_id int, "
      "@suggested_xml_collection_database sysname, @suggested_xml_collection_schema sysname, "
      "@suggested_xml_collection_name sysname, @suggested_is_xml_document bit, @suggested_is_case_sensitive "
      "bit, "
      "@suggested_is_fixed_length_clr_type bit, @suggested_is_input bit, @suggested_is_output bit, "
      "@formal_parameter_name sysname, @suggested_tds_type_id int, @suggested_tds_length int",
      use.given.context.objects);
  for (const auto& [name, type, formal_name, is_output] : sql::binder::deduce_parameters(
           sql::script::text_of(use.values[0]), sql::script::text_of(use.values[1]), use.given.context)) {
    cell_map cells = cells_of(type, true);
    cells.insert({{"parameter_ordinal", number(std::ssize(result.rows) + 1)},
                  {"name", value::of_bytes(name)},
                  {"is_input", flag(true)},
                  {"is_output", flag(is_output)},
                  {"formal_parameter_name", text_or_null(formal_name)}});
    add_row(result, cells, "suggested_");
  }
  return answering({result});
}

}  // namespace sixty::procedures
