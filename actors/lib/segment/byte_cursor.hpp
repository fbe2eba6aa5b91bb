#pragma once

#include <string_view>

#include "messages/base/bytes.hpp"
#include "messages/base/error.hpp"

namespace sixty::parquet {

/// Throws `errc::bad_file`. Whoever knows the file's name adds it.
[[noreturn]] inline void fail_damaged(std::string_view finding) {
  fail(errc::bad_file, "It is not Parquet, or it is damaged or cut off: {}. Copy it again.", finding);
}

inline void require(bool holds, const char* finding) {
  if (!holds) fail_damaged(finding);
}

/// Takes pieces off the front of bytes that may be damaged, and throws rather than pass their end.
class byte_cursor {
 public:
  byte_cursor() = default;
  explicit byte_cursor(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }

  std::string_view take(std::uint64_t size) {
    require(size <= rest_.size(), "some data ends too soon");
    return take_up_to(size);
  }
  std::string_view take_up_to(std::uint64_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  template <class T>
  T take() {
    return load<T>(take(sizeof(T)).data());
  }
  /// Bytes that follow their 32-bit size.
  std::string_view take_sized() { return take(take<std::uint32_t>()); }

  std::uint64_t varint() {
    std::uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto byte = take<std::uint8_t>();
      number |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return number;
    }
    fail_damaged("a number has no end");
  }
  std::int64_t zigzag() {
    const std::uint64_t number = varint();
    return static_cast<std::int64_t>(number >> 1 ^ (0 - (number & 1)));
  }

 private:
  std::string_view rest_;
};

}  // namespace sixty::parquet
