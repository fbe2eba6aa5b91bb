#pragma once

#include <string_view>

namespace sixty::values {

/// The symbol that the text starts with, if it is one that money can have.
std::string_view currency_at(std::string_view text);

}  // namespace sixty::values
