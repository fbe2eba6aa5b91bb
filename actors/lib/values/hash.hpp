#pragma once

#include <cstdint>
#include <string_view>

#include "messages/types/value.hpp"

// The distribution hash. It is part of the stored format, and values that compare equal hash alike.
namespace sixty::values {

inline constexpr std::uint64_t null_hash = 0x6E756C6C6E756C6CULL;

/// The finalizer of SplitMix64.
constexpr std::uint64_t hash_integer(std::int64_t number) {
  std::uint64_t bits = static_cast<std::uint64_t>(number) + 0x9E3779B97F4A7C15ULL;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL;
  return bits ^ (bits >> 31);
}

std::uint64_t hash_value(const value& given, const sql_type& type);

/// Folds the next key column's hash into those before it.
constexpr std::uint64_t combine_hashes(std::uint64_t earlier, std::uint64_t next) {
  return hash_integer(static_cast<std::int64_t>(earlier)) ^ next;
}

/// From 1 to `distributions`.
constexpr std::uint32_t distribution_of(std::uint64_t hash, std::uint32_t distributions) {
  return static_cast<std::uint32_t>(((hash >> 32) * distributions) >> 32) + 1;
}

}  // namespace sixty::values
