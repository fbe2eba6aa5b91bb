#pragma once

#include <span>

#include "messages/catalog/segment.hpp"

namespace sixty::parquet {

/// Samples these rows' column at `position`, and notes a value that many of them have.
void find_commonest(column_statistics& found, std::span<const batch> batches, std::size_t position);

}  // namespace sixty::parquet
