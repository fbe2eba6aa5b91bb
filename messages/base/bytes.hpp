#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>
#include <utility>

namespace sixty {

static_assert(std::endian::native == std::endian::little, "Batches and segments are little-endian.");

using int128 = __int128;
using uint128 = unsigned __int128;

inline constexpr std::uint64_t kibibyte = 1024;
inline constexpr std::uint64_t mebibyte = 1024 * kibibyte;
inline constexpr std::uint64_t gibibyte = 1024 * mebibyte;

/// Reads element `index` of an array that need not be aligned, as those inside a received message are not.
template <class T>
T load(const void* array, std::size_t index = 0) {
  T element;
  std::memcpy(&element, static_cast<const char*>(array) + index * sizeof(T), sizeof(T));
  return element;
}

template <class T>
void store(void* array, std::size_t index, T element) {
  std::memcpy(static_cast<char*>(array) + index * sizeof(T), &element, sizeof(T));
}

/// Growable bytes that are not zeroed first. `slack` bytes past the end can always be read and written,
/// so short values can be copied a whole vector at a time.
class byte_buffer {
 public:
  static constexpr std::size_t slack = 64;

  byte_buffer() = default;
  explicit byte_buffer(std::size_t capacity) { reserve(capacity); }
  byte_buffer(byte_buffer&& other) noexcept { *this = std::move(other); }
  byte_buffer& operator=(byte_buffer&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    return *this;
  }

  char* data() { return data_.get(); }
  const char* data() const { return data_.get(); }
  std::size_t size() const { return size_; }
  std::string_view view() const { return {data(), size_}; }

  void reserve(std::size_t capacity);
  void resize(std::size_t size) {
    if (size > capacity_ || !data_) reserve(size > 2 * capacity_ ? size : 2 * capacity_);
    size_ = size;
  }
  /// Adds `count` unset bytes, and returns where they start.
  char* extend(std::size_t count) {
    resize(size_ + count);
    return data() + size_ - count;
  }
  void append(std::string_view bytes) {
    char* to = extend(bytes.size());
    if (!bytes.empty()) std::memcpy(to, bytes.data(), bytes.size());
  }
  template <class T>
  void push(T element) {
    store(extend(sizeof(T)), 0, element);
  }

 private:
  std::unique_ptr<char[]> data_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

/// Copies `size` bytes between buffers that both have slack. Short copies take no call and no loop.
inline void copy_with_slack(char* to, const char* from, std::size_t size) {
  constexpr std::size_t short_size = 48;
  if (size <= short_size) {
    std::memcpy(to, from, short_size);
  } else {
    std::memcpy(to, from, size);
  }
}

/// Immutable bytes, and whatever keeps them alive: a buffer or a received message.
struct shared_bytes {
  std::string_view view;
  std::shared_ptr<const void> owner;
};

shared_bytes share(byte_buffer bytes);

}  // namespace sixty
