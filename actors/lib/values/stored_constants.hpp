#pragma once

#include <string>

#include "messages/catalog/schema.hpp"

// The catalog keeps constants as the text that a result would show.
namespace sixty::values {

/// The value that results spell so.
value value_spelt(const std::string& text, const sql_type& type);

/// That of the rows that were stored without the column.
value initial_value(const column_definition& column);

}  // namespace sixty::values
