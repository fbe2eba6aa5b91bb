#pragma once

#include <cstdint>
#include <optional>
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

/// How quoted text is cut. Its rows end in a line feed.
struct quoted_cut {
  char delimiter = ',';
  /// A line feed ends a row only after a carriage return.
  bool needs_return = false;
};

// The next two take every quote to open or close a field, or to be one of a pair within it, which lets them
// find what is in quotes 64 bytes at a time. They give nothing if some quote stands elsewhere.

/// Where the last row of `text` ends, or 0.
std::optional<std::size_t> end_of_quoted_rows(std::string_view text, quoted_cut cut);

struct unquoted_text {
  /// Those outside quotes, by their places in the copy.
  found_marks found;
  std::size_t size = 0;
  /// Where the last row of the original ends.
  std::size_t end_of_rows = 0;
};

/// Copies `text` without its closing quotes, so that a quoted field is one quote and then its value.
/// `to` and `positions` must have room for `text.size() + 64`.
std::optional<unquoted_text> unquote(std::string_view text, quoted_cut cut, char* to,
                                     std::uint32_t* positions);

/// What `is_utf8` says, sooner for a long text.
bool is_long_utf8(std::string_view text);

std::size_t count_byte(std::string_view text, char byte);

}  // namespace sixty::text
