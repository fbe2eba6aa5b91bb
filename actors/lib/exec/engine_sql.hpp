#pragma once

#include <string>
#include <string_view>

#include "messages/types/value.hpp"

// Types and constants as the engine spells them.
namespace sixty::exec {

/// The engine's type for values of `type`. Both have the same layout.
std::string engine_type(const sql_type& type);

/// The one place where text is quoted for the engine.
std::string engine_string(std::string_view text);

std::string engine_literal(const value& constant, const sql_type& type);

}  // namespace sixty::exec
