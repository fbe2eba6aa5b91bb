#pragma once

#include "actors/control/binder/rewrite.hpp"

namespace sixty {

bound_definition bind_alteration(const tsql::alter_table_statement& written, const binding& context,
                                 std::uint64_t delta_limit);

}  // namespace sixty
