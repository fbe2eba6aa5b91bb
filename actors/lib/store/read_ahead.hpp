#pragma once

#include <functional>
#include <vector>

#include "actors/lib/os/file.hpp"
#include "messages/base/bytes.hpp"

namespace sixty::storage {

struct byte_range {
  std::uint64_t first = 0;
  std::uint64_t end = 0;
};

/// Ranges that will be read side by side or in any order, each from front to back.
using read_stage = std::vector<byte_range>;

/// The same bytes, for a reader that will go through these stages in turn. It fetches up to `window` bytes of
/// them ahead, many at once, starting now. Any other read works too, but waits for a request of its own.
/// A source that is not remote is given back as it is.
os::readable_ptr read_ahead(os::readable_ptr source, std::vector<read_stage> stages, std::uint64_t window);
/// Gives all its bytes in order, and fetches a few ranges at once.
void read_through(const os::readable_ptr& source, const std::function<void(std::string_view)>& take);

}  // namespace sixty::storage
