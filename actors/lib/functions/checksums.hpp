#pragma once

#include "actors/lib/functions/builtin.hpp"

namespace sixty::functions {

/// One argument's share of CHECKSUM and of BINARY_CHECKSUM, rotated by the bits in the second argument.
std::vector<builtin> checksum_builtins();
/// False where SQL Server's way is not known. The number is then as stable as its own, but another.
bool has_sql_server_checksum(const sql_type& type, bool is_binary_checksum);

/// Text as SQL Server stores it, in code page 1252 or UTF-16. Binary is left as it is.
std::string stored_bytes(std::string_view bytes, const sql_type& type);

}  // namespace sixty::functions
