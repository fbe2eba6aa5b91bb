#pragma once

#include "actors/lib/values/styles.hpp"

// Conversions to and from binary, in SQL Server's byte layouts.
namespace sixty::values {

void to_binary(const value& given, const sql_type& from, const sql_type& to, style_number style, value& out);
/// Text is neither cut nor padded yet.
void from_binary(std::string_view bytes, const sql_type& to, style_number style, value& out);

/// In UTF-16 or in the code page. It lies in `text` or in `scratch`.
std::string_view encoded_text(std::string_view text, bool is_national, std::string& scratch);

}  // namespace sixty::values
