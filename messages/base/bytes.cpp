#include "messages/base/bytes.hpp"

namespace sixty {

void byte_buffer::reserve(std::size_t capacity) {
  if (data_ && capacity <= capacity_) return;
  auto larger = std::make_unique_for_overwrite<char[]>(capacity + slack);
  if (size_ > 0) std::memcpy(larger.get(), data_.get(), size_);
  data_ = std::move(larger);
  capacity_ = capacity;
}

shared_bytes share(byte_buffer bytes) {
  auto owner = std::make_shared<const byte_buffer>(std::move(bytes));
  return {owner->view(), owner};
}

}  // namespace sixty
