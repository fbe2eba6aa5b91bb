#pragma once

#include <string>
#include <string_view>

#include "messages/types/collation.hpp"

// Comparing and searching text. Each function takes the rules that `collation::for_text` gives.
namespace sixty::values {

/// Appends bytes that compare, with memcmp, as `text` does. A key that three zeros and more bytes follow
/// still comes before any greater key.
void append_comparison_key(std::string& key, std::string_view text, collation rules);

/// Here and below, a blank counts like any other character.
bool same_character(char32_t left, char32_t right, collation rules);

/// The bytes at the start of `text` that equal `sought`, or npos. They never end within a letter, be it a
/// ligature or one with combining accents, and there is at least one.
std::size_t match_at_start(std::string_view text, std::string_view sought, collation rules);

/// Removes the first character, and the combining accents on it unless the collation is binary.
std::string_view take_letter(std::string_view& text, collation rules);

}  // namespace sixty::values
