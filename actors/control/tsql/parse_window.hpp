#pragma once

#include "actors/control/tsql/token_stream.hpp"

namespace sixty::tsql {

/// What follows OVER.
window_clause parse_window(token_stream& tokens);

}  // namespace sixty::tsql
