#pragma once

#include <span>

#include "actors/loader/sample.hpp"

namespace sixty {

/// Whether the first record looks unlike the rest as a header would: it has text above numbers or dates, or
/// its own numbers and dates label periods, as in "name,2024,2025".
bool stands_out(std::span<const sampled_record> records, std::string_view null_token);

}  // namespace sixty
