#pragma once

#include "actors/lib/store/object_store.hpp"
#include "messages/catalog/segment.hpp"

namespace sixty::storage {

/// A writer that refuses to finish unless it has been given just that segment's bytes.
std::unique_ptr<object_writer> checked_writer(std::unique_ptr<object_writer> to, segment_file expected);

}  // namespace sixty::storage
