#pragma once

#include <string>

#include "messages/types/value.hpp"

namespace sixty::values {

/// A value as results show it. Reading this text back as a field gives the same value.
std::string to_text(const value& shown, const sql_type& type);

std::string to_hex(std::string_view bytes);

}  // namespace sixty::values
