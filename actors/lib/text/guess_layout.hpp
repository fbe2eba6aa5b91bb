#pragma once

#include "actors/lib/text/chunk_reader.hpp"

namespace sixty::text {

/// Finds the first file's delimiter and header with no table to go by, and gives a column of text for each
/// field. It sets the options so that the loader finds the same rows. Throws if it is unsure where those
/// start.
std::vector<column_definition> text_columns(load_files& files);

}  // namespace sixty::text
