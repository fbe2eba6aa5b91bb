#pragma once

#include <string_view>
#include <vector>

#include "actors/control/tsql/statements.hpp"

namespace sixty::tsql {

/// A batch's statements. A syntax error anywhere throws, so that none of them runs.
std::vector<statement> parse_batch(std::string_view batch);

/// A table's name as a command line or a string gives it: dbo.Sales, or [my schema].[my table].
dotted_name parse_object_name(std::string_view text);

}  // namespace sixty::tsql
