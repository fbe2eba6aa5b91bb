#pragma once

#include "actors/session/command.hpp"

// The files of a COPY INTO: finding them, and dividing them among the nodes.
namespace sixty {

/// With what its FILE_FORMAT and the session's date order add.
load_options options_of_copy(const tsql::copy_statement& written, const preparing& given);
/// Without their queries.
std::string shown_locations(const tsql::copy_statement& written);

/// Lists the files and, if it `creates` its table, reads them. The statement is then prepared again.
preparation prepare_listing(const tsql::copy_statement& written, const load_options& options, bool creates,
                            const preparing& given);
/// Once they have been listed.
load_shares shares_of_copy(const load_options& options, statement_scope& scope);

}  // namespace sixty
