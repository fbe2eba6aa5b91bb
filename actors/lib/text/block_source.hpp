#pragma once

#include "actors/lib/text/field_blocks.hpp"

namespace sixty::text {

/// Turns a source whose values have types into chunks of field blocks.
class block_source {
 public:
  virtual ~block_source() = default;

  /// Which of its columns goes to which of these.
  virtual text_format format_for(const std::vector<column_definition>& columns) const = 0;
  /// Whether the format has as many fields as the source has columns.
  virtual bool fits(const text_format& format) const = 0;
  virtual void check_fits(const text_format& format) const = 0;

  /// About `size` bytes of rows at most, with slack. Empty at the end.
  virtual byte_buffer next(const text_format& format, const std::vector<column_definition>& columns,
                           std::size_t size) = 0;
  virtual std::uint64_t rows_given() const = 0;
};

}  // namespace sixty::text
