#pragma once

#include "actors/lib/functions/culture.hpp"

namespace sixty::functions {

/// A culture such as "nl-NL" as ICU has it, in the Gregorian calendar and with the digits 0 to 9. Null if ICU
/// lacks its language. It lasts as long as the process.
const culture* icu_culture(std::string_view name);

}  // namespace sixty::functions
