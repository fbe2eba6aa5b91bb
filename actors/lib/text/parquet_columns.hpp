#pragma once

#include "actors/lib/text/chunk_reader.hpp"

namespace sixty::text {

/// The columns of all the Parquet files among these, with types that hold every file's values. Text is
/// nvarchar(max), and so are unannotated bytes if all of them read as text.
std::vector<column_definition> parquet_columns(const load_files& files);

}  // namespace sixty::text
