#pragma once

#include "actors/lib/sql/binder/binding.hpp"
#include "actors/lib/sql/parser/script.hpp"

namespace sixty::sql::script {

error error_of(const tsql::throw_statement& written, const binder::binding& context);
/// With a severity up to 10, it is only a message.
error error_of(const tsql::raiserror_statement& written, const binder::binding& context);
/// Whether a batch goes on after this error, under XACT_ABORT OFF.
bool ends_only_its_statement(errc number);
/// Whether SQL Server meets the error as it compiles the statement, which only a caller's TRY can catch.
bool fails_to_compile(const tsql::statement& failed, errc number);
/// The level that SQL Server gives the error.
std::uint8_t severity_of(errc number);

}  // namespace sixty::sql::script
