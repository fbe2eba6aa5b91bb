#pragma once

#include "actors/lib/text/chunk_reader.hpp"

namespace sixty::text {

/// Reads all of the files, and gives the columns and options of a CREATE TABLE that holds their rows. It sets
/// in `files` whatever else it learns of how to read them.
std::string infer_table(load_files& files, std::uint32_t distributions);

}  // namespace sixty::text
