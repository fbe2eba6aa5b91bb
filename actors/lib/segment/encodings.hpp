#pragma once

#include <cstdint>
#include <span>

#include "messages/base/bytes.hpp"

// Parquet's encodings of runs of integers.
namespace sixty::parquet {

/// Appends the low `width` bits of each number, with zeros up to a multiple of eight numbers.
void put_bit_packed(byte_buffer& out, std::span<const std::uint32_t> numbers, unsigned width);

/// The hybrid of run lengths and bit packing, as one bit-packed run.
void put_packed_run(byte_buffer& out, std::span<const std::uint32_t> numbers, unsigned width);
/// What goes before `count` packed numbers in such a run.
void put_packed_run_header(byte_buffer& out, std::size_t count);
/// The same hybrid, as one repeated number of up to 8 bits.
void put_repeated_run(byte_buffer& out, std::size_t count, std::uint8_t number);

/// DELTA_BINARY_PACKED, for int32_t and int64_t.
template <class T>
void put_deltas(byte_buffer& out, std::span<const T> numbers);

}  // namespace sixty::parquet
