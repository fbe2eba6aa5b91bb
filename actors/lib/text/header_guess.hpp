#pragma once

#include <span>

#include "actors/lib/text/sample.hpp"

namespace sixty::text {

/// Whether the first record looks unlike the rest as a header would: it has text above numbers or dates, or
/// its own numbers and dates label periods, as in "name,2024,2025".
bool stands_out(std::span<const sampled_record> records, std::string_view null_token);

/// Whether the first record reads as names of columns, whatever table it is for: it stands out, has the words
/// that columns are commonly called, or is written unlike the text below it.
bool looks_like_header(std::span<const sampled_record> records, std::string_view null_token);

/// Whether a field of the first record comes again below it, or is an address, as no column's name would.
bool looks_like_row(std::span<const sampled_record> records);

/// As in "id, name, amount".
bool is_spaced_header(const sampled_record& record);
bool has_typed_field(const sampled_record& record);
/// Not counting one after a delimiter that ends the line.
bool has_blank_field(const sampled_record& record);

}  // namespace sixty::text
