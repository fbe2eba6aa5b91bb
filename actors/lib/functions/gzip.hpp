#pragma once

#include <string>
#include <string_view>

// One value in gzip's format, for COMPRESS and DECOMPRESS. No bytes give no bytes.
namespace sixty::functions {

std::string gzip(std::string_view bytes);
/// Throws if it is damaged, or holds more than a value can.
std::string gunzip(std::string_view bytes);

}  // namespace sixty::functions
