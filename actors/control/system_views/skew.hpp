#pragma once

#include "messages/snapshot.hpp"

namespace sixty {

/// How evenly a table's rows are spread and, if its key's values crowd a few distributions, which those are.
std::string describe_skew(const table_version& table, std::uint32_t distributions);

}  // namespace sixty
