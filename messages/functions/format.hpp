#pragma once

#include <optional>

#include "messages/values/calendar.hpp"
#include "messages/values/value.hpp"

// .NET's format strings, as US English has them. Each gives nothing for a format that its value cannot have.
namespace sixty {

std::optional<std::string> formatted_number(const value& number, const sql_type& type,
                                            std::string_view format);
std::optional<std::string> formatted_moment(moment when, std::string_view format);

/// Removes the start of a custom format that stands for itself, one character or a quoted run, and gives its
/// text.
std::string_view take_format_literal(std::string_view& format);

}  // namespace sixty
