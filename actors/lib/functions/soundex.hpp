#pragma once

#include <string>
#include <string_view>

namespace sixty::functions {

std::string soundex(std::string_view text);
/// DIFFERENCE: from 0 for no likeness to 4.
int sounds_alike(std::string_view left, std::string_view right);

}  // namespace sixty::functions
