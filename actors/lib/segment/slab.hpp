#pragma once

#include "messages/base/bytes.hpp"

namespace sixty::parquet {

/// Memory straight from the system, which is handed out in order and given back all at once. It asks for huge
/// pages, because faulting in small ones would take longer than decoding the columns that fill them.
class slab {
 public:
  static constexpr std::size_t huge_page = 2 * mebibyte;

  explicit slab(std::size_t size);
  slab(const slab&) = delete;
  slab& operator=(const slab&) = delete;
  ~slab();

  std::size_t size() const { return size_; }
  std::size_t room() const { return size_ - used_; }
  char* take(std::size_t size) { return start_ + std::exchange(used_, used_ + size); }

 private:
  std::size_t size_;
  std::size_t used_ = 0;
  char* start_ = nullptr;
};

}  // namespace sixty::parquet
