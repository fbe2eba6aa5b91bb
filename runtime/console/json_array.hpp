#pragma once

#include "messages/base/words.hpp"

namespace sixty {

/// `write` gives an item as JSON.
template <class Items, class Write>
std::string json_array(const Items& items, Write write) {
  std::vector<std::string> written;
  written.reserve(items.size());
  for (const auto& each : items) written.push_back(write(each));
  return "[" + join(written, ",") + "]";
}

}  // namespace sixty
