#pragma once

#include <string>

namespace sixty::values {

/// Keeps at most `length` UTF-16 units. As in SQL Server, that may leave the first half of a surrogate pair.
void cut_text(std::string& text, std::size_t length);

}  // namespace sixty::values
