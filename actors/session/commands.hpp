#pragma once

#include <functional>
#include <string>

#include "actors/session/command.hpp"

// The commands, by the statement that each is for.
namespace sixty {

/// Any statement's, once the session may run it.
preparation prepare_statement(const tsql::statement& written, const preparing& given);
/// Whether it has an entry in the history from its start. A script's own flow gets one only if it reads a
/// table or fails.
bool is_request(const tsql::statement& written);
/// Empty if it has none.
std::string label_of(const tsql::statement& written);
/// Whether it has a password, a key or a signature in it.
bool has_secret(const tsql::statement& written);
/// Under SET FMTONLY ON, a script runs only as far as it takes to learn its results' columns.
bool runs_for_columns(const tsql::statement& written);
/// Whether preparing it is sure to be too quick to be worth a pool's thread.
bool is_light(const tsql::instruction& next);
/// As a driver hears of it.
statement_kind kind_of(const tsql::statement& written);
/// An INSERT of VALUES that reads no table.
bool is_plain_insert(const tsql::query_statement& written);
/// Whether a driver hears of the end of the statement that the batch has just run, even with no count.
bool is_answered(const sql::script::frame& batch);
/// What a watcher runs is not recorded, so anyone but the administrator may only ask about the warehouse.
void refuse_watcher(const session_state& session);

/// For a query whose one value the script needs.
preparation prepare_value(tsql::expression written, const preparing& given,
                          std::function<action(statement_scope&, const scalar&)> then);
preparation prepare_scaling(warehouse_scale wanted, std::string database, const preparing& given);

// query_command.cpp
preparation prepare(const tsql::query_statement& written, const preparing& given);
/// Gives its plan in place of running it.
preparation prepare_showplan(const tsql::query_statement& written, const preparing& given);

// cached_results.cpp
/// Has a query that is for the client answered from the result cache, or else fill that. `run` prepares it in
/// the ordinary way.
preparation prepare_cached(sql::binder::bound_query bound, const preparing& given,
                           const std::function<preparation(sql::binder::bound_query)>& run);

// output_command.cpp
preparation prepare_staged(sql::binder::bound_query bound, const preparing& given);

// cursor_commands.cpp
preparation prepare(const tsql::cursor_statement& written, const preparing& given);

// dbcc_commands.cpp
preparation prepare(const tsql::dbcc_statement& written, const preparing& given);

// flow_commands.cpp
preparation prepare(const tsql::jump_statement& written, const preparing& given);
preparation prepare(const tsql::return_statement& written, const preparing& given);
preparation prepare(const tsql::print_statement& written, const preparing& given);
preparation prepare(const tsql::throw_statement& written, const preparing& given);
preparation prepare(const tsql::raiserror_statement& written, const preparing& given);
preparation prepare(const tsql::wait_statement& written, const preparing& given);

// setting_commands.cpp
preparation prepare(const tsql::use_statement& written, const preparing& given);
preparation prepare(const tsql::option_statement& written, const preparing& given);
preparation prepare(const tsql::transaction_statement& written, const preparing& given);
preparation prepare(const tsql::impersonate_statement& written, const preparing& given);

// definition_commands.cpp
preparation prepare(const tsql::alter_table_statement& written, const preparing& given);
preparation prepare(const tsql::define_statement& written, const preparing& given);
preparation prepare(const tsql::alter_materialized_statement& written, const preparing& given);
preparation prepare(const tsql::drop_objects_statement& written, const preparing& given);
preparation prepare(const tsql::declare_table_statement& written, const preparing& given);
preparation prepare(const tsql::create_database_statement& written, const preparing& given);
preparation prepare(const tsql::principal_statement& written, const preparing& given);
preparation prepare(const tsql::upkeep_statement& written, const preparing& given);

// statistics_commands.cpp
preparation prepare(const tsql::measure_statement& written, const preparing& given);
preparation prepare(const tsql::show_statistics_statement& written, const preparing& given);
preparation prepare(const tsql::space_used_statement& written, const preparing& given);

// load_commands.cpp
preparation prepare(const tsql::copy_statement& written, const preparing& given);
preparation prepare(const tsql::load_statement& written, const preparing& given);

// external_commands.cpp
preparation prepare(const tsql::create_table_statement& written, const preparing& given);
preparation prepare(const tsql::external_statement& written, const preparing& given);
preparation prepare(const tsql::master_key_statement& written, const preparing& given);

// export_command.cpp
preparation prepare_export(sql::binder::bound_query bound, const preparing& given);

// call_commands.cpp
preparation prepare(const tsql::execute_statement& written, const preparing& given);
preparation prepare(const tsql::call_end_statement& written, const preparing& given);

// operation_commands.cpp
preparation prepare(const tsql::alter_database_statement& written, const preparing& given);
preparation prepare(const tsql::verify_statement& written, const preparing& given);
preparation prepare(const tsql::kill_statement& written, const preparing& given);

}  // namespace sixty
