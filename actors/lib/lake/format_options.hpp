#pragma once

#include "messages/catalog/external.hpp"
#include "messages/plan/load_options.hpp"

namespace sixty::lake {

/// Has the loader read files of that format.
inline void apply_format(const external_format& format, load_options& options) {
  options.kind = format.is_parquet ? file_kind::parquet : file_kind::text;
  options.delimiter = format.field_terminator;
  options.quote = format.string_delimiter;
  options.row_end.reset();
  options.skip = format.first_row - 1;
  options.encoding = encoding_named(format.is_utf16 ? "UTF16" : "UTF8");
  options.values = {format.dates().value_or(date_order::mdy), decimal_mark::point, loader_rules::copy_into};
}

}  // namespace sixty::lake
