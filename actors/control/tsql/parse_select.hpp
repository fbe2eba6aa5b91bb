#pragma once

#include "actors/control/tsql/token_stream.hpp"

namespace sixty::tsql {

select_statement parse_select(token_stream& tokens);

}  // namespace sixty::tsql
