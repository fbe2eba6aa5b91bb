#pragma once

#include "actors/lib/text/file_format.hpp"

namespace sixty::text {

/// The format that dwloader's flags or COPY INTO's options describe. Fields go to the columns by position.
text_format declared_format(const text_sample& sample, const std::string& row_end,
                            const load_options& options, const std::vector<column_definition>& columns);

}  // namespace sixty::text
