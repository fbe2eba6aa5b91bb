#pragma once

#include "messages/batch/batch.hpp"
#include "messages/plan/external_files.hpp"

namespace sixty::lake {

/// The lines that FIRST_ROW passes over. The first has the columns' names.
std::string heading_of(const external_format& format, const std::vector<column_definition>& columns);

/// Appends the rows as text that an external table with that format reads back unchanged. Throws for a value
/// that the format cannot hold.
void append_delimited(const batch& rows, const external_format& format,
                      const std::vector<column_definition>& columns, byte_buffer& to);

}  // namespace sixty::lake
