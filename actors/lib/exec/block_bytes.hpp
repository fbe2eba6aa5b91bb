#pragma once

#include "actors/lib/exec/row_buffer.hpp"

// A block of rows as it lies in a spill file, which only the process that wrote it reads.
namespace sixty::exec {

byte_buffer block_to_bytes(const row_block& block);
row_block block_from_bytes(const byte_buffer& bytes, std::span<const sql_type> types);

}  // namespace sixty::exec
