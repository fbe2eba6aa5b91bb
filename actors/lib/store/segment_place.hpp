#pragma once

#include <functional>

#include "actors/lib/store/object_store.hpp"
#include "messages/catalog/segment.hpp"

// In a warehouse's store, the segments of a small write lie end to end in one object, a *pack*. A segment
// that is named `X.pack-N.parquet` starts at byte N of `X.pack`. Any other is an object of its own.
namespace sixty::storage {

inline constexpr std::string_view segments_folder = "segments/";

std::string name_of_pack(const std::string& first_segment);
std::string name_in_pack(const std::string& pack, std::uint64_t offset);
/// The segment's own name, or its pack's.
std::string object_of(const std::string& segment_name);
inline bool is_packed(const std::string& segment_name) { return object_of(segment_name) != segment_name; }

struct segment_place {
  std::string key;
  std::uint64_t offset = 0;
};
segment_place place_in_store(const segment_file& segment);

/// It asks the store nothing until it is read. A read says so if the segment is missing or cut short.
os::readable_ptr open_segment(std::shared_ptr<object_store> store, segment_place place, segment_file segment);
/// Gives all its bytes in order, and then throws unless they had its checksum.
void read_checked(const os::readable_ptr& source, const segment_file& segment,
                  const std::function<void(std::string_view)>& take);

}  // namespace sixty::storage
