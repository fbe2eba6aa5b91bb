#pragma once

#include <optional>

#include "actors/lib/sql/binder/binding.hpp"
#include "actors/lib/sql/parser/script.hpp"

namespace sixty::sql::binder {

/// For a SWITCH or TRUNCATE of partitions whose rows may be misplaced: a REORGANIZE, and then the statement.
/// For a REBUILD, what rebuild_by_partition() gives.
std::optional<tsql::script> alteration_in_steps(const tsql::alter_table_statement& written,
                                                const binding& context);

}  // namespace sixty::sql::binder
