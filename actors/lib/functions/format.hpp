#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "actors/lib/functions/culture.hpp"
#include "messages/types/value.hpp"

// .NET's format strings. Each function gives nothing for a format that its value cannot have.
namespace sixty::functions {

std::optional<std::string> formatted_number(const value& number, const sql_type& type,
                                            std::string_view format, const culture& local);

/// Removes the start of a custom format that stands for itself, one character or a quoted run, and gives its
/// text.
std::string_view take_format_literal(std::string_view& format);

}  // namespace sixty::functions
