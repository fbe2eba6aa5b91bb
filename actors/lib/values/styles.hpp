#pragma once

#include <optional>
#include <string>

#include "actors/lib/values/cast_moment.hpp"
#include "actors/lib/values/from_text.hpp"

// CONVERT's styles. With none, a value converts as CAST does.
namespace sixty::values {

using style_number = std::optional<int>;

/// A value of any type but text and binary, as text. Throws for a style that its type lacks.
std::string styled_text(const value& given, const sql_type& type, style_number style);
/// Throws for a style that dates lack.
date_form date_form_of(style_number style, const sql_type& type);

/// A style of our own that reads dates in that order, for SET DATEFORMAT.
constexpr int style_of(date_order order) { return -static_cast<int>(order); }

}  // namespace sixty::values
