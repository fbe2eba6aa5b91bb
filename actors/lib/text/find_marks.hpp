#pragma once

#include <cstdint>
#include <string_view>

// Scans of text with the widest vector instructions that the processor has, chosen at run time.
namespace sixty::text {

struct found_marks {
  std::size_t count = 0;
  /// Line feeds and carriage returns.
  std::size_t line_breaks = 0;
  bool any_quote = false;
  bool all_ascii = true;
};

/// Writes the position of every delimiter, line feed, carriage return and quote in `text`.
/// `positions` must have room for `text.size() + 64`.
found_marks find_marks(std::string_view text, char delimiter, std::uint32_t* positions);

std::size_t count_byte(std::string_view text, char byte);

}  // namespace sixty::text
