#pragma once

#include "actors/lib/segment/format.hpp"

namespace sixty::parquet {

/// Appends the `size` bytes that `stored` stands for, or throws. It takes memory only as fast as the data
/// bears `size` out.
void decompress(codec compression, std::string_view stored, std::size_t size, byte_buffer& out);

}  // namespace sixty::parquet
