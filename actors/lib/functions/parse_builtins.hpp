#pragma once

#include <vector>

#include "actors/lib/functions/builtin.hpp"

namespace sixty::functions {

/// PARSE and TRY_PARSE. The binder gives them their result's type.
std::vector<builtin> parse_builtins();

}  // namespace sixty::functions
